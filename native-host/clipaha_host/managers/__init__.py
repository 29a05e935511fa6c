"""The password managers, each loaded when it is first asked so that the host starts quickly."""

import threading
from importlib import import_module

from .. import settings
from ..errors import HostError
from ..protocol import MANAGER_TITLES
from .interface import Manager

# Each manager's module and class.
_CLASSES = {
    "keepassxc": (".keepassxc", "KeePassXC"),
    "pass": (".password_store", "PasswordStore"),
    "bitwarden": (".bitwarden", "Bitwarden"),
}


class Managers:
    def __init__(self) -> None:
        self._loaded: dict[str, Manager] = {}
        self._loading = threading.Lock()

    def __getitem__(self, name: str) -> Manager:
        """Raises `turned-off` for a manager that the user has turned off."""
        if name not in (chosen := settings.load().managers):
            flags = " ".join(f"--manager {each}" for each in (*chosen, name))
            advice = f"To turn it on, run: clipaha-host install {flags}"
            raise HostError("turned-off", f"{MANAGER_TITLES[name]} is turned off. {advice}")
        with self._loading:
            if name not in self._loaded:
                module, class_name = _CLASSES[name]
                self._loaded[name] = getattr(import_module(module, __name__), class_name)()
            return self._loaded[name]

    def close(self) -> None:
        for manager in self._loaded.values():
            manager.close()
