"""Bitwarden's own command line.

A record is a hidden custom field: `clipaha`, then `clipaha 2` and so on, of which the last counts.
None is ever edited, because Bitwarden would move its old value into the item's password history
and so push one of the user's old passwords out.
"""

import os
import re
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

import platformdirs

from ..errors import HostError
from ..protocol import Message
from .interface import DIALOG_SECONDS, Entry, Login
from .programs import locate, run

if TYPE_CHECKING:
    from .bitwarden_serve import Serve

SYNC_SECONDS = 15.0

_FIELD = re.compile("clipaha(?: ([0-9]{1,6}))?")
_HIDDEN = 1


@dataclass(frozen=True, repr=False, kw_only=True)
class _BitwardenLogin(Login):
    item: Message


class Bitwarden:
    """bw takes seconds to start, so it stays from an unlock until the host ends."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._serve: Serve | None = None
        self._session = ""
        self._offline = False

    def check(self) -> None:
        with self._lock:
            if not self._session:
                _check_signed_in()
            self._items("https://clipaha.invalid")

    def find(self, origin: str) -> list[Entry]:
        with self._lock:
            items = self._items(origin)
        return [
            Entry(i["id"], i.get("name") or "", i["login"].get("username") or "") for i in items
        ]

    def unlock(self, master_password: str) -> None:
        with self._lock:
            _check_installed()
            # bw drops its session key before it looks at the password, so a wrong one locks it.
            self._session, self._offline = "", False
            try:
                reply = self._bw().call("POST", "/unlock", {"password": master_password})
            except HostError:
                _check_signed_in()
                raise
            if not reply["success"]:
                raise HostError("wrong-password", "That is not Bitwarden's master password.")
            self._session = reply["data"]["raw"]
            self._sync()

    def read(self, key: str, origin: str) -> Login:
        with self._lock:
            self._check_unlocked()
            self._sync()
            item = next((item for item in self._items(origin) if item["id"] == key), None)
        if item is None:
            raise HostError("not-found", "Bitwarden has no such item for this site.")
        return _BitwardenLogin(
            item["login"].get("username") or "",
            item["login"].get("password") or "",
            _last_record(item)[1],
            reprompt=bool(item.get("reprompt")),
            item=item,
        )

    def write(self, key: str, seen: Login, record: str) -> None:
        assert isinstance(seen, _BitwardenLogin)
        number = _last_record(seen.item)[0] + 1
        name = "clipaha" if number == 1 else f"clipaha {number}"
        fields = [
            *(seen.item.get("fields") or []),
            {"name": name, "value": record, "type": _HIDDEN},
        ]
        # bw keeps a login that is left out, and drops the password's date from one that is sent.
        # The item's revisionDate goes along, by which the server refuses an edit of an old copy.
        edited = {**seen.item, "fields": fields, "login": None}
        with self._lock:
            self._check_unlocked()
            reply = self._bw().call("PUT", f"/object/item/{quote(key, safe='')}", edited)
        if not reply["success"]:
            if "out of date" in (reply.get("message") or ""):
                raise HostError("conflict", "The item was edited, so no hash was saved.")
            causes = "The item may be read-only, or the server out of reach."
            raise HostError("failed", f"Bitwarden did not save the hash. {causes}")

    def close(self) -> None:
        if self._serve:
            self._serve.close()

    def _bw(self) -> "Serve":
        # Imported here, since its HTTP client would slow down every start of the host.
        from .bitwarden_serve import Serve

        if self._serve is None or not self._serve.running:
            self._serve = Serve(self._session)
        return self._serve

    def _check_unlocked(self) -> None:
        _check_installed()
        if not self._session:
            raise _locked()

    def _items(self, origin: str) -> list[Message]:
        self._check_unlocked()
        reply = self._bw().call("GET", "/list/object/items?" + urlencode({"url": origin}))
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


def _last_record(item: Message) -> tuple[int, str]:
    """Its number and its text, or 0 and nothing."""
    records = (
        (int(named[1] or 1), field.get("value") or "")
        for field in item.get("fields") or []
        if (named := _FIELD.fullmatch(field.get("name") or ""))
    )
    return max(records, default=(0, ""))


def _locked() -> HostError:
    return HostError("locked", "Bitwarden is locked.")


def _check_installed() -> None:
    """Without starting bw, which would create its folder and call its maker's server."""
    locate("bw")
    default = platformdirs.user_config_path("Bitwarden CLI", appauthor=False, roaming=True)
    folder = Path(os.environ.get("BITWARDENCLI_APPDATA_DIR") or default)
    if not (folder / "data.json").exists():
        raise HostError("not-installed", f"bw has no account in {folder}. Run: bw login")


def _check_signed_in() -> None:
    _check_installed()
    if not run("bw", ["login", "--check"], seconds=DIALOG_SECONDS):
        raise HostError("signed-out", "Bitwarden's command line is signed out. Run: bw login")
