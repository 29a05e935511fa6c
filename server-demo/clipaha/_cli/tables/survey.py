"""Finds what stands in the way of adopting a user table, in the same memory whatever its size."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from clipaha._cli.tables.csv_export import Row
from clipaha._internal.scheme.errors import ClipahaError
from clipaha._internal.scheme.hashing import LEVELS, levels_below
from clipaha._internal.scheme.text import canonical_username
from clipaha._internal.server import old_formats
from clipaha._internal.server.records import record_level

#: The kind of an account that has no password: an empty record, or Django's mark `!`.
NO_PASSWORD = "none"
#: The kind of a record that is damaged, or in a format of the site's own.
UNKNOWN = "unknown"

_PROBLEMS_SHOWN = 20
_NAMESAKES_SHOWN = 5
# An Argon2 digest may have any length, so one that is cut still parses. Libraries write 16, 32 or
# 64 bytes, rarely 24 or 48, and in Base64 the unused bits of the last digit are zero.
_USUAL_ARGON2_DIGEST = re.compile(r"((.{21}|.{85})[AQgw]|.{42}[AEIMQUYcgkosw048]|.{32}|.{64})=*")
_NOT_CANONICAL = "Names that cannot sign in unless the site has typed names (--typed-names)"
_UNKNOWN_FORMAT = (
    "The record is in no known format. It needs a `legacy` function of the site's own."
)


class TableAccount(NamedTuple):
    line: int
    username: str
    record: str
    kind: str
    #: Canonical, or None if the table has none besides the username.
    address: str | None
    active: bool


def record_kind(record: str) -> str | None:
    """Returns a level, the name of a legacy format or `NO_PASSWORD`; None if unrecognised."""
    if not record or record.startswith("!"):
        return NO_PASSWORD
    return record_level(record) or old_formats.identify(record)


class TableSurvey:
    """Holds the rows in a private temporary database, which `close` deletes.

    With `own_formats`, a record that is in no known format is left to the site's own function.
    With `typed_names` the site finds its users as it always did, so any spelling will do.
    """

    def __init__(
        self,
        rows: Iterable[Row],
        text: str = "standard",
        *,
        own_formats: bool = False,
        typed_names: bool = False,
    ) -> None:
        self._text, self._own_formats, self._typed_names = text, own_formats, typed_names
        self._db = sqlite3.connect("")
        try:
            columns = ", ".join([*TableAccount._fields, "typed", "faults", "decoy"])
            self._db.execute(f"CREATE TABLE rows ({columns})")
            insert = "INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
            self._db.executemany(insert, map(self._examine, rows))
            self._db.execute("CREATE INDEX by_name ON rows (username)")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    def _name(self, typed: str) -> str:
        """Returns the name that the site would look up. Raises `ClipahaError`."""
        canonical = canonical_username(typed, self._text)
        return typed if self._typed_names else canonical

    def _examine(self, row: Row) -> tuple[object, ...]:
        name, address = None, None
        faults: list[str | None] = []
        try:
            name = self._name(row.username)
        except ClipahaError as error:
            faults.append(str(error))
        try:
            address = canonical_username(row.email) if row.email else None
        except ClipahaError:
            # It has no @, so `address_problems` names it.
            address = ""
        kind = record_kind(row.record)
        faults += [_record_fault(row.record, kind, self._own_formats), row.doubt]
        address = None if address == name else address
        listed = "\n".join(filter(None, faults))
        return (
            row.line,
            name,
            row.record,
            kind or UNKNOWN,
            address,
            row.active,
            row.username,
            listed,
            old_formats.decoy_for(kind, row.record) if kind in old_formats.FORMATS else None,
        )

    def problems(self) -> Iterator[str]:
        """Yields a sentence for each clash of names, then for each line that cannot be used."""
        clashes = """SELECT username, count(*) FROM rows WHERE username IS NOT NULL
            GROUP BY username HAVING count(*) > 1 ORDER BY min(rowid)"""
        namesakes = f"SELECT typed, line FROM rows WHERE username = ? LIMIT {_NAMESAKES_SHOWN}"
        for name, count in self._db.execute(clashes):
            shown = [
                f"{typed!r} (line {line})" for typed, line in self._db.execute(namesakes, [name])
            ]
            if count > len(shown):
                shown.append(f"{count - len(shown)} more")
            yield f"{' and '.join(shown)} become the same name, {name!r}. Rename or merge them."
        for line, faults in self._db.execute("SELECT line, faults FROM rows WHERE faults != ''"):
            yield from (f"Line {line}: {fault}" for fault in faults.split("\n"))
        yield from self._missing_records()

    def _missing_records(self) -> Iterator[str]:
        """An empty record is an account with no password, except where it is more likely a slip."""
        advice = "Write ! as the record of an account that has no password."
        last = "SELECT max(CASE WHEN record != '' THEN rowid END), count(*) FROM rows"
        last_record, count = self._db.execute(last).fetchone()
        if count and last_record is None:
            yield f"No line has a record. Export the column that holds them. {advice}"
        footers = """SELECT line, typed FROM rows
            WHERE rowid > ? AND address IS NULL AND instr(username, '@') = 0"""
        for line, typed in self._db.execute(footers, [last_record]):
            yield f"Line {line}: {typed!r} has no record. Delete it if it is a footer. {advice}"

    def address_problems(self) -> Iterator[str]:
        """Yields a sentence for each address by which a reset would not reach exactly one user."""
        for (line,) in self._db.execute("SELECT line FROM rows WHERE instr(address, '@') = 0"):
            yield f"Line {line}: The e-mail address is not one. Mend it, or leave it empty."
        shared = """SELECT coalesce(address, username) AS mailbox, min(line), max(line) FROM rows
            WHERE instr(mailbox, '@') GROUP BY mailbox
            HAVING count(*) > 1 AND count(address) > 0 ORDER BY 2"""
        for address, first, last in self._db.execute(shared):
            yield f"Lines {first} and {last} share the address {address!r}. Change or empty one."

    def lockouts(self, level: str) -> list[str]:
        """Returns a sentence for each kind of user who could not sign in to the table as it is."""
        above = ", ".join(map(repr, LEVELS.keys() - {level, *levels_below(level)}))
        conditions = {
            _NOT_CANONICAL: "username != typed",
            f"Records above {level}, to which they cannot be lowered": f"kind IN ({above})",
        }
        sentences = []
        for fault, condition in conditions.items():
            query = f"SELECT count(*), min(line) FROM rows WHERE {condition}"
            count, first = self._db.execute(query).fetchone()
            if count:
                sentences.append(f"{fault}: {count}, first on line {first}.")
        return sentences

    def kinds(self) -> Counter[str]:
        return Counter(dict(self._db.execute("SELECT kind, count(*) FROM rows GROUP BY kind")))

    def deactivated(self) -> int:
        count: int = self._db.execute("SELECT count(*) FROM rows WHERE NOT active").fetchone()[0]
        return count

    def decoy(self) -> tuple[str, int]:
        """Returns the decoy whose cost the most old records have, and how many have it."""
        query = """SELECT decoy, count(*) FROM rows WHERE decoy IS NOT NULL
            GROUP BY decoy ORDER BY 2 DESC, max(rowid) DESC"""
        return self._db.execute(query).fetchone() or ("", 0)

    def record_of(self, name: str) -> str | None:
        query = "SELECT record FROM rows WHERE username = ?"
        return next((record for (record,) in self._db.execute(query, [self._name(name)])), None)

    def accounts(self, *, by_name: bool = False) -> Iterator[TableAccount]:
        """Yields the rows that have no fault of their own, in the file's order or by name."""
        columns, order = ", ".join(TableAccount._fields), "username" if by_name else "rowid"
        query = f"SELECT {columns} FROM rows WHERE faults = '' ORDER BY {order}"
        return map(TableAccount._make, self._db.execute(query))


def _record_fault(record: str, kind: str | None, own_formats: bool) -> str | None:
    if kind == "argon2" and not _USUAL_ARGON2_DIGEST.fullmatch(record.rpartition("$")[2]):
        return "The argon2 record is cut short, to judge by its digest."
    if kind is not None:
        return None
    if record.startswith("clipaha"):
        return "The Clipaha record is cut short or damaged."
    return old_formats.fault(record) or (None if own_formats else _UNKNOWN_FORMAT)


def first_problems(problems: Iterable[str]) -> list[str]:
    """Returns as many as anyone will read, and then a count of the rest."""
    remaining = iter(problems)
    shown = list(islice(remaining, _PROBLEMS_SHOWN))
    if rest := sum(1 for _ in remaining):
        shown.append(f"... and {rest} more, {len(shown) + rest} in all.")
    return shown


def progress_report(counts: Counter[str], level: str) -> str:
    """Returns a table of users by `record_kind`, and how many have yet to reach `level`."""
    waiting = counts.total() - counts[level] - counts[NO_PASSWORD]
    lines = [f"{count:>9}  {kind}" for kind, count in sorted(counts.items())]
    return "\n".join([*lines, f"{waiting} of {counts.total()} users are still to move to {level}."])
