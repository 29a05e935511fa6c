"""For a site's own tests: what a browser would post, at once and with no Argon2.

A server cannot tell one 32-byte hash from another, so it needs no test mode. Never store such a
record outside a test: no browser can sign in to it, and its password is cheap to guess.
"""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from clipaha._internal.scheme.credential import MAX_NAMES, name_digest, write_credential
from clipaha._internal.scheme.hashing import salt
from clipaha._internal.scheme.text import canonical_password
from clipaha._internal.server.records import write_record
from clipaha._internal.server.site import Site

__all__ = ["StandIn", "stand_in"]


class StandIn(NamedTuple):
    fields: dict[str, str]
    record: str


def stand_in(
    site: Site,
    username: str,
    password: str,
    name: str = "hash",
    *,
    new: bool | None = None,
    aliases: Iterable[str] = (),
) -> StandIn:
    """Returns the fields that the site's form would post, and a record that they match.

    With `new`, they are exactly those of a new or a current password. Without it, they serve both
    to register and to sign in. Raises `ClipahaError`.
    """
    secret = canonical_password(password, site.text).encode()

    def hash_of(name: str, level: str = site.level) -> str:
        label = f"clipaha stand-in\0{level}\0".encode()
        return hashlib.sha256(label + salt(site.id, name) + secret).hexdigest()

    own, *others = [*dict.fromkeys(map(site.username, [username, *aliases]))][:MAX_NAMES]
    as_new, as_current = new is not False, new is not True
    shows_password = (as_new and site.check_passwords) or (as_current and site.legacy)
    credential = write_credential(
        id=site.id,
        level=site.level,
        text=site.text,
        purpose="new" if as_new else "current",
        username=own,
        hash=hash_of(own),
        previous={level: hash_of(own, level) for level in site.previous_levels if as_current},
        aliases={alias: hash_of(alias) for alias in others},
        plaintext=password if shows_password else None,
    )
    record = write_record({name_digest(each): hash_of(each) for each in (own, *others)}, site.level)
    return StandIn({"username": username if site.typed_names else own, name: credential}, record)
