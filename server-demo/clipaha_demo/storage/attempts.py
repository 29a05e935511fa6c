"""The throttle's counters as a `limits` storage, so that all workers share them with no Redis."""

from collections.abc import Callable

from limits.storage import Storage
from sqlalchemy import Column, Engine, delete, select, text
from sqlalchemy.exc import SQLAlchemyError

from clipaha_demo.storage.database import commit_without_flush
from clipaha_demo.storage.tables import attempts

# As text, which both databases read alike. SQLAlchemy's own upsert is compiled anew at each use.
_COUNT = text("""
    INSERT INTO attempts ("key", value, expires) VALUES (:key, :amount, :expires)
    ON CONFLICT ("key") DO UPDATE SET
        value = excluded.value + CASE WHEN attempts.expires > :now THEN attempts.value ELSE 0 END,
        expires = CASE WHEN attempts.expires > :now THEN attempts.expires ELSE excluded.expires END
    RETURNING value""")


class DatabaseStorage(Storage):
    """Each call is a transaction of its own, so make none while holding a connection."""

    def __init__(self, engine: Engine, now: Callable[[], int]) -> None:
        super().__init__()
        self._engine = engine
        self._now = now

    @property
    def base_exceptions(self) -> type[Exception]:
        return SQLAlchemyError

    def incr(self, key: str, expiry: int, amount: int = 1) -> int:
        now = self._now()
        values = {"key": key, "amount": amount, "now": now, "expires": now + expiry}
        with self._engine.begin() as db:
            commit_without_flush(db)
            return int(db.execute(_COUNT, values).scalar_one())

    def get(self, key: str) -> int:
        return self._read(attempts.c.value, key) or 0

    def get_expiry(self, key: str) -> float:
        return self._read(attempts.c.expires, key) or self._now()

    def clear(self, key: str) -> None:
        with self._engine.begin() as db:
            commit_without_flush(db)
            db.execute(delete(attempts).where(attempts.c.key == key))

    def reset(self) -> int:
        with self._engine.begin() as db:
            return db.execute(delete(attempts)).rowcount

    def check(self) -> bool:
        try:
            self.get("")
        except SQLAlchemyError:
            return False
        return True

    def _read(self, column: Column[int], key: str) -> int | None:
        query = select(column).where(attempts.c.key == key, attempts.c.expires > self._now())
        with self._engine.connect() as db:
            return db.scalar(query)
