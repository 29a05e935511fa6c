"""A running KeePassXC, reached as its own browser extension reaches it.

That protocol writes only a username and a password, and takes a new entry's title from its address.
So a record is the password of a companion entry, and a pending entry has its label in its username.
"""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from urllib.parse import urlsplit

from .. import other_secrets, settings
from ..errors import Code, HostError, ignoring
from ..pending import Pending, split_label
from ..protocol import Message
from .interface import DIALOG_SECONDS, Entry, Login, Manager, Snapshot, Unfinished
from .keepassxc_channel import Channel, connect_to_keepassxc, to_base64

_OWN_DOMAIN = "clipaha.invalid"
# A change waits here and not at the site's address. So its title is not the real entry's when
# KeePassXC asks whether to delete it, and it is found from every origin that the real entry serves.
_PENDING_URL = f"https://unconfirmed.{_OWN_DOMAIN}"


class _Database:
    """The active database. Creating one raises `locked` or `not-connected`."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self._identities = settings.load().keepassxc
        database = channel.call("get-databasehash", {})["hash"]
        # For an unknown database, KeePassXC refuses this made-up key as it would a revoked one.
        self._identity = self._identities.get(database, {"id": "none", "key": "none"})
        channel.call("test-associate", self._identity)

    def entries(self, origin: str) -> dict[str, Message]:
        """The site's entries and those that are pending beside them, by UUID."""
        found = {entry["uuid"]: entry for entry in self.search(origin) or []}
        changes = (self.search(_PENDING_URL) or []) if found else []
        marked = ((entry, _split(entry)[1]) for entry in changes)
        return found | {e["uuid"]: e for e, mark in marked if mark and mark.replaces in found}

    def search(self, url: str) -> list[Message] | None:
        """KeePassXC may ask the user first, and leaves out what they deny, now or for good.

        The list is empty if they have just denied everything, and None if there was nothing to ask.
        """
        # KeePassXC searches only those open databases whose key is among these.
        fields = {"url": url, "keys": list(self._identities.values())}
        if _is_own(url):
            # For a file: address, KeePassXC only compares each entry's URL with `submitUrl`. That
            # is several times faster than its search by domain.
            fields |= {"url": url.replace("https:", "file:"), "submitUrl": url}
        found = self.channel.call("get-logins", fields, DIALOG_SECONDS)["entries"]
        return None if found is None else list(found)

    def companion(self, key: str) -> Message | None:
        """The entry that holds this one's record: empty if there is none, None if it is hidden.

        A denial that KeePassXC remembers looks like an absence, so the host remembers it too.
        """
        found = self.search(_companion_url(key))
        was_hidden = key in settings.load().hidden_records
        is_hidden = was_hidden if found is None else not found
        if is_hidden != was_hidden:
            settings.update(lambda old: _with_hidden(old, key, is_hidden))
        return None if is_hidden else min(found or [], key=lambda entry: entry["uuid"], default={})

    def set_record(self, seen: Login, username: str, record: str) -> bool:
        """False if the user cancels, denies access, locks the database or does not answer."""
        owner = f" for {username}" if username else ""
        name = f"Clipaha record{owner} at {urlsplit(seen.origin).netloc}"
        with suppress(HostError):
            self.set_login(_companion_url(seen.key), name, record, uuid=seen.source)
            return (self.companion(seen.key) or {}).get("password") == record
        return False

    def set_login(self, url: str, username: str, password: str, uuid: str = "") -> None:
        """Updates an entry, or adds one. KeePassXC claims success even if the user cancels."""
        address = {"id": self._identity["id"], "url": url, "submitUrl": url, "uuid": uuid}
        fields = {**address, "login": username, "password": password}
        self.channel.call("set-login", fields, DIALOG_SECONDS)


class KeePassXC(Manager):
    def check(self) -> None:
        with _channel() as channel:
            _Database(channel)

    def find(self, origin: str) -> list[Entry]:
        entries = _entries(origin)
        return [
            _listed(entry, entries)
            for entry in entries.values()
            if other_secrets.is_offered(entry["password"]) and not _is_spent(entry, entries)
        ]

    def unlock(self, master_password: str) -> None:
        """KeePassXC asks in its own dialogs: to unlock, and then to connect."""
        with _channel() as channel:
            _wait_until_unlocked(channel)
            with ignoring("not-connected"):
                _Database(channel)
                return
            _associate(channel)

    def open(self, origin: str, near: str | None) -> Snapshot:
        entries = _entries(origin)
        wanted = (
            key for key, each in entries.items() if key == near or not _is_spent(each, entries)
        )
        marks = {key: _split(entries[key])[1] for key in wanted}
        return Snapshot(marks, lambda key: _login(entries[key], origin))

    def create(
        self, origin: str, username: str, password: str, mark: Pending, real: Login | None
    ) -> str:
        if split_label(username)[1]:
            raise HostError("bad-entry", "Clipaha keeps such usernames for itself in KeePassXC.")
        if real and not real.username:
            advice = "KeePassXC updates only an entry that has one, so add it there first."
            raise HostError("bad-entry", f"The entry has no username. {advice}")
        url = _PENDING_URL if real else origin
        stored = username + mark.label(f" at {urlsplit(origin).netloc} for {mark.replaces}")
        advice = "Try again, allow access and tick Remember."
        with _channel() as channel:
            database = _Database(channel)
            if (before := database.search(url)) == []:
                # What was denied may be an earlier try, to which a second must not be added.
                raise HostError("denied", f"Access was denied in KeePassXC. {advice}")
            database.set_login(url, stored, password)
            after = database.search(url)
        known = {entry["uuid"] for entry in before or []}
        for entry in after or []:
            # An entry that the user denied before and allows now is new to us too.
            if entry["uuid"] not in known and entry["login"] == stored:
                return str(entry["uuid"])
        cause = "KeePassXC did not save the new password, or access to it was denied."
        # An entry that KeePassXC does not show has no UUID by which it could be deleted.
        rest = f"The site has not received it, so delete any entry marked{mark.label()} there."
        raise HostError("denied", f"{cause} {rest} {advice}")

    def write(self, seen: Login, username: str, password: str, record: str | None) -> None:
        with _channel() as channel:
            database = _Database(channel)
            if seen.pending or (username, password) != (seen.username, seen.password):
                database.set_login(seen.origin, username, password, seen.key)
                after = database.search(seen.origin) or []
                saved = {entry["uuid"]: (entry["login"], entry["password"]) for entry in after}
                if saved.get(seen.key) != (username, password):
                    cause = "KeePassXC did not update the entry, or access to it was denied."
                    raise HostError("denied", f"{cause} The entry marked unconfirmed still works.")
            if record and not database.set_record(seen, username, record):
                cause = "KeePassXC did not save Clipaha's record, or access to it was denied."
                raise Unfinished("denied", f"{cause} Signing in works without it, but slower.")

    def delete(self, key: str) -> None:
        with _channel() as channel:
            _Database(channel)
            reply = channel.call("delete-entry", {"uuid": key}, DIALOG_SECONDS)
        if reply.get("success") != "true":
            cause = "KeePassXC kept the entry marked unconfirmed, which is no longer needed."
            raise HostError("denied", f"{cause} You can delete it there.")


def _is_own(url: str) -> bool:
    return f".{urlsplit(url).hostname}".rstrip(".").endswith(f".{_OWN_DOMAIN}")


def _companion_url(key: str) -> str:
    return f"https://{key}.{_OWN_DOMAIN}"


def _with_hidden(old: settings.Settings, key: str, is_hidden: bool) -> settings.Settings:
    others = [each for each in old.hidden_records if each != key]
    return old._replace(hidden_records=[*others, key] if is_hidden else others)


def _entries(origin: str) -> dict[str, Message]:
    with _channel() as channel:
        database = _Database(channel)
        # A page that poses as our own domain gets no record, and no other site's new password.
        return {} if _is_own(origin) else database.entries(origin)


def _split(entry: Message) -> tuple[str, Pending | None]:
    """The entry's username and its mark."""
    username, mark = split_label(entry["login"])
    return (username, mark) if mark and mark.replaces else (entry["login"], None)


def _is_spent(entry: Message, entries: dict[str, Message]) -> bool:
    """True for a pending entry that the real one has caught up with, and that the user has kept."""
    username, mark = _split(entry)
    real = entries.get(mark.replaces) if mark else None
    return real is not None and (real["login"], real["password"]) == (username, entry["password"])


def _listed(entry: Message, entries: dict[str, Message]) -> Entry:
    username, mark = _split(entry)
    if not mark:
        return Entry(entry["uuid"], entry["name"], username, None)
    title = entries.get(mark.replaces, entry)["name"]
    return Entry(entry["uuid"], title + mark.label(), username, mark)


def _login(entry: Message, origin: str) -> Login:
    username, mark = _split(entry)
    companion: Message | None = {}
    if not mark:
        with _channel() as channel:
            companion = _Database(channel).companion(entry["uuid"])
    return Login(
        key=entry["uuid"],
        origin=origin,
        username=username,
        password=entry["password"],
        record=None if companion is None else companion.get("password", ""),
        pending=mark,
        # The protocol shows no notes. KeePassXC asks before it deletes, and has a recycle bin.
        has_more="totp" in entry,
        source=(companion or {}).get("uuid", ""),
    )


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
