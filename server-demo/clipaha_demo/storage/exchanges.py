"""SPAKE2+ exchanges between their messages, in the database so that any worker can go on."""

from dataclasses import asdict, dataclass, field

from sqlalchemy import Connection, delete, insert

from clipaha_demo.storage.tables import digest, exchanges

LIFETIME_SECONDS = 60


@dataclass(frozen=True)
class Exchange:
    #: A digest of the record, and of the proof that the right password gives.
    client_verifier: str = field(repr=False)
    #: None once it has been sent.
    server_confirmation: str | None = field(repr=False)
    expires: int


def put(db: Connection, browser: str, username: str, exchange: Exchange) -> None:
    """Replaces this browser's earlier exchange for the name. Raises `IntegrityError` in a race."""
    key = _key(browser, username)
    db.execute(delete(exchanges).where(exchanges.c.key == key))
    db.execute(insert(exchanges), {"key": key, **asdict(exchange)})


def take(db: Connection, browser: str, username: str, now: int) -> Exchange | None:
    """Removes and returns the exchange, so that two requests never both get it."""
    statement = delete(exchanges).where(exchanges.c.key == _key(browser, username))
    row = db.execute(statement.returning(*exchanges.c[tuple(Exchange.__annotations__)])).first()
    return Exchange(*row) if row and row.expires > now else None


def _key(browser: str, username: str) -> str:
    return digest(f"{browser} {username}")
