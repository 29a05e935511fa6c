"""Remembers each sign-in from the release of its secret until the site has accepted it."""

import hmac
import os
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from .errors import HostError
from .managers.interface import Login
from .rules import Use

# Long enough for the slowest hash, and the five minutes that a site has to report.
LIFETIME_SECONDS = 30 * 60
MAX_TICKETS = 32


class SignIn(NamedTuple):
    manager: str
    key: str
    use: Use
    # Tells whether the entry is still the one that was hashed, without keeping its password.
    fingerprint: bytes
    # The account's pending entries at the time. The site may hold the password of a later one.
    pending_keys: tuple[str, ...] = ()

    def __repr__(self) -> str:
        """Shows no fingerprint."""
        return f"SignIn({self.key!r})"


class Tickets:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._key = os.urandom(32)
        self._issued: dict[str, tuple[float, SignIn]] = {}
        self._lock = threading.Lock()

    def fingerprint(self, login: Login) -> bytes:
        return hmac.digest(self._key, ascii((login.username, login.password)).encode(), "sha256")

    def issue(self, sign_in: SignIn) -> str:
        ticket = os.urandom(16).hex()
        with self._lock:
            if len(self._issued) == MAX_TICKETS:
                del self._issued[next(iter(self._issued))]
            self._issued[ticket] = (self._clock() + LIFETIME_SECONDS, sign_in)
        return ticket

    def find(self, ticket: str) -> SignIn | None:
        """None if the ticket is used, too old, or from a host that has ended."""
        expires, sign_in = self._issued.get(ticket, (0, None))
        return sign_in if self._clock() <= expires else None

    def redeem(self, ticket: str) -> SignIn:
        """Works once for each ticket. Raises `not-found`."""
        with self._lock:
            sign_in = self.find(ticket)
            self._issued.pop(ticket, None)
        if sign_in is None:
            raise HostError("not-found", "The sign-in is too old to save. The next one will be.")
        return sign_in
