"""The text that a site keeps in its password column. docs/scheme.md specifies it.

clipaha2$LEVEL$BASE64                a salt, and a tag and a verifier for each name
clipaha1$LEVEL$VERIFIER              for a bare hash, which does not say whose it is
clipaha1-spake2plus$LEVEL$W0_AND_L
"""

import base64
import hashlib
import hmac
import re
import secrets
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field

from clipaha._internal.scheme.credential import MAX_NAMES
from clipaha._internal.scheme.hashing import LEVELS, check_level, levels_below, parse_hex, verifier

#: A column's value. Sites that call bcrypt themselves often store bytes.
Stored = str | bytes | memoryview | None

_SALT_BYTES, _TAG_BYTES, _VERIFIER_BYTES = 8, 3, 16
_ENTRY = struct.Struct(f"{_TAG_BYTES}s{_VERIFIER_BYTES}s")

_LEVEL = "|".join(LEVELS)
_DIGIT = "[A-Za-z0-9+/]"
_ONE_TO_FOUR_NAMES = rf"{_DIGIT}{{112}}|{_DIGIT}{{87}}=|{_DIGIT}{{62}}==|{_DIGIT}{{36}}"
# A CHAR column pads its values with spaces.
_NAMED = re.compile(rf"clipaha2\$({_LEVEL})\$({_ONE_TO_FOUR_NAMES}) *")
_NAMELESS = re.compile(rf"clipaha1\$({_LEVEL})\$([0-9a-f]{{64}}) *")
_SPAKE2PLUS = re.compile(rf"clipaha1-spake2plus\$({_LEVEL})\$([0-9a-f]{{194}})")

#: Read and compared when there is no record, so that the work is the same. No hash matches it.
NOBODYS_RECORD = "clipaha2$medium$" + "A" * 36


@dataclass(frozen=True, slots=True)
class Record:
    """A `clipaha1` record has no salt and one empty tag, which every name matches."""

    level: str
    salt: bytes = field(repr=False)
    #: A tag and a verifier for each name: the starts of the salted digests of its name and hash.
    #: They are repeated until there are four, so that the work does not depend on their number.
    entries: list[tuple[bytes, bytes]] = field(repr=False)

    def covers(self, name: str) -> bool:
        """Says whether the name with this digest has a verifier."""
        salted = _salted(self.salt, name)
        return any(salted.startswith(tag) for tag, _ in self.entries)

    def matches(self, name: str | None, hash: str) -> bool:
        """Compares `hash` with the verifier of `name`, or for None with each, in constant time."""
        salted_name, salted_hash = _salted(self.salt, name or ""), _salted(self.salt, hash)
        matches = False
        for tag, expected in self.entries:
            is_named = hmac.compare_digest(salted_name[: len(tag)], tag) | (name is None)
            matches |= is_named & hmac.compare_digest(salted_hash[: len(expected)], expected)
        return matches


def _salted(salt: bytes, digits: str) -> bytes:
    return hashlib.sha256(salt + bytes.fromhex(digits)).digest()


def write_record(hashes: Mapping[str, str], level: str, salt: bytes | None = None) -> str:
    """Returns the record of one to four hashes, each under its name's digest."""
    body = salt = salt or secrets.token_bytes(_SALT_BYTES)
    for name, hash in hashes.items():
        body += _salted(salt, name)[:_TAG_BYTES] + _salted(salt, hash)[:_VERIFIER_BYTES]
    return f"clipaha2${level}${base64.b64encode(body).decode()}"


def make_record(hash: str, level: str) -> str:
    """Returns the record of a bare hash computed at `level`. Raises `ClipahaError`."""
    return f"clipaha1${check_level(level)}${verifier(hash)}"


def read_record(stored: str) -> Record | None:
    """Returns None for anything but a whole record of hashes."""
    if match := _NAMED.fullmatch(stored):
        body = base64.b64decode(match[2])
        entries = (body[_SALT_BYTES:] * MAX_NAMES)[: MAX_NAMES * _ENTRY.size]
        return Record(match[1], body[:_SALT_BYTES], [*_ENTRY.iter_unpack(entries)])
    match = _NAMELESS.fullmatch(stored)
    return Record(match[1], b"", [(b"", bytes.fromhex(match[2]))] * MAX_NAMES) if match else None


def stored_text(record: Stored) -> str:
    stored = record or NOBODYS_RECORD
    return stored if isinstance(stored, str) else str(stored, "utf-8", "replace")


def verify(hash: str, record: Stored) -> bool:
    """Says in constant time whether `hash` matches a record, under any of its names.

    Pass None for an unknown user: the work is the same. A record of another kind matches nothing.
    Raises `ClipahaError` if the hash is not 64 hex digits.
    """
    digits = parse_hex("hash", hash).hex()
    read = read_record(stored_text(record))
    return read is not None and read.matches(None, digits)


def make_spake2plus_record(w0_and_l: bytes, level: str) -> str:
    return f"clipaha1-spake2plus${check_level(level)}${w0_and_l.hex()}"


def spake2plus_bytes(record: str) -> bytes | None:
    """Returns w0 || L, or None for any other kind of record."""
    match = _SPAKE2PLUS.fullmatch(record)
    return bytes.fromhex(match[2]) if match else None


def record_level(record: str) -> str | None:
    """Returns the level of a Clipaha record, or None for any other text."""
    match = _NAMED.fullmatch(record) or _NAMELESS.fullmatch(record) or _SPAKE2PLUS.fullmatch(record)
    return match[1] if match else None


def is_above(record: str, level: str) -> bool:
    """Says whether this is a Clipaha record that a site at `level` could never check."""
    return record_level(record) not in (None, level, *levels_below(level))
