"""Marks a browser that has signed in under a name, so that strangers cannot lock it out.

The marks have a cookie of their own, which outlasts a session. A mark opens nothing and names
nobody: it is a signature that only the right name verifies. It stops counting when the user's
credentials change or the user is removed.
"""

import hashlib
from contextlib import suppress
from datetime import timedelta

from flask import Response, current_app, request
from itsdangerous import BadSignature, Signer

from clipaha_demo import visitor
from clipaha_demo.site import site
from clipaha_demo.storage import users
from clipaha_demo.storage.tables import digest
from clipaha_demo.storage.users import User

_MAX_MARKS = 10
#: The longest that browsers keep a cookie.
_LIFETIME = timedelta(days=400)


def mark_for(name: str) -> str | None:
    """Returns what tells this browser from the others that have signed in under `name`."""
    mark = _signed_for(name)
    if mark is None:
        return None
    # Only a browser that has been signed in gets this far, so a stranger's guess costs no look-up.
    with site.db.connect() as db:
        user = users.find(db, name)
    return mark if mark.endswith(_stamp(user)) else None


def remember(response: Response) -> Response:
    """Runs after every request, so it makes up for an answer that the browser dropped."""
    signed_in = visitor.already_loaded()
    if signed_in is None or signed_in.machine:
        return response
    return mark_browser(signed_in.user, signed_in.token, response)


def mark_browser(user: User, proof: str, response: Response) -> Response:
    """`proof` is a session's token or a reset's record. Each gives one mark, and so one share."""
    value = digest(f"mark {proof}")[:16] + _stamp(user)
    if names := [name for name in user.names if _signed_for(name) != value]:
        signers = [_signer(name) for name in names]
        others = [mark for mark in _marks() if not any(each.validate(mark) for each in signers)]
        marks = [each.sign(value).decode() for each in signers] + others
        response.set_cookie(
            _cookie_name(),
            "~".join(marks[:_MAX_MARKS]),
            _LIFETIME,
            secure=site.settings.https,
            httponly=True,
            samesite="Lax",
        )
    return response


def _stamp(user: User) -> str:
    """Changes with the user's password, address and second factor."""
    return site.key.derive(f"known browser of {user.id} {user.version}").hex()[:16]


def _signed_for(name: str) -> str | None:
    for mark in _marks():
        with suppress(BadSignature):
            return _signer(name).unsign(mark).decode()
    return None


def _marks() -> list[str]:
    marks = request.cookies.get(_cookie_name(), "").split("~")[:_MAX_MARKS]
    return [mark for mark in marks if mark]


def _cookie_name() -> str:
    return f"{current_app.config['SESSION_COOKIE_NAME']}_known"


def _signer(name: str) -> Signer:
    key = site.key.derive("known browsers")
    return Signer(key, name, key_derivation="hmac", digest_method=hashlib.sha256)
