"""A board at the end of a serial port, through mpremote."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from click import ClickException
from mpremote.transport import TransportError, TransportExecError
from mpremote.transport_serial import SerialTransport

# The bytecode that mpy-cross writes.
MPY_VERSION = 6

FIRST_BOOT = """
import clipaha_startup, time
wifi = clipaha_startup.join_wifi()[0]
clipaha_startup.identity()
"""

# The dots keep mpremote, which gives up after ten silent seconds, listening.
AWAIT_WIFI = """
for _ in range(100):
    if wifi.isconnected():
        break
    print(".")
    time.sleep_ms(200)
"""


class Board:
    def __init__(self, transport: SerialTransport) -> None:
        self.transport = transport

    def read(self, path: str) -> bytes | None:
        try:
            return bytes(self.transport.fs_readfile(path))
        except FileNotFoundError:
            return None

    def write(self, path: str, content: bytes) -> None:
        """A pulled cable leaves the old file or the new one. An unchanged file is not sent."""
        with suppress(FileNotFoundError):
            self.transport.fs_stat(path)
            if self.transport.fs_hashfile(path, "sha256") == hashlib.sha256(content).digest():
                return
        if "/" in path:
            with suppress(FileExistsError):
                self.transport.fs_mkdir(path.rpartition("/")[0])
        self.transport.fs_writefile(f"{path}.new", content)
        self.transport.exec(f"import os\nos.rename({path + '.new'!r}, {path!r})")

    def remove(self, path: str) -> None:
        with suppress(FileNotFoundError):
            self.transport.fs_rmfile(path)

    def boot(self) -> None:
        """Starts the Wi-Fi, and has the board make its id if it has none."""
        # A soft reset, since the copying has left the heap in pieces.
        self.transport.enter_raw_repl()
        self.transport.exec(FIRST_BOOT)

    def address(self) -> str | None:
        """Waits up to 20 seconds for the Wi-Fi."""
        self.transport.exec(AWAIT_WIFI)
        address: str | None = self.transport.eval("wifi.isconnected() and wifi.ifconfig()[0]")
        return address or None


@contextmanager
def connect(port: str) -> Iterator[Board]:
    """Stops the board's program, and restarts the board afterwards, even after a failure."""
    try:
        transport = SerialTransport(port, timeout=10)
    except TransportError:
        raise ClickException(
            f"Cannot open {port}. Check the cable, your permission to use the port, and that no "
            "serial monitor has it open."
        ) from None
    try:
        transport.enter_raw_repl()
        transport.exec("import sys")
        if transport.eval("getattr(sys.implementation, '_mpy', 0) & 255") != MPY_VERSION:
            raise ClickException("The board's firmware cannot run this. Flash MicroPython 1.29.")
        yield Board(transport)
    except TransportExecError as error:
        cause = error.error_output.strip().splitlines()[-1]
        raise ClickException(f"The board reported {cause}") from None
    except (TransportError, OSError) as error:
        raise ClickException(
            f"Talking to {port} failed: {error}. Check that the board runs MicroPython and has "
            "room, then run this again."
        ) from None
    finally:
        with suppress(TransportError, OSError):
            if transport.in_raw_repl:
                transport.exec_raw_no_follow("import machine\nmachine.reset()")
            transport.close()
