"""System checks: each names a set-up under which somebody could not sign in."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth.hashers import is_password_usable
from django.contrib.auth.password_validation import validate_password
from django.contrib.staticfiles import finders
from django.core import checks
from django.core.checks import CheckMessage, Error, Tags
from django.core.exceptions import ImproperlyConfigured
from django.core.validators import MinLengthValidator, ProhibitNullCharactersValidator
from django.db import DatabaseError
from django.forms import PasswordInput
from django.template import engines
from django.urls import URLPattern, URLResolver, get_resolver
from django.utils.module_loading import import_string

from clipaha._internal.scheme.credential import MAX_NAMES
from clipaha._internal.server import old_formats, records
from clipaha.django.backends import ClipahaBackend
from clipaha.django.conf import current_site, old_records, options
from clipaha.django.forms import HashedPasswordsMixin
from clipaha.django.library import auth_library
from clipaha.django.markup import opt_in
from clipaha.django.models import Salting, has_records
from clipaha.django.names import all_users, canonical, name_fields, unknown_lookups, user_model
from clipaha.django.old_records import algorithm_of
from clipaha.django.pages import HOW_TO_OPT_IN, url_or_none
from clipaha.django.rules import server_only_validators

Check = Callable[[], Iterable[CheckMessage]]

_INSTALLED = {"site-packages", "dist-packages"}
_OPTED_IN = re.compile(r"{%\s*clipaha\b.*?{%\s*endclipaha\s*%}", re.DOTALL)


def register_checks() -> None:
    checks.register(_check_setting, "clipaha")
    for check in (_check_names, _check_validators, _check_script, _check_salting):
        register(check)
    register(_check_forms, Tags.templates)
    register(_check_urls, Tags.urls)
    checks.register(_check_stored_users, "clipaha", Tags.database)


@cache  # A test that overrides `INSTALLED_APPS` comes here again.
def register(check: Check, *tags: str) -> None:
    """Registers a check that needs the setting to be right."""
    checks.register(lambda **_: [] if _check_setting() else list(check()), "clipaha", *tags)


def _check_setting(**_: object) -> list[CheckMessage]:
    try:
        current_site()
    except ImproperlyConfigured as error:
        return [Error(str(error), id="clipaha.E001")]
    return []


def _check_names() -> Iterator[CheckMessage]:
    model, fields = user_model(), name_fields()
    if not 0 < len(fields) <= MAX_NAMES or not all(hasattr(model, field) for field in fields):
        message = f'CLIPAHA["names"] must be a list of 1 to {MAX_NAMES} fields of the user model.'
        yield Error(message, obj=model, id="clipaha.E003")
    hashes = {
        f"{number:016x}": "0" * 64 for number in range(auth_library().most_names or len(fields))
    }
    longest = len(records.write_record(hashes, "medium"))
    if (model._meta.get_field("password").max_length or longest) < longest:
        message = f"The password column must hold {longest} characters."
        yield Error(message, obj=model, id="clipaha.E004")
    if "names" not in options() and (unknown := unknown_lookups()):
        yield checks.Warning(
            f"Clipaha cannot tell which fields {unknown[0]} finds a user by, and assumes {fields}.",
            hint='List the fields that users sign in by as "names" in CLIPAHA.',
            id="clipaha.W004",
        )
    if apps.is_installed("allauth.account") and not apps.is_installed("clipaha.django.allauth"):
        yield Error('Add "clipaha.django.allauth" to INSTALLED_APPS.', id="clipaha.E002")


def _check_validators() -> Iterator[CheckMessage]:
    for path in [] if "check_passwords" in options() else server_only_validators():
        yield Error(
            f"The page cannot carry out {path}.",
            hint='Set "check_passwords" in CLIPAHA. True sends each new password to the server, '
            "for this validator to judge. False skips the validator.",
            id="clipaha.E007",
        )


def _check_script() -> Iterator[CheckMessage]:
    if not (apps.is_installed("django.contrib.staticfiles") and finders.find("clipaha/clipaha.js")):
        yield Error(
            "staticfiles cannot find clipaha/clipaha.js.",
            hint="It needs django.contrib.staticfiles, its FileSystemFinder and a built Clipaha.",
            id="clipaha.E005",
        )


def _check_salting() -> Iterator[CheckMessage]:
    """It reads the database unasked, so that `runserver` and a plain `check` catch this too."""
    site = current_site()
    with suppress(ImproperlyConfigured, DatabaseError):  # The tables come with `migrate`.
        row = Salting._default_manager.first()
        if row is None or (row.site_id, row.text) == (site.id, site.text):
            return
        if has_records(None):
            yield Error(
                f"The stored passwords were hashed with {row}. None of them opens under another.",
                hint="Put that back in CLIPAHA. If every user is to reset the password, run "
                "manage.py migrate clipaha zero --skip-checks, and then manage.py migrate.",
                id="clipaha.E008",
            )
        else:
            message = f"CLIPAHA no longer has {row}."
            yield checks.Warning(message, hint="Run manage.py migrate.", id="clipaha.W006")


def _check_urls() -> Iterator[CheckMessage]:
    has_several = len(name_fields()) > 1 or auth_library().most_names
    if has_several and getattr(settings, "ROOT_URLCONF", None) and not url_or_none("clipaha_names"):
        yield Error(
            "No URL asks a user for her password when her account gets another name.",
            hint=f"Include {auth_library().urls}, outside any namespace.",
            id="clipaha.E006",
        )


def _check_forms() -> Iterator[CheckMessage]:
    """Looks at each view's form, and through the templates that show no known form."""
    known = set(auth_library().templates)
    for url in _url_patterns(get_resolver()) if getattr(settings, "ROOT_URLCONF", None) else ():
        view = getattr(url.callback, "view_class", None)
        given = getattr(url.callback, "view_initkwargs", {})
        own, usual, template = (
            given.get(name, getattr(view, name, None))
            for name in ("authentication_form", "form_class", "template_name")
        )
        form = own or usual
        if isinstance(form, type) and issubclass(
            form, (HashedPasswordsMixin, *auth_library().forms())
        ):
            known.add(str(template))
            yield from _judges_credential(form)
            continue
        fields = getattr(form, "base_fields", {})
        names = [name for name in fields if isinstance(fields[name].widget, PasswordInput)]
        yield from _posts_plain_text(f"The form of {url.pattern.describe()}", names)
    folders = {Path(folder) for engine in engines.all() for folder in engine.template_dirs}
    for folder in sorted(each for each in folders if not _INSTALLED & {*each.parts}):
        for path in sorted(folder.rglob("*.html")):
            if path.is_file() and path.relative_to(folder).as_posix() not in known:
                names = []
                opt_in(_OPTED_IN.sub("", path.read_text("utf-8", "replace")), [], names.append)
                yield from _posts_plain_text(str(path), names)


def _judges_credential(form: type) -> Iterator[CheckMessage]:
    """Looks for the site's own rules on a new password. The mixin minds a field's validators."""
    for name in ("password1", "new_password1"):
        field = getattr(form, "base_fields", {}).get(name)
        own = [] if issubclass(form, HashedPasswordsMixin) else getattr(field, "validators", [])
        harmless = (ProhibitNullCharactersValidator, MinLengthValidator)
        if hasattr(form, f"clean_{name}") or any(
            each is not validate_password and not isinstance(each, harmless) for each in own
        ):
            yield checks.Warning(
                f"A rule of {form.__name__}.{name} is given a credential, not the password.",
                hint="Make the rule one of AUTH_PASSWORD_VALIDATORS.",
                id="clipaha.W007",
            )


def _posts_plain_text(source: str, names: list[str]) -> Iterator[CheckMessage]:
    for name in names[:1]:
        message = f"{source} posts the password {name!r} in plain text."
        yield checks.Warning(message, hint=HOW_TO_OPT_IN, id="clipaha.W005")


def _url_patterns(resolver: URLResolver) -> Iterator[URLPattern]:
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from _url_patterns(entry)
        else:
            yield entry


def _check_stored_users(databases: Sequence[str] | None = None, **_: Any) -> list[CheckMessage]:
    """Runs with `migrate` and `check --database`. An error would stop every migration."""
    lockouts: Counter[str | None] = Counter()
    for database in databases or ():
        # The table comes with the first migration.
        with suppress(ImproperlyConfigured, DatabaseError):
            backends = map(import_string, settings.AUTHENTICATION_BACKENDS)
            reads_any = any(issubclass(backend, ClipahaBackend) for backend in backends)
            rows = all_users(database).values_list(user_model().USERNAME_FIELD, "password")
            lockouts.update(_lockout(name, record, reads_any) for name, record in rows.iterator())
    return [
        checks.Warning(
            f"Users who cannot sign in until they reset their password: {count}.",
            hint=cause,
            id="clipaha.W003",
        )
        for cause, count in lockouts.items()
        if cause
    ]


def _lockout(name: object, record: str | None, reads_any: bool) -> str | None:
    """Returns why no password could match this record, if none could."""
    site = current_site()
    if not record or not is_password_usable(record):
        return None
    if name and canonical(str(name)) is None:
        return "Their names hold a control or unassigned character, or are too long. Rename them."
    if level := records.record_level(record):
        if records.is_above(record, site.level):
            return f"Their records are at {level}, and a level cannot be lowered."
        if level not in (site.level, *site.previous_levels):
            return f'Add "{level}" to "previous_levels" in CLIPAHA.'
    elif not site.legacy:
        return 'They have not moved. Set "legacy" in CLIPAHA.'
    elif not old_records().can_check(record):
        return old_formats.fault(record) or "No hasher in PASSWORD_HASHERS reads their records."
    elif not (reads_any or algorithm_of(record)):
        return "Only clipaha.django.backends.ClipahaBackend reads their records."
    return None
