"""Opens SQLite or PostgreSQL, and brings its schema up to date."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from ssl import SSLError

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, delete, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from clipaha_demo.settings import Settings, SetupError
from clipaha_demo.storage import imports, serving_lock, tables
from clipaha_demo.storage.identity import Identity, settle_identity, store_level
from clipaha_demo.storage.postgresql import postgresql_engine

SQLITE_FILE = "site.sqlite3"

# Workers start at once. Whichever gets this lock migrates, and the others find nothing to do.
_STARTUP_LOCK = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(9106)"}
_NO_FLUSH = {
    "sqlite": "PRAGMA synchronous = NORMAL",
    "postgresql": "SET LOCAL synchronous_commit = off",
}
_SQLITE_WAIT_SECONDS = 30


def open_database(
    settings: Settings, *, create: bool = True, keep_level: bool = False
) -> tuple[Engine, Identity]:
    """Returns the engine and the site's identity. Raises `SetupError`, changing nothing.

    With `keep_level`, the caller stores a raised level once its own work has succeeded.
    """
    engine = _by_url(settings.database) if settings.database else _in_folder(settings.data, create)
    try:
        with under_startup_lock(engine) as db:
            _migrate(db)
            identity = settle_identity(db, settings, create=create)
            if not keep_level:
                store_level(db, identity.level)
    except (DBAPIError, SSLError) as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        raise SetupError(f"The database cannot be opened: {cause}") from None
    if engine.name == "sqlite":
        # Readers then never wait. The mode is kept in the file, so one worker's success will do.
        with suppress(OperationalError), engine.connect() as db:
            db.exec_driver_sql("PRAGMA journal_mode = WAL")
    return engine, identity


def begin_serving(engine: Engine, level: str) -> None:
    """Stores the level, which nobody can then raise until the engine is disposed of."""
    with under_startup_lock(engine) as db:
        store_level(db, level)
        serving_lock.hold_until_disposed(engine)


@contextmanager
def under_startup_lock(engine: Engine) -> Iterator[Connection]:
    """Yields a transaction during which no other process starts."""
    with engine.begin() as db:
        db.exec_driver_sql(_STARTUP_LOCK[engine.name])
        yield db


@contextmanager
def background_transaction(engine: Engine) -> Iterator[Connection]:
    """Yields one transaction of many, and then leaves the database to logins for as long."""
    start = time.monotonic()
    with engine.begin() as db:
        yield db
    time.sleep(time.monotonic() - start)


def commit_without_flush(db: Connection) -> None:
    """Call before a transaction's first write. Its commit then survives a kill, not a power cut."""
    db.exec_driver_sql(_NO_FLUSH[db.engine.name])


def delete_expired(db: Connection, now: int) -> None:
    for name in ("sessions", "handovers", "links", "exchanges", "replies", "attempts"):
        table = tables.metadata.tables[name]
        db.execute(delete(table).where(table.c.expires <= now))


def delete_abandoned_imports(engine: Engine, now: int) -> None:
    more = True
    while more:
        with background_transaction(engine) as db:
            more = imports.delete_abandoned_batch(db, now)


def _in_folder(folder: Path, create: bool) -> Engine:
    file = folder / SQLITE_FILE
    if not file.exists():
        if not create:
            raise SetupError(f"There is no site in {folder}. Check --data.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
    return _sqlite(URL.create("sqlite", database=str(file)))


def _by_url(address: str) -> Engine:
    with suppress(ArgumentError, ValueError):
        url = make_url(address)
        if url.drivername == "sqlite" and url.database:
            return _sqlite(url)
        if url.drivername in ("postgres", "postgresql", "postgresql+pg8000"):
            return postgresql_engine(url)
    raise SetupError("--database must look like postgresql://user:password@host/name.")


def _sqlite(url: URL) -> Engine:
    engine = create_engine(
        url, hide_parameters=True, connect_args={"timeout": _SQLITE_WAIT_SECONDS}
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        # A replaced legacy record must not linger in a free page.
        connection.execute("PRAGMA secure_delete = ON")

    @event.listens_for(engine, "checkout")
    def flush_commits(connection: sqlite3.Connection, *_: object) -> None:
        connection.execute("PRAGMA synchronous = FULL")

    return engine


def _migrate(db: Connection) -> None:
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", "clipaha_demo.storage:migrations")
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise SetupError(f"The data is from a newer release or another program. {error}") from None
