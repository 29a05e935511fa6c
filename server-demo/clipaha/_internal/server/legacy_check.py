"""Checks a plaintext against a record from before Clipaha, at one cost for every account."""

import logging

from clipaha._internal.server import old_formats
from clipaha._internal.server.old_formats import LegacyCheck

_log = logging.getLogger("clipaha")


def is_legacy(record: str, check: LegacyCheck | None = None) -> bool:
    """Says whether the record is one for a site's own `check`, or else for `legacy.verify`."""
    if check is None:
        return old_formats.identify(record) is not None
    # Django and others mark an account that has no password with `!`.
    return bool(record) and not record.startswith(("clipaha", "!"))


def check_plaintext(record: str, password: str, decoy: str, check: LegacyCheck | None) -> bool:
    """Says whether `password` matches a legacy record, by a site's own `check` if it has one.

    Everyone else pays for `decoy`, a typical legacy record, so that a slow answer does not single
    out the users who have yet to move.
    """
    is_own = is_legacy(record, check)
    if not is_own and (fault := old_formats.fault(record)):
        _log.error("A user cannot sign in. %s", fault)
    try:
        verdict: object = (check or old_formats.verify)(record if is_own else decoy, password)
    except Exception as error:
        # A 500 for some users would give them away. The message may quote the password.
        _log.error("The legacy check raised %s.", type(error).__name__)
        return False
    # A coroutine, or a tuple such as (False, None), is truthy and would let everyone in.
    if not isinstance(verdict, bool):
        _log.error("The legacy check returned a %s, not True or False.", type(verdict).__name__)
    return is_own and verdict is True
