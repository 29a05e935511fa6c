"""Bitwarden's own command line.

A record is a hidden custom field: `clipaha`, then `clipaha 2` and so on, of which the last counts.
None is ever edited, because Bitwarden would move its old value into the item's password history
and so push one of the user's old passwords out.
"""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode, urlsplit

import platformdirs

from .. import other_secrets
from ..errors import HostError
from ..pending import Pending, split_label
from ..protocol import Message
from .interface import DIALOG_SECONDS, Entry, Login, Manager, Snapshot
from .programs import Capture, locate, run

if TYPE_CHECKING:
    from .bitwarden_serve import Serve

SYNC_SECONDS = 15.0
IDLE_SECONDS = 15 * 60.0
# From 2025.10 to 2026.4, bw fails to edit an item in the way that `write` does.
OLDEST_VERSION = (2026, 5)

_RECORD_FIELD = re.compile("clipaha(?: ([0-9]{1,6}))?")
_REPLACES_FIELD = "Clipaha: replaces item"
_NO_SITE = "https://clipaha.invalid"
# Bitwarden's numbers for a type of item, two types of field and two ways to match a URI.
_LOGIN = 1
_TEXT, _HIDDEN = 0, 1
_STARTS_WITH, _EXACT = 2, 3


class Bitwarden(Manager):
    """bw takes seconds to start, so it stays from an unlock until it has been idle."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._serve: Serve | None = None
        self._session = ""
        self._offline = False
        self._version_is_recent = False
        self._idle_timer: threading.Timer | None = None

    def check(self) -> None:
        with self._lock:
            if not self._session:
                _check_installed()
                self._check_version()
                _check_signed_in()
            self._items(_NO_SITE)

    def find(self, origin: str) -> list[Entry]:
        with self._lock:
            items = self._items(origin)
        return [_listed(item) for item in items if other_secrets.is_offered(_password(item))]

    def unlock(self, master_password: str) -> None:
        with self._in_use():
            _check_installed()
            # bw drops its session key before it looks at the password, so a wrong one locks it.
            self._session, self._offline = "", False
            # Started first, so that its start overlaps that of `bw --version`.
            serve = self._bw()
            self._check_version()
            try:
                reply = serve.call("POST", "/unlock", {"password": master_password})
            except HostError:
                _check_signed_in()
                raise
            if not reply["success"]:
                raise HostError("wrong-password", "That is not Bitwarden's master password.")
            self._session = reply["data"]["raw"]
            self._sync()

    def open(self, origin: str, near: str | None) -> Snapshot:
        with self._in_use():
            self._check_unlocked()
            self._sync()
            items = {item["id"]: item for item in self._items(origin)}
        marks = {key: _mark(item) for key, item in items.items()}
        return Snapshot(marks, lambda key: _login(items[key], origin))

    def create(
        self, origin: str, username: str, password: str, mark: Pending, real: Login | None
    ) -> str:
        model: Message = real.source if real else {"name": urlsplit(origin).netloc}
        uris = model["login"]["uris"] if real else [{"uri": origin}]
        item = {
            "type": _LOGIN,
            "name": (model.get("name") or "") + mark.label(),
            "login": {"username": username, "password": password, "uris": uris},
            "folderId": model.get("folderId"),
            "reprompt": model.get("reprompt") or 0,
            "fields": [{"name": _REPLACES_FIELD, "value": mark.replaces, "type": _TEXT}],
        }
        return str(self._change("save the new password", "POST", "", item)["data"]["id"])

    def write(self, seen: Login, username: str, password: str, record: str | None) -> None:
        fields = _own_fields(seen.source)
        if record:
            number = _last_record(seen.source)[0] + 1
            name = "clipaha" if number == 1 else f"clipaha {number}"
            fields.append({"name": name, "value": record, "type": _HIDDEN})
        # The item's revisionDate goes along, by which the server refuses an edit of an old copy.
        # bw keeps a login that is left out, and drops the password's date from one that is sent.
        edited: Message = {**seen.source, "fields": fields, "login": None}
        if (username, password) != (seen.username, seen.password):
            edited["login"] = {**seen.source["login"], "username": username, "password": password}
        if seen.pending:
            edited["name"] = split_label(edited["name"])[0]
        what = "new password or name" if edited["login"] or seen.pending else "hash"
        self._change(f"save the {what} in the item", "PUT", seen.key, edited)

    def delete(self, key: str) -> None:
        self._change("delete the spare item", "DELETE", key)

    def close(self) -> None:
        with self._lock:
            self._session = ""
            if self._serve:
                self._serve.close()

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        """Puts off the idle lock. A listing never does, because a page can bring one about."""
        with self._lock:
            if self._idle_timer:
                self._idle_timer.cancel()
            try:
                yield
            finally:
                self._idle_timer = threading.Timer(IDLE_SECONDS, self.close)
                self._idle_timer.daemon = True
                self._idle_timer.start()

    def _bw(self) -> "Serve":
        # Imported here, since its HTTP client would slow down every start of the host.
        from .bitwarden_serve import Serve

        if self._serve is None or not self._serve.running:
            self._serve = Serve(self._session)
        return self._serve

    def _change(self, task: str, method: str, key: str, item: Message | None = None) -> Message:
        path = f"/object/item/{quote(key, safe='')}".rstrip("/")
        with self._in_use():
            self._check_unlocked()
            # bw answers a change before it has taken it in, and a delete in that moment undoes
            # the change in bw's local copy. A listing by URL is the one request that waits.
            self._query(url=_NO_SITE)
            reply = self._bw().call(method, path, item)
            if reply["success"]:
                return reply
            # That listing may now wait for ever, for the change that never came. A new bw does not.
            self._bw().close()
        if "out of date" in (reply.get("message") or ""):
            raise HostError("conflict", f"The item was edited, so Bitwarden did not {task}.")
        causes = "The item may be read-only, or the server out of reach."
        raise HostError("failed", f"Bitwarden did not {task}. {causes}")

    def _check_unlocked(self) -> None:
        _check_installed()
        if not self._session:
            raise _locked()

    def _check_version(self) -> None:
        if not self._version_is_recent:
            with Capture(4096) as output:
                run("bw", ["--version"], seconds=DIALOG_SECONDS, stdout=output)
            found = re.search(rb"^(\d+)\.(\d+)\.\d+", output.data, re.MULTILINE)
            if found and (int(found[1]), int(found[2])) < OLDEST_VERSION:
                advice = "Update it to {}.{} or later.".format(*OLDEST_VERSION)
                message = f"Bitwarden's command line {found[0].decode()} is too old. {advice}"
                raise HostError("outdated", message)
            self._version_is_recent = True

    def _items(self, origin: str) -> list[Message]:
        """bw matches "Exact" and "Starts with" against a page's whole address, of which the host
        knows only the origin. So such a URI is matched here, by its origin."""
        self._check_unlocked()
        items = {item["id"]: item for item in self._query(url=f"{origin}/")}
        for item in self._query(search=urlsplit(origin).hostname or origin):
            if _has_path_rule(item, origin):
                items.setdefault(item["id"], item)
        return list(items.values())

    def _query(self, **filters: str) -> list[Message]:
        reply = self._bw().call("GET", "/list/object/items?" + urlencode(filters))
        if not reply["success"]:
            # bw has locked or signed out by itself, such as after a change of master password.
            self._session = ""
            raise _locked()
        return [item for item in reply["data"]["data"] if item.get("login")]

    def _sync(self) -> None:
        """Fetches changes from the server if it answers. Signing in works offline too."""
        try:
            if not self._offline:
                self._bw().call("POST", "/sync", seconds=SYNC_SECONDS)
        except HostError:
            self._offline = True


def _listed(item: Message) -> Entry:
    username = item["login"].get("username") or ""
    return Entry(item["id"], item.get("name") or "", username, _mark(item))


def _login(item: Message, origin: str) -> Login:
    if item.get("organizationId") and not _password(item):
        # bw answers alike for a password that is hidden and for one that is empty.
        cause = "Bitwarden shows no password for this item, which its organisation may hide."
        raise HostError("bad-entry", f"{cause} Ask an administrator to let you view it.")
    more = [item.get("notes"), item.get("attachments"), _own_fields(item)]
    more += [item["login"].get("totp"), item["login"].get("fido2Credentials")]
    return Login(
        key=item["id"],
        origin=origin,
        username=item["login"].get("username") or "",
        password=_password(item),
        record=_last_record(item)[1],
        pending=_mark(item),
        has_more=any(more),
        reprompt=bool(item.get("reprompt")),
        source=item,
    )


def _password(item: Message) -> str:
    return item["login"].get("password") or ""


def _has_path_rule(item: Message, origin: str) -> bool:
    return any(
        uri.get("match") in (_STARTS_WITH, _EXACT)
        and re.match(rf"{re.escape(origin)}([/?#]|\Z)", uri.get("uri") or "", re.IGNORECASE)
        for uri in item["login"].get("uris") or []
    )


def _own_fields(item: Message) -> list[Message]:
    return [field for field in item.get("fields") or [] if field.get("name") != _REPLACES_FIELD]


def _mark(item: Message) -> Pending | None:
    """The field makes an item pending. The label in its name gives the time and the id."""
    fields = {field.get("name"): field.get("value") for field in item.get("fields") or []}
    label = split_label(item.get("name") or "")[1] or Pending("", None, None)
    replaces = fields.get(_REPLACES_FIELD)
    return label._replace(replaces=replaces) if replaces else None


def _last_record(item: Message) -> tuple[int, str]:
    """Its number and its text, or 0 and nothing."""
    records = (
        (int(named[1] or 1), field.get("value") or "")
        for field in item.get("fields") or []
        if (named := _RECORD_FIELD.fullmatch(field.get("name") or ""))
    )
    return max(records, default=(0, ""))


def _locked() -> HostError:
    return HostError("locked", "Bitwarden is locked.")


def _check_installed() -> None:
    """Without starting bw, which would create its folder and call its maker's server."""
    default = platformdirs.user_config_path("Bitwarden CLI", appauthor=False, roaming=True)
    usual = Path(os.environ.get("BITWARDENCLI_APPDATA_DIR") or default)
    portable = Path(locate("bw")).resolve().with_name("bw-data")
    snap = Path.home() / "snap/bw/current/.config/Bitwarden CLI"
    if not any((folder / "data.json").exists() for folder in (usual, portable, snap)):
        raise HostError("not-installed", f"Bitwarden has no account in {usual}. Run: bw login")


def _check_signed_in() -> None:
    if not run("bw", ["login", "--check"], seconds=DIALOG_SECONDS):
        raise HostError("signed-out", "Bitwarden's command line is signed out. Run: bw login")
