"""Statements that every login runs, which go straight to the driver when that is SQLite's.

SQLAlchemy's binding, events and result objects take several times as long as SQLite's own work.
"""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, CursorResult, Insert, Select, TextClause, Update
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError

Values = Mapping[str, str | int | None]


class Prepared:
    """Only for text and integers, which need no conversion. Raises as `Connection.execute` does."""

    def __init__(self, statement: Select[*tuple[Any, ...]] | Insert | Update | TextClause) -> None:
        self._statement = statement
        self._sql = str(statement.compile(dialect=sqlite.dialect(paramstyle="named")))

    def row(self, db: Connection, values: Values) -> Sequence[Any] | None:
        """Returns the one row that a query finds, or None."""
        rows = self._execute(db, values).fetchall()
        return rows[0] if rows else None

    def run(self, db: Connection, values: Values) -> int:
        """Returns the number of rows changed."""
        return self._execute(db, values).rowcount

    def _execute(self, db: Connection, values: Values) -> sqlite3.Cursor | CursorResult[Any]:
        driver = db.connection.dbapi_connection
        if not isinstance(driver, sqlite3.Connection):
            return db.execute(self._statement, values)
        if not db.in_transaction():
            # Otherwise `db.commit` would see nothing to commit.
            db.begin()
        try:
            return driver.execute(self._sql, values)
        except sqlite3.Error as error:
            raise DBAPIError.instance(self._sql, None, error, sqlite3.Error) from error
