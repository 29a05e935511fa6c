"""Limits guesses and mail. It never looks at the user table, so all names are treated alike."""

import hmac
import ipaddress
import math
import secrets
from collections.abc import Callable
from typing import Literal, NamedTuple

from limits.storage import RedisStorage, Storage

from clipaha_demo.settings import SetupError

#: `known` is a password or a code from a browser that has signed in under the name before.
#: `code` is a one-time code after a right password, and counts as one of those two as well.
Action = Literal["password", "known", "code", "token", "mail"]


class Attempt(NamedTuple):
    action: Action
    name: str
    #: A `network`, or a known browser's mark.
    client: str


class Limit(NamedTuple):
    by_name: bool
    by_client: bool
    attempts: int
    seconds: int


_PAIR = Limit(True, True, 10, 900)
_CLIENT = Limit(False, True, 200, 900)
_NAME = Limit(True, False, 100, 3600)
# An attempt that one limit refuses costs the others nothing, so that one client can neither lock
# a user out nor use up the share of everyone behind its address with one name.
LIMITS: dict[Action, tuple[Limit, ...]] = {
    "password": (_PAIR, _CLIENT, _NAME),
    # These count apart from strangers' guesses.
    "known": (_PAIR, _NAME),
    # Three codes in a million are right at any time, so a year of guesses has one chance in 45.
    "code": (Limit(True, False, 20, 24 * 3600),),
    # Nobody guesses 256 bits, so a limit on the name alone would only let strangers lock it.
    "token": (_PAIR, _CLIENT),
    "mail": (
        Limit(True, True, 5, 3600),
        Limit(False, True, 100, 3600),
        Limit(True, False, 20, 3600),
    ),
}
_GUESSES: tuple[Action, ...] = ("password", "known")


class Throttled(Exception):
    def __init__(self, action: Action, seconds: int) -> None:
        self.action = action
        self.seconds = seconds


class Throttle:
    """The counters may be in the database, so call no method while holding a connection to it."""

    def __init__(
        self, storage: Storage, secret: bytes, now: Callable[[], int], *, enabled: bool
    ) -> None:
        self._storage = storage
        self._secret = secret
        self._now = now
        self._enabled = enabled

    def count(self, attempt: Attempt) -> None:
        """Counts an attempt before it is judged, so parallel ones gain nothing.

        Raises `Throttled` past a limit, and `StorageError` if Redis is down.
        """
        counters = self._counters(attempt)
        # A flood that is being refused then only reads, and fills no disk.
        for key, limit in counters:
            if self._storage.get(key) >= limit.attempts:
                raise self._refusal(attempt, key)
        for key, limit in counters:
            if self._storage.incr(key, limit.seconds) > limit.attempts:
                raise self._refusal(attempt, key)

    def forgive(self, attempt: Attempt) -> None:
        """Takes back one attempt that succeeded.

        Clearing the counters instead would show whoever watches them that the name is in use.
        """
        for key, limit in self._counters(attempt):
            # A counter left at zero would date this login by its expiry.
            if self._storage.incr(key, limit.seconds, -1) <= 0:
                self._storage.clear(key)

    def lift(self, name: str) -> None:
        """Forgets the wrong passwords for a name, from every client, when it gets a new one.

        Wrong codes stay counted, or each reset would give whoever holds the mailbox more guesses.
        """
        # Nothing lists the clients. So their counters move to keys with a new random suffix, which
        # lasts as long as the old counters can.
        self._storage.incr(self._key("suffix", name), _PAIR.seconds, secrets.randbits(30) + 1)
        for action in _GUESSES:
            for key, limit in self._counters(Attempt(action, name, "")):
                if limit is _NAME:
                    self._storage.clear(key)

    def _counters(self, attempt: Attempt) -> list[tuple[str, Limit]]:
        if not self._enabled:
            return []
        action, name, client = attempt
        suffix = self._storage.get(self._key("suffix", name)) if action in _GUESSES else 0

        def key(limit: Limit) -> str:
            pair = (name * limit.by_name, client * limit.by_client)
            return self._key(action, *pair, suffix * (limit is _PAIR))

        return [(key(limit), limit) for limit in LIMITS[action]]

    def _key(self, *parts: object) -> str:
        """People type passwords into name fields, so the storage gets nothing to guess at."""
        return hmac.digest(self._secret, ascii(parts).encode(), "sha256").hex()

    def _refusal(self, attempt: Attempt, key: str) -> Throttled:
        seconds = math.ceil(self._storage.get_expiry(key) - self._now())
        return Throttled(attempt.action, max(1, seconds))


def network(address: str | None) -> str:
    """Returns what counts as one client: an IPv4 address, or the /64 of an IPv6 one."""
    try:
        ip = ipaddress.ip_address(address or "")
    except ValueError:
        return "unknown"
    if isinstance(ip, ipaddress.IPv4Address):
        return str(ip)
    return str(ip.ipv4_mapped or ipaddress.ip_network((ip.packed, 64), strict=False))


def redis_storage(url: str) -> RedisStorage:
    if not url.startswith(("redis://", "rediss://")):
        raise SetupError("--redis must be a redis:// or rediss:// URL.")
    try:
        storage = RedisStorage(url, key_prefix="clipaha", wrap_exceptions=True, socket_timeout=5)
    except ValueError:
        raise SetupError("--redis must be like redis://host:6379, with valid options.") from None
    if not storage.check():
        raise SetupError("Redis does not answer at the --redis URL.")
    return storage
