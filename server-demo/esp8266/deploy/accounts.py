"""The board's accounts file, as the computer edits it. docs/devices.md gives the layout."""

import struct
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple, Self

from click import ClickException

ACCOUNTS_FILE = "clipaha-accounts"
MAGIC = b"CLPD\x01"
HEADER = struct.Struct("5s16sB?32s")
RECORD = struct.Struct("c64s32s")
LEVELS = ("low", "medium", "high", "ultra")
MAX_ACCOUNTS = 16
MAX_NAME_BYTES = 64
PASSWORD, TOKEN = b"P", b"T"


class Account(NamedTuple):
    kind: bytes
    verifier: bytes


@dataclass
class Accounts:
    id_bytes: bytes
    level: str
    code_unused: bool
    code_digest: bytes
    by_name: dict[bytes, Account]

    @classmethod
    def parse(cls, data: bytes) -> Self:
        try:
            magic, id_bytes, level, code_unused, code_digest = HEADER.unpack_from(data)
            records = RECORD.iter_unpack(data[HEADER.size :])
            by_name = {name.rstrip(b"\0"): Account(kind, value) for kind, name, value in records}
            if magic == MAGIC:
                return cls(id_bytes, LEVELS[level], code_unused, code_digest, by_name)
        except (struct.error, IndexError):
            pass
        raise ClickException(
            f"The board's {ACCOUNTS_FILE} is damaged, or from a newer release. Nothing was changed."
        )

    def __bytes__(self) -> bytes:
        level = LEVELS.index(self.level)
        header = HEADER.pack(MAGIC, self.id_bytes, level, self.code_unused, self.code_digest)
        return header + b"".join(
            RECORD.pack(kind, name, verifier) for name, (kind, verifier) in self.by_name.items()
        )

    @property
    def id(self) -> str:
        return f"device:{self.id_bytes.hex()}"

    def put(self, name: str, kind: bytes, secret: bytes) -> None:
        """Makes or resets an account. `secret` is a hash or a token."""
        existing = self.by_name.get(name.encode())
        if existing and existing.kind != kind:
            raise ClickException(f"{name} is another kind of account. Add --remove to replace it.")
        if not existing:
            self.require_room()
        self.by_name[name.encode()] = Account(kind, sha256(secret).digest())

    def remove(self, name: str) -> None:
        if not self.by_name.pop(name.encode(), None):
            raise ClickException(f"The board has no account named {name}.")

    def set_level(self, level: str, resetting: list[str]) -> None:
        """A hash made at one level is useless at another, so nobody may be left behind."""
        stranded = [name for name in self.names(PASSWORD) if name not in resetting]
        if level != self.level and stranded:
            raise ClickException(
                f"Changing the level from {self.level} to {level} would lock out "
                f"{', '.join(stranded)}. Name each with --user or --remove."
            )
        self.level = level

    def set_code(self, code: str) -> None:
        self.require_room()
        self.code_unused, self.code_digest = True, code_digest(code)

    def require_room(self) -> None:
        if len(self.by_name) >= MAX_ACCOUNTS:
            raise ClickException(f"The board holds {MAX_ACCOUNTS} accounts. Remove one first.")

    def names(self, kind: bytes) -> list[str]:
        found = [name for name, account in self.by_name.items() if account.kind == kind]
        return [name.decode(errors="replace") for name in found]


def code_digest(code: str) -> bytes:
    """As the board reads a typed code: without outer spaces, and ASCII in lower case."""
    return sha256(code.encode().strip().lower()).digest()
