"""Native messaging's framing: a 32-bit length in the machine's byte order, then UTF-8 JSON."""

import json
import struct
from collections.abc import Mapping
from typing import BinaryIO

from .errors import HostError

MAX_READ_BYTES = 256 * 1024
# Browsers end a host that sends more than 1 MiB at once.
MAX_WRITE_BYTES = 1_000_000

_LENGTH = struct.Struct("=I")


def read_frame(stream: BinaryIO) -> bytes | None:
    """The next frame's body from a buffered stream, or None at its end.

    Raises `too-large` or `bad-frame`, after which the stream is out of step and of no more use.
    """
    header = stream.read(_LENGTH.size)
    if not header:
        return None
    if len(header) == _LENGTH.size:
        (length,) = _LENGTH.unpack(header)
        if length > MAX_READ_BYTES:
            raise HostError("too-large", f"A frame may hold at most {MAX_READ_BYTES} bytes.")
        body = stream.read(length)
        if len(body) == length:
            return body
    raise HostError("bad-frame", "The frame is cut short.")


def encode_frame(message: Mapping[str, object]) -> bytes:
    """Raises `too-large` for a message that a browser would refuse."""
    body = json.dumps(message, separators=(",", ":")).encode()
    if len(body) > MAX_WRITE_BYTES:
        raise HostError("too-large", f"The answer is longer than {MAX_WRITE_BYTES} bytes.")
    return _LENGTH.pack(len(body)) + body
