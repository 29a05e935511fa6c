"""Finds users by name, and holds the rules that keep every saved user able to sign in.

1. A record is stored beside the canonical form of the name that it was salted with.
2. No two users have the same canonical name.
3. While `legacy` is off, a new password is stored as a record.
"""

import re
import unicodedata
from collections.abc import Collection
from typing import Any, NamedTuple

from django.contrib.auth import get_user_model
from django.contrib.auth.hashers import is_password_usable
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet

from clipaha._cli.tables.names import NameReport, report_names
from clipaha._internal.scheme.errors import ClipahaError
from clipaha._internal.server.records import record_level
from clipaha.django.conf import current_site

#: Any subclass of `AbstractBaseUser`. Its fields are the project's to choose.
AnyUser = Any

_RENAMED = (
    "The password is salted with the login name, so a new name needs a new password. In the admin, "
    "disable the password first. In code, call set_password() after changing the name."
)
_TAKEN = "Another user has this name, in this or another spelling."
_NOT_A_RECORD = (
    "This password was hashed without the login name, as make_password() does, and could never "
    'sign in. Call set_password(), or set "legacy" in CLIPAHA.'
)


class UserRow(NamedTuple):
    pk: object
    name: str
    record: str


class SaltedRecord(NamedTuple):
    """What `set_password` leaves on a user, as `_clipaha_salted`."""

    record: str
    #: The canonical name that the record was made for.
    name: str | None
    from_browser: bool


def project_user_model() -> type[AnyUser]:
    return get_user_model()


def all_users(database: str | None = None) -> QuerySet[AnyUser]:
    """Every row, also those that the project's default manager hides."""
    return get_user_model()._base_manager.using(database)


def user_rows(users: QuerySet[AnyUser]) -> list[UserRow]:
    columns = ("pk", users.model.USERNAME_FIELD, "password")
    return [UserRow(*row) for row in users.values_list(*columns)]


def canonical_or_none(name: object) -> str | None:
    try:
        return current_site().username(name)
    except ClipahaError:
        return None


def find_spellings(name: str, users: QuerySet[AnyUser]) -> list[UserRow]:
    """Returns the users whose name differs from this canonical one by case or composition."""
    field = users.model.USERNAME_FIELD
    if name.isascii():
        similar = Q((f"{field}__iexact", name))
    else:  # On SQLite, `iexact` folds only ASCII.
        forms = (re.escape(unicodedata.normalize(form, name)) for form in ("NFC", "NFD"))
        # U+0130 is the one capital whose lower case is two characters, which no regex folds.
        pattern = "|".join(forms).replace("i\u0307", "(i\u0307|\u0130)")
        similar = Q((f"{field}__iregex", f"^({pattern})$"))
    return [row for row in user_rows(users.filter(similar)) if canonical_or_none(row.name) == name]


def report_user_names(users: QuerySet[AnyUser]) -> NameReport:
    """`report_names`, to which a name is a problem too if converting it makes it invalid."""
    field = users.model._meta.get_field(users.model.USERNAME_FIELD)

    def fault(name: str) -> str | None:
        try:
            field.run_validators(name)
        except ValidationError as error:
            return " ".join(error.messages)
        return None

    names = users.values_list(field.name, flat=True).iterator()
    report = report_names(filter(None, names), current_site().text)
    for old, new in list(report.respellings.items()):
        if (reason := fault(new)) and not fault(old):
            del report.respellings[old]
            report.problems.append(f"{old!r} becomes {new!r}, which its field refuses: {reason}")
    return report


def check_unique(pk: object, name: str, database: str | None, *, respelled: bool) -> None:
    """Raises `ValidationError` unless the name has a canonical form that is this user's alone.

    The very same spelling is left to the column's own constraint, and to Django's message, unless
    the name is `respelled` before the column sees it.
    """
    try:
        canonical = current_site().username(name)
    except ClipahaError as error:
        raise ValidationError(str(error), code=error.code) from None
    others = (row for row in find_spellings(canonical, all_users(database)) if row.pk != pk)
    if any(respelled or other.name != name for other in others):
        raise ValidationError(_TAKEN, code="unique")


def check_save(user: AnyUser, database: str | None, fields: Collection[str]) -> UserRow:
    """Returns the row as saving these fields would leave it. Raises `ValidationError`."""
    site = current_site()
    old = next(iter(user_rows(all_users(database).filter(pk=user.pk))), None)
    new = UserRow(
        old.pk if old else None,
        old.name if old and user.USERNAME_FIELD not in fields else user.get_username(),
        old.record if old and "password" not in fields else user.password,
    )
    canonical = canonical_or_none(new.name)
    keeps_record = old is not None and old.record == new.record
    keeps_name = old is not None and old.name == new.name
    is_record = record_level(new.record) is not None
    if is_record:
        salted: SaltedRecord | None = user._clipaha_salted
        if salted and salted.record == new.record:
            salted_name = salted.name
        else:  # A new record that the caller assigned is taken on trust.
            salted_name = canonical_or_none(old.name) if old and keeps_record else canonical
        if salted_name != canonical:
            raise ValidationError(_RENAMED, code="renamed")
    elif new.record and is_password_usable(new.record) and not (keeps_record or site.legacy):
        raise ValidationError(_NOT_A_RECORD, code="not_a_record")
    respelled = is_record and new.name != canonical
    if respelled or (new.name and not keeps_name):
        check_unique(new.pk, new.name, database, respelled=respelled)
    return new
