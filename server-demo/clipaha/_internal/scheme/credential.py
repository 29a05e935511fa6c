"""The one string that a form posts in place of a password. docs/scheme.md specifies it.

clipaha2:PURPOSE:TEXT:ID:LEVEL:NAME:HASH[:LEVEL=HASH]…[:alias=NAME.HASH]…[:plaintext=HEX]
"""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeGuard

from clipaha._internal.scheme.errors import invalid_input
from clipaha._internal.scheme.hashing import LEVELS, levels_below
from clipaha._internal.scheme.text import MAX_BYTES

PREFIX = "clipaha2:"
#: The length of a credential that has every optional part at its limit.
MAX_LENGTH = 8800
#: How many login names an account may have: the username, and three aliases.
MAX_NAMES = 4

_DAMAGED = "is damaged. Reload the page and try again"
_GRAMMAR = re.compile(
    r"""
    clipaha2 :(?P<purpose>current|new) :(?P<text>standard|exact) :(?P<id>[0-9a-f]{8})
    :(?P<level>low|medium|high|ultra) :(?P<name>[0-9a-f]{16}) :(?P<hash>[0-9a-f]{64})
    (?: :low=(?P<low>[0-9a-f]{64}) )?
    (?: :medium=(?P<medium>[0-9a-f]{64}) )?
    (?: :high=(?P<high>[0-9a-f]{64}) )?
    (?P<aliases> (?: :alias=[0-9a-f]{16}\.[0-9a-f]{64} ){0,3} )
    (?: :plaintext=(?P<plaintext>[0-9a-f]{2,8192}+) )?
    """,
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Credential:
    """It holds digests of the id and the names, not their text. Its `repr` shows no secret.

    A bare hash is read as one too, which has no `purpose` and no `name`.
    """

    purpose: str | None
    text: str
    id: str
    level: str
    name: str | None = field(repr=False)
    hash: str = field(repr=False)
    #: The username's hashes at lower levels.
    previous: Mapping[str, str] = field(repr=False, default_factory=dict)
    #: Hashes by the digest of their name.
    aliases: Mapping[str, str] = field(repr=False, default_factory=dict)
    #: The password as typed.
    plaintext: str | None = field(repr=False, default=None)


def id_digest(id: str) -> str:
    return hashlib.sha256(id.encode()).hexdigest()[:8]


def name_digest(canonical_name: str) -> str:
    return hashlib.sha256(canonical_name.encode()).hexdigest()[:16]


def is_credential(posted: object) -> TypeGuard[str]:
    """Says whether this claims to be a credential. If so, it must be read as one or be refused."""
    return isinstance(posted, str) and posted.startswith(PREFIX)


def write_credential(
    *,
    id: str,
    level: str,
    text: str,
    purpose: str,
    username: str,
    hash: str,
    previous: Mapping[str, str] = {},
    aliases: Mapping[str, str] = {},
    plaintext: str | None = None,
) -> str:
    """Takes canonical names. Raises `ClipahaError` for a plaintext too long to be carried."""
    parts = [PREFIX + purpose, text, id_digest(id), level, name_digest(username), hash]
    parts += [f"{lower}={previous[lower]}" for lower in LEVELS if lower in previous]
    parts += [f"alias={name_digest(alias)}.{each}" for alias, each in aliases.items()]
    if plaintext:
        if len(plaintext.encode()) > MAX_BYTES["password"]:
            raise invalid_input("password", f"is longer than {MAX_BYTES['password']} bytes")
        parts.append(f"plaintext={plaintext.encode().hex()}")
    return ":".join(parts)


def read_credential(posted: str, field: str = "credential") -> Credential:
    """Raises `ClipahaError`, naming `field`, for anything but a whole credential."""
    match = _GRAMMAR.fullmatch(posted)
    if not match:
        raise invalid_input(field, _DAMAGED)
    purpose, text, id, level, name, hash = match.groups()[:6]
    previous = {lower: match[lower] for lower in ("low", "medium", "high") if match[lower]}
    pairs = [part.split(".") for part in match["aliases"].split(":alias=")[1:]]
    aliases = dict(pairs)
    if previous.keys() - levels_below(level) or name in aliases or len(aliases) < len(pairs):
        raise invalid_input(field, _DAMAGED)
    try:
        plaintext = match["plaintext"] and bytes.fromhex(match["plaintext"]).decode()
    except ValueError:
        # A decoding error holds the password, and a traceback would print it.
        raise invalid_input(field, _DAMAGED) from None
    return Credential(purpose, text, id, level, name, hash, previous, aliases, plaintext)
