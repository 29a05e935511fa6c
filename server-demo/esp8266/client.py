"""Signs in to a device with a machine token, using only Python's standard library.

CLIPAHA_TOKEN=... python client.py http://192.168.1.50 NAME PATH [FIELD=VALUE ...]
"""

import hashlib
import hmac
import os
import re
import struct
import sys
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode, urljoin
from urllib.request import (
    HTTPCookieProcessor,
    HTTPRedirectHandler,
    OpenerDirector,
    ProxyHandler,
    build_opener,
)


def prove(token: bytes, nonce: bytes, username: str, new: bytes = b"") -> bytes:
    """The `hash` field of a login. `new` is the masked verifier of a password change."""
    name = username.encode()
    message = nonce + struct.pack("<I", len(name)) + name + new
    pad = hmac.digest(hashlib.sha256(token).digest(), message, "sha256")
    return bytes(left ^ right for left, right in zip(token, pad, strict=True))


class _StayPut(HTTPRedirectHandler):
    """A login leads to the app's home page, which an app for machines need not have."""

    def http_error_303(self, request: object, response: object, *_: object) -> object:
        return response


def sign_in(address: str, username: str, token: str) -> OpenerDirector:
    """Returns an opener that holds the session. Raises ValueError or URLError."""
    if not re.fullmatch(r"[0-9a-fA-F]{64}", token.strip()):
        raise ValueError("A token is 64 hex digits.")
    # A device is on the local network, which a proxy may not reach and need not overhear.
    cookies = HTTPCookieProcessor()
    opener = build_opener(cookies, ProxyHandler({}), _StayPut)
    with opener.open(urljoin(address, "/nonce"), timeout=30) as response:
        nonce = response.read(32).decode()
    proof = prove(bytes.fromhex(token), bytes.fromhex(nonce), username)
    form = urlencode({"username": username, "nonce": nonce, "hash": proof.hex()})
    try:
        opener.open(urljoin(address, "/login"), form.encode(), timeout=30).close()
    except HTTPError as error:
        if error.code != 401:
            raise
        raise ValueError("The name or the token is wrong. Give both as printed.") from None
    return build_opener(cookies, ProxyHandler({}))


def main(address: str, username: str, path: str, *fields: str) -> None:
    address = address if "://" in address else f"http://{address}"
    form = urlencode([field.partition("=")[::2] for field in fields])
    try:
        opener = sign_in(address, username, os.environ["CLIPAHA_TOKEN"])
        with opener.open(urljoin(address, path), form.encode() or None, timeout=30) as response:
            sys.stdout.buffer.write(response.read())
    except HTTPError as error:
        said = error.read().decode() if error.headers.get_content_type() == "text/plain" else ""
        sys.exit(f"The device answered {error.code}. {said}")
    except (ValueError, URLError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    if len(sys.argv) < 4 or "CLIPAHA_TOKEN" not in os.environ:
        sys.exit(__doc__)
    main(*sys.argv[1:])
