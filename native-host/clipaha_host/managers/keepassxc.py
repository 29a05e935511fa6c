"""A running KeePassXC, reached as its own browser extension reaches it.

That protocol writes only a username and a password. So a record is the password of a companion
entry, and a pending entry says in its username which entry it replaces.
"""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager

from .. import settings
from ..errors import Code, HostError, ignoring
from ..protocol import Message
from .interface import DIALOG_SECONDS, PENDING_SUFFIX, Entry, Login, Manager
from .keepassxc_channel import Channel, connect_to_keepassxc, to_base64

_COMPANION_USERNAME = "Clipaha record"
_PENDING_USERNAME = re.compile(r"(.*) \(new password for ([0-9a-f]{32})\)", re.DOTALL)


class _Database:
    """The active database. Creating one raises `locked` or `not-connected`."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self._identities = settings.load().keepassxc
        database = channel.call("get-databasehash", {})["hash"]
        # For an unknown database, KeePassXC refuses this made-up key as it would a revoked one.
        self._identity = self._identities.get(database, {"id": "none", "key": "none"})
        channel.call("test-associate", self._identity)

    def entries(self, origin: str) -> list[Message]:
        """KeePassXC may ask the user first, and then leaves out what they deny."""
        # A companion is never offered, so that no record leaves the host as a password.
        return [
            entry for entry in self._search(url=origin) if entry["login"] != _COMPANION_USERNAME
        ]

    def companions(self, key: str) -> list[Message]:
        # For a file: address, KeePassXC only compares each entry's URL with `submitUrl`. That is
        # several times faster than its search by domain.
        url = _companion_url(key)
        found = self._search(url=url.replace("https:", "file:"), submitUrl=url)
        companions = (entry for entry in found if entry["login"] == _COMPANION_USERNAME)
        return sorted(companions, key=lambda entry: entry["uuid"])

    def set_login(self, url: str, username: str, password: str, uuid: str = "") -> None:
        """Updates an entry, or adds one. KeePassXC claims success even if the user cancels."""
        address = {"id": self._identity["id"], "url": url, "submitUrl": url, "uuid": uuid}
        fields = {**address, "login": username, "password": password}
        self.channel.call("set-login", fields, DIALOG_SECONDS)

    def _search(self, **address: str) -> list[Message]:
        # KeePassXC searches only those open databases whose key is among these.
        fields = {**address, "keys": list(self._identities.values())}
        return list(self.channel.call("get-logins", fields, DIALOG_SECONDS)["entries"])


class KeePassXC(Manager):
    def check(self) -> None:
        with _channel() as channel:
            _Database(channel)

    def find(self, origin: str) -> list[Entry]:
        with _channel() as channel:
            return [_listed(entry) for entry in _Database(channel).entries(origin)]

    def unlock(self, master_password: str) -> None:
        """KeePassXC asks in its own dialogs: to unlock, and then to connect."""
        with _channel() as channel:
            _wait_until_unlocked(channel)
            with ignoring("not-connected"):
                _Database(channel)
                return
            _associate(channel)

    def read(self, key: str, origin: str) -> Login:
        with _channel() as channel:
            database = _Database(channel)
            entry = next((e for e in database.entries(origin) if e["uuid"] == key), None)
            if entry is None:
                # The protocol gives the same answer for both.
                message = "KeePassXC has no such entry for this site, or access to it was denied."
                raise HostError("not-found", message)
            companion = next(iter(database.companions(key)), {"uuid": "", "password": ""})
        username, replaces = _split_username(entry["login"])
        return Login(
            key=key,
            origin=origin,
            username=username,
            password=entry["password"],
            record=companion["password"],
            replaces=replaces,
            source=companion["uuid"],
        )

    def create(self, origin: str, username: str, password: str, replaces: Login | None) -> str:
        if username == _COMPANION_USERNAME or _PENDING_USERNAME.fullmatch(username):
            raise HostError("bad-entry", "Clipaha keeps this username for itself in KeePassXC.")
        if replaces and not replaces.username:
            advice = "KeePassXC updates only an entry that has one, so add it there first."
            raise HostError("bad-entry", f"The entry has no username. {advice}")
        stored = _join_username(username, replaces.key if replaces else "")
        with _channel() as channel:
            database = _Database(channel)
            before = {entry["uuid"] for entry in database.entries(origin)}
            database.set_login(origin, stored, password)
            for entry in database.entries(origin):
                # An entry that the user denied before and allows now is new to us too.
                if entry["uuid"] not in before and entry["login"] == stored:
                    return str(entry["uuid"])
        raise _not_saved("new password")

    def write(self, seen: Login, *, password: str | None, record: str | None) -> None:
        with _channel() as channel:
            database = _Database(channel)
            if password:
                username = _join_username(seen.username, seen.replaces)
                database.set_login(seen.origin, username, password, seen.key)
                saved = {
                    entry["uuid"]: entry["password"] for entry in database.entries(seen.origin)
                }
                if saved.get(seen.key) != password:
                    raise _not_saved("new password in the old entry")
            if record:
                url = _companion_url(seen.key)
                database.set_login(url, _COMPANION_USERNAME, record, uuid=seen.source)
                if [entry["password"] for entry in database.companions(seen.key)][:1] != [record]:
                    raise _not_saved("hash")

    def delete(self, seen: Login) -> None:
        with _channel() as channel:
            _Database(channel)
            reply = channel.call("delete-entry", {"uuid": seen.key}, DIALOG_SECONDS)
        if reply.get("success") != "true":
            raise HostError("denied", "KeePassXC kept the spare entry. You can delete it there.")


def _companion_url(key: str) -> str:
    return f"https://{key}.clipaha.invalid"


def _join_username(username: str, replaces: str) -> str:
    return f"{username} (new password for {replaces})" if replaces else username


def _split_username(stored: str) -> tuple[str, str]:
    """The username, and the UUID of the entry that this one replaces or nothing."""
    pending = _PENDING_USERNAME.fullmatch(stored)
    return (pending[1], pending[2]) if pending else (stored, "")


def _listed(entry: Message) -> Entry:
    username, replaces = _split_username(entry["login"])
    title = entry["name"] + (PENDING_SUFFIX if replaces else "")
    return Entry(entry["uuid"], title, username, bool(replaces))


def _not_saved(what: str) -> HostError:
    cause = "It was cancelled there, or went to another database."
    return HostError("denied", f"KeePassXC did not save the {what}. {cause}")


@contextmanager
def _channel() -> Iterator[Channel]:
    duplex = connect_to_keepassxc()
    if duplex is None:
        # Imported here, since a listing would otherwise wait for its compression libraries.
        import shutil

        advice = "Start it, and tick Settings > Browser Integration > Enable browser integration."
        known = shutil.which("keepassxc") or settings.load().keepassxc
        code: Code = "not-running" if known else "not-installed"
        raise HostError(code, f"KeePassXC does not answer. {advice}")
    with closing(duplex):
        yield Channel(duplex)


def _wait_until_unlocked(channel: Channel) -> None:
    with ignoring("locked"):
        channel.call("get-databasehash", {}, unlock=True)
        return
    # KeePassXC announces an unlock, but says nothing when its dialog is dismissed.
    with ignoring("timeout"):
        channel.wait_for("database-unlocked", DIALOG_SECONDS)


def _associate(channel: Channel) -> None:
    key = to_base64(os.urandom(32))
    reply = channel.call("associate", {"key": channel.public_key, "idKey": key}, DIALOG_SECONDS)
    known = {reply["hash"]: {"id": reply["id"], "key": key}}
    settings.update(lambda old: old._replace(keepassxc=old.keepassxc | known))
