"""Limits guesses and mail. It never looks at the user table, so all names are treated alike."""

import hashlib
import ipaddress
import math
import secrets
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from limits.storage import RedisStorage

from clipaha_demo.counters import MemoryCounters
from clipaha_demo.settings import SetupError

Action = Literal["password", "token", "mail"]


class Limit(NamedTuple):
    by_name: bool
    by_client: bool
    attempts: int
    seconds: int


# The tightest limit comes first and spares the others when it refuses, so that one client can
# neither lock a user out nor use up the share of everyone behind its address with one name.
_GUESSES = (Limit(True, True, 10, 900), Limit(False, True, 200, 900), Limit(True, False, 100, 3600))
LIMITS: dict[Action, tuple[Limit, ...]] = {
    "password": _GUESSES,
    # Nobody guesses 256 bits, so a limit on the name alone would only let strangers lock it.
    "token": _GUESSES[:2],
    "mail": (
        Limit(True, True, 5, 3600),
        Limit(False, True, 100, 3600),
        Limit(True, False, 20, 3600),
    ),
}


class Throttled(Exception):
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds


class Throttle:
    def __init__(self, redis_url: str | None, *, enabled: bool) -> None:
        self._storage = _redis(redis_url) if redis_url else MemoryCounters()
        self._enabled = enabled

    def count(self, action: Action, username: str, address: str | None) -> None:
        """Counts an attempt before it is judged, so parallel ones gain nothing.

        Raises `Throttled` past a limit, and `StorageError` if Redis is down.
        """
        for key, limit in self._counters(action, username, address):
            if self._storage.incr(key, limit.seconds) > limit.attempts:
                raise Throttled(max(1, math.ceil(self._storage.get_expiry(key) - time.time())))

    def forgive(self, action: Action, username: str, address: str | None) -> None:
        """Takes back one attempt that succeeded.

        Clearing the counters instead would show whoever watches them that the name is in use.
        """
        for key, limit in self._counters(action, username, address):
            # A counter left at zero would date this login by its expiry, and pile up in memory.
            if self._storage.incr(key, limit.seconds, -1) <= 0:
                self._storage.clear(key)

    def lift(self, username: str, *, has_second_factor: bool) -> None:
        """Forgets the wrong passwords for a name, from every client, once it has a new one.

        With a second factor the limit on the name alone stays. Otherwise each reset would give
        whoever holds the mailbox another hundred guesses at the code.
        """
        # Nothing lists the clients. So their counters move to keys with a new random suffix, which
        # lasts as long as the old counters can.
        suffix = secrets.randbits(32) + 1
        self._storage.incr(f"suffix/{_digest(username)}", _GUESSES[0].seconds, suffix)
        for key, limit in self._counters("password", username, None):
            if not (limit.by_client or has_second_factor):
                self._storage.clear(key)

    def _counters(
        self, action: Action, username: str, address: str | None
    ) -> Iterator[tuple[str, Limit]]:
        if not self._enabled:
            return
        name, client = _digest(username), network(address)
        suffix = self._storage.get(f"suffix/{name}") if action == "password" else 0
        for limit in LIMITS[action]:
            key = f"{action}/{name * limit.by_name}/{client * limit.by_client}"
            yield f"{key}/{suffix}" if suffix and limit.by_name and limit.by_client else key, limit


def _digest(username: str) -> str:
    """People type passwords into name fields, so Redis gets no name."""
    return hashlib.sha256(username.encode()).hexdigest()


@lru_cache(maxsize=1024)
def network(address: str | None) -> str:
    """Returns what counts as one client: an IPv4 address, or the /64 of an IPv6 one."""
    try:
        ip = ipaddress.ip_address(address or "")
    except ValueError:
        return "unknown"
    if isinstance(ip, ipaddress.IPv4Address):
        return str(ip)
    return str(ip.ipv4_mapped or ipaddress.ip_network((ip.packed, 64), strict=False))


def _redis(url: str) -> RedisStorage:
    if not url.startswith(("redis://", "rediss://")):
        raise SetupError("--redis must be a redis:// or rediss:// URL.")
    try:
        storage = RedisStorage(url, key_prefix="clipaha", wrap_exceptions=True, socket_timeout=5)
    except ValueError:
        raise SetupError("--redis must be like redis://host:6379, with valid options.") from None
    if not storage.check():
        raise SetupError("Redis does not answer at the --redis URL.")
    return storage
