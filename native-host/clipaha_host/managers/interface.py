"""What the host needs of a password manager."""

from dataclasses import dataclass
from typing import Protocol

# How long a manager may take where it could be asking the user something, and anywhere else.
DIALOG_SECONDS = 120.0
ANSWER_SECONDS = 30.0


@dataclass(frozen=True)
class Entry:
    """What the popup shows. `key` is the manager's own name for it."""

    key: str
    title: str
    username: str


@dataclass(frozen=True, repr=False)
class Login:
    username: str
    password: str
    # Sealed, or empty if there is none.
    record: str
    # The user wants to be asked for the master password before each use.
    reprompt: bool = False


class Manager(Protocol):
    """Every method raises `HostError`, and may be called from any thread."""

    def check(self) -> None:
        """Returns if the manager is ready. Shows no dialog."""

    def find(self, origin: str) -> list[Entry]:
        """The entries that the manager's own, loose, rules match to the origin."""

    def unlock(self, master_password: str) -> None:
        """Makes the manager ready. One that takes a password verifies it, ready or not."""

    def read(self, key: str, origin: str) -> Login:
        """Raises `not-found` for a key that `find` would not give for this origin."""

    def write(self, key: str, seen: Login, record: str) -> None:
        """Replaces the record in `seen`, which `read` returned, and loses no edit made since."""
