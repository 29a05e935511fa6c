"""Imports an existing user table, whole or not at all."""

from pathlib import Path

from clipaha import canonical_username
from clipaha.records import is_above, spake2plus_bytes
from clipaha.usertable import Row, find_problems, read_table
from clipaha_demo.settings import Settings, SetupError
from clipaha_demo.storage import users
from clipaha_demo.storage.database import open_database


def import_table(settings: Settings, path: Path) -> int:
    """Returns how many users were added. Raises `SetupError`, listing every line at fault."""
    rows = read_table(path)
    _refuse(find_problems(rows) + [_deactivated(row) for row in rows if not row.active])
    engine, identity = open_database(settings)
    if identity.proof != "none":
        raise SetupError("A SPAKE2+ site never sees a password, so it cannot adopt a table.")
    _refuse([_unusable(row) for row in rows if not _fits(row.record, identity.level)])
    with engine.begin() as db:
        taken = users.add_all(db, {canonical_username(row.username): row.record for row in rows})
        _refuse([f"{name!r} already has an account here." for name in sorted(taken)])
    return len(rows)


def _fits(record: str, level: str) -> bool:
    return not is_above(record, level) and spake2plus_bytes(record) is None


def _deactivated(row: Row) -> str:
    """The demo has no such state, so importing the account would open it again."""
    return f"Line {row.line}: The account is deactivated. Delete the line, or mark it active."


def _unusable(row: Row) -> str:
    return f"Line {row.line}: The record is for SPAKE2+, or above this site's level."


def _refuse(problems: list[str]) -> None:
    if problems:
        raise SetupError("\n".join(["Nothing was imported.", *problems]))
