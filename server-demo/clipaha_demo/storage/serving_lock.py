"""A lock that every serving process shares, by which a command sees that the site is running.

The system or the database releases it when a process dies.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Engine, event

_POSTGRESQL_KEY = 9107


def hold_until_disposed(engine: Engine) -> None:
    holder: sqlite3.Connection | Connection
    if engine.name == "sqlite":
        holder = _open_lock_file(engine)
        holder.execute("BEGIN")
        holder.execute("SELECT count(*) FROM sqlite_master").fetchall()
    else:
        holder = engine.connect()
        holder.detach()
        holder.exec_driver_sql(f"SELECT pg_advisory_lock_shared({_POSTGRESQL_KEY})")
        holder.commit()
    event.listen(engine, "engine_disposed", lambda _: holder.close())


def is_held(db: Connection) -> bool:
    if db.engine.name != "sqlite":
        held = f"""SELECT count(*) FROM pg_locks JOIN pg_database ON database = pg_database.oid
            WHERE locktype = 'advisory' AND objid = {_POSTGRESQL_KEY}
            AND datname = current_database()"""
        return bool(db.exec_driver_sql(held).scalar())
    with closing(_open_lock_file(db.engine)) as file:
        try:
            file.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            return True
    return False


def _open_lock_file(engine: Engine) -> sqlite3.Connection:
    """An empty database, because SQLite's file locks work on every system."""
    file = Path(f"{engine.url.database}-serving")
    file.touch(mode=0o600)
    return sqlite3.connect(file, timeout=0, check_same_thread=False)
