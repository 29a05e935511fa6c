"""System checks: each names a set-up under which somebody could not sign in."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.hashers import is_password_usable
from django.contrib.auth.views import LoginView
from django.contrib.staticfiles import finders
from django.core import checks
from django.core.checks import CheckMessage, Error, Tags
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, models
from django.urls import URLPattern, URLResolver, get_resolver
from django.utils.module_loading import import_string

from clipaha._internal.server import old_formats, records
from clipaha._internal.server.site import Site
from clipaha.django.accounts import all_users, project_user_model, report_user_names
from clipaha.django.backends import ClipahaBackend
from clipaha.django.conf import current_site
from clipaha.django.forms import AuthenticationForm
from clipaha.django.hashers import can_check, check_with_django

_LONGEST_RECORD = len(records.make_record("0" * 64, "medium"))


def register_checks() -> None:
    for check in (_check_setting, _check_backends, _check_user_model, _check_script):
        checks.register(_listing(check), "clipaha")
    checks.register(_listing(_check_login_pages), "clipaha", Tags.urls)
    checks.register(_check_stored_users, "clipaha", Tags.database)


def _listing(check: Callable[[], Iterable[CheckMessage]]) -> Callable[..., list[CheckMessage]]:
    return lambda **_: list(check())


def _check_setting() -> Iterator[CheckMessage]:
    try:
        current_site()
    except ImproperlyConfigured as error:
        yield Error(str(error), id="clipaha.E001")


def _check_backends() -> Iterator[CheckMessage]:
    backends = [import_string(path) for path in settings.AUTHENTICATION_BACKENDS]
    if not any(issubclass(backend, ClipahaBackend) for backend in backends):
        yield Error(
            "AUTHENTICATION_BACKENDS lacks clipaha.django.backends.ClipahaBackend.",
            id="clipaha.E002",
        )
    elif ModelBackend in backends:
        yield checks.Warning(
            "ModelBackend lets any view that takes a password make the server run Argon2id.",
            hint="Remove it from AUTHENTICATION_BACKENDS. That ends the sessions that it began.",
            id="clipaha.W001",
        )


def _check_user_model() -> Iterator[CheckMessage]:
    model = project_user_model()
    name = model._meta.get_field(model.USERNAME_FIELD)
    if not isinstance(name, models.CharField | models.TextField):
        yield Error("USERNAME_FIELD must be a text field.", obj=model, id="clipaha.E003")
    width = getattr(model._meta.get_field("password"), "max_length", None)
    if width is not None and width < _LONGEST_RECORD:
        message = f"The password column must hold {_LONGEST_RECORD} characters."
        yield Error(message, obj=model, id="clipaha.E004")


def _check_script() -> Iterator[CheckMessage]:
    if not (apps.is_installed("django.contrib.staticfiles") and finders.find("clipaha/clipaha.js")):
        yield Error(
            "staticfiles cannot find clipaha/clipaha.js.",
            hint="It needs django.contrib.staticfiles, its FileSystemFinder and a built Clipaha.",
            id="clipaha.E005",
        )


def _check_login_pages() -> Iterator[CheckMessage]:
    for url in _url_patterns(get_resolver()) if getattr(settings, "ROOT_URLCONF", None) else ():
        view = getattr(url.callback, "view_class", None)
        site = getattr(getattr(url.callback, "__self__", None), "login_form", None)
        if view and issubclass(view, LoginView):
            form = view(**vars(url.callback)["view_initkwargs"]).get_form_class()
        elif site and url.name == "login":  # An admin site's own method.
            form = site
        else:
            continue
        if not issubclass(form, AuthenticationForm):
            yield Error(
                f"Nobody can sign in at {url.pattern.describe()}: its form posts the password.",
                hint="Include clipaha.django.urls in place of django.contrib.auth.urls, and derive "
                "a form of your own from clipaha.django.forms.AuthenticationForm.",
                id="clipaha.E006",
            )


def _url_patterns(resolver: URLResolver) -> Iterator[URLPattern]:
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from _url_patterns(entry)
        else:
            yield entry


def _check_stored_users(databases: Sequence[str] | None = None, **_: Any) -> list[CheckMessage]:
    """Runs with `migrate` and `check --database`. An error would stop every migration."""
    messages: list[CheckMessage] = []
    for database in databases or ():
        users = all_users(database)
        try:
            site = current_site()
            report = report_user_names(users)
            stored = users.values_list("password", flat=True).iterator()
            lockouts = Counter(filter(None, (_lockout(site, record) for record in stored)))
        except (ImproperlyConfigured, DatabaseError):  # The table comes with the first migration.
            continue
        if report:
            hint = "Run manage.py clipaha_names --convert."
            messages.append(checks.Warning(report.describe(), hint=hint, id="clipaha.W002"))
        for cause, count in lockouts.items():
            message = f"Users who cannot sign in until they reset their password: {count}."
            messages.append(checks.Warning(message, hint=cause, id="clipaha.W003"))
    return messages


def _lockout(site: Site, record: str | None) -> str | None:
    """Returns why no password could match this record, if none could."""
    if not record or not is_password_usable(record):
        return None
    if level := records.record_level(record):
        if records.is_above(record, site.level):
            return f"Their records are at {level}, and a level cannot be lowered."
        if level not in (site.level, *site.previous_levels):
            return f'Add "{level}" to "previous_levels" in CLIPAHA.'
    elif not site.legacy:
        return 'They have not moved. Set "legacy" in CLIPAHA.'
    elif site.legacy_check is check_with_django and not can_check(record):
        return old_formats.fault(record) or "No hasher in PASSWORD_HASHERS reads their records."
    return None
