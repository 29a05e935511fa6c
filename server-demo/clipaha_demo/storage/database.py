"""Opens SQLite or PostgreSQL, and brings its schema up to date."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, delete, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from clipaha_demo.settings import Settings, SetupError
from clipaha_demo.storage import tables
from clipaha_demo.storage.identity import Identity, settle_identity

SQLITE_FILE = "site.sqlite3"

# Workers start at once. Whichever gets this lock migrates, and the others find nothing to do.
_STARTUP_LOCK = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(9106)"}
_NO_FLUSH = {
    "sqlite": "PRAGMA synchronous = NORMAL",
    "postgresql": "SET LOCAL synchronous_commit = off",
}
_SQLITE_WAIT_SECONDS = 30


def open_database(settings: Settings, *, create: bool = True) -> tuple[Engine, Identity]:
    """Returns the engine and what the data was made with. Raises `SetupError`, changing nothing."""
    engine = _by_url(settings.database) if settings.database else _in_folder(settings.data, create)
    try:
        with engine.begin() as db:
            db.exec_driver_sql(_STARTUP_LOCK[engine.name])
            _migrate(db)
            identity = settle_identity(db, settings, create=create)
    except DBAPIError as error:
        raise SetupError(f"The database cannot be opened: {error.orig}") from None
    if engine.name == "sqlite":
        # Readers then never wait. The mode is kept in the file, so one worker's success will do.
        with suppress(OperationalError), engine.connect() as db:
            db.exec_driver_sql("PRAGMA journal_mode = WAL")
    return engine, identity


def commit_without_flush(db: Connection) -> None:
    """Call before a transaction's first write. Its commit then survives a kill, not a power cut."""
    db.exec_driver_sql(_NO_FLUSH[db.engine.name])


def delete_expired(db: Connection, now: int) -> None:
    for table in (tables.sessions, tables.links, tables.exchanges):
        db.execute(delete(table).where(table.c.expires <= now))


def _in_folder(folder: Path, create: bool) -> Engine:
    file = folder / SQLITE_FILE
    if not file.exists():
        if not create:
            raise SetupError(f"There is no site in {folder}. Check --data.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
    return _sqlite(URL.create("sqlite", database=str(file)))


def _by_url(text: str) -> Engine:
    with suppress(ArgumentError, ValueError):
        url = make_url(text)
        if url.drivername == "sqlite" and url.database:
            return _sqlite(url)
        if url.drivername in ("postgres", "postgresql", "postgresql+pg8000"):
            url = url.set(drivername="postgresql+pg8000")
            return create_engine(url, hide_parameters=True, pool_pre_ping=True)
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
