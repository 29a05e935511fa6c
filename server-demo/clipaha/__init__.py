"""Password login in which the browser runs Argon2id and the server keeps a SHA-256.

`Site` is all that a server needs. `clipaha.flask` and `clipaha.django` are layers over it.
"""

from clipaha.errors import ClipahaError
from clipaha.records import make_record, verify
from clipaha.scheme import LEVELS, hash, verifier
from clipaha.site import Site
from clipaha.text import canonical_username

__all__ = [
    "LEVELS",
    "ClipahaError",
    "Site",
    "canonical_username",
    "hash",
    "make_record",
    "verifier",
    "verify",
]
