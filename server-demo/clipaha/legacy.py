"""Verifies the password records that Django, Werkzeug, bcrypt and Argon2 libraries write."""

import base64
import hashlib
import hmac
import re
from collections.abc import Callable

import argon2
import bcrypt
from werkzeug.security import check_password_hash

#: Costs what a record of Werkzeug's defaults costs, and matches no known password.
DEFAULT_DECOY = "scrypt:32768:8:1$0000000000000000$" + "0" * 128

# bcrypt has always ignored the rest; newer libraries raise instead of cutting.
_BCRYPT_MAX_BYTES = 72
_SCRYPT_MAX_MEMORY = 2**31 - 1


def _django_pbkdf2(record: str, password: str) -> bool:
    method, iterations, salt, expected = record.split("$")
    digest = method.removeprefix("pbkdf2_")
    key = hashlib.pbkdf2_hmac(digest, password.encode(), salt.encode(), int(iterations))
    return hmac.compare_digest(key, base64.b64decode(expected))


def _django_scrypt(record: str, password: str) -> bool:
    _, n, salt, r, p, expected = record.split("$")
    key = hashlib.scrypt(
        password.encode(),
        salt=salt.encode(),
        n=int(n),
        r=int(r),
        p=int(p),
        maxmem=_SCRYPT_MAX_MEMORY,
    )
    return hmac.compare_digest(key, base64.b64decode(expected))


def _django_bcrypt_sha256(record: str, password: str) -> bool:
    digest = hashlib.sha256(password.encode()).hexdigest()
    return _bcrypt(record.removeprefix("bcrypt_sha256$"), digest)


def _bcrypt(record: str, password: str) -> bool:
    bare = record.removeprefix("bcrypt$")
    return bcrypt.checkpw(password.encode()[:_BCRYPT_MAX_BYTES], bare.encode())


def _argon2(record: str, password: str) -> bool:
    return argon2.PasswordHasher().verify(record.removeprefix("argon2"), password)


_SALT = r"[^$\s]+"
_BASE64 = "[A-Za-z0-9+/]+={0,2}"
_BCRYPT = r"\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}"
_ARGON2 = rf"\$argon2(id|i|d)(\$v=\d+)?\$m=\d+,t=\d+,p=\d+\${_BASE64}\${_BASE64}"
_WERKZEUG_TAIL = rf"\${_SALT}\$[0-9a-f]+"

FORMATS: dict[str, tuple[str, Callable[[str, str], bool]]] = {
    "django-pbkdf2": (rf"pbkdf2_sha(1|256)\$\d+\${_SALT}\${_BASE64}", _django_pbkdf2),
    "django-scrypt": (rf"scrypt\$\d+\${_SALT}\$\d+\$\d+\${_BASE64}", _django_scrypt),
    "django-bcrypt-sha256": (rf"bcrypt_sha256\${_BCRYPT}", _django_bcrypt_sha256),
    "werkzeug-pbkdf2": (rf"pbkdf2:sha(1|224|256|384|512):\d+{_WERKZEUG_TAIL}", check_password_hash),
    "werkzeug-scrypt": (rf"scrypt:\d+:\d+:\d+{_WERKZEUG_TAIL}", check_password_hash),
    # Django writes these two behind a prefix.
    "bcrypt": (rf"(bcrypt\$)?{_BCRYPT}", _bcrypt),
    "argon2": (f"(argon2)?{_ARGON2}", _argon2),
}


def identify(record: str) -> str | None:
    """Returns the name of the record's format, or None if it is not a legacy record."""
    for name, (pattern, _) in FORMATS.items():
        if re.fullmatch(pattern, record, re.ASCII):
            return name
    return None


def verify(record: str, password: str) -> bool:
    """Says whether `password`, exactly as typed, matches. A damaged record matches nothing."""
    name = identify(record)
    if name is None:
        return False
    _, check = FORMATS[name]
    try:
        return check(record, password)
    except (ValueError, TypeError, OverflowError, argon2.exceptions.Argon2Error):
        return False
