"""A copy of examples/django as gunicorn loads it for site_bench.py, and two versions to compare."""

import runpy
import sys
from typing import Any

import django
from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.auth.hashers import make_password
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command

from server_rig import FEW, PASSWORD, name


def _example_settings(folder: str) -> dict[str, Any]:
    sys.path.insert(0, folder)
    return {
        key: value for key, value in runpy.run_module("mysite.settings").items() if key.isupper()
    }


def _start(options: dict[str, Any], record: str | None) -> WSGIHandler:
    """Every user gets the same record, or else the same Django hash; the server cannot tell."""
    settings.configure(**options)
    django.setup()
    call_command("migrate", verbosity=0)
    model, password = get_user_model(), record or make_password(PASSWORD)
    model.objects.bulk_create(model(username=name(2 * n), password=password) for n in range(FEW))
    return WSGIHandler()


def example(folder: str, record: str) -> WSGIHandler:
    return _start(_example_settings(folder), record)


def default_hasher(folder: str, record: str) -> WSGIHandler:
    """The same project without Clipaha's three settings, and with Django's own URLs."""
    options = _example_settings(folder)
    options["INSTALLED_APPS"].remove("clipaha.django")
    del options["AUTHENTICATION_BACKENDS"], options["CLIPAHA"]
    return _start({**options, "ROOT_URLCONF": "django.contrib.auth.urls"}, None)


def leaky_example(folder: str, record: str) -> WSGIHandler:
    """Gives the same answers, but asks first whether the name exists and stops if it does not."""
    application = example(folder, record)
    from clipaha.django.backends import ClipahaBackend

    authenticate = ClipahaBackend.authenticate

    def only_if_known(self: ClipahaBackend, request: Any, username: str, password: Any) -> Any:
        exists = get_user_model().objects.filter(username=username).exists()
        return authenticate(self, request, username, password) if exists else None

    ClipahaBackend.authenticate = only_if_known  # type: ignore[assignment,method-assign]
    return application
