"""Canonical text: the twin of lib/scheme/text.ts, held equal to it by tests/vectors.json."""

import re
import unicodedata
from collections.abc import Callable

from clipaha._internal.scheme.errors import invalid_input

TEXT_MODES = ("standard", "exact")

#: Limits in bytes of UTF-8, measured on the canonical text.
MAX_BYTES = {"id": 255, "username": 1024, "password": 4096}

# Normalising a run of combining marks takes quadratic time, so longer text is refused unread.
# No more than four characters ever compose into one byte.
_MAX_CHARACTERS_PER_BYTE = 4

# White space and the invisible marks that come along with pasted text.
_STRIPPED = "\t\n\v\f\r \u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\ufeff"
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


def _standard_password(typed: str) -> str:
    return unicodedata.normalize("NFC", typed)


def _standard_username(typed: str) -> str:
    # A later Unicode could assign the character and map it to another, changing the hash.
    if _holds_category(typed, "Cn"):
        raise invalid_input("username", "holds an unassigned character")
    lowered = unicodedata.normalize("NFKC", typed).lower()
    stripped = unicodedata.normalize("NFKC", lowered).strip(_STRIPPED)
    if _holds_category(stripped, "Cc"):
        raise invalid_input("username", "holds a control character")
    return stripped


def _holds_category(text: str, category: str) -> bool:
    return category in map(unicodedata.category, text)


def _canonical(field: str, typed: object, transform: Callable[[str], str]) -> str:
    limit = MAX_BYTES[field]
    too_long = f"is longer than {limit} bytes"
    if not isinstance(typed, str):
        raise invalid_input(field, "is missing or not text")
    if len(typed) > _MAX_CHARACTERS_PER_BYTE * limit:
        raise invalid_input(field, too_long)
    if _SURROGATE.search(typed):
        raise invalid_input(field, "holds a lone surrogate")
    text = transform(typed)
    if not text:
        raise invalid_input(field, "is empty")
    if len(text.encode()) > limit:
        raise invalid_input(field, too_long)
    return text
