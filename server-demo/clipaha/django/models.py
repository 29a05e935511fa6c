"""Remembers what the records were hashed with, which they cannot tell themselves."""

from typing import Any

from django.db import models, router

from clipaha.django.conf import current_site
from clipaha.django.names import all_users


class Salting(models.Model):
    """Its one row lets a check catch a change that would lock every user out."""

    id: "models.AutoField[int, int]" = models.AutoField(primary_key=True)
    site_id: "models.CharField[str, str]" = models.CharField(max_length=255)
    text: "models.CharField[str, str]" = models.CharField(max_length=16)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"id {self.site_id!r} and text {self.text!r}"


def has_records(database: str | None) -> bool:
    return all_users(database).filter(password__startswith="clipaha").exists()


def remember_salting(using: str, apps: Any = None, **_: object) -> None:
    """Receives `post_migrate`. The row follows the setting only while no record depends on it."""
    is_migrated = apps is None or "clipaha" in apps.app_configs
    if is_migrated and router.allow_migrate_model(using, Salting):
        site, rows = current_site(), Salting._default_manager.using(using)
        if not rows.exists() or not has_records(using):
            rows.update_or_create(pk=1, defaults={"site_id": site.id, "text": site.text})
