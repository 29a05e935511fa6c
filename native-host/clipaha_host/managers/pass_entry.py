"""The name and text of an entry in pass, by browserpass's conventions. Pure functions.

The first line is the password, and `name: value` lines follow. A line that is indented below
another belongs to that one, not to the entry. After a line `---`, values are YAML.
"""

import codecs
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from .. import other_secrets
from ..errors import HostError
from ..pending import Pending, is_account_tag, split_label

MAX_ENTRY_BYTES = 256 * 1024

_USERNAME = (b"login", b"username", b"user")
_PASSWORD = (b"password", b"pass", b"secret")
_RECORD = (b"clipaha",)
_OTHER_FIELDS = (b"url", b"uri", b"website", b"email", b"note", b"notes", b"comment")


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


def usernames(keys: Iterable[str], origin: str) -> dict[str, str]:
    """Those keys that are this site's, in order, each with the username that it names or none."""
    sites = site_names(origin)
    # This cheap test rules out most of a large store.
    mentions_site = re.compile("|".join(map(re.escape, sites))).search
    named = {key: _username(key, sites) for key in keys if mentions_site(key.lower())}
    return {key: name for key, name in sorted(named.items()) if name is not None}


def _username(key: str, sites: set[str]) -> str | None:
    *folders, name = parts = split_label(key)[0].split("/")
    # Such a part would leave the store, or could not be sent as text.
    if not all(re.fullmatch(r"[^.\ud800-\udfff][^\ud800-\udfff]*", part) for part in parts):
        return None
    if name.lower() in sites:
        return ""
    if not sites.isdisjoint(map(str.lower, folders)):
        return name
    # `ann@example.com` is Ann's at example.com, but `shop.com/ann@example.com` is hers at the shop.
    user, _, site = name.rpartition("@")
    return user if site.lower() in sites and not any("." in folder for folder in folders) else None


def mark_of(key: str) -> Pending | None:
    """A pending entry has the name of the one that it is to replace, and then its label."""
    stem, mark = split_label(key)
    return mark and mark._replace(replaces=mark.replaces or stem)


def pending_name(origin: str, username: str, mark: Pending) -> str:
    if not is_account_tag(mark.replaces):
        return mark.replaces + mark.label()
    # The entry's `login:` line has the exact username, so the name need only resemble it.
    name = re.sub(r"[^\w@+.-]|^\.", "_", username)[:50]
    return f"{origin.partition('://')[2]}/{name}{mark.label(f' for {mark.replaces}')}"


def free_key(stem: str, keys: Iterable[str]) -> str:
    """`stem`, with a number if that name is taken."""
    # Some file systems ignore case.
    taken = set(map(str.lower, keys))
    numbered = (f"{stem} {number}" if number > 1 else stem for number in count(1))
    return next(key for key in numbered if key.lower() not in taken)


class _Field(NamedTuple):
    """One of the entry's own lines, with those that are indented below it."""

    first: int
    last: int
    indent: bytes
    is_yaml: bool


class _Text:
    def __init__(self, entry: bytes) -> None:
        if entry.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in entry:
            raise HostError("bad-entry", "The entry is UTF-16 or binary. Save it as UTF-8.")
        self._mark = codecs.BOM_UTF8 if entry.startswith(codecs.BOM_UTF8) else b""
        self.lines = entry.removeprefix(self._mark).splitlines(keepends=True) or [b""]
        first = _content(self.lines[0])
        # The first line is the password, even `user:1`, unless it plainly reads as a field.
        names = b"|".join(_USERNAME + _PASSWORD + _OTHER_FIELDS)
        field = rb"(?i)(%s):\s|(totp|otp):\s*\Z|---\s*\Z" % names
        self.starts_with_password = not re.match(field, first)
        self.first_line = first if self.starts_with_password else b""
        self.fields = self._own_fields()

    def _own_fields(self) -> list[_Field]:
        fields: list[_Field] = []
        parent, is_yaml = None, False
        start = int(self.starts_with_password)
        for index, line in enumerate(self.lines[start:], start):
            indent = line[: len(line) - len(line.lstrip(b" \t"))]
            if line.rstrip() == b"---":
                parent, is_yaml = None, True
            elif not line.strip() or (is_yaml and line.lstrip().startswith(b"#")):
                continue
            elif parent and len(indent) > len(parent.indent):
                fields[-1] = parent._replace(last=index)
            else:
                fields.append(parent := _Field(index, index, indent, is_yaml))
        return fields

    def find(self, names: tuple[bytes, ...]) -> _Field | None:
        """The first field of one of these names that has a value."""
        for field in self.fields:
            name, colon, _ = self.lines[field.first].partition(b":")
            if colon and name.strip().strip(b"\"'").lower() in names and self.value(field):
                return field
        return None

    def value(self, field: _Field | None) -> bytes:
        if field is None:
            return b""
        if field.is_yaml:
            return _yaml_value(b"".join(self.lines[field.first : field.last + 1]), field.first + 1)
        return self.lines[field.first].partition(b":")[2].strip()

    def replace(self, field: _Field, line: bytes) -> None:
        """In YAML, the lines below the field were part of its value and go with it."""
        last = field.last if field.is_yaml else field.first
        self.lines[field.first : last + 1] = [line + _ending(self.lines[last])]

    def set_value(self, field: _Field, value: str) -> None:
        written = json.dumps(value, ensure_ascii=False) if field.is_yaml else value
        self.replace(field, self.lines[field.first].partition(b":")[0] + b": " + written.encode())

    def append(self, name: bytes, value: str) -> None:
        last = self.fields[-1] if self.fields else None
        newline = _ending(self.lines[0]) or b"\n"
        self.lines[-1] += b"" if _ending(self.lines[-1]) else newline
        # YAML needs all of a mapping's keys at one depth.
        indent = last.indent if last and last.is_yaml else b""
        self.lines.append(indent + name + b": " + value.encode() + newline)

    def __bytes__(self) -> bytes:
        return self._mark + b"".join(self.lines)


def parse(entry: bytes) -> tuple[str, str, str]:
    """The username, password and record, each empty if it is absent. Raises `bad-entry`."""
    text = _Text(entry)
    try:
        return (
            text.value(text.find(_USERNAME)).decode().strip(),
            (text.value(text.find(_PASSWORD)) or text.first_line).decode(),
            text.value(text.find(_RECORD)).decode(errors="replace"),
        )
    except UnicodeDecodeError:
        raise HostError("bad-entry", "The entry is not UTF-8. Save it as UTF-8.") from None


def within_limit(entry: bytes) -> bytes:
    """The entry itself, encrypted or not. Raises `too-large`."""
    if len(entry) > MAX_ENTRY_BYTES:
        raise HostError("too-large", f"The entry is over {MAX_ENTRY_BYTES} bytes.")
    return entry


def compose(username: str, password: str) -> bytes:
    """A new entry. Raises `bad-entry` if it would not read back as it was given."""
    return _checked(f"{password}\nlogin: {username}\n".encode(), username, password)


def with_password(entry: bytes, password: str) -> bytes:
    """The entry with its password replaced, and every other byte as it was. Raises `bad-entry`."""
    username, old, _ = parse(entry)
    text = _Text(entry)
    field = text.find(_PASSWORD)
    first = text.first_line.decode(errors="replace").strip()
    if first not in ("", old.strip()) and not other_secrets.kind_of(first):
        # The field may be a one-time seed or a recovery answer, of which there is no other copy.
        cause = "Its first line differs from its password:, pass: or secret: field"
        advice = "Rename that field or empty that line."
        raise HostError("bad-entry", f"The entry has two passwords. {cause}. {advice}")
    if field:
        text.set_value(field, password)
    if text.first_line == old.encode() and text.starts_with_password:
        text.lines[0] = password.encode() + _ending(text.lines[0])
    elif not field:
        text.lines.insert(0, password.encode() + (_ending(text.lines[0]) or b"\n"))
    return _checked(bytes(text), username, password)


def with_username(entry: bytes, username: str) -> bytes:
    """The entry with its username's line replaced or added. Raises `bad-entry`."""
    text = _Text(entry)
    if field := text.find(_USERNAME):
        text.set_value(field, username)
    else:
        text.append(b"login", username)
    return _checked(bytes(text), username, parse(entry)[1])


def with_record(entry: bytes, record: str) -> bytes:
    """The entry with its record's line replaced or added, and every other byte as it was."""
    text = _Text(entry)
    if field := text.find(_RECORD):
        text.replace(field, field.indent + b"clipaha: " + record.encode())
    else:
        text.append(b"clipaha", record)
    return bytes(text)


def _checked(entry: bytes, username: str, password: str) -> bytes:
    with suppress(HostError):
        if parse(entry)[:2] == (username, password):
            return entry
    cause = "It has a line break or spaces around it, or starts like a field."
    raise HostError("bad-entry", f"The entry cannot hold this name or password. {cause}")


def _yaml_value(field: bytes, line_number: int) -> bytes:
    """Empty for a list or a mapping. `BaseLoader` keeps `007` as text, and runs nothing."""
    # Imported here, since few entries need it and it would slow down every listing.
    import yaml

    try:
        (value,) = yaml.load(field.decode(), yaml.BaseLoader).values()
        return value.rstrip("\n").encode() if isinstance(value, str) else b""
    except (yaml.YAMLError, ValueError, AttributeError, RecursionError):
        advice = 'Write it in UTF-8 as name: "value".'
        message = f"Line {line_number} of the entry follows --- but is not YAML. {advice}"
        raise HostError("bad-entry", message) from None


def _content(line: bytes) -> bytes:
    return line.rstrip(b"\r\n")


def _ending(line: bytes) -> bytes:
    return line[len(_content(line)) :]
