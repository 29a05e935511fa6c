"""What every stored record depends on, kept beside the records so that the two cannot part."""

import re
from dataclasses import asdict, dataclass, replace
from urllib.parse import urlsplit

from sqlalchemy import Connection, insert, select, update

from clipaha._internal.scheme.hashing import DEFAULT_LEVEL, levels_below
from clipaha._internal.scheme.text import canonical_id
from clipaha_demo.settings import Settings, SetupError
from clipaha_demo.storage import serving_lock
from clipaha_demo.storage.tables import identity

_SITE_ID = re.compile(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?(/\S+)?")


@dataclass(frozen=True)
class Identity:
    id: str
    level: str
    proof: str


def settle_identity(db: Connection, settings: Settings, *, create: bool) -> Identity:
    """Returns the stored identity, making one for new data, at the level that `settings` ask for.

    It is `store_level` that makes a higher level last. Raises `SetupError` on a conflict.
    """
    row = db.execute(select(identity.c.id, identity.c.level, identity.c.proof)).first()
    if row is None:
        if not create:
            raise SetupError("There is no site in this database. Check --database.")
        made = _new_identity(settings)
        db.execute(insert(identity), asdict(made))
        return made
    stored = Identity(*row)
    if reason := conflict(stored, settings):
        raise SetupError(reason)
    if settings.level in (None, stored.level):
        return stored
    _require_stopped(db)
    return replace(stored, level=str(settings.level))


def store_level(db: Connection, level: str) -> None:
    """Call under the start-up lock, after all else that can fail. Raises `SetupError`."""
    stored = db.execute(select(identity.c.level)).scalar_one()
    if level in levels_below(stored):
        raise SetupError(f"Another process has just raised the level to {stored}. Start again.")
    if level != stored:
        _require_stopped(db)
        db.execute(update(identity).values(level=level))


def _require_stopped(db: Connection) -> None:
    """A running site could not check the records that a worker at a higher level would write."""
    if serving_lock.is_held(db):
        raise SetupError("The site is running on this data. Stop it before raising the level.")


def _new_identity(settings: Settings) -> Identity:
    id = urlsplit(settings.url or "//localhost").hostname if settings.id is None else settings.id
    if not _SITE_ID.fullmatch(canonical_id(id)):
        raise SetupError("--id must be a lower-case host with no port, or host/suffix.")
    level, proof = settings.level or DEFAULT_LEVEL, settings.proof or "none"
    return Identity(str(id), level, proof)


def conflict(stored: Identity, wanted: Settings) -> str | None:
    """Returns why starting with `wanted` would lock users out, or None."""
    for name, was, now in (("id", stored.id, wanted.id), ("proof", stored.proof, wanted.proof)):
        if now not in (None, was):
            return (
                f"This data was made with the {name} {was!r}, not {now!r}. Every record depends "
                f"on it, so nobody could sign in. Leave out --{name}, or use other data."
            )
    if wanted.level in (None, stored.level):
        return None
    change = f"This data is at level {stored.level}, not {wanted.level}."
    if wanted.level in levels_below(stored.level):
        return f"{change} Lowering the level would lock users out. Leave out --level."
    if stored.proof != "none":
        return f"{change} A SPAKE2+ login proves one level only, so it cannot move users up."
    if not wanted.raise_level:
        return f"{change} To raise it for good, moving each user at login, add --raise-level."
    return None
