"""The requests of docs/host.md, and what each of their fields may hold."""

import json
import re
from collections.abc import Callable
from typing import Any

from .errors import HostError

# Each side refuses a frame of any other version.
VERSION = 2

# Each manager's name in requests and settings, and its name in messages.
MANAGER_TITLES = {"keepassxc": "KeePassXC", "pass": "pass", "bitwarden": "Bitwarden"}
MANAGERS = tuple(MANAGER_TITLES)
# From the cheapest to the costliest.
LEVELS = ("low", "medium", "high", "ultra")

Message = dict[str, Any]
Check = Callable[[object], bool]


def _text(pattern: str) -> Check:
    return lambda value: isinstance(value, str) and bool(re.fullmatch(pattern, value))


def _flag(value: object) -> bool:
    return isinstance(value, bool)


def _list_of(check: Check) -> Check:
    return lambda value: isinstance(value, list) and len(value) <= 16 and all(map(check, value))


# NUL cannot reach a path or a program, and a lone surrogate has no UTF-8.
_CHARACTER = r"[^\x00\ud800-\udfff]"

_FIELDS: dict[str, Check] = {
    "manager": lambda value: value in MANAGERS,
    "managers": _list_of(lambda value: value in MANAGERS),
    "previousLevels": _list_of(lambda value: value in LEVELS),
    "level": lambda value: value in LEVELS,
    "text": lambda value: value in ("standard", "exact"),
    "origin": _text(r"https?://([a-z0-9_.-]{1,254}|\[[0-9a-f:]{2,39}\])(:[0-9]{1,5})?"),
    "id": _text(_CHARACTER + "{1,255}"),
    "key": _text(_CHARACTER + "{1,4096}"),
    "username": _text(_CHARACTER + "{0,4096}"),
    "password": _text(_CHARACTER + "{1,16384}"),
    "masterPassword": _text(_CHARACTER + "{0,16384}"),
    "ticket": _text("[0-9a-f]{32}"),
    "hash": _text("[0-9a-f]{64}"),
    "confirmed": _flag,
    "otherNames": _flag,
    "withdraw": _flag,
    "writeBack": _flag,
}

_FORM = ["manager", "origin", "id", "text", "level", "username", "confirmed", "masterPassword"]
_ENTRY = ["manager", "key", "origin"]
# Each action's fields, all of which must be present.
ACTIONS = {
    "status": [],
    "list": ["origin", "managers"],
    "unlock": ["manager", "masterPassword"],
    "get": [*_FORM, "key", "previousLevels", "otherNames"],
    "store": ["ticket", "hash", "withdraw"],
    "save": [*_FORM, "key", "password"],
    "settle": [*_ENTRY, "id", "ticket", "hash", "withdraw"],
    "discard": _ENTRY,
    "rename": [*_ENTRY, "id", "username"],
    "configure": ["writeBack"],
}
_MAY_BE_NULL = {("store", "hash"), ("save", "key"), ("settle", "ticket"), ("settle", "hash")}


def decode(body: bytes) -> Message:
    """The frame's object, which has a serial number to answer to. Raises `bad-frame`."""
    try:
        message = json.loads(body.decode())
    except (ValueError, RecursionError):
        raise HostError("bad-frame", "The frame is not JSON in UTF-8.") from None
    serial = message.get("serial") if isinstance(message, dict) else None
    if type(serial) is not int or not 0 <= serial < 2**53:
        raise HostError("bad-frame", "The frame is not an object with a serial number.")
    return dict(message)


def validate(message: Message) -> None:
    """Raises `version` or `bad-frame` unless the action is known and its fields are in order."""
    if message.get("version") != VERSION:
        raise HostError("version", f"This host speaks version {VERSION}. Update the older part.")
    action = message.get("action")
    if not isinstance(action, str) or action not in ACTIONS:
        raise HostError("bad-frame", "The action is unknown.")
    for field in ACTIONS[action]:
        is_null = field in message and message[field] is None and (action, field) in _MAY_BE_NULL
        if not (is_null or _FIELDS[field](message.get(field))):
            raise HostError("bad-frame", f"The field {field} is missing, too long or malformed.")
