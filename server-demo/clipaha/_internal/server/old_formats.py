"""Verifies the password records that other software wrote, so that their users can move.

libpass reads and checks every format that it knows, and hashlib the rest. Libraries are imported
at the first record that needs them, so a site that has moved loads none.
"""

import base64
import hashlib
import hmac
import importlib.util
import re
import string
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import argon2

#: Says whether a password, exactly as typed, matches a record: `check(record, password)`.
LegacyCheck = Callable[[str, str], bool]

# A record names its own cost, and anyone can have it paid by trying that user's name. Each limit
# is a few seconds' work, and above the highest preset of the libraries that write the format.
_MAX_MEMORY = 2**30
_MAX_MEMORY_FILLED = 4 * _MAX_MEMORY
_MAX_PASSES = 256
_MAX_ARGON2_LANES = 64
_MAX_SCRYPT_BLOCKS = 256
_MAX_PBKDF2_ROUNDS = 10_000_000
_MAX_SHA_CRYPT_ROUNDS = 1_000_000
_MAX_BCRYPT_LOG_ROUNDS = 16
_MAX_PHPASS_LOG_ROUNDS = 20

# bcrypt has always ignored the rest; newer libraries raise instead of cutting.
_BCRYPT_MAX_BYTES = 72
_PHPASS_LENGTH = 34
_CRYPT_DIGITS = "./" + string.digits + string.ascii_uppercase + string.ascii_lowercase


class _Parsed(NamedTuple):
    """What the reader of a format returns. For a damaged record it raises `ValueError`."""

    affordable: bool
    matches: Callable[[bytes], bool]


@cache
def _handler(name: str) -> Any:
    from passlib.registry import get_crypt_handler

    handler = get_crypt_handler(name)
    # libpass expects the letters and digits of Django's own salts, but Django takes any salt.
    return type(name, (handler,), {"salt_chars": None}) if "django_pbkdf2" in name else handler


def _read_libpass(name: str, record: str, affordable: Callable[[Any], bool]) -> _Parsed:
    handler = _handler(name)
    parts = handler.from_string(record)
    if not parts.checksum:
        raise ValueError("The record has no digest.")
    return _Parsed(affordable(parts), lambda password: handler.verify(password, record))


def _read_rounds(name: str, most: int, record: str) -> _Parsed:
    return _read_libpass(name, record, lambda parts: parts.rounds <= most)


def _fits(memory: int, passes: int) -> bool:
    return memory <= _MAX_MEMORY and passes <= _MAX_PASSES and memory * passes <= _MAX_MEMORY_FILLED


def _scrypt_fits(n: int, r: int, p: int) -> bool:
    return r <= _MAX_SCRYPT_BLOCKS and _fits(128 * n * r, p)


def _groups(pattern: str, record: str) -> tuple[str, ...]:
    match = re.fullmatch(pattern, record, re.ASCII)
    if not match:
        raise ValueError("The record is not in this format.")
    return match.groups()


def _read_pbkdf2(record: str) -> _Parsed:
    digest = "sha256" if "-sha256$" in record else "sha512" if "-sha512$" in record else "sha1"
    return _read_rounds(f"pbkdf2_{digest}", _MAX_PBKDF2_ROUNDS, record)


def _read_django_pbkdf2(record: str) -> _Parsed:
    return _read_rounds(f"django_{record.partition('$')[0]}", _MAX_PBKDF2_ROUNDS, record)


def _read_sha_crypt(record: str) -> _Parsed:
    name = "sha256_crypt" if record.startswith("$5$") else "sha512_crypt"
    return _read_rounds(name, _MAX_SHA_CRYPT_ROUNDS, record)


def _read_md5_crypt(record: str) -> _Parsed:
    return _read_libpass("md5_crypt", record, lambda _: True)


def _read_scrypt(record: str) -> _Parsed:
    return _read_libpass(
        "scrypt", record, lambda it: _scrypt_fits(2**it.rounds, it.block_size, it.parallelism)
    )


def _read_bcrypt(record: str) -> _Parsed:
    affordable, matches = _read_rounds(
        "bcrypt", _MAX_BCRYPT_LOG_ROUNDS, record.removeprefix("bcrypt$")
    )
    return _Parsed(affordable, lambda password: matches(password[:_BCRYPT_MAX_BYTES]))


def _read_argon2(record: str) -> _Parsed:
    # Some libraries for Node write m, p, t. The reference decoder takes only m, t, p.
    *head, costs, salt, digest = record.removeprefix("argon2").split("$")
    ordered = ",".join(sorted(costs.split(","), key=lambda cost: "mtp".find(cost[:1])))
    return _read_libpass(
        "argon2",
        "$".join([*head, ordered, salt, digest]),
        lambda it: it.parallelism <= _MAX_ARGON2_LANES and _fits(1024 * it.memory_cost, it.rounds),
    )


def _as_typed_or_as_wordpress_saw_it(parsed: _Parsed) -> _Parsed:
    """WordPress's forms trim a password, and put a backslash before each quote and backslash."""

    def matches(typed: bytes) -> bool:
        seen = re.sub(rb"""(['"\\])""", rb"\\\1", typed).strip(b" \t\n\r\0\v")
        return any(map(parsed.matches, dict.fromkeys([typed, seen])))

    return _Parsed(parsed.affordable, matches)


def _read_phpass(record: str) -> _Parsed:
    if len(record) != _PHPASS_LENGTH:  # libpass takes a digest of any length.
        raise ValueError("The digest is cut short.")
    return _as_typed_or_as_wordpress_saw_it(_read_rounds("phpass", _MAX_PHPASS_LOG_ROUNDS, record))


def _read_wordpress(record: str) -> _Parsed:
    affordable, bcrypt_matches = _read_bcrypt(record.removeprefix("$wp"))

    def matches(password: bytes) -> bool:
        return bcrypt_matches(base64.b64encode(hmac.digest(b"wp-sha384", password, "sha384")))

    return _as_typed_or_as_wordpress_saw_it(_Parsed(affordable, matches))


def _scrypt(n: int, r: int, p: int, salt: str, expected: bytes) -> _Parsed:
    def matches(password: bytes) -> bool:
        key = hashlib.scrypt(
            password, salt=salt.encode(), n=n, r=r, p=p, maxmem=2 * _MAX_MEMORY - 1
        )
        return hmac.compare_digest(key, expected)

    return _Parsed(_scrypt_fits(n, r, p), matches)


def _read_django_scrypt(record: str) -> _Parsed:
    pattern = r"scrypt\$(\d+)\$([^$\s]+)\$(\d+)\$(\d+)\$([A-Za-z0-9+/]{86}==)"
    n, salt, r, p, expected = _groups(pattern, record)
    return _scrypt(int(n), int(r), int(p), salt, base64.b64decode(expected))


def _read_werkzeug_pbkdf2(record: str) -> _Parsed:
    pattern = r"pbkdf2:(sha(?:1|224|256|384|512)):(\d+)\$([^$\s]+)\$([0-9a-f]+)"
    digest, rounds, salt, expected = _groups(pattern, record)
    if len(expected) != 2 * hashlib.new(digest).digest_size:
        raise ValueError("The digest is cut short.")

    def matches(password: bytes) -> bool:
        key = hashlib.pbkdf2_hmac(digest, password, salt.encode(), int(rounds))
        return hmac.compare_digest(key.hex(), expected)

    return _Parsed(int(rounds) <= _MAX_PBKDF2_ROUNDS, matches)


def _read_werkzeug_scrypt(record: str) -> _Parsed:
    pattern = r"scrypt:(\d+):(\d+):(\d+)\$([^$\s]+)\$([0-9a-f]{128})"
    n, r, p, salt, expected = _groups(pattern, record)
    return _scrypt(int(n), int(r), int(p), salt, bytes.fromhex(expected))


def _read_yescrypt(record: str) -> _Parsed:
    # After the flavour, one digit each holds log2(N) - 1 and r - 1. libxcrypt writes no more.
    digit = "[./0-9A-Za-z]"
    costs = _groups(rf"\$y\$j({digit})({digit})\${digit}{{0,86}}\${digit}{{43}}", record)
    log_n, r = (_CRYPT_DIGITS.index(cost) + 1 for cost in costs)

    def matches(password: bytes) -> bool:
        from pyescrypt import Mode, Yescrypt

        settings = record.rpartition("$")[0].encode()
        try:
            computed = Yescrypt(mode=Mode.MCF).digest(password, settings=settings)
        except Exception as error:  # It raises nothing narrower for a salt that it cannot decode.
            raise ValueError("The record's settings are invalid.") from error
        return hmac.compare_digest(computed, record.encode())

    # A digit past 47 would begin a number of several digits.
    return _Parsed(r <= 48 and _scrypt_fits(2**log_n, r, 1), matches)


class _Format(NamedTuple):
    #: The pattern that its records begin with.
    start: str
    read: Callable[[str], _Parsed]
    #: The digit for zero in the alphabet of its digests.
    zero: str
    #: The pattern of its salt and digest.
    secrets: str = r"[^$]*\$[^$]*\Z"


_LAST_FIELD = r"[^$]*\Z"

#: Sites store these names.
FORMATS = {
    "django-pbkdf2": _Format(r"pbkdf2_sha(1|256)\$", _read_django_pbkdf2, "A"),
    "django-scrypt": _Format(
        r"scrypt\$", _read_django_scrypt, "A", rf"[^$]+(?=\$\d+\$\d+\${_LAST_FIELD})|{_LAST_FIELD}"
    ),
    "django-bcrypt-sha256": _Format(
        r"bcrypt_sha256\$",
        partial(_read_rounds, "django_bcrypt_sha256", _MAX_BCRYPT_LOG_ROUNDS),
        ".",
        _LAST_FIELD,
    ),
    "werkzeug-pbkdf2": _Format("pbkdf2:", _read_werkzeug_pbkdf2, "0"),
    "werkzeug-scrypt": _Format("scrypt:", _read_werkzeug_scrypt, "0"),
    # Django writes these two behind a prefix.
    "bcrypt": _Format(r"(bcrypt\$)?\$2[aby]\$", _read_bcrypt, ".", _LAST_FIELD),
    "argon2": _Format(r"(argon2)?\$argon2(id|i|d)\$", _read_argon2, "A"),
    "bcrypt-sha256": _Format(
        r"\$bcrypt-sha256\$", partial(_read_rounds, "bcrypt_sha256", _MAX_BCRYPT_LOG_ROUNDS), "."
    ),
    "pbkdf2": _Format(r"\$pbkdf2(-sha256|-sha512)?\$", _read_pbkdf2, "A"),
    "scrypt": _Format(r"\$scrypt\$", _read_scrypt, "A"),
    "phpass": _Format(r"\$[PH]\$", _read_phpass, ".", r".{30}\Z"),
    "wordpress": _Format(r"\$wp\$2", _read_wordpress, ".", _LAST_FIELD),
    "md5-crypt": _Format(r"\$1\$", _read_md5_crypt, "."),
    "sha-crypt": _Format(r"\$[56]\$", _read_sha_crypt, "."),
    "yescrypt": _Format(r"\$y\$", _read_yescrypt, "."),
}

# Spring Security, Dovecot and LDAP name the scheme first: {bcrypt}, {SHA512-CRYPT}, {CRYPT}.
_SCHEME_LABEL = re.compile(r"\A\{(bcrypt|(\w+-)?crypt|argon2[\w@]*)\}", re.IGNORECASE)

_DAMAGED = "The {} record is cut short or damaged."
_TOO_COSTLY = "The {} record asks for more time or memory than a login may take."
_NO_YESCRYPT = "The yescrypt record needs the package's extra `yescrypt`, which is not installed."
# libpass checks some of a record's syntax with `assert`.
_READER_ERRORS = (ValueError, TypeError, OverflowError, NotImplementedError, AssertionError)


def _unwrapped(record: str) -> str:
    """Drops a scheme's label, and the spaces with which a CHAR column pads its values."""
    return _SCHEME_LABEL.sub("", record).rstrip(" ")


def looks_like(record: str) -> str | None:
    """Returns the name of the format that the record begins like, whether or not it is whole."""
    text = _unwrapped(record)
    return next((name for name, each in FORMATS.items() if re.match(each.start, text)), None)


def _read(name: str, record: str) -> _Parsed | str:
    """Returns the record ready to run, or the reason why it must not be."""
    try:
        parsed = FORMATS[name].read(_unwrapped(record))
    except _READER_ERRORS:
        return _DAMAGED.format(name)
    if not parsed.affordable:
        return _TOO_COSTLY.format(name)
    if name == "yescrypt" and not importlib.util.find_spec("pyescrypt"):
        return _NO_YESCRYPT
    return parsed


def fault(record: str) -> str | None:
    """Returns why a record that begins like a known format cannot be checked, if it cannot."""
    name = looks_like(record)
    outcome = name and _read(name, record)
    return outcome if isinstance(outcome, str) else None


def is_too_costly(record: str) -> bool:
    """Says whether a record of a known format is past the limits, for a check of a site's own."""
    return fault(record) == _TOO_COSTLY.format(looks_like(record))


def identify(record: str) -> str | None:
    """Returns the name of the record's format, or None unless `verify` can check it."""
    name = looks_like(record)
    return name if name and isinstance(_read(name, record), _Parsed) else None


def decoy_for(name: str, record: str) -> str:
    """Returns a whole record of the format `name` with zeros for its salt and digest.

    It costs as much to check, says nothing about its user, and matches no known password.
    """
    _, _, zero, secrets = FORMATS[name]
    return re.sub(secrets, lambda found: re.sub("[^$=]", zero, found[0]), record.rstrip(" "))


def verify(record: str, password: str) -> bool:
    """Says whether `password`, exactly as typed, matches. A record with a `fault` matches none."""
    name = looks_like(record)
    parsed = name and _read(name, record)
    try:
        return isinstance(parsed, _Parsed) and parsed.matches(password.encode())
    except (*_READER_ERRORS, argon2.exceptions.Argon2Error):
        return False
