"""What pass and gopass share: encrypted text entries that are matched to a site by their names."""

import threading
from abc import abstractmethod
from collections.abc import Iterable
from contextlib import suppress

from ..errors import HostError
from . import gpg, pass_entry
from .interface import Entry, Login, Manager

# A listing decrypts at most this many entries to learn their logins, and waits this long for them.
MAX_PEEKED = 10
PEEK_SECONDS = 2.0


class Decrypted:
    """An entry's text, and its version when that was read."""

    def __init__(self, plaintext: bytes, version: object) -> None:
        self.plaintext, self.version = plaintext, version


class PassFamily(Manager):
    def __init__(self) -> None:
        # For each entry that has been decrypted: its version then, and its `login:` line.
        self._logins: dict[str, tuple[object, str]] = {}

    @abstractmethod
    def _keys(self) -> Iterable[str]:
        """Every entry's name. Raises `not-installed`."""

    @abstractmethod
    def _exists(self, key: str) -> bool: ...

    @abstractmethod
    def _version(self, key: str) -> object:
        """Something that changes with the entry, if that can be told without decrypting it."""

    @abstractmethod
    def _decrypt(self, key: str, *, ask: bool) -> bytes:
        """Without `ask`, shows no dialog and takes at most `PEEK_SECONDS`."""

    @abstractmethod
    def _put(self, key: str, plaintext: bytes, seen: Decrypted | None, what: str) -> None:
        """Raises `conflict` unless the entry is still as `seen`, or still absent."""

    def _is_alias(self, key: str) -> bool:
        return False

    def unlock(self, master_password: str) -> None:
        """gpg asks for its passphrase by itself, when an entry is read."""
        self.check()

    def find(self, origin: str) -> list[Entry]:
        named = pass_entry.usernames(self._keys(), origin)
        # An alias keeps its own name, which is all that tells it from its target.
        logins = self._peek([key for key in list(named)[:MAX_PEEKED] if not self._is_alias(key)])
        return [
            Entry(key, key, logins.get(key) or username, bool(pass_entry.replaced_key(key)))
            for key, username in named.items()
        ]

    def read(self, key: str, origin: str) -> Login:
        named = pass_entry.usernames([key], origin)
        if not (named and self._exists(key)):
            raise HostError("not-found", "The store has no such entry for this site.")
        version = self._version(key)
        plaintext = self._decrypt(key, ask=True)
        username, password, record = pass_entry.parse(plaintext)
        self._logins[key] = version, username
        return Login(
            key=key,
            origin=origin,
            username=username or named[key],
            password=password,
            record=record,
            replaces=pass_entry.replaced_key(key),
            source=Decrypted(plaintext, version),
        )

    def create(self, origin: str, username: str, password: str, replaces: Login | None) -> str:
        if replaces:
            # An entry that cannot take the password must say so before the site has accepted it.
            pass_entry.with_password(replaces.source.plaintext, password)
        key = pass_entry.new_key(origin, username, replaces.key if replaces else "", self._keys())
        self._put(key, pass_entry.compose(username, password), None, "new password")
        return key

    def write(self, seen: Login, *, password: str | None, record: str | None) -> None:
        plaintext = seen.source.plaintext
        if password:
            plaintext = pass_entry.with_password(plaintext, password)
        if record:
            plaintext = pass_entry.with_record(plaintext, record)
        what = "new password" if password else "Clipaha hash"
        self._put(seen.key, plaintext, seen.source, what)

    def _peek(self, keys: list[str]) -> dict[str, str]:
        """The entries' `login:` lines, as far as they can be had without asking the user.

        Each is decrypted once only: every use prolongs the agent's hold on the passphrase, and a
        page can bring about any number of listings.
        """
        versions = {key: self._version(key) for key in keys}

        def known() -> dict[str, str]:
            held = {key: self._logins[key] for key in keys if key in self._logins}
            return {key: login for key, (then, login) in held.items() if then == versions[key]}

        def learn(key: str) -> None:
            self._logins[key] = versions[key], ""
            with suppress(HostError, OSError):
                login = pass_entry.parse(self._decrypt(key, ask=False))[0]
                self._logins[key] = versions[key], login

        unknown = versions.keys() - known()
        if unknown and gpg.decrypts_unasked():
            threads = [threading.Thread(target=learn, args=[key]) for key in unknown]
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        return known()
