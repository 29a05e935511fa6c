"""For a site's own tests: what a browser would post, at once and with no Argon2.

A server cannot tell one 32-byte hash from another, so it needs no test mode. Never store such a
record outside a test: no browser can sign in to it, and its password is cheap to guess.
"""

import hashlib
from typing import NamedTuple

from clipaha._internal.scheme.hashing import salt
from clipaha._internal.scheme.text import canonical_password
from clipaha._internal.server.records import make_record
from clipaha._internal.server.site import Site


class StandIn(NamedTuple):
    fields: dict[str, str]
    record: str


def stand_in(
    site: Site, username: str, password: str, name: str = "hash", *, new: bool = False
) -> StandIn:
    """Returns the fields that the site's form would post, and the record that they match.

    They are those of a current password, or of a `new` one. Raises `ClipahaError`.
    """
    username = site.username(username)
    secret = salt(site.id, username) + canonical_password(password, site.text).encode()

    def stand_in_hash(level: str) -> str:
        return hashlib.sha256(f"clipaha stand-in\0{level}\0".encode() + secret).hexdigest()

    fields = {"username": username, name: stand_in_hash(site.level)}
    if not new:
        fields |= {f"{name}_{level}": stand_in_hash(level) for level in site.previous_levels}
        if site.legacy:
            fields[f"{name}_plaintext"] = password
    return StandIn(fields, make_record(fields[name], site.level))
