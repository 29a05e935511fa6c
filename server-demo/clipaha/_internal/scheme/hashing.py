"""The hash and its verifier. Every number here is frozen: a change locks every user out."""

import hashlib
import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from argon2.exceptions import HashingError
from argon2.low_level import Type, hash_secret_raw

from clipaha._internal.scheme.errors import ClipahaError, invalid_input
from clipaha._internal.scheme.text import canonical_id, canonical_password, canonical_username


class Cost(NamedTuple):
    passes: int
    memory_mib: int


#: From the cheapest to the costliest.
LEVELS: Mapping[str, Cost] = MappingProxyType(
    {"low": Cost(6, 192), "medium": Cost(5, 384), "high": Cost(3, 1024), "ultra": Cost(3, 2016)}
)
DEFAULT_LEVEL = "medium"
LANES = 256
HASH_BYTES = 32

_ARGON2_VERSION = 0x13
_HEX = re.compile("[0-9a-fA-F]*")


def check_level(level: str) -> str:
    """Returns `level`. Raises `ClipahaError` unless it is one of `LEVELS`."""
    if not isinstance(level, str) or level not in LEVELS:
        raise invalid_input("level", f"must be one of {', '.join(LEVELS)}")
    return level


def levels_below(level: str) -> list[str]:
    names = list(LEVELS)
    return names[: names.index(level)]


def salt(id: str, username: str) -> bytes:
    """Each text follows its length, so that `ab` + `c` and `a` + `bc` salt differently."""
    parts = (id.encode(), username.encode())
    return b"".join(len(part).to_bytes(4, "little") + part for part in parts)


def hash(
    *, id: str, username: str, password: str, level: str = DEFAULT_LEVEL, text: str = "standard"
) -> str:
    """Returns the 64 hex digits that a browser would submit. Takes seconds and the level's memory.

    Raises `ClipahaError`; for bad input, before any memory is allocated.
    """
    cost = LEVELS[check_level(level)]
    salted = salt(canonical_id(id), canonical_username(username, text))
    secret = canonical_password(password, text).encode()
    try:
        return hash_secret_raw(
            secret,
            salted,
            time_cost=cost.passes,
            memory_cost=cost.memory_mib * 1024,
            parallelism=LANES,
            hash_len=HASH_BYTES,
            type=Type.ID,
            version=_ARGON2_VERSION,
        ).hex()
    except HashingError as error:
        code = "out-of-memory" if "allocation" in str(error) else "failed"
        needs = f"Level {level} needs {cost.memory_mib} MiB of free memory"
        raise ClipahaError(code, f"{needs}, and Argon2 reported: {error}.") from error


def parse_hex(field: str, digits: object, size: int = HASH_BYTES) -> bytes:
    """Returns the `size` bytes that `digits` spell, in either case. Raises `ClipahaError`."""
    if not isinstance(digits, str):
        raise invalid_input(field, "is missing or not text")
    digits = digits.strip()
    if len(digits) != 2 * size or not _HEX.fullmatch(digits):
        raise invalid_input(field, f"must be {2 * size} hex digits")
    return bytes.fromhex(digits)


def verifier(hash: str) -> str:
    """Returns the 64 hex digits that a server stores for `hash`. Raises `ClipahaError`."""
    return hashlib.sha256(parse_hex("hash", hash)).hexdigest()
