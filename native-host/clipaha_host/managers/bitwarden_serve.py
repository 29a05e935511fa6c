"""A `bw serve` process that only we can reach: it speaks HTTP over its standard input."""

import json
import os
import subprocess
from http.client import HTTPConnection, HTTPException

from ..errors import HostError
from ..protocol import Message
from .duplex import pair
from .interface import DIALOG_SECONDS
from .programs import kill_session, locate

MAX_REPLY_BYTES = 8 * 1024 * 1024


class Serve:
    """Not for use from two threads at once."""

    def __init__(self, session: str = "") -> None:
        """Starts locked, unless `session` is the key that an earlier unlock gave."""
        program = locate("bw")
        self._duplex, theirs = pair()
        self._process = subprocess.Popen(
            [program, "serve", "--hostname", "fd+connected://0"],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "BW_SESSION": session},
            start_new_session=True,
        )
        theirs.close()
        # The address only fills the Host header, which bw checks. Nothing ever connects to it.
        self._http = HTTPConnection("localhost:8087")
        self._http.auto_open = False
        self._http.sock = self._duplex

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def call(
        self, method: str, path: str, body: Message | None = None, seconds: float = DIALOG_SECONDS
    ) -> Message:
        """bw's reply, which says whether it succeeded. Ends bw if it raises `HostError`."""
        try:
            self._duplex.settimeout(seconds)
            headers = {"Content-Type": "application/json"}
            self._http.request(method, path, json.dumps(body).encode() if body else None, headers)
            reply = self._http.getresponse().read(MAX_REPLY_BYTES + 1)
            if len(reply) <= MAX_REPLY_BYTES:
                return dict(json.loads(reply))
            error = HostError("too-large", f"Bitwarden sent over {MAX_REPLY_BYTES} bytes.")
        except TimeoutError:
            error = HostError("timeout", "Bitwarden did not answer. Unlock it again.")
        except (OSError, HTTPException, ValueError):
            error = HostError("failed", "bw stopped. Update it, and see what bw status says.")
        self.close()
        raise error

    def close(self) -> None:
        self._http.close()
        self._duplex.close()
        kill_session(self._process)
