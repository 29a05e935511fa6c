"""An account in a manager: its real entry, and the pending entries that wait beside it.

The password that the site holds is never lost. A new one goes into a pending entry before the page
gets its hash. Only when the site has accepted it does the real entry get it, and only then is the
pending entry deleted. Whichever step is cut short, each entry can be listed and used.

One entry may serve several ids, and what one of them accepts says nothing about another's password.
So an account is seen from one id, and the entries that wait for another are no part of it.
"""

from collections.abc import Collection
from contextlib import suppress
from functools import cache

from . import other_secrets, pending, rules
from .errors import HostError
from .managers.interface import Login, Manager, Snapshot, Unfinished
from .record import Record, unseal


class Account:
    """The account of the entry `key`. Without a key, that of the registration `tag`."""

    def __init__(
        self, manager: Manager, origin: str, id: str, key: str | None, tag: str = ""
    ) -> None:
        self._manager, self._origin, self._id = manager, origin, id
        self._marks, read = _open(manager, origin, key)
        self._read = cache(read)
        self._root = tag if key is None else self._root_of(key)
        # A registration has none until the site accepts it.
        is_real = self._root in self._marks and not self._marks[self._root]
        self.real = self.read(self._root) if is_real else None
        roots = {self._root}
        if self.real:
            # Further tries to register this name, which a sign-in with the real entry refutes.
            text = record.text if (record := self.record) else "exact"
            roots.add(pending.account_tag(id, self.real.username, text))
        self.waiting = {
            each: mark
            for each, mark in self._marks.items()
            if mark and self._root_of(each) in roots and not mark.is_for_another(id)
        }

    def _root_of(self, key: str) -> str:
        """Where a chain of pending entries ends. One that runs in a circle is cut off."""
        for _ in self._marks:
            if not (mark := self._marks.get(key)):
                break
            key = mark.replaces
        return key

    def read(self, key: str) -> Login:
        login = self._read(key)
        other_secrets.check_password(login.password)
        return login

    @property
    def record(self) -> Record | None:
        """The real entry's, to whose origins, id and level the pending entries are held too."""
        return unseal(self.real.record or "", self.real.password) if self.real else None

    def may_confirm(self, login: Login) -> bool:
        """False if this entry waits for another id, or the real one signs in under another."""
        is_ours = not login.pending or login.key in self.waiting
        return is_ours and not rules.belongs_elsewhere(self.record, self._id)

    def holder_of(self, username: str, password: str) -> Login | None:
        """The entry that has this very name and password, if there is one."""
        own = [key for key in self.waiting if self._root_of(key) == self._root]
        logins = [self.real, *map(self._read, own)]
        wanted = (username, password)
        return next((e for e in logins if e and (e.username, e.password) == wanted), None)

    def add(self, username: str, password: str) -> Login:
        """Adds a pending entry. Unless it reads back as it was given, it is deleted again."""
        other_secrets.check_password(password)
        old = self.real.password if self.real else ""
        if password != old and other_secrets.may_be_seed(old) and not self.record:
            cause = "The entry's password looks like a one-time-code seed, so it is not replaced."
            raise HostError("bad-entry", f"{cause} Sign in with it once, or choose a new entry.")

        mark = pending.from_now(self._root, self._id)
        key = self._manager.create(self._origin, username, password, mark, self.real)
        try:
            added = _open(self._manager, self._origin, key).read(key)
            if (added.username, added.password) != (username, password):
                advice = "Choose another, without braces."
                raise HostError("bad-entry", f"The manager alters this name or password. {advice}")
        except (HostError, OSError):
            with suppress(HostError):
                self._manager.delete(key)
            raise
        return added

    def confirm(
        self, accepted: Login, record: str | None, withdraw: Collection[str]
    ) -> HostError | None:
        """Gives the real entry the name and password of the one that the site has accepted.

        Of the pending entries `withdraw`, those go that the site cannot hold. Raises only if the
        real entry lacks what was accepted. Returns what else went wrong, if anything did.
        """
        real = self.real or accepted
        # An entry without a name takes the form's at each use, and stays that way.
        values = (real.username and accepted.username, accepted.password)
        changes = bool(real.pending) or values != (real.username, real.password)
        warning = None
        try:
            if changes or record:
                self._manager.write(real, *values, record)
        except HostError as error:
            if changes and not isinstance(error, Unfinished):
                raise
            warning = error

        for key, mark in self.waiting.items():
            # An entry that does not name its id may hold another id's password.
            is_refuted = key in withdraw and mark.is_for(self._id)
            try:
                if key != real.key and (key == accepted.key or is_refuted):
                    self._delete_if_spent(self._read(key), accepted)
            except HostError as error:
                warning = warning or error
        return warning

    def _delete_if_spent(self, login: Login, accepted: Login) -> None:
        # The same password under another name is a rename, which the site may yet carry out.
        is_other_name = login.username.lower() != accepted.username.lower()
        if is_other_name and login.password == accepted.password:
            return
        if login.has_more:
            cause = "An entry marked unconfirmed is no longer needed, but you have added to it."
            raise HostError("conflict", f"{cause} Move what you need, then delete it yourself.")
        self._manager.delete(login.key)


def _open(manager: Manager, origin: str, key: str | None) -> Snapshot:
    snapshot = manager.open(origin, key)
    if key is not None and key not in snapshot.marks:
        # KeePassXC gives the same answer for both.
        cause = "The manager has no such entry for this site, or access to it was denied."
        raise HostError("not-found", cause)
    return snapshot
