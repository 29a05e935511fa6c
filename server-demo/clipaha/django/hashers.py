"""Where records meet Django's password hashers."""

from typing import Any

from django.contrib.auth.hashers import (
    BasePasswordHasher,
    check_password,
    identify_hasher,
    mask_hash,
)

from clipaha._internal.server import old_formats


def has_django_hasher(record: str) -> bool:
    try:
        identify_hasher(record)
    except ValueError:
        return False
    return True


def can_check(record: str) -> bool:
    """Says whether `check_with_django` could accept any password for this record."""
    if has_django_hasher(record):
        return not old_formats.is_too_costly(record)
    return old_formats.identify(record) is not None


def check_with_django(record: str, password: str) -> bool:
    """The legacy check: Django's own hashers, or `clipaha.legacy` for a record that they lack."""
    if not can_check(record):
        # For an unusable password Django runs its default hasher, and answers False.
        return check_password(password, "!")
    if has_django_hasher(record):
        return check_password(password, record)
    return old_formats.verify(record, password)


class RecordSummary(BasePasswordHasher):
    """Lets the admin describe a record. A hasher is not told the name, so it can check none."""

    algorithm = "clipaha1"

    def verify(self, password: str, encoded: str) -> bool:
        return False

    def harden_runtime(self, password: str, encoded: str) -> None:
        pass

    def safe_summary(self, encoded: str) -> dict[Any, str]:
        level, _, verifier = encoded.removeprefix("clipaha1$").partition("$")
        return {"algorithm": self.algorithm, "level": level, "verifier": mask_hash(verifier)}
