"""A running KeePassXC, reached as its own browser extension reaches it.

That protocol cannot write a custom field, so a record is the password of a companion entry, and
the user's entry is never written to at all.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from .. import settings
from ..errors import Code, HostError
from ..protocol import Message
from .interface import DIALOG_SECONDS, Entry, Login
from .keepassxc_channel import Channel, encode, reach

_COMPANION_USERNAME = "Clipaha record"


@dataclass(frozen=True, repr=False, kw_only=True)
class _KeePassLogin(Login):
    companion_uuid: str


class _Database:
    """The open database. Creating one raises `locked` or `not-connected`."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        database = channel.call("get-databasehash", {})["hash"]
        # KeePassXC itself refuses the stand-in, as it does a key that the user has removed.
        self.identity = settings.load().keepassxc.get(database, {"id": "none", "key": "none"})
        channel.call("test-associate", self.identity)

    def logins(self, url: str) -> list[Message]:
        """KeePassXC may ask the user first, and then leaves out what they deny."""
        fields = {"url": url, "keys": [self.identity]}
        return list(self.channel.call("get-logins", fields, DIALOG_SECONDS)["entries"])

    def entries(self, origin: str) -> list[Message]:
        # A companion is never offered, so that no record leaves the host as a password.
        return [entry for entry in self.logins(origin) if entry["login"] != _COMPANION_USERNAME]

    def companion(self, key: str) -> Message:
        found = (e for e in self.logins(_companion_url(key)) if e["login"] == _COMPANION_USERNAME)
        return min(found, key=lambda entry: entry["uuid"], default={"uuid": "", "password": ""})


class KeePassXC:
    def check(self) -> None:
        with _channel() as channel:
            _Database(channel)

    def find(self, origin: str) -> list[Entry]:
        with _channel() as channel:
            entries = _Database(channel).entries(origin)
        return [Entry(entry["uuid"], entry["name"], entry["login"]) for entry in entries]

    def unlock(self, master_password: str) -> None:
        """KeePassXC asks in its own dialogs: to unlock, and then to connect."""
        with _channel() as channel:
            if _fails("locked", lambda: channel.call("get-databasehash", {}, unlock=True)):
                channel.wait_for("database-unlocked", DIALOG_SECONDS)
            if _fails("not-connected", lambda: _Database(channel)):
                _associate(channel)

    def read(self, key: str, origin: str) -> Login:
        with _channel() as channel:
            database = _Database(channel)
            entry = next((e for e in database.entries(origin) if e["uuid"] == key), None)
            if entry is None:
                # The protocol gives the same answer for both.
                message = "KeePassXC has no such entry for this site, or access to it was denied."
                raise HostError("not-found", message)
            companion = database.companion(key)
        return _KeePassLogin(
            entry["login"],
            entry["password"],
            companion["password"],
            companion_uuid=companion["uuid"],
        )

    def write(self, key: str, seen: Login, record: str) -> None:
        assert isinstance(seen, _KeePassLogin)
        with _channel() as channel:
            fields = {
                "id": _Database(channel).identity["id"],
                "url": _companion_url(key),
                "submitUrl": _companion_url(key),
                "uuid": seen.companion_uuid,
                "login": _COMPANION_USERNAME,
                "password": record,
            }
            # A declined update still claims `success`; only `error` tells.
            if channel.call("set-login", fields, DIALOG_SECONDS).get("error") == "error":
                raise HostError("denied", "Saving the hash was declined in KeePassXC.")


def _companion_url(key: str) -> str:
    return f"https://{key}.clipaha.invalid"


@contextmanager
def _channel() -> Iterator[Channel]:
    duplex = reach()
    if duplex is None:
        advice = "Start it, and tick Settings > Browser Integration > Enable browser integration."
        known = shutil.which("keepassxc") or settings.load().keepassxc
        code: Code = "not-running" if known else "not-installed"
        raise HostError(code, f"KeePassXC does not answer. {advice}")
    with closing(duplex):
        yield Channel(duplex)


def _fails(code: Code, attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except HostError as error:
        if error.code != code:
            raise
        return True
    return False


def _associate(channel: Channel) -> None:
    key = encode(os.urandom(32))
    reply = channel.call("associate", {"key": channel.public_key, "idKey": key}, DIALOG_SECONDS)
    known = {reply["hash"]: {"id": reply["id"], "key": key}}
    settings.update(lambda old: replace(old, keepassxc=old.keepassxc | known))
