"""TOTP (RFC 6238) and recovery codes, checked in the same work whether or not a user has them."""

import base64
import hmac
import secrets
import unicodedata

import pyotp

STEP_SECONDS = 30
RECOVERY_CODES = 10

STAND_IN_SECRET = pyotp.random_base32()
# 80 bits, which is beyond guessing even for someone who has the stored SHA-256.
_RECOVERY_CODE_BYTES = 10


def canonical_code(code: str) -> str:
    """Returns a code without the spaces, hyphens, capitals and wide digits that people type."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", code))).lower()


def fresh_step(secret: str | None, code: str, last_step: int, now: int) -> int | None:
    """Returns the time step that `code` belongs to, unless it is wrong or was used before.

    One step either side of the present counts, for clocks that drift.
    """
    totp = pyotp.TOTP(secret or STAND_IN_SECRET)
    typed = canonical_code(code).encode()
    present = now // STEP_SECONDS
    matching = [
        step
        for step in (present - 1, present, present + 1)
        if hmac.compare_digest(totp.generate_otp(step).encode(), typed)
    ]
    step = max(matching, default=last_step)
    return step if secret and step > last_step else None


def new_recovery_codes() -> list[str]:
    def one() -> str:
        letters = base64.b32encode(secrets.token_bytes(_RECOVERY_CODE_BYTES)).decode().lower()
        return "-".join(letters[start : start + 4] for start in range(0, len(letters), 4))

    return [one() for _ in range(RECOVERY_CODES)]
