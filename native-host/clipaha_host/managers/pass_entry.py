"""The text of a pass entry, and its name, read by browserpass's conventions. Pure functions."""

import codecs
import re
from contextlib import suppress

from ..errors import HostError

MAX_ENTRY_BYTES = 256 * 1024

_USERNAME = (b"login", b"username", b"user")
_PASSWORD = (b"password", b"pass", b"secret")
_RECORD = (b"clipaha",)


def site_names(origin: str) -> set[str]:
    """The lower-case names of the files and folders that hold this origin's entries."""
    authority = origin.partition("://")[2]
    host = re.sub(r":[0-9]+$", "", authority).strip("[].")
    names = {host, authority}
    if not re.fullmatch(r"[0-9.]+|.*:.*", host):
        labels = host.split(".")
        names |= {f"www.{host}", *(".".join(labels[i:]) for i in range(len(labels) - 1))}
    with suppress(UnicodeError):
        names |= {name.encode().decode("idna") for name in names if "xn--" in name}
    return names


def listed_username(key: str, sites: set[str]) -> str:
    """The file's name, unless that names the site: `example.com/ann` is Ann's."""
    name = key.rpartition("/")[2]
    return "" if name.lower() in sites else name


def parse(entry: bytes) -> tuple[str, str, str]:
    """The username, password and record, each empty if it is absent. Raises `bad-entry`."""
    if entry.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in entry:
        raise HostError("bad-entry", "The entry is UTF-16 or binary. Save it as UTF-8.")
    first, *rest = entry.removeprefix(codecs.BOM_UTF8).splitlines() or [b""]
    # The first line is the password, even `user:1`, unless it plainly reads as a field.
    if re.match(rb"(?i)(%s):\s" % b"|".join(_USERNAME + _PASSWORD), first):
        first, rest = b"", [first, *rest]
    try:
        return (
            _value(rest, _USERNAME).decode().strip(),
            (_value(rest, _PASSWORD) or first).decode(),
            _value(rest, _RECORD).decode(errors="replace"),
        )
    except UnicodeDecodeError:
        raise HostError("bad-entry", "The entry is not UTF-8. Save it as UTF-8.") from None


def with_record(entry: bytes, record: str) -> bytes:
    """The entry with its record's line replaced or added, and every other byte as it was."""
    lines = entry.splitlines(keepends=True)
    field = b"clipaha: " + record.encode()
    if (index := _find(lines[1:], _RECORD)) is not None:
        lines[index + 1] = field + _ending(lines[index + 1])
        return b"".join(lines)
    newline = _ending(lines[0]) or b"\n"
    return entry + (b"" if _ending(lines[-1]) else newline) + field + newline


def _ending(line: bytes) -> bytes:
    return line[len(line.rstrip(b"\r\n")) :]


def _find(lines: list[bytes], names: tuple[bytes, ...]) -> int | None:
    for index, line in enumerate(lines):
        name, colon, value = line.partition(b":")
        if colon and name.strip().lower() in names and value.strip():
            return index
    return None


def _value(lines: list[bytes], names: tuple[bytes, ...]) -> bytes:
    index = _find(lines, names)
    return b"" if index is None else lines[index].partition(b":")[2].strip()
