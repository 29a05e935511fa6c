"""What runs once. On the board it is the module clipaha_startup, which `run` loads and drops."""

import binascii
import errno
import json
import os

import network

from .layout import _ACCOUNTS, _DRAFT, _HEADER_BYTES, _ID_AT, _LEVEL_AT, _MAGIC, _RECORD_BYTES


def join_wifi() -> tuple[network.WLAN, list[str], int, int]:
    """Returns at once, with the interface, the device's names, its port and a session's seconds."""
    with open("clipaha-settings.json") as file:
        settings = json.load(file)
    if settings["version"] != 1:
        raise ValueError("clipaha-settings.json is from a newer release")
    # The firmware starts an access point whose password is published.
    network.WLAN(network.AP_IF).active(False)
    wifi = network.WLAN(network.STA_IF)
    wifi.active(True)
    network.hostname(settings["names"][0])
    wifi.connect(settings["ssid"], settings["password"])
    return wifi, settings["names"], settings["port"], settings["session_seconds"]


def identity() -> tuple[str, str]:
    """Returns the id and the level, and makes the file on first boot. Start the radio first:
    the chip's random numbers come from its noise.

    Raises ValueError for a damaged or newer file, which is left as it is.
    """
    try:
        size = os.stat(_ACCOUNTS)[6]
    except OSError as error:
        if error.errno != errno.ENOENT:
            raise
        with open(_DRAFT, "wb") as draft:
            size = draft.write(_MAGIC + os.urandom(16) + b"\x01" + bytes(33))
        os.rename(_DRAFT, _ACCOUNTS)
    with open(_ACCOUNTS, "rb") as file:
        header = file.read(_HEADER_BYTES)
    if size % _RECORD_BYTES != _HEADER_BYTES or header[:_ID_AT] != _MAGIC or header[_LEVEL_AT] > 3:
        raise ValueError(_ACCOUNTS + " is damaged, or from a newer release")
    level = ("low", "medium", "high", "ultra")[header[_LEVEL_AT]]
    return "device:" + binascii.hexlify(header[_ID_AT:_LEVEL_AT]).decode(), level
