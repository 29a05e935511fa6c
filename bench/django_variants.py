"""Copies of the Django examples as gunicorn loads them for django_bench.py, with Clipaha or not."""

import logging
import runpy
import sys
from typing import Any

import django
from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.auth.hashers import PBKDF2PasswordHasher, make_password
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command

from clipaha import Site
from clipaha.testing import stand_in
from server_rig import PASSWORD

SITE = Site("localhost")


class CheapHasher(PBKDF2PasswordHasher):
    """At a hundredth of the cost, many more logins can be timed, and a small leak stands out."""

    iterations = 10_000


def serve(folder: str, variant: str) -> WSGIHandler:
    """`variant` is `without`, `default`, `legacy` or `cheap legacy`. No variant throttles."""
    sys.path.insert(0, folder)
    own = runpy.run_module("mysite.settings")
    options: dict[str, Any] = {key: value for key, value in own.items() if key.isupper()}
    options |= {"ACCOUNT_RATE_LIMITS": False, "AXES_FAILURE_LIMIT": 10**9}
    options["STORAGES"] = {
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
    }
    options["STATIC_ROOT"] = None
    has_allauth = "allauth" in options["INSTALLED_APPS"]
    if variant == "without":
        for key in ("INSTALLED_APPS", "AUTHENTICATION_BACKENDS"):
            options[key] = [entry for entry in options[key] if "clipaha" not in entry]
        options["AUTHENTICATION_BACKENDS"] = options["AUTHENTICATION_BACKENDS"] or [
            "django.contrib.auth.backends.ModelBackend"
        ]
        options["ROOT_URLCONF"] = "allauth.urls" if has_allauth else "django.contrib.auth.urls"
    options["CLIPAHA"]["legacy"] = "legacy" in variant
    if "cheap" in variant:
        options["PASSWORD_HASHERS"] = [f"{__name__}.CheapHasher"]
    settings.configure(**options)
    django.setup()
    logging.disable(logging.WARNING)
    call_command("migrate", verbosity=0)

    old = str(make_password(PASSWORD))
    moved = stand_in(SITE, "moved", PASSWORD, aliases=["moved@example.com"]).record
    records = {"moved": old if variant == "without" else moved, "unmoved": old, "no-password": "!"}
    model: Any = get_user_model()
    for name, record in records.items():
        user = model.objects.create(username=name, email=f"{name}@example.com", password=record)
        if has_allauth:
            user.emailaddress_set.create(email=user.email, verified=True, primary=True)
    return WSGIHandler()
