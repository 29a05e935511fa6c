"""Counters that expire, in one worker's memory: as much of `limits`' storage as the throttle uses.

That library's own memory storage looks at every counter, a hundred times a second under load.
"""

import threading
import time
from collections import OrderedDict, defaultdict
from dataclasses import dataclass


@dataclass(slots=True)
class _Count:
    value: int
    expires: float


class MemoryCounters:
    def __init__(self) -> None:
        # Counters of one lifetime expire in the order in which they were made.
        self._by_lifetime: defaultdict[int, OrderedDict[str, _Count]] = defaultdict(OrderedDict)
        self._lock = threading.Lock()

    def incr(self, key: str, expiry: int, amount: int = 1) -> int:
        with self._lock:
            now, counts = time.time(), self._by_lifetime[expiry]
            while counts and next(iter(counts.values())).expires <= now:
                counts.popitem(last=False)
            count = counts.setdefault(key, _Count(0, now + expiry))
            count.value += amount
            return count.value

    def get(self, key: str) -> int:
        return self._find(key).value

    def get_expiry(self, key: str) -> float:
        return self._find(key).expires

    def clear(self, key: str) -> None:
        with self._lock:
            for counts in self._by_lifetime.values():
                counts.pop(key, None)

    def _find(self, key: str) -> _Count:
        with self._lock:
            for counts in self._by_lifetime.values():
                if (count := counts.get(key)) and count.expires > time.time():
                    return count
        return _Count(0, time.time())
