"""The text that a site keeps in its password column, and the rule that checks a login against it.

clipaha1$LEVEL$VERIFIER              at most 80 characters
clipaha1-spake2plus$LEVEL$W0_AND_L   at most 221 characters
"""

import logging
import re
from collections.abc import Mapping

from clipaha._internal.scheme import hashing
from clipaha._internal.scheme.hashing import LEVELS, check_level, levels_below, verifier
from clipaha._internal.server import old_formats

_log = logging.getLogger("clipaha")

_LEVEL = "|".join(LEVELS)
# A CHAR column pads its values with spaces.
_RECORD = re.compile(rf"clipaha1\$({_LEVEL})\$([0-9a-f]{{64}}) *")
_SPAKE2PLUS_RECORD = re.compile(rf"clipaha1-spake2plus\$({_LEVEL})\$([0-9a-f]{{194}})")
_NOBODYS_RECORD = "clipaha1$medium$" + "0" * 64


def make_record(hash: str, level: str) -> str:
    """Returns the record to store for a hash computed at `level`. Raises `ClipahaError`."""
    return f"clipaha1${check_level(level)}${verifier(hash)}"


def make_spake2plus_record(w0_and_l: bytes, level: str) -> str:
    return f"clipaha1-spake2plus${check_level(level)}${w0_and_l.hex()}"


def spake2plus_bytes(record: str) -> bytes | None:
    """Returns w0 || L, or None for any other kind of record."""
    match = _SPAKE2PLUS_RECORD.fullmatch(record)
    return bytes.fromhex(match[2]) if match else None


def record_level(record: str) -> str | None:
    """Returns the level of a Clipaha record, or None for any other text."""
    match = _RECORD.fullmatch(record) or _SPAKE2PLUS_RECORD.fullmatch(record)
    return match[1] if match else None


def is_above(record: str, level: str) -> bool:
    """Says whether this is a Clipaha record that a site at `level` could never check."""
    return record_level(record) not in (None, level, *levels_below(level))


def stored_text(record: str | bytes | None) -> str:
    """Returns a column's value as text. Sites that call bcrypt themselves often store bytes."""
    stored = record or _NOBODYS_RECORD
    return stored if isinstance(stored, str) else str(stored, "utf-8", "replace")


def is_legacy(record: str, check: old_formats.LegacyCheck | None = None) -> bool:
    """Says whether the record is one for a site's own `check`, or else for `legacy.verify`."""
    if check is None:
        return old_formats.identify(record) is not None
    # Django and others mark an account that has no password with `!`.
    return bool(record) and not record.startswith(("clipaha1", "!"))


def verify(hash: str, stored_verifier: str | None) -> bool:
    """Says in constant time whether `hash` matches a verifier or a record.

    Pass None for an unknown user: the work is the same. A record of another kind matches nothing.
    Raises `ClipahaError` if the hash, or a bare verifier, is not 64 hex digits.
    """
    stored = stored_text(stored_verifier)
    match = _RECORD.fullmatch(stored)
    is_bare = "$" not in stored and not stored.startswith("!")
    return hashing.verify(hash, match[2] if match else stored if is_bare else None)


def check_hashes(record: str | None, hashes: Mapping[str, str], level: str) -> bool:
    """Says whether the submitted hash at the record's own level matches it.

    `hashes` maps levels to hashes, and holds the site's `level`. The work is the same for an
    unknown user (None), a legacy record and a record at any level.
    """
    match = _RECORD.fullmatch(record or _NOBODYS_RECORD)
    stored_level, stored_verifier = match.groups() if match else (level, None)
    matches = hashing.verify(hashes.get(stored_level, hashes[level]), stored_verifier)
    return matches & (stored_level in hashes)


def check_plaintext(
    record: str | None, password: str, decoy: str, check: old_formats.LegacyCheck | None = None
) -> bool:
    """Says whether `password` matches a legacy record, by a site's own `check` if it has one.

    Everyone else pays for `decoy`, a typical legacy record, so that a slow answer does not single
    out the users who have yet to move.
    """
    if record and is_legacy(record, check):
        return _matches(record, password, check)
    if record and (fault := old_formats.fault(record)):
        _log.error("A user cannot sign in. %s", fault)
    _matches(decoy, password, check)
    return False


def _matches(record: str, password: str, check: old_formats.LegacyCheck | None) -> bool:
    try:
        verdict: object = (check or old_formats.verify)(record, password)
    except Exception as error:
        # A 500 for some users would give them away. The message may quote the password.
        _log.error("The legacy check raised %s.", type(error).__name__)
        return False
    # A coroutine, or a tuple such as (False, None), is truthy and would let everyone in.
    if not isinstance(verdict, bool):
        _log.error("The legacy check returned a %s, not True or False.", type(verdict).__name__)
    return verdict is True
