"""Which new passwords are refused: short ones and common ones, as NIST SP 800-63B advises."""

from functools import cache

MIN_LENGTH = 8


@cache
def _common_passwords() -> frozenset[str]:
    """Common passwords, words and names, from Dropbox's zxcvbn (MIT licence).

    It files each under one list only, so `christopher` is among the names and not the passwords.
    """
    # Imported here so that sites and commands which check no password do not load the lists.
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    return frozenset().union(*FREQUENCY_LISTS.values())


def password_fault(password: str) -> str | None:
    """Returns what to tell the user about a canonical password, or None if it will do."""
    if len(password) < MIN_LENGTH:
        return f"The password is too short. Use at least {MIN_LENGTH} characters."
    if password.lower() in _common_passwords() or len(set(password)) == 1:
        return "The password is one of the most common ones. Choose another."
    return None
