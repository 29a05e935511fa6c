"""Reads a user table exported as CSV, and finds what stands in the way of adopting it."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from clipaha import legacy
from clipaha.errors import ClipahaError, invalid_input
from clipaha.records import is_above, record_level
from clipaha.text import canonical_username

#: The kind of an account that has no password: an empty record, or Django's mark `!`.
NO_PASSWORD = "none"

#: A table is held in memory. This is room for some five million users.
MAX_TABLE_BYTES = 2**30

_NAME_COLUMNS = ("username", "email")
_RECORD_COLUMNS = ("password", "password_hash", "record")
_ACTIVE_COLUMNS = ("is_active", "active")
# As SQLite, PostgreSQL, spreadsheets and people write it.
_FALSE = ("0", "f", "false", "n", "no")


@dataclass(frozen=True)
class Row:
    line: int
    username: str
    record: str
    active: bool = True


def record_kind(record: str) -> str | None:
    """Returns a level, the name of a legacy format or `NO_PASSWORD`; None if unrecognised."""
    if not record or record.startswith("!"):
        return NO_PASSWORD
    return record_level(record) or legacy.identify(record)


def read_table(path: Path) -> list[Row]:
    """Returns the rows of a UTF-8 CSV file with a header. Raises `ClipahaError`."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise invalid_input("table", "is larger than 1 GiB. Export only names and records")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            # Spreadsheets in many countries save with semicolons. No column name holds one.
            delimiter = max(",;\t", key=next(filter(str.strip, file), "").count)
            file.seek(0)
            return list(_rows(file, delimiter))
    except UnicodeDecodeError:
        raise invalid_input("table", "is not UTF-8. Export it again as CSV in UTF-8") from None
    except csv.Error as error:
        raise invalid_input("table", f"is not valid CSV: {error}") from None


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    filled = (cells for cells in reader if any(map(str.strip, cells)))
    header = [cell.strip().lower() for cell in next(filled, [])]
    name, record = _column(header, _NAME_COLUMNS), _column(header, _RECORD_COLUMNS)
    switches = [index for index, title in enumerate(header) if title in _ACTIVE_COLUMNS]
    for cells in filled:
        if len(cells) != len(header):
            raise invalid_input(
                "table",
                f"has {len(cells)} cells on line {reader.line_num} and {len(header)} in its "
                "header. Put quotes around values that hold commas, as Argon2 records do",
            )
        # PostgreSQL cannot store one.
        if "\0" in cells[record]:
            raise invalid_input("table", f"has a NUL character on line {reader.line_num}")
        active = not any(cells[index].strip().lower() in _FALSE for index in switches)
        yield Row(reader.line_num, cells[name], cells[record].strip(), active)


def _column(header: list[str], names: tuple[str, ...]) -> int:
    for name in names:
        if header.count(name) > 1:
            raise invalid_input("table", f"has two columns named {name}")
        if name in header:
            return header.index(name)
    wanted = " or ".join(names)
    raise invalid_input("table", f"needs a first line with a column named {wanted}")


def find_problems(rows: Iterable[Row], text: str = "standard") -> list[str]:
    """Returns a sentence for each clash of names, then for each unusable name or record."""
    namesakes: defaultdict[str, list[Row]] = defaultdict(list)
    unusable = []
    for row in rows:
        try:
            namesakes[canonical_username(row.username, text)].append(row)
        except ClipahaError as error:
            unusable.append(f"Line {row.line}: {error}")
        if record_kind(row.record) is None:
            unusable.append(
                f"Line {row.line}: The record is in no known format. "
                "Replace it with ! to keep the account without a password."
            )
    clashes = [_clash(name, same) for name, same in namesakes.items() if len(same) > 1]
    return clashes + unusable


def _clash(name: str, rows: list[Row]) -> str:
    spellings = " and ".join(f"{row.username!r} (line {row.line})" for row in rows)
    return f"{spellings} become the same name, {name!r}. Rename or merge them."


def find_lockouts(rows: Iterable[Row], level: str, text: str) -> list[str]:
    """Returns a sentence for each kind of user who could not sign in to the table as it stands."""
    respelt, above = [], []
    for row in rows:
        with suppress(ClipahaError):
            if canonical_username(row.username, text) != row.username:
                respelt.append(row)
        if is_above(row.record, level):
            above.append(row)
    kinds = (
        (respelt, "Names that cannot sign in until they are stored in canonical form"),
        (above, f"Records above {level}, to which they cannot be lowered"),
    )
    return [f"{fault}: {len(them)}, first on line {them[0].line}." for them, fault in kinds if them]


def progress_report(counts: Counter[str], level: str) -> str:
    """Returns a table of users by `record_kind`, and how many have yet to reach `level`."""
    waiting = counts.total() - counts[level] - counts[NO_PASSWORD]
    lines = [f"{count:>9}  {kind}" for kind, count in sorted(counts.items())]
    return "\n".join([*lines, f"{waiting} of {counts.total()} users are still to move to {level}."])
