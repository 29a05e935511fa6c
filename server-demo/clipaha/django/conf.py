"""Reads the `CLIPAHA` setting."""

from functools import cache
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.signals import setting_changed
from django.dispatch import receiver

from clipaha._internal.scheme.errors import ClipahaError
from clipaha._internal.server.site import Site
from clipaha.django.old_records import OldRecords
from clipaha.django.rules import server_only_validators

__all__ = ["current_site"]

_SITE_KEYS = ("id", "level", "text", "previous_levels")
_KEYS = (*_SITE_KEYS, "names", "legacy", "decoy", "check_passwords")


def options() -> dict[str, Any]:
    """Raises `ImproperlyConfigured`, naming the key at fault."""
    given = getattr(settings, "CLIPAHA", None)
    if not isinstance(given, dict) or "id" not in given:
        raise ImproperlyConfigured('Set CLIPAHA = {"id": "example.com"}, with your own host name.')
    if unknown := [key for key in given if key not in _KEYS]:
        raise ImproperlyConfigured(f"CLIPAHA has no key {unknown[0]!r}. Use {', '.join(_KEYS)}.")
    return given


@cache
def current_site() -> Site:
    """Returns the project's `Site`. Raises `ImproperlyConfigured`, naming the key at fault."""
    given = options()
    try:
        return Site(
            **{key: given[key] for key in _SITE_KEYS if key in given},
            legacy=bool(given.get("legacy")) and old_records().check,
            decoy=OldRecords.LATER,
            typed_names=True,
            # Until the project has chosen, no validator is skipped.
            check_passwords=given.get("check_passwords", bool(server_only_validators())),
        )
    except (ClipahaError, ImportError, TypeError) as error:
        raise ImproperlyConfigured(f"CLIPAHA is wrong: {error}") from error


@cache
def old_records() -> OldRecords:
    return OldRecords(options().get("legacy"), options().get("decoy"))


@receiver(setting_changed)
def _forget(*, setting: str, **_: object) -> None:
    if setting in ("CLIPAHA", "AUTH_PASSWORD_VALIDATORS", "PASSWORD_HASHERS"):
        current_site.cache_clear()
        old_records.cache_clear()
