"""Who gets what from an entry, and what may be written back. Pure functions."""

from dataclasses import asdict, dataclass
from typing import Literal

from .protocol import LEVELS
from .record import Record

MAX_ORIGINS = 16


@dataclass(frozen=True)
class Use:
    """One sign-in: where it happens, and all but the password that its hash depends on."""

    origin: str
    id: str
    username: str
    text: str
    level: str


def is_downgrade(record: Record | None, use: Use) -> bool:
    """True if an id that is known over HTTPS asks from a new origin on HTTP, as a forger would."""
    if record is None or record.id != use.id or use.origin in record.origins:
        return False
    return use.origin.startswith("http:") and any(o.startswith("https:") for o in record.origins)


def question(
    record: Record | None, use: Use
) -> Literal["first-use", "other-id", "lower-level"] | None:
    """Why the user must confirm before anything is released, if they must."""
    if record is None:
        return "first-use"
    if record.id != use.id:
        return "other-id"
    if LEVELS.index(use.level) < LEVELS.index(record.level):
        return "lower-level"
    return None if use.origin in record.origins else "first-use"


def stored_hash(record: Record | None, use: Use) -> str | None:
    """The record's hash, if it was computed from exactly these parameters."""
    if record is None:
        return None
    stored = (record.id, record.username, record.text, record.level)
    return record.hash if stored == (use.id, use.username, use.text, use.level) else None


def needs_writing(record: Record | None, use: Use) -> bool:
    """False if the record covers this use already, or belongs to another id."""
    if record is None:
        return True
    covered = use.origin in record.origins and stored_hash(record, use) is not None
    return record.id == use.id and not covered


def updated(record: Record | None, use: Use, hash: str) -> Record:
    """The record once the site has accepted `hash`. The oldest origin makes room for the newest."""
    parameters = asdict(use)
    origin = parameters.pop("origin")
    others = [known for known in record.origins if known != origin] if record else []
    return Record(origins=(*others, origin)[-MAX_ORIGINS:], hash=hash, **parameters)
