"""Canonical text: the twin of lib/scheme/text.ts, held equal to it by tests/vectors.json."""

import re
import unicodedata
from collections.abc import Callable

from clipaha._internal.scheme.errors import ClipahaError, invalid_input

TEXT_MODES = ("standard", "exact")

#: Limits in bytes of UTF-8, measured on the canonical text.
MAX_BYTES = {"id": 255, "username": 1024, "password": 4096}

# Longer text is refused unread. At the most, three characters compose into two bytes.
_MAX_CHARACTERS_PER_BYTE = 2

# Normalising sorts each run of combining marks, in quadratic time. Unicode's stream-safe format
# allows a run of 30, far more than any language needs. The two half-width letters become marks.
_MAX_MARKS = 32
_BECOME_MARKS = "\uff9e\uff9f"

# White space and the invisible marks that come along with pasted text.
_STRIPPED = "\t\n\v\f\r \u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\ufeff"
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_text_mode(text: str) -> str:
    """Returns `text`. Raises `ClipahaError` unless it is `standard` or `exact`."""
    if text not in TEXT_MODES:
        raise invalid_input("text", "must be standard or exact")
    return text


def canonical_id(id: object) -> str:
    """Returns the id unchanged. Raises `ClipahaError`."""
    return _canonical("id", id, str)


def canonical_username(username: object, text: str = "standard") -> str:
    """Returns the name to store, to look up and to salt with. Raises `ClipahaError`."""
    standard = check_text_mode(text) == "standard"
    return _canonical("username", username, _standard_username if standard else str)


def canonical_password(password: object, text: str = "standard") -> str:
    """Returns the password to hash, never trimmed. Raises `ClipahaError`."""
    standard = check_text_mode(text) == "standard"
    return _canonical("password", password, _standard_password if standard else str)


def _too_long(field: str) -> ClipahaError:
    return invalid_input(field, f"is longer than {MAX_BYTES[field]} bytes")


def _refuse_far_too_long(field: str, text: str) -> None:
    if len(text) > _MAX_CHARACTERS_PER_BYTE * MAX_BYTES[field]:
        raise _too_long(field)


def _refuse_long_runs(field: str, typed: str) -> None:
    beyond_ascii = () if typed.isascii() else set(typed)
    marks = {c for c in beyond_ascii if unicodedata.category(c)[0] == "M" or c in _BECOME_MARKS}
    run = 0
    for character in typed if marks else ():
        run = run + 1 if character in marks else 0
        if run > _MAX_MARKS:
            raise invalid_input(field, f"holds more than {_MAX_MARKS} combining marks in a row")


def _standard_password(typed: str) -> str:
    _refuse_long_runs("password", typed)
    return unicodedata.normalize("NFC", typed)


def _standard_username(typed: str) -> str:
    # A later Unicode could assign the character and map it to another, changing the hash.
    if not typed.isascii() and "Cn" in map(unicodedata.category, set(typed)):
        raise invalid_input("username", "holds an unassigned character")
    _refuse_long_runs("username", typed)
    expanded = unicodedata.normalize("NFKC", typed)
    _refuse_far_too_long("username", expanded)
    stripped = unicodedata.normalize("NFKC", expanded.lower()).strip(_STRIPPED)
    if _CONTROL.search(stripped):
        raise invalid_input("username", "holds a control character")
    return stripped


def _canonical(field: str, typed: object, transform: Callable[[str], str]) -> str:
    if not isinstance(typed, str):
        raise invalid_input(field, "is missing or not text")
    _refuse_far_too_long(field, typed)
    if _SURROGATE.search(typed):
        raise invalid_input(field, "holds a lone surrogate")
    text = transform(typed)
    if not text:
        raise invalid_input(field, "is empty")
    if len(text.encode()) > MAX_BYTES[field]:
        raise _too_long(field)
    return text
