"""Reads and changes the verifiers in the accounts file."""

import os
import struct

from micropython import const

from .layout import (
    _ACCOUNTS,
    _CODE_AT,
    _CODE_UNUSED_AT,
    _DRAFT,
    _HEADER_BYTES,
    _RECORD_BYTES,
    _VERIFIER_AT,
)
from .proof import equal, sha256
from .request import Refusal

_NAME = const("64s")
_MAX_ACCOUNTS = const(16)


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


def check_code(code: bytes) -> "tuple[bool, bool]":
    """Whether this is the setup code; and whether that is unused, with room for an account."""
    with open(_ACCOUNTS, "rb") as file:
        header = file.read(_HEADER_BYTES)
    has_room = os.stat(_ACCOUNTS)[6] < _HEADER_BYTES + _MAX_ACCOUNTS * _RECORD_BYTES
    return equal(sha256(code), header[_CODE_AT:]), header[_CODE_UNUSED_AT] == 1 and has_room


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
