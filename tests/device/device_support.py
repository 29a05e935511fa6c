"""Runs the board's files on the real MicroPython, and talks to them. The benchmark uses it too."""

import hmac
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Self
from unittest import SkipTest
from urllib.parse import urlencode

from client import prove
from deploy.accounts import ACCOUNTS_FILE, PASSWORD, Accounts
from deploy.app import EXAMPLE, app_files
from deploy.firmware import login_files
from deploy.settings import SETTINGS_FILE, Settings
from deploy.unix import free_port, stand_ins, write_files

HERE = Path(__file__).parent
HASH = bytes(range(32))
OTHER_HASH = bytes(range(32, 64))
CODE = "c0de1234"
PATIENCE = 60
# The largest requests need 28 KiB. A heap this small serves one client at a time.
HEAP = 29 * 1024
# The default of npm run device, which has room for several.
ROOMY_HEAP = 33 * 1024

Form = Mapping[str, str | bytes] | None


def interpreter() -> str:
    return os.environ.get("CLIPAHA_MICROPYTHON") or shutil.which("micropython") or "micropython"


@cache
def board_files() -> dict[str, bytes]:
    return login_files() | app_files(EXAMPLE) | stand_ins()


def sample_accounts() -> Accounts:
    accounts = Accounts(bytes(range(16)), "low", False, bytes(32), {})
    accounts.put("admin", PASSWORD, HASH)
    accounts.put("иван", PASSWORD, OTHER_HASH)
    accounts.set_code(CODE)
    return accounts


def run_micropython(folder: Path, code: str) -> str:
    """Runs `code` beside the compiled module, and returns what it prints."""
    write_files(folder, {**board_files(), "flash.py": (HERE / "board/flash.py").read_bytes()})
    # The import collects garbage often until `run` is called, which would slow a script down.
    command = [interpreter(), "-c", f"import clipaha_device, gc; gc.threshold(-1)\n{code}"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def flash_bytes(folder: Path) -> int:
    """What the example takes of a real littlefs, in whole blocks, with a full accounts file."""
    files = login_files() | app_files(EXAMPLE)
    files |= {SETTINGS_FILE: bytes(300), ACCOUNTS_FILE: bytes(1607)}
    sizes = {path: len(content) for path, content in files.items()}
    return int(run_micropython(folder, f"import flash; print(flash.room_for({sizes}))"))


def until(probe: Callable[[], object]) -> None:
    end = time.monotonic() + PATIENCE
    while not probe():
        assert time.monotonic() < end, "timed out"
        time.sleep(0.01)


@dataclass
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()

    @property
    def cookie(self) -> str:
        return self.headers["Set-Cookie"].split(";")[0]


def read_reply(connection: socket.socket) -> Reply:
    with connection, connection.makefile("rb") as stream:
        first = stream.readline()
        if not first:
            raise ConnectionError("no answer")
        lines = iter(lambda: stream.readline().decode().strip(), "")
        headers = dict(line.split(": ", 1) for line in lines)
        body = stream.read(int(headers.get("Content-Length", -1)))
        return Reply(int(first.split()[1]), headers, body)


class Device:
    """A MicroPython process on loopback. `peer` picks the loopback address to call it from."""

    def __init__(
        self, folder: Path, heap: int = HEAP, files: Mapping[str, bytes] | None = None
    ) -> None:
        self.folder, self.port = folder, free_port(0)
        stored = Settings("loopback", name="lamp", port=self.port).for_board()
        write_files(folder, {**board_files(), SETTINGS_FILE: stored, **(files or {})})
        self.log_path = folder / f"{self.port}.log"
        with self.log_path.open("wb") as log:
            command = [interpreter(), "-X", f"heapsize={heap}", "main.py"]
            self.process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        until(lambda: "Listening" in self.log or self.process.poll() is not None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    @property
    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    @property
    def stored(self) -> bytes:
        return (self.folder / ACCOUNTS_FILE).read_bytes()

    def connect(self, peer: int = 1) -> socket.socket:
        if peer != 1 and sys.platform != "linux":
            raise SkipTest("Only Linux has every address of 127.0.0.0/8.")
        source = (f"127.0.0.{peer}", 0) if peer != 1 else None
        return socket.create_connection(("127.0.0.1", self.port), PATIENCE, source)

    def message(self, path: str, form: Form = None, **headers: str | None) -> bytes:
        body = urlencode(form or {}).encode()
        headers = {"Host": f"127.0.0.1:{self.port}", **headers}
        lines = [f"{'GET' if form is None else 'POST'} {path} HTTP/1.1"]
        lines += [f"{name}: {value}" for name, value in headers.items() if value is not None]
        lines += [f"Content-Length: {len(body)}"] if form is not None else []
        return "\r\n".join([*lines, "", ""]).encode("latin-1") + body

    def send(self, message: bytes, peer: int = 1) -> Reply:
        connection = self.connect(peer)
        connection.sendall(message)
        return read_reply(connection)

    def ask(self, path: str, form: Form = None, peer: int = 1, **headers: str | None) -> Reply:
        return self.send(self.message(path, form, **headers), peer)

    def proof(
        self,
        username: str = "admin",
        secret: bytes = HASH,
        new_secret: bytes = b"",
        nonce: str = "",
        peer: int = 1,
    ) -> dict[str, str]:
        nonce = nonce or self.ask("/nonce", peer=peer).text
        form, new = {"username": username, "nonce": nonce}, b""
        if new_secret:
            pad = hmac.digest(secret, bytes.fromhex(nonce), "sha256")
            new = bytes(a ^ b for a, b in zip(sha256(new_secret).digest(), pad, strict=True))
            form["new_hash"] = new.hex()
        return {**form, "hash": prove(secret, bytes.fromhex(nonce), username, new).hex()}

    def login(self, username: str = "admin", secret: bytes = HASH, peer: int = 1) -> Reply:
        return self.ask("/login", self.proof(username, secret, peer=peer), peer)

    def register(
        self, username: str = "bob", secret: bytes = OTHER_HASH, code: str = CODE
    ) -> Reply:
        verifier = sha256(secret).hexdigest()
        return self.ask("/register", {"username": username, "hash": verifier, "code": code})
