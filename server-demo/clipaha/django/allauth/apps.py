"""Everything that listing `clipaha.django.allauth` in `INSTALLED_APPS` changes in a project."""

from functools import cached_property

from django.apps import AppConfig

from clipaha.django.library import AuthLibrary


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

        receivers.connect()
        checks.register(check_allauth)
