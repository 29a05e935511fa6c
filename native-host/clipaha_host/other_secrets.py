"""What people keep in a password's place that is no password, and may have no other copy."""

import re

from .errors import HostError

_REFERENCE = "a gopass:// reference to another entry"
_KINDS = {
    r"(otpauth|otpauth-migration|steam)://|([th]?otp|otpauth):\s+\S": "a one-time-code seed",
    r"-----BEGIN ": "a key or a certificate",
    r"gopass://": _REFERENCE,
}
# Base32, in one piece or in groups of four, as sites print a seed.
_BARE_SEED = r"[A-Z2-7]{16,}=*|(?=.*[2-7])([A-Za-z2-7]{4} ){3,}[A-Za-z2-7]{2,4}"


def kind_of(value: str) -> str | None:
    """What the value is, if it is plainly no password."""
    matches = (kind for start, kind in _KINDS.items() if re.match(rf"(?i)\s*({start})", value))
    return next(matches, None)


def is_offered(value: str) -> bool:
    """A reference is listed, because its user expects it to work and must learn why it does not."""
    return kind_of(value) in (None, _REFERENCE)


def check_password(value: str) -> None:
    """Raises `bad-entry` for a value that may be neither hashed nor written over."""
    if kind := kind_of(value):
        advice = "Clipaha leaves it alone. Choose an entry that holds the password itself."
        raise HostError("bad-entry", f"The entry holds {kind}, not a password. {advice}")


def may_be_seed(value: str) -> bool:
    """True for a value that only a successful sign-in can show to be a password."""
    return bool(re.fullmatch(_BARE_SEED, value.strip()))
