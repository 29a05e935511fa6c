"""An HTTP request parser that takes bytes as they come and keeps only what the device reads."""

import binascii
import select
from typing import TYPE_CHECKING

from micropython import const

if TYPE_CHECKING:
    from collections.abc import Generator
    from socket import socket

_READ_BYTES = const(128)
_MAX_HEAD = const(8192)
# The request line, or a header that the device reads.
_MAX_LINE = const(128)
_MAX_FORM = const(512)
_MAX_FIELDS = const(8)
_COOKIE = const(b"cookie:")
_OURS = const(b"clipaha_device=")
_SPACE = const(0x20)
_PERCENT = const(0x25)
_AMPERSAND = const(0x26)
_PLUS = const(0x2B)
_EQUALS = const(0x3D)


class Refusal(Exception):
    """`Refusal(status, key)` ends a request with that line of pages/messages.txt."""


class Request:
    username: str

    def __init__(self, head: str, body: bytearray) -> None:
        # The request line and, in lower case, the few headers that are kept.
        self.head = head
        self.method, target = head[: head.find("\n")].split()
        self.path, query = (target + "?").split("?", 1)
        # A POST's form, or a GET's query.
        self.fields = fields(body if self.method == "POST" else bytearray(query[:-1].encode()))


def parse(client: "socket") -> "Generator[int, None, Request]":
    """Yields POLLIN whenever the client has no more bytes yet.

    Raises Refusal, ValueError for bad syntax or bad UTF-8, and EOFError if the client hangs up.
    """
    head = ""
    line = b""
    count = 0
    body = None
    while body is None or count < len(body):
        data = client.read(_READ_BYTES)
        if data == b"":
            raise EOFError
        if data is None:
            yield select.POLLIN
        while data and body is None:
            end = data.find(b"\n") + 1
            count += end or len(data)
            if count > _MAX_HEAD:
                raise Refusal(400, "headers")
            line = shorten(line + (data[:end] if end else data))
            data = data[end:] if end else b""
            if end:
                if head and len(line) <= 2 and not line.strip():
                    # One piece of the final size: growing it would leave holes in the heap.
                    body, count = bytearray(body_size(head)), 0
                else:
                    head += keep(head, line)
                line = b""
        if data and body:
            data = data[: len(body) - count]
            body[count : count + len(data)] = data
            count += len(data)
    return Request(head, body)


def shorten(line: bytes) -> bytes:
    """What is worth holding of a line, or of its start. One byte too many marks it as too long."""
    if line[: len(_COOKIE)].lower() == _COOKIE:
        # Other apps on the same host add cookies of any size and content: drop them as they pass.
        # Splitting the line would let a run of semicolons fill the heap.
        line = line[len(_COOKIE) :].lstrip()
        while not line.startswith(_OURS) and (end := line.find(b";") + 1):
            line = line[end:].lstrip()
        line = _COOKIE + line
    return line[: _MAX_LINE + 1]


def keep(head: str, line: bytes) -> str:
    """Checks a whole line, and returns what to add to `head`."""
    if not head:
        if len(line) > _MAX_LINE:
            raise Refusal(400, "path")
        method, target, version = line.decode().split(None, 3)
        if not (target.startswith("/") and version.startswith("HTTP/1.")):
            raise ValueError
        if method not in ("GET", "POST"):
            raise Refusal(405, "method")
        return f"{method} {target}\n"
    name, value = line.lower().split(b":", 1)
    key = name.decode()
    if key == "transfer-encoding":
        raise Refusal(400, "transfer-encoding")
    if key == "content-type" and "/x-www-form-urlencoded" not in value.decode():
        raise Refusal(400, "content-type")
    if key == "cookie" and value.startswith(_OURS) and header(head, key) is None:
        value = value.split(b";", 1)[0][len(_OURS) :]
    elif key not in ("host", "origin", "content-length"):
        return ""
    elif len(line) > _MAX_LINE or header(head, key) is not None:
        raise ValueError
    return f"{key}:{value.strip().decode()}\n"


def header(head: str, key: str) -> str | None:
    """For `cookie`, the value of our own cookie."""
    # Splitting would copy all the other headers too.
    at = head.find(f"\n{key}:") + 1
    return head[at + len(key) + 1 : head.find("\n", at)] if at else None


def body_size(head: str) -> int:
    digits = header(head, "content-length") or "0"
    if not digits.isdigit():
        raise ValueError
    if int(digits) > _MAX_FORM:
        raise Refusal(400, "body")
    return int(digits)


def fields(form: bytearray) -> dict[str, str]:
    """Decodes in place, so that a form needs no more heap than its values take, escaped or not."""
    result: dict[str, str] = {}
    key = None
    at = size = 0
    while at <= len(form):
        byte = form[at] if at < len(form) else _AMPERSAND
        at += 1
        if byte == _AMPERSAND or (byte == _EQUALS and key is None):
            text, size = str(memoryview(form)[:size], "utf-8"), 0
            if byte == _EQUALS:
                key = text
                continue
            if key is None:
                if not text:
                    continue
                key, text = text, ""
            if key in result or len(result) == _MAX_FIELDS:
                raise Refusal(400, "fields")
            result[key], key = text, None
            continue
        if byte == _PERCENT:
            # An escape that is cut short gives no byte, and so a ValueError too.
            (byte,) = binascii.unhexlify(form[at : at + 2])
            at += 2
        elif byte == _PLUS:
            byte = _SPACE
        form[size] = byte
        size += 1
    return result
