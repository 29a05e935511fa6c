"""Sets up the database, and serves the site with Django's development server."""

import os

import django
from django.core.management import call_command

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mysite.settings")
django.setup()
call_command("migrate", verbosity=0)
# With DEBUG off, runserver serves static files only when it is told to.
call_command("runserver", os.environ.get("PORT", "8000"), "--noreload", "--insecure")
