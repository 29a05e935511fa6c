"""What the host needs of a password manager."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from ..errors import HostError
from ..pending import Pending

# How long a manager may take where it could be asking the user something, and anywhere else.
DIALOG_SECONDS = 120.0
ANSWER_SECONDS = 30.0


class Entry(NamedTuple):
    """What the popup shows. `key` is the manager's own name for it."""

    key: str
    title: str
    username: str
    pending: Pending | None


class Login(NamedTuple):
    """An entry with its secrets, as it was read for one origin."""

    key: str
    origin: str
    username: str
    password: str
    # Sealed, or empty if there is none. None if the manager may hold one that it does not show.
    record: str | None
    pending: Pending | None
    # It holds more than a name and a password, such as notes or a one-time-code seed.
    has_more: bool
    # Whatever else the manager that read the entry needs in order to write it.
    source: Any
    # The user wants to be asked for the master password before each use.
    reprompt: bool = False

    def __repr__(self) -> str:
        """Shows no secret."""
        return f"Login({self.key!r})"


class Snapshot(NamedTuple):
    """A site's entries at one moment. Reading several costs no further search or dialog."""

    # Each entry's key, with its mark if it is pending.
    marks: dict[str, Pending | None]
    read: Callable[[str], Login]


class Unfinished(HostError):
    """The entry has its name and password, but its record or its commit is missing."""


class Manager(Protocol):
    """Every method raises `HostError`, and may be called from any thread."""

    def check(self) -> None:
        """Returns if the manager is ready. Shows no dialog."""

    def find(self, origin: str) -> list[Entry]:
        """The entries that the manager's own, loose, rules match to the origin."""

    def unlock(self, master_password: str) -> None:
        """Makes the manager ready. One that takes a password verifies it, ready or not."""

    def open(self, origin: str, near: str | None) -> Snapshot:
        """The origin's entries. Those that cannot share an account with `near` may be left out."""

    def create(
        self, origin: str, username: str, password: str, mark: Pending, real: Login | None
    ) -> str:
        """Adds a pending entry, beside the real one if there is one, and returns its key."""

    def write(self, seen: Login, username: str, password: str, record: str | None) -> None:
        """Gives an entry these values, takes off any mark, and keeps all the rest.

        Without `record`, the entry keeps the one it has. May raise `Unfinished`.
        """

    def delete(self, key: str) -> None:
        """Deletes an entry, into the manager's bin if it has one. May raise `Unfinished`."""

    def close(self) -> None:
        """Ends whatever the host has left running for this manager."""
