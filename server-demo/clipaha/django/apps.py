"""Everything that listing `clipaha.django` in `INSTALLED_APPS` changes in a project."""

from django.apps import AppConfig, apps
from django.conf import settings
from django.contrib.auth.signals import user_logged_in

from clipaha.page_files import PAGE_FILES


class ClipahaConfig(AppConfig):
    name = "clipaha.django"
    label = "clipaha"

    def ready(self) -> None:
        # These import models, which are not there before now.
        from clipaha.django import backends, checks, user_model

        # Last, so that it sees a page before any other middleware compresses or caches it.
        _append("MIDDLEWARE", "clipaha.django.middleware.ClipahaMiddleware")
        _append("PASSWORD_HASHERS", "clipaha.django.hashers.RecordSummary")
        _append("STATICFILES_DIRS", ("clipaha", PAGE_FILES))
        checks.register_checks()
        user_model.extend_user_model()
        user_logged_in.connect(backends.store_move)
        if apps.is_installed("django.contrib.admin"):
            from clipaha.django.admin_forms import replace_admin_forms

            replace_admin_forms()


def _append(setting: str, entry: object) -> None:
    entries = getattr(settings, setting)
    if entry not in entries:
        setattr(settings, setting, [*entries, entry])
