"""The host's one file. It is read at each use, since every open browser runs a host of its own."""

import json
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import platformdirs

from .errors import HostError
from .files import replace_file
from .protocol import MANAGERS

MAX_FILE_BYTES = 256 * 1024

_VERSION = 1
_updating = threading.Lock()


class Settings(NamedTuple):
    """Not a dataclass, whose import would cost every start of the host a tenth of its time."""

    write_back: bool = True
    managers: list[str] = list(MANAGERS)  # noqa: RUF012
    # Folders of browsers that run with --user-data-dir, for `doctor` and `uninstall`.
    profiles: list[str] = []  # noqa: RUF012
    # For each KeePassXC database, the name and key by which it knows us.
    keepassxc: dict[str, dict[str, str]] = {}  # noqa: RUF012
    # The entries whose record KeePassXC has refused to show. No second one is added for them.
    hidden_records: list[str] = []  # noqa: RUF012

    def __repr__(self) -> str:
        """Shows no key."""
        return "Settings()"


def folder() -> Path:
    return platformdirs.user_config_path("clipaha-host", appauthor=False)


def path() -> Path:
    return folder() / "settings.json"


def load() -> Settings:
    """The defaults if there is no file. Raises `failed` for one that cannot be understood."""
    try:
        with path().open("rb") as file:
            return _parse(file.read(MAX_FILE_BYTES + 1))
    except FileNotFoundError:
        return Settings()
    except (ValueError, RecursionError) as error:
        raise HostError("failed", f"Mend or delete {path()}: {error}") from None


def update(change: Callable[[Settings], Settings]) -> None:
    """Never writes over a file that `load` refuses."""
    with _updating:
        contents = json.dumps({"version": _VERSION, **change(load())._asdict()}, indent=2)
        replace_file(path(), contents.encode() + b"\n", 0o600)


def _parse(contents: bytes) -> Settings:
    if len(contents) > MAX_FILE_BYTES:
        raise ValueError(f"it is larger than {MAX_FILE_BYTES} bytes")
    values = json.loads(contents)
    if not isinstance(values, dict) or values.pop("version", None) != _VERSION:
        raise ValueError(f"its version is not {_VERSION}")
    defaults = Settings()._asdict()
    for name, value in values.items():
        if name not in defaults or type(value) is not type(defaults[name]):
            raise ValueError(f"{name} is unknown or has the wrong type")
    if "managers" in values:
        # A stored file may name gopass, which the host does not serve.
        values["managers"] = [name for name in values["managers"] if name != "gopass"]
    if not all(name in MANAGERS for name in values.get("managers", [])):
        raise ValueError(f"managers may hold only {', '.join(MANAGERS)}")
    if not all(isinstance(folder, str) for folder in values.get("profiles", [])):
        raise ValueError("profiles may hold only paths in quotes")
    return Settings(**values)
