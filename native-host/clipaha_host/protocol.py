"""The requests of docs/host.md, and what each of their fields may hold."""

import json
import re
from collections.abc import Callable
from typing import Any

from .errors import HostError

VERSION = 1
MANAGERS = ("keepassxc", "pass", "bitwarden")
# From the cheapest to the costliest.
LEVELS = ("low", "medium", "high", "ultra")

Message = dict[str, Any]
Check = Callable[[object], bool]


def _text(pattern: str) -> Check:
    compiled = re.compile(pattern)
    return lambda value: isinstance(value, str) and bool(compiled.fullmatch(value))


def _flag(value: object) -> bool:
    return isinstance(value, bool)


# NUL cannot reach a path or a program, and a lone surrogate has no UTF-8.
_CHARACTER = r"[^\x00\ud800-\udfff]"

_FIELDS: dict[str, Check] = {
    "manager": lambda value: value in MANAGERS,
    "level": lambda value: value in LEVELS,
    "text": lambda value: value in ("standard", "exact"),
    "origin": _text(r"https?://([a-z0-9_.-]{1,254}|\[[0-9a-f:]{2,39}\])(:[0-9]{1,5})?"),
    "id": _text(_CHARACTER + "{1,255}"),
    "key": _text(_CHARACTER + "{1,4096}"),
    "username": _text(_CHARACTER + "{0,4096}"),
    "masterPassword": _text(_CHARACTER + "{0,16384}"),
    "ticket": _text("[0-9a-f]{32}"),
    "hash": _text("[0-9a-f]{64}"),
    "confirmed": _flag,
    "writeBack": _flag,
}
_OPTIONAL = {"username", "confirmed", "masterPassword"}

ACTIONS = {
    "status": [],
    "list": ["origin"],
    "unlock": ["manager", "masterPassword"],
    "get": ["manager", "key", "origin", "id", "text", "level", *sorted(_OPTIONAL)],
    "store": ["ticket", "hash"],
    "configure": ["writeBack"],
}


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
        raise HostError("version", f"This host speaks version {VERSION}. Update clipaha-host.")
    action = message.get("action")
    if not isinstance(action, str) or action not in ACTIONS:
        raise HostError("bad-frame", "The action is unknown. Update clipaha-host.")
    for field in ACTIONS[action]:
        value = message.get(field)
        if not (_FIELDS[field](value) or (value is None and field in _OPTIONAL)):
            raise HostError("bad-frame", f"The field {field} is missing, too long or malformed.")
