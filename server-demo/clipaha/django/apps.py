"""Everything that listing `clipaha.django` in `INSTALLED_APPS` changes in a project."""

from collections.abc import Callable
from typing import Any

from django.apps import AppConfig, apps
from django.conf import settings
from django.contrib.auth import get_user_model, hashers, password_validation
from django.contrib.auth.signals import user_logged_in, user_login_failed
from django.core.signals import setting_changed
from django.db.models.signals import post_init, post_migrate, pre_save

from clipaha.django.library import AuthLibrary
from clipaha.django.lockouts import CountedName
from clipaha.django.old_records import installed_hasher_paths
from clipaha.django.rules import installed_validators
from clipaha.page_files import PAGE_FILES

_OUTERMOST = "clipaha.django.middleware.visit_middleware"
_INNERMOST = "clipaha.django.middleware.PageMiddleware"


def _around(setting: str, first: list[Any], last: list[Any]) -> list[Any]:
    own = [entry for entry in getattr(settings, setting) if entry not in first + last]
    return [*first, *own, *last]


#: Each gives the same value when it is applied twice.
_SETTINGS: dict[str, Callable[[], object]] = {
    "PASSWORD_HASHERS": installed_hasher_paths,
    "AUTH_PASSWORD_VALIDATORS": installed_validators,
    "MIDDLEWARE": lambda: _around("MIDDLEWARE", [_OUTERMOST], [_INNERMOST]),
    "STATICFILES_DIRS": lambda: _around("STATICFILES_DIRS", [], [("clipaha", PAGE_FILES)]),
    "AXES_USERNAME_CALLABLE": lambda: CountedName(
        getattr(settings, "AXES_USERNAME_CALLABLE", None)
    ),
}


class ClipahaConfig(AppConfig):
    name = "clipaha.django"
    label = "clipaha"
    library = AuthLibrary()

    def ready(self) -> None:
        # These import models, which are not there before now.
        from clipaha.django import checks, logins, models, saves

        for setting in _SETTINGS:
            _extend(setting)
        # A test's `override_settings` replaces the whole value.
        setting_changed.connect(_extend)
        checks.register_checks()
        for model in apps.get_models():
            if issubclass(model, get_user_model()):
                post_init.connect(saves.mark_record, model)
        # For every sender, because a migration's user model is a sender of its own.
        pre_save.connect(saves.before_save)
        post_migrate.connect(models.remember_salting, self)
        user_logged_in.connect(logins.after_login)
        user_login_failed.connect(logins.after_refusal)


def _extend(setting: str, **_: object) -> None:
    if setting in _SETTINGS:
        setattr(settings, setting, _SETTINGS[setting]())
        caches: list[Any] = [hashers.get_hashers, hashers.get_hashers_by_algorithm]
        caches.append(password_validation.get_default_password_validators)
        for cached in caches:
            cached.cache_clear()
