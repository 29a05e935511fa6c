"""The record that is kept inside a password manager, sealed under the entry's own password."""

import base64
import hashlib
import json
import os
import re
from typing import NamedTuple

from nacl.exceptions import CryptoError
from nacl.secret import Aead

from .errors import HostError

# Bitwarden stores a field of 5,000 characters, counted after its own encryption.
MAX_RECORD_CHARACTERS = 3500

_PREFIX = "v1."
_SALT_BYTES = 16


class Record(NamedTuple):
    origins: tuple[str, ...]
    id: str
    username: str
    text: str
    level: str
    hash: str

    def __repr__(self) -> str:
        """Shows no hash."""
        return f"Record({self.id!r})"


def _cipher(password: str, salt: bytes) -> Aead:
    # A fast derivation will do, since whoever can read the record can read the password beside it.
    key = hashlib.blake2b(password.encode(), digest_size=32, salt=salt, person=b"clipaha record 1")
    return Aead(key.digest())


def seal(record: Record, password: str) -> str:
    """The record as one line of URL-safe text. Raises `too-large`."""
    salt = os.urandom(_SALT_BYTES)
    contents = json.dumps(record._asdict(), ensure_ascii=False, separators=(",", ":")).encode()
    sealed = salt + _cipher(password, salt).encrypt(contents)
    text = _PREFIX + base64.urlsafe_b64encode(sealed).decode()
    if len(text) > MAX_RECORD_CHARACTERS:
        raise HostError("too-large", f"The record would pass {MAX_RECORD_CHARACTERS} characters.")
    return text


def unseal(text: str, password: str) -> Record | None:
    """None unless the text is an intact record that was sealed under this very password."""
    text = text.strip()
    if not text.startswith(_PREFIX) or len(text) > MAX_RECORD_CHARACTERS:
        return None
    try:
        sealed = base64.urlsafe_b64decode(text.removeprefix(_PREFIX))
        fields = json.loads(_cipher(password, sealed[:_SALT_BYTES]).decrypt(sealed[_SALT_BYTES:]))
        return Record(**{**fields, "origins": tuple(fields["origins"])})
    except (CryptoError, ValueError, TypeError, KeyError):
        return None


def is_foreign(text: str) -> bool:
    """True for a later release's record or a user's own words, which are never written over."""
    return not re.match(rf"\s*({re.escape(_PREFIX)}|\Z)", text)
