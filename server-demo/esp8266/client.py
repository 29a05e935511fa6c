"""Calls a device with the machine token in CLIPAHA_TOKEN, using only Python's standard library."""

import hashlib
import hmac
import os
import re
import struct
import sys
from argparse import ArgumentParser
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote, urlencode, urljoin
from urllib.request import (
    HTTPCookieProcessor,
    HTTPRedirectHandler,
    OpenerDirector,
    ProxyHandler,
    build_opener,
)

_LOGIN_REFUSALS = {
    401: "The name or the token is wrong. Give both as printed.",
    429: "There were too many failed attempts. Wait a minute.",
}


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
    """Returns an opener that holds the session. Raises ValueError or OSError."""
    if not re.fullmatch(r"[0-9a-fA-F]{64}", token.strip()):
        raise ValueError("A token is 64 hex digits.")
    # A device is on the local network, which a proxy may not reach and need not overhear.
    cookies = HTTPCookieProcessor()
    opener = build_opener(cookies, ProxyHandler({}), _StayPut)
    with opener.open(urljoin(address, "/nonce"), timeout=30) as response:
        nonce = response.read(33)
    if not re.fullmatch(rb"[0-9a-f]{32}", nonce):
        raise ValueError(f"{address} does not answer as a Clipaha device does. Check the address.")
    proof = prove(bytes.fromhex(token), bytes.fromhex(nonce.decode()), username)
    form = urlencode({"username": username, "nonce": nonce, "hash": proof.hex()})
    try:
        opener.open(urljoin(address, "/login"), form.encode(), timeout=30).close()
    except HTTPError as error:
        if error.code not in _LOGIN_REFUSALS:
            raise
        raise ValueError(_LOGIN_REFUSALS[error.code]) from None
    return build_opener(cookies, ProxyHandler({}))


def main(address: str, username: str, path: str, *fields: str, post: bool = False) -> None:
    """Prints the body of the answer. For an error it then exits, naming the status."""
    address = address if "://" in address else f"http://{address}"
    # What has a meaning in a URL stays as it is, and so does an escape that is already there.
    url = urljoin(address, quote(path, safe="/?&=+%:@,;"))
    form = urlencode([field.partition("=")[::2] for field in fields]).encode()
    try:
        opener = sign_in(address, username, os.environ["CLIPAHA_TOKEN"])
        with opener.open(url, form if form or post else None, timeout=30) as response:
            sys.stdout.buffer.write(response.read())
    except HTTPError as error:
        body = error.read()
        # The login page comes in place of the app's answer.
        if error.code == 401 and b"data-clipaha" in body:
            sys.exit("The session has ended: the device restarted, or has too many. Try again.")
        sys.stdout.buffer.write(body)
        sys.exit(f"The device answered {error.code}.")
    except (ValueError, HTTPException) as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"Cannot reach {address}: {getattr(error, 'reason', error)}")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("address", help="such as http://192.168.1.50")
    parser.add_argument("name", help="the token's name")
    parser.add_argument("path")
    parser.add_argument("fields", nargs="*", default=[], metavar="FIELD=VALUE", help="sent by POST")
    parser.add_argument("--post", action="store_true", help="send a POST even with no field")
    given = parser.parse_intermixed_args()
    if "CLIPAHA_TOKEN" not in os.environ:
        parser.error("CLIPAHA_TOKEN is not set")
    main(given.address, given.name, given.path, *given.fields, post=given.post)
