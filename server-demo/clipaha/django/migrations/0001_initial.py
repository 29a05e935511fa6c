from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    operations = (
        migrations.CreateModel(
            name="Salting",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
                ("site_id", models.CharField(max_length=255)),
                ("text", models.CharField(max_length=16)),
            ],
            options={"default_permissions": ()},
        ),
    )
