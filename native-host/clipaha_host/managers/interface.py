"""What the host needs of a password manager."""

from typing import Any, NamedTuple, Protocol

# How long a manager may take where it could be asking the user something, and anywhere else.
DIALOG_SECONDS = 120.0
ANSWER_SECONDS = 30.0

# Ends the title of an entry that holds a new password until the site has accepted it.
PENDING_SUFFIX = " (new password)"


class Entry(NamedTuple):
    """What the popup shows. `key` is the manager's own name for it."""

    key: str
    title: str
    username: str
    pending: bool = False


class Login(NamedTuple):
    """An entry with its secrets, as it was read for one origin."""

    key: str
    origin: str
    username: str
    password: str
    # Sealed, or empty if there is none.
    record: str
    # Whatever else the manager that read the entry needs in order to write it.
    source: Any
    # For a pending entry, the key of the one whose password it is to replace.
    replaces: str = ""
    # The user wants to be asked for the master password before each use.
    reprompt: bool = False

    def __repr__(self) -> str:
        """Shows no secret."""
        return f"Login({self.key!r})"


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

    def create(self, origin: str, username: str, password: str, replaces: Login | None) -> str:
        """Adds an entry and returns its key. With `replaces` it is a pending one."""

    def write(self, seen: Login, *, password: str | None, record: str | None) -> None:
        """Replaces whichever is given in an entry that `read` returned, and keeps all the rest."""

    def delete(self, seen: Login) -> None:
        """Deletes an entry that `read` returned, into the manager's bin if it has one."""

    def close(self) -> None:
        """Ends whatever the host has left running for this manager."""
