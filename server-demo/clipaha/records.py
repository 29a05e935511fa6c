"""The text that a site keeps in its password column, and the rule that checks a login against it.

clipaha1$LEVEL$VERIFIER              at most 80 characters
clipaha1-spake2plus$LEVEL$W0_AND_L   at most 221 characters
"""

import re
from collections.abc import Mapping

from clipaha import legacy
from clipaha.scheme import LEVELS, check_level, levels_below, verifier, verify

_LEVEL = "|".join(LEVELS)
_RECORD = re.compile(rf"clipaha1\$({_LEVEL})\$([0-9a-f]{{64}})")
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


def check_hashes(record: str | None, hashes: Mapping[str, str], level: str) -> bool:
    """Says whether the submitted hash at the record's own level matches it.

    `hashes` maps levels to hashes, and holds the site's `level`. The work is the same for an
    unknown user (None), a legacy record and a record at any level.
    """
    match = _RECORD.fullmatch(record or _NOBODYS_RECORD)
    stored_level, stored_verifier = match.groups() if match else (level, None)
    matches = verify(hashes.get(stored_level, hashes[level]), stored_verifier)
    return matches & (stored_level in hashes)


def check_plaintext(record: str | None, password: str, decoy: str) -> bool:
    """Says whether `password` matches a legacy record.

    Everyone else pays for `decoy`, a typical legacy record, so that a slow answer does not single
    out the users who have yet to move.
    """
    if record and legacy.identify(record):
        return legacy.verify(record, password)
    legacy.verify(decoy, password)
    return False
