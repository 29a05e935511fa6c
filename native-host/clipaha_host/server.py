"""What the browser starts: answers frames from standard input until it closes."""

import gc
import os
import sys
import threading
from collections.abc import Callable
from typing import BinaryIO

from .actions import Actions
from .errors import HostError, as_host_error
from .frames import encode_frame, read_frame
from .managers import Managers
from .protocol import VERSION, Message, decode, validate

# Each request has a thread, since one that waits on a manager's dialog must not hold up the others.
MAX_CONCURRENT = 64


def _failure(serial: int | None, error: Exception) -> bytes:
    problem = as_host_error(error).as_json()
    return encode_frame({"version": VERSION, "serial": serial, "error": problem})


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
    free = threading.Semaphore(MAX_CONCURRENT)

    def send(frame: bytes) -> None:
        with sending:
            replies.write(frame)
            replies.flush()

    def respond(body: bytes) -> None:
        try:
            send(answer(body, run))
        finally:
            free.release()

    try:
        while (frame := read_frame(requests)) is not None:
            free.acquire()
            threading.Thread(target=respond, args=[frame]).start()
    except HostError as error:
        send(_failure(None, error))
    for _ in range(MAX_CONCURRENT):
        free.acquire()


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Moves the browser's pipes out of reach of every library and child process."""
    streams = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    with open(os.devnull, "r+b") as nothing:
        for stream in sys.stdin, sys.stdout:
            os.dup2(nothing.fileno(), stream.fileno())
    return streams


def main() -> None:
    # Loading a manager makes many objects and no garbage, which the collector need not search.
    gc.set_threshold(20_000)
    managers = Managers()
    try:
        serve(*_take_standard_streams(), Actions(managers).run)
    finally:
        managers.close()


if __name__ == "__main__":
    main()
