"""Sets up the database and the static files, and serves the site with Django's own server."""

import os

import django
from django.core.management import call_command

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mysite.settings")
django.setup()
call_command("migrate", verbosity=0)
call_command("collectstatic", "--noinput", verbosity=0)
call_command("runserver", os.environ.get("PORT", "8000"), "--noreload", "--nostatic")
