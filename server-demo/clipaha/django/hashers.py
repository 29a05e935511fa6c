"""The password hasher, and the subclasses that keep a credential from the project's own."""

import logging
import sys
from collections import UserString
from functools import cached_property
from typing import Any

from django.contrib.auth.hashers import BasePasswordHasher, make_password, mask_hash
from django.utils.module_loading import import_string
from django.views.decorators.debug import sensitive_variables

from clipaha._internal.scheme import hashing
from clipaha._internal.scheme.credential import PREFIX, is_credential, name_digest
from clipaha._internal.scheme.errors import ClipahaError
from clipaha._internal.server.records import read_record
from clipaha.django.conf import current_site, old_records
from clipaha.django.names import AnyUser, login_names, opening_names
from clipaha.django.old_records import WRAPPED
from clipaha.django.visit import current_visit

_log = logging.getLogger("clipaha")

#: Where Django hashes a password only to spend the time: for an unknown user, through
#: `set_password`, and for an account without a password.
_SPENDERS = ("django.contrib.auth.base_user", "django.contrib.auth.hashers")


class Stored(str):
    """A user's record. Outside a request it knows its user, whose name is in the salt."""

    user: AnyUser = None


class Unsaved:
    """What `encode` returns. It keeps what it was made from for the save, which knows the names."""

    source: str

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return str, (str(self),)


class _Encoded(Unsaved, str):
    pass


class _EncodedWhenRead(Unsaved, UserString):
    """The project's hash of a plain text, which costs nothing if it is thrown away."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def data(self) -> str:  # type: ignore[override]
        return old_records().encode(self.source, old_records().default.salt())


class _NeverAnother(str):
    """An algorithm's name that differs from no other, so that Django upgrades no record.

    Its upgrade saves before any second factor and over whatever is there, which can undo a reset.
    """

    def __ne__(self, other: object) -> bool:
        return False


class ClipahaHasher(BasePasswordHasher):
    algorithm = _NeverAnother("clipaha2")

    def salt(self) -> str:
        return old_records().default.salt()

    def encode(self, password: str, salt: str) -> Any:
        """Never raises, since it is also given the passwords of unknown users. The save does."""
        return _encode(password, salt, sys._getframe(2).f_globals.get("__name__") in _SPENDERS)

    @sensitive_variables()
    def verify(self, password: str, encoded: str) -> bool:
        return verify(password, encoded)

    def safe_summary(self, encoded: str) -> dict[Any, str]:
        algorithm, _, rest = encoded.partition("$")
        level, _, verifier = rest.partition("$")
        return {"algorithm": algorithm, "level": level, "hash": mask_hash(verifier)}


class NamelessHasher(ClipahaHasher):
    algorithm = _NeverAnother("clipaha1")


def __getattr__(name: str) -> type[BasePasswordHasher]:
    """Django takes hashers only by their paths, so each of the project's has one in this module."""
    if not name.startswith(WRAPPED):
        raise AttributeError(name)
    original = import_string(name.removeprefix(WRAPPED).replace("/", "."))

    @sensitive_variables()
    def encode(self: object, password: str, salt: str, *args: Any, **kwargs: Any) -> Any:
        if is_credential(_text(password)):
            return _encode(password, salt, False)
        return original.encode(self, password, salt, *args, **kwargs)

    return type(original.__name__, (original,), {"encode": encode, "verify": ClipahaHasher.verify})


@sensitive_variables()
def _encode(password: str, salt: str, may_be_thrown_away: bool) -> Any:
    if isinstance(password, Stored) and read_record(password):
        # `set_password(user.password)`, after a form has saved a credential in that column.
        return password
    visit, password = current_visit.get(), _text(password)
    if visit and (is_hashed(password) or may_be_thrown_away):
        visit.tried = True
    if is_hashed(password):
        try:
            encoded = _Encoded(current_site().new_record(password))
        except ClipahaError:
            encoded = _Encoded(make_password(None))
    elif visit and may_be_thrown_away:
        return _EncodedWhenRead(password)
    else:
        encoded = _Encoded(old_records().encode(password, salt))
    encoded.source = password
    return encoded


@sensitive_variables()
def is_hashed(new_password: object) -> bool:
    """Says whether this is a credential, or a bare hash where it cannot be a password.

    A form that takes plain text, and a password that code has made up, can be 64 hex digits too.
    """
    if is_credential(new_password):
        return True
    site, visit = current_site(), current_visit.get()
    if site.legacy or visit is None or not isinstance(new_password, str):
        return False
    return not site.fault(new_password) and new_password in visit.request.POST.values()


@sensitive_variables()
def verify(password: str, record: str) -> bool:
    """Checks a credential, a bare hash or a plain text against a record of any kind."""
    site, visit, password = current_site(), current_visit.get(), _text(password)
    is_ours = record.startswith("clipaha")
    kept = None
    if is_credential(password) or (is_ours and not site.fault(str(password))):
        matches = (kept := site.check(password, str(record))) is not None
    elif visit and (is_ours or (isinstance(record, Stored) and not site.legacy)):
        _log.warning(
            "%r was sent a password in plain text, for an account that takes only a credential.",
            visit.request.path,
        )
        matches = False
    else:
        matches = not is_ours and old_records().check(str(record), password) is True
    if is_ours and not (visit or matches or is_credential(password)):
        matches = _hashes_to(password, record)
    if visit:
        visit.tried = True
        visit.succeeded |= matches
        if kept:
            visit.opened[str(record)] = kept
    return matches


@sensitive_variables()
def hash_here(name: str, password: str, level: str) -> str:
    """Runs Argon2id on this machine. Raises `ClipahaError`."""
    site = current_site()
    return hashing.hash(id=site.id, username=name, password=password, level=level, text=site.text)


@sensitive_variables()
def _hashes_to(password: str, record: str) -> bool:
    own, user = read_record(record), getattr(record, "user", None)
    if own is None or user is None:
        return False
    for name in opening_names(record, login_names(user))[:1]:
        try:
            hash = hash_here(name, password, own.level)
        except ClipahaError as error:
            if error.code != "invalid-input":
                raise
        else:
            return own.matches(name_digest(current_site().username(name)), hash)
    return False


def _text(password: Any) -> Any:
    """Django also takes a password as bytes."""
    is_encoded = isinstance(password, bytes) and password.startswith(PREFIX.encode())
    return password.decode(errors="replace") if is_encoded else password
