"""Password login in which the browser runs Argon2id and the server keeps a SHA-256.

This module is the scheme, for any Python program. `clipaha.flask` adds it to a Flask site.
"""

from clipaha.errors import ClipahaError
from clipaha.records import make_record
from clipaha.scheme import LEVELS, hash, verifier, verify
from clipaha.text import canonical_username

__all__ = [
    "LEVELS",
    "ClipahaError",
    "canonical_username",
    "hash",
    "make_record",
    "verifier",
    "verify",
]
