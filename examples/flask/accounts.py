"""Accounts and sessions in SQLite. A write names the record that was read, so it undoes nothing."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent / ".data"


class Account(NamedTuple):
    id: int
    username: str
    email: str | None
    record: str

    @property
    def names(self) -> list[str]:
        """What the account signs in with, the main name first."""
        return [name for name in (self.username, self.email) if name]


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(DATA / "users.sqlite")) as db, db:
        yield db


def create_tables() -> None:
    DATA.mkdir(exist_ok=True)
    with transaction() as db:
        db.executescript("""
            CREATE TABLE IF NOT EXISTS accounts (
                id INTEGER PRIMARY KEY AUTOINCREMENT,
                username TEXT NOT NULL UNIQUE, email TEXT UNIQUE, record TEXT NOT NULL
            );
            CREATE TABLE IF NOT EXISTS sessions (token TEXT PRIMARY KEY, account INTEGER NOT NULL);
        """)
        # A migration for a database whose users have one name. A new project can leave it out.
        if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'users'").fetchone():
            db.execute("INSERT INTO accounts (username, record) SELECT username, record FROM users")
            db.execute("DROP TABLE users")


def _one(statement: str, *values: object) -> Account | None:
    with transaction() as db:
        rows = db.execute(statement, values).fetchall()
    return Account(*rows[0]) if rows else None


def by_id(id: int | None) -> Account | None:
    return _one("SELECT * FROM accounts WHERE id = ?", id)


def by_name(name: str) -> Account | None:
    return _one("SELECT * FROM accounts WHERE ? IN (username, email)", name)


def by_session(token: str | None) -> Account | None:
    return _one(
        "SELECT accounts.* FROM accounts JOIN sessions ON account = id AND token = ?", token
    )


def add(username: str, email: str | None, record: str) -> Account | None:
    """Returns None if one of the names is taken."""
    insert = (
        "INSERT OR IGNORE INTO accounts SELECT NULL, ?, ?, ? "
        "WHERE NOT EXISTS (SELECT 1 FROM accounts WHERE username = ?) RETURNING *"
    )
    return _one(insert, username, email, record, email)


def update(read: Account, changed: Account, *, end_sessions: bool = False) -> bool:
    """Returns False if one of the names is taken, or the record has changed since it was read."""
    with transaction() as db:
        done = db.execute(
            "UPDATE OR IGNORE accounts SET username = ?, email = ?, record = ? "
            "WHERE id = ? AND record = ? "
            # A migrated username may be an address, which no other account can then take.
            "AND NOT EXISTS (SELECT 1 FROM accounts WHERE username = ? AND id != ?)",
            (*changed[1:], read.id, read.record, changed.email, read.id),
        ).rowcount
        if done and end_sessions:
            db.execute("DELETE FROM sessions WHERE account = ?", (read.id,))
    return bool(done)


def start_session(account: Account) -> str:
    """Returns its token, which opens nothing if the record has changed since it was read."""
    token = secrets.token_hex()
    insert = "INSERT INTO sessions SELECT ?, id FROM accounts WHERE id = ? AND record = ?"
    with transaction() as db:
        db.execute(insert, (token, account.id, account.record))
    return token


def end_session(token: str | None) -> None:
    with transaction() as db:
        db.execute("DELETE FROM sessions WHERE token = ?", (token,))
