"""The site's one secret key. It lies in a file, so a copy of the database does not hold it."""

import hmac
import logging
import os
import secrets
import tempfile
from pathlib import Path
from typing import Any

from Crypto.Cipher import AES

from clipaha_demo.settings import SetupError

_log = logging.getLogger(__name__)

_MIN_BYTES = 32
_TAG_BYTES = 16


class Key:
    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    def derive(self, purpose: str) -> bytes:
        """Returns 32 bytes that say nothing about those of any other purpose."""
        return hmac.digest(self._secret, purpose.encode(), "sha256")

    def seal(self, purpose: str, text: str) -> bytes:
        sealed, tag = self._cipher(purpose).encrypt_and_digest(text.encode())
        return bytes(tag + sealed)

    def unseal(self, purpose: str, sealed: bytes) -> str | None:
        """Returns None for what was altered, or sealed under another key or purpose."""
        tag, text = sealed[:_TAG_BYTES], sealed[_TAG_BYTES:]
        try:
            return str(self._cipher(purpose).decrypt_and_verify(text, tag), "utf-8")
        except ValueError:
            return None

    def _cipher(self, purpose: str) -> Any:
        """SIV mode needs no nonce."""
        return AES.new(hmac.digest(self._secret, purpose.encode(), "sha512"), AES.MODE_SIV)


def read_key(file: Path) -> Key:
    """Raises `OSError` and `SetupError`."""
    secret = file.read_bytes().strip()
    if len(secret) < _MIN_BYTES:
        raise SetupError(f"The key in {file} is shorter than {_MIN_BYTES} bytes.")
    return Key(secret)


def make_key_file(file: Path) -> None:
    """The file appears whole or not at all, and is on disk before this returns."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
        draft.write(secrets.token_hex(_MIN_BYTES) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
    os.replace(draft.name, file)
    if os.name == "posix":
        folder = os.open(file.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
    _log.warning("Made the key %s. Back it up: the database needs it.", file.absolute())
