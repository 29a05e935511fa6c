"""Reads the `CLIPAHA` setting."""

from functools import cache
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.signals import setting_changed
from django.dispatch import receiver
from django.utils.module_loading import import_string

from clipaha._internal.scheme.errors import ClipahaError
from clipaha._internal.server.site import Site
from clipaha.django.hashers import check_with_django

_KEYS = ("id", "level", "text", "previous_levels", "legacy", "decoy", "check_passwords")


@cache
def current_site() -> Site:
    """Returns the project's `Site`. Raises `ImproperlyConfigured`, naming the key at fault."""
    given = getattr(settings, "CLIPAHA", None)
    if not isinstance(given, dict) or "id" not in given:
        raise ImproperlyConfigured('Set CLIPAHA = {"id": "example.com"}, with your own host name.')
    if unknown := [key for key in given if key not in _KEYS]:
        raise ImproperlyConfigured(f"CLIPAHA has no key {unknown[0]!r}. Use {', '.join(_KEYS)}.")
    options = {key: value for key, value in given.items() if key != "check_passwords"}
    try:
        return Site(**options | _legacy_options(options))
    except (ClipahaError, ImportError, TypeError) as error:
        raise ImproperlyConfigured(f"CLIPAHA is wrong: {error}") from error


def checks_passwords() -> bool:
    """Says whether pages send a new password too, for `AUTH_PASSWORD_VALIDATORS`."""
    return bool(settings.AUTH_PASSWORD_VALIDATORS and settings.CLIPAHA.get("check_passwords", True))


def _legacy_options(options: dict[str, Any]) -> dict[str, Any]:
    legacy = options.get("legacy")
    if legacy is True:
        # For a record that no hasher knows, Django runs its default hasher once.
        return {"legacy": check_with_django, "decoy": options.get("decoy", "default-hasher")}
    return {"legacy": import_string(legacy)} if isinstance(legacy, str) else {}


@receiver(setting_changed)
def _forget_site(*, setting: str, **_: object) -> None:
    if setting == "CLIPAHA":
        current_site.cache_clear()
