"""Runs a manager's programs with no shell and a time-out, keeping their output from the browser."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Self

from ..errors import HostError
from .interface import ANSWER_SECONDS


def locate(program: str) -> str:
    """The program's path. Raises `not-installed`."""
    path = shutil.which(program)
    if path is None:
        advice = "If it is installed, run clipaha-host install from a terminal that finds it."
        raise HostError("not-installed", f"{program} was not found. {advice}")
    return path


def kill_session(process: "subprocess.Popen[bytes]") -> None:
    """Ends a process that leads its own session, and all that it started."""
    if sys.platform == "win32":
        process.kill()
    elif process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Capture:
    """A pipe that collects one output of a program, up to a limit."""

    def __init__(self, limit: int) -> None:
        """`data` will hold up to one byte more than `limit`; then the pipe closes."""
        self.data = b""
        source, self.descriptor = os.pipe()
        self._reader = threading.Thread(target=self._read, args=(source, limit), daemon=True)

    def _read(self, source: int, limit: int) -> None:
        with open(source, "rb") as pipe:
            self.data = pipe.read(limit + 1)

    def __enter__(self) -> Self:
        self._reader.start()
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)
        # Something that the program left running may hold the pipe open. `data` then stays empty.
        self._reader.join(ANSWER_SECONDS)


def run(
    program: str,
    arguments: Sequence[str],
    *,
    seconds: float,
    stdin: bytes = b"",
    environment: Mapping[str, str] | None = None,
    captures: Sequence[Capture] = (),
    stdout: Capture | None = None,
) -> bool:
    """True if the program succeeded. Secrets go in `stdin` only. Raises `timeout`."""
    with subprocess.Popen(
        [locate(program), *arguments],
        stdin=subprocess.PIPE,
        stdout=stdout.descriptor if stdout else subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, **(environment or {})},
        pass_fds=[capture.descriptor for capture in captures],
        start_new_session=True,
    ) as process:
        # Waiting with a time-out would poll, and add its interval to every sign-in.
        deadline = time.monotonic() + seconds
        watchdog = threading.Timer(seconds, kill_session, [process])
        watchdog.start()
        process.communicate(stdin)
        watchdog.cancel()
    if process.returncode != 0 and time.monotonic() >= deadline:
        raise HostError("timeout", f"{program} did not finish within {seconds:.0f} seconds.")
    return process.returncode == 0
