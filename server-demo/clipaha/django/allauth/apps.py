"""Everything that listing `clipaha.django.allauth` in `INSTALLED_APPS` changes in a project."""

from functools import cached_property

from django.apps import AppConfig
from django.conf import settings
from django.core.signals import setting_changed

from clipaha.django.library import AuthLibrary

_WRAPPED = "clipaha.django.allauth.adapter."


def project_adapter_path() -> str:
    path = getattr(settings, "ACCOUNT_ADAPTER", "allauth.account.adapter.DefaultAccountAdapter")
    return path.removeprefix(_WRAPPED).replace("/", ".")


def _wrap_adapter(setting: str = "ACCOUNT_ADAPTER", **_: object) -> None:
    if setting == "ACCOUNT_ADAPTER":
        setattr(settings, setting, _WRAPPED + project_adapter_path().replace(".", "/"))


class ClipahaAllauthConfig(AppConfig):
    name = "clipaha.django.allauth"
    label = "clipaha_allauth"

    # allauth's modules import models, so they are imported only once those are there.
    @cached_property
    def library(self) -> AuthLibrary:
        from clipaha.django.allauth.library import Allauth

        return Allauth()

    def ready(self) -> None:
        from clipaha.django import checks
        from clipaha.django.allauth import receivers
        from clipaha.django.allauth.checks import check_allauth

        _wrap_adapter()
        # A test's `override_settings` replaces the whole value.
        setting_changed.connect(_wrap_adapter)
        receivers.connect()
        checks.register(check_allauth)
