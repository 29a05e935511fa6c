"""`clipaha names`: reports and converts the names in a site's own database."""

import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import click

from clipaha._cli.options import text_option
from clipaha._cli.tables.names import report_names


class _NameColumn(NamedTuple):
    """A column inside a transaction, which commits only if nothing raises."""

    names: Iterable[str]
    rename: Callable[[str, str], object]


@click.command()
@click.argument("database", envvar="CLIPAHA_DATABASE")
@click.option("--table", required=True, help="The table of users.")
@click.option("--column", default="username", show_default=True, help="Its column of login names.")
@text_option
@click.option("--convert", is_flag=True, help="Store the canonical names, all or none.")
def names(database: str, table: str, column: str, text: str, convert: bool) -> None:
    """Report the names in DATABASE that no login would find, or convert them.

    DATABASE is an SQLite file, or a URL if SQLAlchemy and its driver are installed. Give a URL
    that holds a password in CLIPAHA_DATABASE. The exit status is 1 while anything is left to do.
    """
    open_column = _column_at_url if "://" in database else _column_in_sqlite
    with open_column(database, table, column) as stored:
        report = report_names(stored.names, text)
        click.echo(report.describe())
        if not convert:
            sys.exit(1 if report else 0)
        if report.problems:
            raise click.ClickException("Nothing was converted. Mend those names first.")
        for old, new in report.respellings.items():
            stored.rename(old, new)
    click.echo(f"Converted: {len(report.respellings)}.")


@contextmanager
def _column_in_sqlite(path: str, table: str, column: str) -> Iterator[_NameColumn]:
    # In backticks, because SQLite reads an unknown name in double quotes as a string.
    users, name = ("`{}`".format(each.replace("`", "``")) for each in (table, column))
    select = f"SELECT {name} FROM {users} WHERE {name} IS NOT NULL"
    update = f"UPDATE {users} SET {name} = ? WHERE {name} = ?"
    try:
        uri = f"{Path(path).absolute().as_uri()}?mode=rw"
        with closing(sqlite3.connect(uri, uri=True)) as db, db:
            db.execute("PRAGMA foreign_keys = ON")
            yield _NameColumn(
                (row[0] for row in db.execute(select)),
                lambda old, new: db.execute(update, (new, old)),
            )
    except sqlite3.Error as error:
        raise click.ClickException(f"Nothing was changed. SQLite reported: {error}.") from None


@contextmanager
def _column_at_url(url: str, table: str, column: str) -> Iterator[_NameColumn]:
    try:
        import sqlalchemy as sql
        from sqlalchemy.exc import SQLAlchemyError

        engine = sql.create_engine(url, poolclass=sql.NullPool)
    except ImportError as error:
        raise click.ClickException(f"This URL needs the package {error.name}.") from None
    except (SQLAlchemyError, ValueError):
        raise click.ClickException("DATABASE is not a URL that SQLAlchemy reads.") from None
    users = sql.table(table, sql.column(column))
    name = users.c[column]
    try:
        with engine.begin() as db:
            yield _NameColumn(
                db.scalars(sql.select(name).where(name.is_not(None))),
                lambda old, new: db.execute(users.update().where(name == old).values({name: new})),
            )
    except SQLAlchemyError as error:
        cause = error.__cause__ or error
        raise click.ClickException(f"Nothing was changed. The database reported: {cause}") from None
