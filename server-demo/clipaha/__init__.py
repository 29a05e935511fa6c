"""Password login in which the browser runs Argon2id and the server keeps a SHA-256.

`Site` is all that a server needs. `clipaha.flask` and `clipaha.django` are layers over it.
"""

from clipaha._internal.scheme.errors import ClipahaError
from clipaha._internal.scheme.hashing import hash
from clipaha._internal.server.records import verify
from clipaha._internal.server.site import Site

__all__ = ["ClipahaError", "Site", "hash", "verify"]
