"""Reads a user table as databases and spreadsheets export it, one row at a time."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TextIO

from clipaha._internal.scheme.errors import ClipahaError, invalid_input

#: Room for some five million users.
MAX_TABLE_BYTES = 2**30
_MAX_LINES_ABOVE_HEADER = 100

_EXPORT_FROM_SPREADSHEET = "Save it as CSV in UTF-8"
_OTHER_FILES = {
    b"PK\x03\x04": f"is a spreadsheet (.xlsx or .ods) or a ZIP file. {_EXPORT_FROM_SPREADSHEET}",
    b"\xd0\xcf\x11\xe0": f"is an Excel workbook (.xls). {_EXPORT_FROM_SPREADSHEET}",
    b"SQLite format 3": "is a SQLite database. Export its users with sqlite3 -csv -header",
}
_DRAWN_TABLE = (
    "is drawn with | signs, as psql, sqlite3 and mysql print one. Export it as CSV, with "
    "psql --csv, sqlite3 -csv -header or mysql --batch"
)

# Titles and values are compared as `_word` gives them, so `Is Active` is `isactive`.
_EMAIL_TITLES = ("email", "emailaddress", "useremail")
_NAME_TITLES = ("username", "userlogin", *_EMAIL_TITLES)
_RECORD_TITLES = (
    *("password", "passwordhash", "record"),
    *("hashedpassword", "encryptedpassword", "passworddigest", "userpass"),
)
_ON_TITLE = re.compile("(is|account|user)?(active|enabled|status)")
_OFF_TITLE = re.compile(
    "(is|account|user)?(inactive|disabled|deactivated|deleted|banned|blocked|suspended|locked)"
    "((?P<since>at|on|date)|(?P<until>until|till))?"
)

_NULL = ("", "NULL", "null", "\\N")
# As databases write them, and spreadsheets in the larger Western languages.
_TRUE = {"1", "t", "true", "y", "yes", "on", "wahr", "vrai", "verdadero", "vero", "waar", "ja"}
_FALSE = {"0", "f", "false", "n", "no", "off", "falsch", "faux", "falso", "onwaar", "nein"}
_ACTIVE = {"active", "enabled"}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Row:
    line: int
    username: str
    record: str
    active: bool = True
    #: From a column beside the username's.
    email: str = ""
    #: Why it is not known whether the account is active. It then counts as not.
    doubt: str = ""


def iter_rows(path: Path, warn: Callable[[str], object] = lambda _: None) -> Iterator[Row]:
    """Yields the rows below the header of a UTF-8 CSV file. Raises `ClipahaError`.

    `warn` is told the columns that are not read, since one of them may shut its users out.
    """
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise invalid_input("table", "is larger than 1 GiB. Export only names and records")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            start = file.buffer.peek()  # type: ignore[attr-defined]
            for signature, fault in _OTHER_FILES.items():
                if start.startswith(signature):
                    raise invalid_input("table", fault)
            yield from _rows(file, warn)
    except UnicodeDecodeError:
        raise invalid_input("table", "is not UTF-8. Export it again as CSV in UTF-8") from None
    except csv.Error as error:
        raise invalid_input("table", f"is not valid CSV: {error}") from None


def _rows(file: TextIO, warn: Callable[[str], object]) -> Iterator[Row]:
    header_line, delimiter, titles = _find_header(file)
    columns = _Columns(titles)
    if unread := columns.unread():
        warn(f"Columns that were not read: {', '.join(map(repr, unread))}.")
    # A space belongs to a name, unless the header shows that one follows every delimiter.
    padded = all(title.startswith(" ") for title in titles[1:])
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=padded, strict=True)
    for cells in reader:
        line = header_line + reader.line_num
        if not any(map(str.strip, cells)):
            continue
        if len(cells) != len(titles):
            raise _wrong_width(line, len(cells), len(titles))
        # PostgreSQL cannot store one.
        if "\0" in (row := columns.read(line, cells)).record:
            raise invalid_input("table", f"has a NUL character on line {line}")
        yield row


def _find_header(file: TextIO) -> tuple[int, str, list[str]]:
    """Returns the number, the delimiter and the cells of the first line that names both columns."""
    wanted = "username or email"
    for number, line in enumerate(islice(file, _MAX_LINES_ABOVE_HEADER), 1):
        for delimiter in ",;\t|│":
            titles = next(csv.reader([line], delimiter=delimiter))
            words = set(map(_word, titles))
            if words.isdisjoint(_NAME_TITLES):
                continue
            if words.isdisjoint(_RECORD_TITLES):
                wanted = "password or password_hash or record"
            elif delimiter in "|│":
                raise invalid_input("table", _DRAWN_TABLE)
            else:
                return number, delimiter, titles
    raise invalid_input("table", f"needs a first line with a column named {wanted}")


def _wrong_width(line: int, cells: int, titles: int) -> ClipahaError:
    advice = "Delete the line if it is a footer or a note"
    if cells > titles:
        advice = "Put quotes around values that hold commas, as Argon2 records do"
    return invalid_input(
        "table", f"has {cells} cells on line {line} and {titles} in its header. {advice}"
    )


class _Columns:
    def __init__(self, titles: list[str]) -> None:
        self._titles = titles
        self._words = [_word(title) for title in titles]
        self._name = self._find(_NAME_TITLES)[0]
        self._records = self._find(_RECORD_TITLES)
        self._emails = [index for index in self._find(_EMAIL_TITLES) if index != self._name]
        self._switches = [
            index
            for index, word in enumerate(self._words)
            if _ON_TITLE.fullmatch(word) or _OFF_TITLE.fullmatch(word)
        ]

    def _find(self, wanted: tuple[str, ...]) -> list[int]:
        for word in wanted:
            if self._words.count(word) > 1:
                title = self._titles[self._words.index(word)].strip()
                raise invalid_input("table", f"has two columns named {title}")
        return [self._words.index(word) for word in wanted if word in self._words]

    def unread(self) -> list[str]:
        read = {self._name, *self._records, *self._emails, *self._switches}
        return [title.strip() for index, title in enumerate(self._titles) if index not in read]

    def read(self, line: int, cells: list[str]) -> Row:
        active, doubt = True, ""
        for index in self._switches:
            value = cells[index].strip()
            verdict = _says_active(self._words[index], value)
            active = active and bool(verdict)
            if verdict is None:
                wanted = "known to mean yes or no. Write 1 or 0"
                if self._words[index].endswith(("until", "till")):
                    wanted = "a date such as 2030-12-31. Write it so"
                doubt = (
                    f"The column {self._titles[index].strip()!r} says {value[:40]!r}, which is not "
                    f"{wanted}, or delete the column."
                )
        record, email = _first_filled(cells, self._records), _first_filled(cells, self._emails)
        return Row(line, cells[self._name], record, active, email, doubt)


def _first_filled(cells: list[str], columns: list[int]) -> str:
    for index in columns:
        if (value := cells[index].strip()) not in _NULL:
            return value
    return ""


@lru_cache(maxsize=256)
def _says_active(title: str, value: str) -> bool | None:
    """None for a value that is not known to mean either."""
    off = _OFF_TITLE.fullmatch(title)
    if off and value in _NULL:
        return True
    if off and off["since"]:
        return False
    if off and off["until"]:
        return _has_passed(value)
    # A spreadsheet may write 1 as 1.0, 1,00 or 1E+00.
    word = re.sub(r"([.,]0+)?(e\+?0+)?\Z", "", unicodedata.normalize("NFKC", value).lower())
    if word in _TRUE | _FALSE:
        return (word in _TRUE) != bool(off)
    return True if word in _ACTIVE else False if _OFF_TITLE.fullmatch(word) else None


def _has_passed(moment: str) -> bool | None:
    """None for any but an ISO date: 01/02/2030 and a count of seconds can be read in two ways."""
    if moment == "infinity":  # PostgreSQL's "for ever".
        return False
    try:
        end = datetime.fromisoformat(moment.removesuffix(" UTC"))
    except ValueError:
        return None
    is_past = end.replace(tzinfo=end.tzinfo or UTC) < datetime.now(UTC)
    return is_past if _ISO_DATE.match(moment) else None


def _word(title: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", title))).lower()
