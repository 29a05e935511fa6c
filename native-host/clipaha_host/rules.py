"""Who gets what from an entry, and what may be written back. Pure functions.

The extension decides first whether an origin may use an id at all. `decide` adds what only the
entry's record can tell. tests/release-cases.json holds both to one table.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from .protocol import LEVELS
from .record import Record

MAX_ORIGINS = 16

Question = Literal["first-use", "other-id", "lower-level"]


class Use(NamedTuple):
    """One sign-in: where it happens, and all but the password that its hash depends on."""

    origin: str
    id: str
    username: str
    text: str
    level: str


def decide(
    record: Record | None, use: Use, confirmed: bool
) -> Literal["https-only", "hash", "password"] | Question:
    """The refusal, the question that the user must answer first, or the secret that may leave."""
    if is_downgrade(record, use):
        return "https-only"
    if not confirmed and (reason := question(record, use)):
        return reason
    return "hash" if stored_hash(record, use) else "password"


def is_downgrade(record: Record | None, use: Use) -> bool:
    """True if a site that is known over HTTPS asks from a new origin on HTTP, as a forger would.

    The page chooses its id, so a different id is no excuse within the same domain.
    """
    if record is None or use.origin in record.origins or not use.origin.startswith("http:"):
        return False
    return any(
        record.id == use.id or _domain(known) == _domain(use.origin)
        for known in record.origins
        if known.startswith("https:")
    )


def _domain(origin: str) -> list[str]:
    """The host's last two labels. Taking all of `co.uk` for one domain only refuses more."""
    return (urlsplit(origin).hostname or "").rstrip(".").split(".")[-2:]


def question(record: Record | None, use: Use) -> Question | None:
    """Why the user must confirm before anything is released, if they must."""
    if record is None:
        return "first-use"
    if record.id != use.id:
        return "other-id"
    if LEVELS.index(use.level) < LEVELS.index(record.level):
        return "lower-level"
    return None if use.origin in record.origins else "first-use"


def previous_levels(record: Record | None, use: Use, requested: Sequence[str]) -> list[str]:
    """Those of the page's previous levels at which the password may be hashed, highest first.

    A site that has accepted one level has no need of a cheaper one, which would only make guessing
    easier. The exception is a use about which the user has been warned.
    """
    lowest = LEVELS[0]
    if record and question(record, use) not in ("other-id", "lower-level"):
        lowest = record.level
    allowed = LEVELS[LEVELS.index(lowest) : LEVELS.index(use.level)]
    return [level for level in reversed(allowed) if level in requested]


def stored_hash(record: Record | None, use: Use) -> str | None:
    """The record's hash, if it was computed from exactly these parameters."""
    if record is None:
        return None
    stored = (record.id, record.username, record.text, record.level)
    return record.hash if stored == (use.id, use.username, use.text, use.level) else None


def belongs_elsewhere(record: Record | None, id: str) -> bool:
    """True if the entry signs in under another id, so that this one may change nothing in it."""
    return record is not None and record.id != id


def needs_writing(record: Record | None, use: Use) -> bool:
    """False if the record covers this use already, or belongs to another id."""
    covered = record and use.origin in record.origins and stored_hash(record, use)
    return not (covered or belongs_elsewhere(record, use.id))


def updated(record: Record | None, use: Use, hash: str) -> Record:
    """The record once the site has accepted `hash`. The oldest origin makes room for the newest."""
    parameters = use._asdict()
    origin = parameters.pop("origin")
    origins = dict.fromkeys((*(record.origins if record else ()), origin))
    return Record(origins=tuple(origins)[-MAX_ORIGINS:], hash=hash, **parameters)
