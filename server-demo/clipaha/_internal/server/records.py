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
_NAMED = re.compile(rf"clipaha2\$({_LEVEL})\$([A-Za-z0-9+/]{{112}})")
_NAMELESS = re.compile(rf"clipaha1\$({_LEVEL})\$([0-9a-f]{{64}})")
_SPAKE2PLUS = re.compile(rf"clipaha1-spake2plus\$({_LEVEL})\$([0-9a-f]{{194}})")
#: How many names a record has, by the number of its base64 digits and of the `=` after them.
_NAME_COUNTS = {(36, 0): 1, (62, 2): 2, (87, 1): 3, (112, 0): 4}

#: Read and compared when there is no record, so that the work is the same. No hash matches it.
NOBODYS_RECORD = "clipaha2$medium$" + "A" * 36
_NOBODYS_NAMELESS = "clipaha1$medium$" + "0" * 64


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


#: `NOBODYS_RECORD`, for a check that has already read something else.
NOBODY = Record(
    "medium", bytes(_SALT_BYTES), [(bytes(_TAG_BYTES), bytes(_VERIFIER_BYTES))] * MAX_NAMES
)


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
    """Returns None for anything but a whole record of hashes.

    One record of each format is read, whatever is stored, so that the time does not tell which.
    """
    # A CHAR column pads its values with spaces.
    text, format = stored.rstrip(" "), stored[:9]
    named = _read_named(text if format == "clipaha2$" else NOBODYS_RECORD)
    nameless = _read_nameless(text if format == "clipaha1$" else _NOBODYS_NAMELESS)
    return {"clipaha2$": named, "clipaha1$": nameless}.get(format)


def _read_named(text: str) -> Record | None:
    """The digits are repeated to the length of four names, so that each record takes as long."""
    head, _, tail = text.rpartition("$")
    digits = tail.rstrip("=")
    count = _NAME_COUNTS.get((len(digits), len(tail) - len(digits)))
    match = _NAMED.fullmatch(f"{head}${(digits * MAX_NAMES)[:112]}")
    if not (count and match):
        return None
    body = base64.b64decode(match[2])
    own = body[_SALT_BYTES : _SALT_BYTES + count * _ENTRY.size]
    entries = (own * MAX_NAMES)[: MAX_NAMES * _ENTRY.size]
    return Record(match[1], body[:_SALT_BYTES], [*_ENTRY.iter_unpack(entries)])


def _read_nameless(text: str) -> Record | None:
    match = _NAMELESS.fullmatch(text)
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
    if read := read_record(record):
        return read.level
    match = _SPAKE2PLUS.fullmatch(record)
    return match[1] if match else None


def is_above(record: str, level: str) -> bool:
    """Says whether this is a Clipaha record that a site at `level` could never check."""
    return record_level(record) not in (None, level, *levels_below(level))
