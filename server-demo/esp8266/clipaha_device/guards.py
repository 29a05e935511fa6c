"""The rules that turn requests away: origins, nonces and throttling. None can fill the heap.

`now` counts seconds since boot, and `peer` is the client's address.
"""

import os
import struct
from array import array

from micropython import const

from .proof import equal, hmac, sha256
from .request import Refusal, Request, header

_NONCE_SECONDS = const(60)
_SPENT_NONCES = const(64)

_WINDOW_SECONDS = const(60)
_FAILURES_PER_NAME = const(5)
_FAILURES_PER_PEER = const(20)
_FAILURES_IN_ALL = const(60)

# Made when the first nonce is: the chip's random numbers are good only once its radio runs.
key = b""
serial = 0
# The highest serials that were presented. Anything below the lowest counts as spent.
spent = array("I", bytes(4 * _SPENT_NONCES))

# When this window began, and for each failure in it a tag of the address and one of the name.
since = 0
failures = b""


def check_origin(request: Request, names: list[str]) -> None:
    """Raises Refusal for a request that another site had the browser make."""
    host = header(request.head, "host") or ""
    # A site that points its own name at our address (DNS rebinding) still sends that name.
    if host.split(":")[0] not in names:
        raise Refusal(403, "host")
    # Browsers send Origin with every POST; other clients need not.
    if request.method == "POST" and header(request.head, "origin") not in (None, "http://" + host):
        raise Refusal(403, "origin")


def issue_nonce(peer: bytes, now: int) -> bytes:
    """A serial number, a time and their MAC. Nothing is stored, so a flood displaces nothing.

    The MAC covers `peer`, or a listener could deliver an overheard proof before its owner does.
    """
    global key, serial
    key = key or os.urandom(32)
    serial += 1
    stamp = struct.pack("<II", serial, now)
    return stamp + hmac(key, stamp + peer)[:8]


def spend_nonce(nonce: bytes, peer: bytes, now: int) -> bool:
    """Returns True, once, for a fresh nonce that this boot gave to `peer`."""
    if not (key and equal(nonce[8:], hmac(key, nonce[:8] + peer)[:8])):
        return False
    number, issued = struct.unpack("<II", nonce[:8])
    if now - issued >= _NONCE_SECONDS:
        return False
    lowest = 0
    for index, other in enumerate(spent):
        if other == number:
            return False
        if other < spent[lowest]:
            lowest = index
    if number < spent[lowest]:
        return False
    spent[lowest] = number
    return True


def throttle(peer: bytes, name: bytes, now: int) -> None:
    """Counts an attempt as failed until `forgive`. Raises Refusal after too many in a minute.

    It counts by address, so that one guesser locks nobody else out. It never sees the accounts,
    and so treats known and unknown names alike.
    """
    global since, failures
    if not failures or now - since >= _WINDOW_SECONDS:
        since, failures = now, b""
    by_peer = sha256(peer)
    tags = by_peer[:4] + sha256(by_peer + name)[:4]
    if (
        failures.count(tags) >= _FAILURES_PER_NAME
        or failures.count(tags[:4]) >= _FAILURES_PER_PEER
        or len(failures) >= len(tags) * _FAILURES_IN_ALL
    ):
        raise Refusal(429, "throttle")
    failures += tags


def forgive() -> None:
    """Takes back the attempt that `throttle` has just counted."""
    global failures
    failures = failures[:-8]
