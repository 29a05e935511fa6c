"""A two-way channel to another program that has no network port: a Unix socket or a named pipe."""

import sys

if sys.platform == "win32":
    import _winapi
    import io
    import msvcrt
    import os
    import time
    from asyncio.windows_utils import pipe

    class Duplex:
        """The few methods of a socket that are used here."""

        def __init__(self, descriptor: int) -> None:
            self._descriptor = descriptor
            self._seconds = 0.0

        def settimeout(self, seconds: float) -> None:
            self._seconds = seconds

        def sendall(self, data: bytes) -> None:
            os.write(self._descriptor, data)

        def recv(self, size: int) -> bytes:
            # A blocking read of a pipe cannot time out.
            deadline = time.monotonic() + self._seconds
            while not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(self._descriptor))[0]:
                if time.monotonic() > deadline:
                    raise TimeoutError
                time.sleep(0.005)
            return os.read(self._descriptor, size)

        def makefile(self, _mode: str) -> io.BufferedReader:
            return io.BufferedReader(_Reader(self))

        def fileno(self) -> int:
            return self._descriptor

        def close(self) -> None:
            if self._descriptor >= 0:
                os.close(self._descriptor)
            self._descriptor = -1

    class _Reader(io.RawIOBase):
        def __init__(self, duplex: Duplex) -> None:
            self._duplex = duplex

        def readable(self) -> bool:
            return True

        def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
            data = self._duplex.recv(len(buffer))
            buffer[: len(data)] = data
            return len(data)

    def connect(address: str) -> Duplex:
        return Duplex(os.open(address, os.O_RDWR | os.O_BINARY))

    def pair() -> tuple[Duplex, Duplex]:
        """Our end, and the end for a child process."""
        ours, theirs = pipe(duplex=True, overlapped=(False, True))
        return Duplex(msvcrt.open_osfhandle(ours, 0)), Duplex(msvcrt.open_osfhandle(theirs, 0))

else:
    import socket

    Duplex = socket.socket

    def connect(address: str) -> Duplex:
        duplex = socket.socket(socket.AF_UNIX)
        try:
            duplex.settimeout(1)
            duplex.connect(address)
        except OSError:
            duplex.close()
            raise
        return duplex

    def pair() -> tuple[Duplex, Duplex]:
        """Our end, and the end for a child process."""
        return socket.socketpair()
