"""Signs in to a device with a machine token, using only Python's standard library.

CLIPAHA_TOKEN=... python client.py http://192.168.1.50 NAME /led state=on
"""

import hashlib
import hmac
import os
import re
import struct
import sys
from urllib.error import URLError
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, OpenerDirector, ProxyHandler, build_opener


def prove(token: bytes, nonce: bytes, username: str, new: bytes = b"") -> bytes:
    """The `hash` field of a login. `new` is the masked verifier of a password change."""
    name = username.encode()
    message = nonce + struct.pack("<I", len(name)) + name + new
    pad = hmac.digest(hashlib.sha256(token).digest(), message, "sha256")
    return bytes(left ^ right for left, right in zip(token, pad, strict=True))


def sign_in(address: str, username: str, token: str) -> OpenerDirector:
    """Returns an opener that holds the session. Raises ValueError or URLError."""
    if not re.fullmatch(r"[0-9a-fA-F]{64}", token.strip()):
        raise ValueError("A token is 64 hex digits.")
    # A device is on the local network, which a proxy may not reach and need not overhear.
    opener = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
    with opener.open(urljoin(address, "/nonce"), timeout=30) as response:
        nonce = response.read(32).decode()
    proof = prove(bytes.fromhex(token), bytes.fromhex(nonce), username)
    form = urlencode({"username": username, "nonce": nonce, "hash": proof.hex()})
    opener.open(urljoin(address, "/login"), form.encode(), timeout=30).close()
    return opener


def main(address: str, username: str, path: str, form: str = "") -> None:
    try:
        opener = sign_in(address, username, os.environ["CLIPAHA_TOKEN"])
        with opener.open(urljoin(address, path), form.encode() or None, timeout=30) as response:
            sys.stdout.buffer.write(response.read())
    except (ValueError, URLError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5) or "CLIPAHA_TOKEN" not in os.environ:
        sys.exit(__doc__)
    main(*sys.argv[1:])
