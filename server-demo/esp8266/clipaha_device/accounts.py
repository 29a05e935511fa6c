"""The accounts file: a header, then records of one size. docs/devices.md gives the layout.

One file holds the id, the level, the setup code and every verifier, so that one rename changes
them together and no username is ever a path.
"""

import binascii
import errno
import os
import struct

from micropython import const

from .proof import equal, sha256
from .request import Refusal

_ACCOUNTS = const("clipaha-accounts")
_DRAFT = const("clipaha-accounts.new")
_MAGIC = const(b"CLPD\x01")
_NAME = const("64s")
_ID_AT = const(5)
_LEVEL_AT = const(21)
_CODE_UNUSED_AT = const(22)
_CODE_AT = const(23)
_HEADER_BYTES = const(55)
_VERIFIER_AT = const(65)
_RECORD_BYTES = const(97)
_MAX_ACCOUNTS = const(16)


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


def find_verifier(name: bytes) -> bytes:
    """Returns random bytes for an unknown name, after the same work as for a known one."""
    name = struct.pack(_NAME, name)
    verifier = os.urandom(32)
    with open(_ACCOUNTS, "rb") as file:
        file.seek(_HEADER_BYTES)
        while record := file.read(_RECORD_BYTES):
            candidate = record[_VERIFIER_AT:]
            verifier = candidate if record[1:_VERIFIER_AT] == name else verifier
    return verifier


def admits(code: bytes) -> bool:
    """Whether this is the unused setup code, and there is room for another account."""
    with open(_ACCOUNTS, "rb") as file:
        header = file.read(_HEADER_BYTES)
    return (
        equal(sha256(code), header[_CODE_AT:])
        and header[_CODE_UNUSED_AT] == 1
        and os.stat(_ACCOUNTS)[6] < _HEADER_BYTES + _MAX_ACCOUNTS * _RECORD_BYTES
    )


def store_verifier(name: bytes, verifier: bytes, register: bool) -> None:
    """A registration uses up the setup code and never replaces an account.

    Raises Refusal for a change of a token, which would let its thief lock the machine out.
    """
    name = struct.pack(_NAME, name)
    found = False
    with open(_ACCOUNTS, "rb") as file, open(_DRAFT, "wb") as draft:
        header = bytearray(file.read(_HEADER_BYTES))
        if register:
            header[_CODE_UNUSED_AT] = 0
        draft.write(header)
        while record := file.read(_RECORD_BYTES):
            if record[1:_VERIFIER_AT] == name:
                found = True
                if not register:
                    if record[:1] != b"P":
                        raise Refusal(403, "token")
                    record = record[:_VERIFIER_AT] + verifier
            draft.write(record)
        if register and not found:
            draft.write(b"P" + name + verifier)
    # On littlefs a rename within one folder happens entirely or not at all.
    os.rename(_DRAFT, _ACCOUNTS)
