"""The mark on an entry whose password or name the site has not been seen to accept."""

import hashlib
import re
import time
from typing import NamedTuple

# It has no colon, which a file's name could not hold everywhere.
_TIME_FORMAT = "%Y-%m-%d %H.%M.%S"
_LABEL = re.compile(
    r" \((?:unconfirmed (?P<since>\d{4}-\d\d-\d\d \d\d\.\d\d\.\d\d)|new password)"
    r"(?: id (?P<id_tag>[0-9a-f]{8}))?"
    r"(?: at \S+)?(?: for (?P<replaces>[0-9a-f]{8,32}))?\)(?: [0-9]+)?\Z",
    re.ASCII,
)


class Pending(NamedTuple):
    # The key of the entry that this one is to replace, or the `account_tag` of a registration.
    replaces: str
    # Local time. An entry labelled "(new password)" has none.
    since: str | None
    # Stands for the id that the entry was made for. None if its label does not say.
    id_tag: str | None

    def is_for(self, id: str) -> bool:
        return self.id_tag == _tag(id)

    def is_for_another(self, id: str) -> bool:
        return self.id_tag not in (None, _tag(id))

    def label(self, details: str = "") -> str:
        """What a manager adds to the entry's name, so that the user sees the mark there too."""
        id = f" id {self.id_tag}" if self.id_tag else ""
        return f" (unconfirmed {self.since}{id}{details})" if self.since else " (unconfirmed)"

    def as_json(self) -> dict[str, str | None]:
        return {"since": self.since and self.since.replace(" ", "T").replace(".", ":")}


def from_now(replaces: str, id: str) -> Pending:
    return Pending(replaces, time.strftime(_TIME_FORMAT), _tag(id))


def _tag(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:8]


def account_tag(id: str, username: str, text: str) -> str:
    """Stands for the entry that a registration has yet to get, so that its tries belong together.

    The name alone would not do: managers match loosely, and list other sites' entries too.
    """
    name = username if text == "exact" else username.strip().lower()
    return _tag((id, name))


def is_account_tag(replaces: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{8}", replaces))


def split_label(name: str) -> tuple[str, Pending | None]:
    """The name without its labels, and what the last one says. `replaces` may be empty."""
    last = found = _LABEL.search(name)
    while found:
        name = name[: found.start()]
        found = _LABEL.search(name)
    return name, last and Pending(last["replaces"] or "", last["since"], last["id_tag"])
