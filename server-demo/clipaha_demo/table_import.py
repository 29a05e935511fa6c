"""Imports an existing user table, whole or not at all, while the site goes on serving."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from sqlalchemy import Engine
from sqlalchemy.exc import IntegrityError

from clipaha._cli.tables.csv_export import iter_rows
from clipaha._cli.tables.survey import TableAccount, TableSurvey, first_problems
from clipaha._internal.scheme.hashing import LEVELS
from clipaha._internal.server import old_formats
from clipaha._internal.server.records import is_above, spake2plus_bytes
from clipaha_demo.settings import Settings, SetupError
from clipaha_demo.site import seconds_now
from clipaha_demo.storage import database, imports, users
from clipaha_demo.storage.identity import store_level

_INTERRUPTED = "Another import began, or one of these users registered, meanwhile. Try again."


def import_table(settings: Settings, path: Path, warn: Callable[[str], None] = print) -> int:
    """Returns how many users were added. Raises `SetupError`, with the first lines at fault."""
    with closing(TableSurvey(iter_rows(path, warn))) as survey:
        _refuse(chain(survey.problems(), survey.address_problems(), _shut_out(survey, settings)))
        engine, identity = database.open_database(settings, keep_level=True)
        if identity.proof != "none":
            raise SetupError("A SPAKE2+ site never sees a password, so it cannot adopt a table.")
        _refuse(_at_other_levels(survey, identity.level))
        _clear_unfinished_imports(engine)
        _refuse(_taken(engine, survey))
        _add_all(engine, survey, identity.level)
        kinds = survey.kinds()
    if not settings.plaintext and (waiting := sum(kinds[name] for name in old_formats.FORMATS)):
        warn(f"With --no-plaintext, {waiting} users must reset their password to sign in.")
    return kinds.total()


def _shut_out(survey: TableSurvey, settings: Settings) -> Iterator[str]:
    for account in survey.accounts():
        if not account.active:
            # The demo has no such state, so importing the account would open it again.
            fault = "The account is deactivated. Delete the line, or mark it active."
            yield f"Line {account.line}: {fault}"
        has_address = "@" in (account.address or account.username)
        if not (settings.plaintext or has_address) and account.kind in old_formats.FORMATS:
            yield (
                f"Line {account.line}: With --no-plaintext this user could never sign in. The old "
                "record cannot be checked, and there is no e-mail address for a reset."
            )


def _at_other_levels(survey: TableSurvey, level: str) -> Iterator[str]:
    for line, _, record, kind, *_ in survey.accounts():
        if kind in LEVELS and (is_above(record, level) or spake2plus_bytes(record)):
            yield f"Line {line}: The record is for SPAKE2+, or above this site's level."


def _taken(engine: Engine, survey: TableSurvey) -> Iterator[str]:
    for batch in _batches(survey):
        names = [name for each in batch for name in (each.username, each.address) if name]
        with engine.connect() as db:
            taken = imports.taken(db, names)
        yield from (f"{name!r} already has an account here." for name in sorted(taken))


def _clear_unfinished_imports(engine: Engine) -> None:
    """The hidden users of an import that was killed would be in the way of running it again."""
    with engine.begin() as db:
        for id in imports.unfinished(db):
            imports.abandon(db, id)
    database.delete_abandoned_imports(engine, seconds_now())


def _add_all(engine: Engine, survey: TableSurvey, level: str) -> None:
    with engine.begin() as db:
        id = imports.begin(db, seconds_now())
    try:
        for batch in _batches(survey):
            with database.background_transaction(engine) as db:
                database.commit_without_flush(db)
                if not imports.renew(db, id, seconds_now()):
                    _refuse([_INTERRUPTED])
                users.add_hidden(db, id, batch)
        with database.under_startup_lock(engine) as db:
            if not imports.finish(db, id):
                _refuse([_INTERRUPTED])
            store_level(db, level)
    except IntegrityError:
        _refuse([_INTERRUPTED])
    finally:
        with engine.begin() as db:
            imports.abandon(db, id)
        database.delete_abandoned_imports(engine, seconds_now())


def _batches(survey: TableSurvey) -> Iterator[list[TableAccount]]:
    """In the order of the names, so that a batch touches few pages of their index."""
    accounts = survey.accounts(by_name=True)
    while batch := list(islice(accounts, imports.BATCH)):
        yield batch


def _refuse(problems: Iterable[str]) -> None:
    if shown := first_problems(problems):
        raise SetupError("\n".join(["Nothing was imported.", *shown]))
