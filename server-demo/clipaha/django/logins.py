"""Stores a user's move when she has signed in, which is after any second factor."""

import hashlib
import logging
import time
from typing import Any

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.http import HttpRequest
from django.views.decorators.debug import sensitive_variables

from clipaha._internal.server.records import read_record
from clipaha.django.conf import current_site
from clipaha.django.names import AnyUser, all_users, login_names, opening_names
from clipaha.django.visit import Visit, current_visit

_log = logging.getLogger("clipaha")

_WAITING = "_clipaha_opened"
_WAITING_SECONDS = 15 * 60


@sensitive_variables()
def after_login(request: HttpRequest | None, user: AnyUser, **_: object) -> None:
    """Receives `user_logged_in`."""
    visit = current_visit.get()
    if visit is None:
        return
    site, stored = current_site(), str(user.password)
    waiting = _take_waiting(visit.request)
    kept = visit.opened.get(stored) or waiting.get(_digest(stored))
    visit.opened.clear()
    if stored == visit.registered:
        kept = stored
    if kept is None and not read_record(stored):
        return
    names = login_names(user)
    if kept and kept != stored:
        if not opening_names(kept, names):
            # Moving her would take away the name that she has just used.
            _log.warning(
                'A user signed in by a name that CLIPAHA["names"] lacks, and has not moved.'
            )
            names = []
        elif not site.missing_names(kept, names):
            replace_record(visit.request, user, kept)
    if kept:
        visit.accepted = user.password
    visit.asks = bool(site.missing_names(user.password, names))


def after_refusal(**_: object) -> None:
    """Receives `user_login_failed`."""
    if visit := current_visit.get():
        visit.refuse()


@sensitive_variables()
def replace_record(request: HttpRequest, user: AnyUser, record: str) -> bool:
    """Writes only over the record that was checked, and keeps this session alive.

    If the password has changed meanwhile, the session's stale hash ends it at the next request.
    """
    if not all_users().filter(pk=user.pk, password=user.password).update(password=record):
        return False
    old_hash = user.get_session_auth_hash()
    user.password = record
    # A login by token sends the signal too, and has no session of this user's.
    session = getattr(request, "session", {})
    if session.get(HASH_SESSION_KEY) == old_hash:
        session[HASH_SESSION_KEY] = user.get_session_auth_hash()
    return True


@sensitive_variables()
def wait_for_second_factor(visit: Visit) -> None:
    """Keeps what a password opened in the session, if a login in steps is using that session."""
    session = getattr(visit.request, "session", None)
    if visit.opened and session is not None and session.modified and SESSION_KEY not in session:
        records = {_digest(old): kept for old, kept in visit.opened.items()}
        session[_WAITING] = {"until": time.time() + _WAITING_SECONDS, "records": records}


def _take_waiting(request: HttpRequest) -> dict[str, str]:
    waiting: Any = getattr(request, "session", {}).pop(_WAITING, None)
    return dict(waiting["records"]) if waiting and time.time() < waiting["until"] else {}


def _digest(record: str) -> str:
    return hashlib.sha256(record.encode()).hexdigest()
