"""The current user's part of the Windows registry, where browsers there look for manifests."""

import sys
from contextlib import suppress

if sys.platform == "win32":
    import winreg


def read(key: str) -> str | None:
    if sys.platform == "win32":
        with suppress(FileNotFoundError):
            return winreg.QueryValue(winreg.HKEY_CURRENT_USER, key)
    return None


def write(key: str, value: str) -> None:
    if sys.platform == "win32":
        winreg.SetValue(winreg.HKEY_CURRENT_USER, key, winreg.REG_SZ, value)


def delete(key: str) -> None:
    if sys.platform == "win32":
        with suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)
