"""Reads the maker's settings file, and writes the board's."""

import json
import re
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path

from click import ClickException

from .accounts import LEVELS
from .firmware import read_text

SETTINGS_FILE = "clipaha-settings.json"
MAX_FILE_BYTES = 4096
LABEL = "[a-z0-9]([a-z0-9-]{0,30}[a-z0-9])?"


@dataclass
class Settings:
    ssid: str = ""
    password: str = field(default="", repr=False)
    name: str = "clipaha"
    aliases: list[str] = field(default_factory=list)
    port: int = 80
    session_minutes: int = 60
    # None keeps the level that the board has.
    level: str | None = None

    def faults(self) -> list[str]:
        """TOML may put any type in any field. No message quotes a value: one is a password."""
        rules = {
            "ssid must be 1 to 32 bytes of text in quotes": (
                isinstance(self.ssid, str) and 1 <= len(self.ssid.encode()) <= 32
            ),
            "password must be 8 to 64 bytes of text in quotes, or empty for an open network": (
                isinstance(self.password, str) and len(self.password.encode()) in (0, *range(8, 65))
            ),
            "name must be 1 to 32 letters, digits and inner hyphens": matches(LABEL, self.name),
            "aliases must be a list of at most 4 host names, each without a port": (
                isinstance(self.aliases, list)
                and len(self.aliases) <= 4
                and all(matches("[a-z0-9.-]{1,64}", alias) for alias in self.aliases)
            ),
            "port must be a number from 1 to 65535": is_within(self.port, 65535),
            "session_minutes must be a number from 1 to 10080": is_within(
                self.session_minutes, 10080
            ),
            f"level must be one of {', '.join(LEVELS)}": self.level in (None, *LEVELS),
        }
        return [message for message, holds in rules.items() if not holds]

    def for_board(self) -> bytes:
        # The chip has no mDNS, but some routers put their own names under .local.
        names = [self.name, f"{self.name}.local", *self.aliases]
        stored = {
            "version": 1,
            "ssid": self.ssid,
            "password": self.password,
            "names": [name.lower() for name in names],
            "port": self.port,
            "session_seconds": 60 * self.session_minutes,
        }
        # MicroPython's parser does not join the surrogate pairs of an escaped emoji.
        return json.dumps(stored, ensure_ascii=False).encode()


def matches(pattern: str, value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(pattern, value, re.ASCII | re.IGNORECASE))


def is_within(value: object, maximum: int) -> bool:
    return type(value) is int and 1 <= value <= maximum


def read_settings(path: Path) -> Settings:
    """Raises ClickException, naming each fault."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ClickException(f"{path} exceeds {MAX_FILE_BYTES} bytes. Is it the settings file?")
    try:
        values = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise ClickException(f"{path} is not TOML in UTF-8: {error}") from None
    except RecursionError:
        raise ClickException(f"{path} is nested too deeply.") from None
    known = [setting.name for setting in fields(Settings)]
    if unknown := sorted(values.keys() - known):
        raise ClickException(f"{path}: {unknown[0]} is not one of {', '.join(known)}.")
    settings = Settings(**values)
    if faults := settings.faults():
        raise ClickException(f"{path}: {'; '.join(faults)}.")
    return settings
