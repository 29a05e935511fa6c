"""What the browser starts: answers frames from standard input until it closes."""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

from .actions import Actions
from .errors import HostError, named
from .frames import encode_frame, read_frame
from .managers.bitwarden import Bitwarden
from .managers.keepassxc import KeePassXC
from .managers.password_store import PasswordStore
from .protocol import VERSION, Message, decode, validate

# A request that waits on a manager's dialog must not hold up the others.
MAX_CONCURRENT = 8


def _failure(serial: int | None, error: Exception) -> bytes:
    return encode_frame({"version": VERSION, "serial": serial, "error": named(error).as_json()})


def answer(body: bytes, run: Callable[[Message], Message]) -> bytes:
    """The one frame that answers a request, whatever that holds. Never raises."""
    serial = None
    try:
        request = decode(body)
        serial = request["serial"]
        validate(request)
        return encode_frame({"version": VERSION, "serial": serial, "result": run(request)})
    except Exception as error:
        return _failure(serial, error)


def serve(requests: BinaryIO, replies: BinaryIO, run: Callable[[Message], Message]) -> None:
    """Returns when the requests have ended, or lost their framing, and all are answered."""
    sending = threading.Lock()

    def send(frame: bytes) -> None:
        with sending:
            replies.write(frame)
            replies.flush()

    with ThreadPoolExecutor(MAX_CONCURRENT) as pool:
        try:
            while (frame := read_frame(requests)) is not None:
                pool.submit(lambda body: send(answer(body, run)), frame)
        except HostError as error:
            send(_failure(None, error))


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Moves the browser's pipes out of reach of every library and child process."""
    streams = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    with open(os.devnull, "r+b") as nothing:
        for stream in sys.stdin, sys.stdout:
            os.dup2(nothing.fileno(), stream.fileno())
    return streams


def main() -> None:
    bitwarden = Bitwarden()
    actions = Actions({"keepassxc": KeePassXC(), "pass": PasswordStore(), "bitwarden": bitwarden})
    try:
        serve(*_take_standard_streams(), actions.run)
    finally:
        bitwarden.close()


if __name__ == "__main__":
    main()
