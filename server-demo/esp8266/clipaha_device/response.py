"""A response is an iterator of short byte strings, so that files stream from flash."""

import os
from typing import TYPE_CHECKING

from micropython import const

if TYPE_CHECKING:
    from collections.abc import Iterator

    Response = Iterator[bytes]

_CHUNK = const(128)
_ESCAPED_CHARACTERS = const(24)
_NO_STORE = const("Cache-Control: no-store\r\n")


def head(status: int, media: str, headers: str) -> "Response":
    """Each line of `headers` ends in CRLF."""
    # Taking this piece runs the caller up to here, while a fault can still become a 500.
    yield b""
    # In parts, because a crowded heap has no long free piece.
    yield f"HTTP/1.1 {status} \r\nContent-Type: {media}; charset=utf-8\r\n".encode()
    yield headers.encode()
    yield b"X-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY\r\nConnection: close\r\n\r\n"


def text(body: str, status: int = 200, media: str = "text/plain", headers: str = "") -> "Response":
    """A short answer. Each line of `headers` ends in CRLF."""
    data = body.encode()
    yield from head(status, media, f"{headers}{_NO_STORE}Content-Length: {len(data)}\r\n")
    yield data


def redirect(path: str, headers: str = "") -> "Response":
    """Sends the browser to `path`. Raises ValueError if that would break out of its header."""
    if "\r" in path or "\n" in path:
        raise ValueError
    return text("", 303, headers=f"Location: {path}\r\n{headers}")


def message(key: str) -> str:
    """The text for `key`. Sentences stay in flash: as constants they would take 2 KiB of heap."""
    with open("www/messages.txt") as file:
        for line in file:
            if line.split(":")[0] == key:
                return line[len(key) + 1 :].strip()
    return key


def page(name: str, values: dict[str, str], status: int = 200) -> "Response":
    """The shared head.html and then the page `name`, with each `{{key}}` replaced by its value as
    text. A key that has no value is dropped."""
    os.stat("www/" + name)
    yield from head(status, "text/html", _NO_STORE)
    for part in ("head.html", name):
        with open("www/" + part) as file:
            # Read on to the end of the line, so that no placeholder is cut in two.
            while chunk := file.read(_CHUNK // 2) + file.readline():
                while 0 <= (start := chunk.find("{{")) < (end := chunk.find("}}", start)):
                    yield chunk[:start].encode()
                    value = str(values.get(chunk[start + 2 : end].strip(), ""))
                    # In pieces, because escaping can make a value five times as long.
                    for at in range(0, len(value), _ESCAPED_CHARACTERS):
                        piece = value[at : at + _ESCAPED_CHARACTERS].encode()
                        # As bytes: MicroPython keeps for ever each character that it loops over.
                        for code in b"&<>\"'":
                            piece = piece.replace(bytes([code]), f"&#{code};".encode())
                        yield piece
                    chunk = chunk[end + 2 :]
                yield chunk.encode()


def static(name: str) -> "Response":
    """`name` must be a stylesheet or a script that lies gzipped in www."""
    path = "www/" + name + ".gz"
    yield from head(
        200,
        "text/css" if name.endswith(".css") else "text/javascript",
        # Only ours are cached, since an app's own files change while it is being written.
        f"Content-Encoding: gzip\r\nCache-Control: max-age={86400 * name.startswith('clipaha')}\r\n"
        f"Content-Length: {os.stat(path)[6]}\r\n",
    )
    with open(path, "rb") as file:
        while chunk := file.read(_CHUNK):
            yield chunk
