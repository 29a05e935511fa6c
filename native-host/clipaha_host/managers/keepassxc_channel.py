"""One encrypted conversation in KeePassXC's browser protocol."""

import base64
import json
import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import platformdirs
from nacl.public import Box, PrivateKey, PublicKey

from ..errors import HostError
from ..protocol import Message
from .duplex import Duplex, connect
from .interface import ANSWER_SECONDS

MAX_MESSAGE_BYTES = 1024 * 1024

_SERVER = "org.keepassxc.KeePassXC.BrowserServer"
_NO_LOGINS = "15"


def addresses() -> list[str]:
    """Where KeePassXC may be listening."""
    if sys.platform == "win32":
        return [rf"\\.\pipe\{_SERVER}_{os.environ['USERNAME']}"]
    if sys.platform == "darwin":
        return [str(Path(tempfile.gettempdir(), _SERVER))]
    runtime = platformdirs.user_runtime_path()
    snap = Path.home() / "snap/keepassxc/common"
    return [
        str(folder / _SERVER) for folder in (runtime / "app/org.keepassxc.KeePassXC", runtime, snap)
    ]


def connect_to_keepassxc() -> Duplex | None:
    """None if KeePassXC is not listening."""
    for address in addresses():
        with suppress(OSError):
            return connect(address)
    return None


def to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _refusal(code: str) -> HostError:
    match code:
        case "1":
            return HostError("locked", "KeePassXC is locked.")
        case "6":
            return HostError("denied", "The request was declined in KeePassXC.")
        case "8":
            return HostError("not-connected", "KeePassXC's database is not connected to Clipaha.")
        case "34":
            advice = "Choose another, without braces."
            return HostError("bad-entry", f"KeePassXC refuses this name or password. {advice}")
    return HostError("failed", f"KeePassXC refused with its error {code[:8]}.")


class Channel:
    """Every method raises `HostError`."""

    def __init__(self, duplex: Duplex) -> None:
        self._duplex = duplex
        self._pending = ""
        self._client = to_base64(os.urandom(24))
        key = PrivateKey.generate()
        self.public_key = to_base64(bytes(key.public_key))
        hello = {"publicKey": self.public_key, "nonce": to_base64(os.urandom(Box.NONCE_SIZE))}
        reply = self._exchange("change-public-keys", hello, ANSWER_SECONDS)
        self._box = Box(key, PublicKey(base64.b64decode(reply["publicKey"])))

    def call(
        self, action: str, fields: Message, seconds: float = ANSWER_SECONDS, *, unlock: bool = False
    ) -> Message:
        """The decrypted reply. With `unlock`, a locked KeePassXC also shows its dialog.

        A search that found nothing has None for its entries. One that the user denied has [].
        """
        nonce = os.urandom(Box.NONCE_SIZE)
        sealed = self._box.encrypt(json.dumps({"action": action, **fields}).encode(), nonce)
        envelope = {"message": to_base64(sealed.ciphertext), "nonce": to_base64(nonce)}
        reply = self._exchange(action, {**envelope, "triggerUnlock": str(unlock).lower()}, seconds)
        if reply.get("errorCode") == _NO_LOGINS:
            return {"entries": None}
        # Only the answer to this very request opens under the nonce that follows ours.
        following = (int.from_bytes(nonce, "little") + 1).to_bytes(len(nonce), "little")
        return dict(json.loads(self._box.decrypt(base64.b64decode(reply["message"]), following)))

    def wait_for(self, action: str, seconds: float) -> Message:
        """The next message of this kind. Replies and broadcasts share the stream."""
        deadline = time.monotonic() + seconds
        while (message := self._receive(deadline)).get("action") != action:
            pass
        return message

    def _exchange(self, action: str, fields: Message, seconds: float) -> Message:
        self._duplex.settimeout(seconds)
        request = {"action": action, "clientID": self._client, **fields}
        self._duplex.sendall(json.dumps(request).encode())
        reply = self.wait_for(action, seconds)
        if reply.get("errorCode", _NO_LOGINS) != _NO_LOGINS:
            raise _refusal(str(reply["errorCode"]))
        return reply

    def _receive(self, deadline: float) -> Message:
        """The stream has no framing: a message ends where its JSON does."""
        while True:
            with suppress(json.JSONDecodeError):
                message, end = json.JSONDecoder().raw_decode(self._pending)
                self._pending = self._pending[end:]
                return dict(message)
            if len(self._pending) > MAX_MESSAGE_BYTES:
                raise HostError("too-large", f"KeePassXC sent over {MAX_MESSAGE_BYTES} bytes.")
            self._duplex.settimeout(max(deadline - time.monotonic(), 0.001))
            try:
                chunk = self._duplex.recv(MAX_MESSAGE_BYTES)
            except TimeoutError:
                raise HostError("timeout", "KeePassXC did not answer. Is a dialog open?") from None
            if not chunk:
                raise HostError("not-running", "KeePassXC has closed. Start it again.")
            # Only translated error texts, which we ignore, are not ASCII; a chunk may split them.
            self._pending += chunk.decode("latin-1")
