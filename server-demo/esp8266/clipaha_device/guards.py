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

# Filled for the first nonce: the chip's random numbers are good only once its radio runs.
key = bytearray(32)
serial = 0
# The highest serials that were presented. Anything below the lowest counts as spent.
spent = array("I", bytes(4 * _SPENT_NONCES))

# When this window began, and for each failure in it a tag of the address and one of the name.
# The table is made at once, since a crowded heap has no room to grow one.
since = 0
failed = 0
failures = array("H", bytes(4 * _FAILURES_IN_ALL))


def check_origin(request: Request, names: list[str]) -> None:
    """Raises Refusal for a request that another site had the browser make."""
    host = header(request.head, "host") or ""
    # A site that points its own name at our address (DNS rebinding) still sends that name.
    if host.split(":", 1)[0] not in names:
        raise Refusal(403, "host")
    # Browsers send Origin with every POST; other clients need not.
    if request.method == "POST" and header(request.head, "origin") not in (None, "http://" + host):
        raise Refusal(403, "origin")


def issue_nonce(peer: bytes, now: int) -> bytes:
    """A serial number, a time and their MAC. Nothing is stored, so a flood displaces nothing.

    The MAC covers `peer`, or a listener could deliver an overheard proof before its owner does.
    """
    global serial
    if not serial:
        key[:] = os.urandom(32)
    serial += 1
    stamp = struct.pack("<II", serial, now)
    return stamp + hmac(key, stamp + peer)[:8]


def spend_nonce(nonce: bytes, peer: bytes, now: int) -> bool:
    """Returns True, once, for a fresh nonce that this boot gave to `peer`."""
    if not (serial and equal(nonce[8:], hmac(key, nonce[:8] + peer)[:8])):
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
    global since, failed
    if not failed or now - since >= _WINDOW_SECONDS:
        since, failed = now, 0
    peer_tag, name_tag = struct.unpack("<HH", sha256(peer)[:2] + sha256(peer + name)[:2])
    by_peer = by_name = 0
    for at in range(0, 2 * failed, 2):
        if failures[at] == peer_tag:
            by_peer += 1
            by_name += failures[at + 1] == name_tag
    if by_name >= _FAILURES_PER_NAME or by_peer >= _FAILURES_PER_PEER or failed >= _FAILURES_IN_ALL:
        raise Refusal(429, "throttle")
    failures[2 * failed], failures[2 * failed + 1] = peer_tag, name_tag
    failed += 1


def forgive() -> None:
    """Takes back the attempt that `throttle` has just counted."""
    global failed
    failed -= 1
