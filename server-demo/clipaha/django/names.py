"""Which names an account signs in by. Each is in the salt of one of its record's verifiers."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user_model
from django.db.models import QuerySet
from django.utils.module_loading import import_string

from clipaha._internal.scheme.credential import MAX_NAMES, name_digest
from clipaha._internal.scheme.errors import ClipahaError
from clipaha._internal.server.records import read_record
from clipaha.django.conf import current_site, options
from clipaha.django.library import auth_library

#: Any subclass of `AbstractBaseUser`. Its fields are the project's to choose.
AnyUser = Any


def user_model() -> AnyUser:
    return get_user_model()


def all_users(database: str | None = None) -> QuerySet[AnyUser]:
    """Every row, also those that the project's default manager hides."""
    return get_user_model()._base_manager.using(database)


def unknown_lookups() -> list[str]:
    """Returns the paths of the project's methods that may find a user by any field at all."""
    methods = [import_string(path).authenticate for path in settings.AUTHENTICATION_BACKENDS]
    methods.append(getattr(user_model()._default_manager, "get_by_natural_key", None))
    paths = (f"{method.__module__}.{method.__qualname__}" for method in methods if method)
    return [path for path in paths if not path.startswith(auth_library().backends)]


def name_fields(user: AnyUser = None) -> list[str]:
    """Returns the fields of the user model that hold login names, the main one first."""
    if "names" in options():
        return list(options()["names"])
    fields, model = auth_library().name_fields(user), user_model()
    if unknown_lookups() and hasattr(model, model.get_email_field_name()):
        fields = [*fields, model.USERNAME_FIELD, model.get_email_field_name()]
    return list(dict.fromkeys(fields))


def login_names(user: AnyUser) -> list[str]:
    own = (str(getattr(user, field) or "") for field in name_fields(user))
    return distinct([*own, *auth_library().further_names(user)])


def canonical(name: object) -> str | None:
    try:
        return current_site().username(name)
    except ClipahaError:
        return None


def distinct(names: Iterable[str]) -> list[str]:
    """Returns as many as a record holds, without repeats and those that cannot sign in."""
    spellings: dict[str | None, str] = {}
    for name in names:
        spellings.setdefault(canonical(name), name)
    return [name for key, name in spellings.items() if key][:MAX_NAMES]


def opening_names(record: str, names: list[str], former: list[str] | None = None) -> list[str]:
    """Returns those of `names` under which the password opens a Clipaha record.

    A record that cannot tell was made for the main name, which is `former[0]` after a rename.
    """
    own = read_record(record)
    if own and own.salt:
        return [name for name in names if own.covers(name_digest(canonical(name) or ""))]
    main = [canonical(name) for name in (former or names)[:1]]
    return [name for name in names if own and canonical(name) in main]
