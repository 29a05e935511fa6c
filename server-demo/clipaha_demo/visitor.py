"""Who is asking. The cookie holds a random token, and the database its digest."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import ParamSpec
from urllib.parse import urlencode, urlsplit

from flask import abort, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from clipaha_demo.reports import report_refusal
from clipaha_demo.site import site
from clipaha_demo.storage import sessions
from clipaha_demo.storage.users import User

_Arguments = ParamSpec("_Arguments")

_TOKEN = "token"
#: In the cookie between a right password and its one-time code.
AWAITS_CODE = "awaits_code"


@dataclass(frozen=True)
class Visitor:
    user: User
    token: str = field(repr=False)
    #: Signed in with a machine token, not a password.
    machine: bool = False


def current() -> Visitor | None:
    """Asks the database at most once in a request."""
    if "visitor" not in g:
        g.visitor = _load(session[_TOKEN]) if _TOKEN in session else None
    return already_loaded()


def already_loaded() -> Visitor | None:
    """Returns the visitor if this request has had to know them."""
    visitor: Visitor | None = g.get("visitor")
    return visitor


def _load(token: str) -> Visitor | None:
    with site.db.connect() as db:
        found = sessions.find(db, token, site.now())
    return found and Visitor(found.user, token, found.machine)


def signed_in() -> Visitor:
    """For views behind `login_required` or `person_required`."""
    return current() or abort(401)


def sign_in(visitor: Visitor) -> None:
    sign_out()
    session.permanent = True
    session[_TOKEN] = visitor.token
    g.visitor = visitor


def sign_out() -> None:
    """Keeps the browser's secret, which open forms and mailed links need."""
    session.pop(_TOKEN, None)
    session.pop(AWAITS_CODE, None)
    g.visitor = None


def only_session(db: Connection, user: User) -> Visitor:
    """Ends every session, even a stolen copy of this one, and returns a new one to `sign_in`."""
    sessions.end_all(db, user)
    return Visitor(user, sessions.create(db, user, site.now()))


def browser() -> str:
    """Returns a secret that only this browser holds, for tying later steps to earlier ones."""
    if "browser" not in session:
        session["browser"] = secrets.token_hex(16)
    return str(session["browser"])


def login_required(
    view: Callable[_Arguments, ResponseReturnValue],
) -> Callable[_Arguments, ResponseReturnValue]:
    """Sends anyone who is signed out to the login, which then leads back here."""

    @wraps(view)
    def guarded(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> ResponseReturnValue:
        if current() is None:
            report_refusal()
            here = urlsplit(request.url)._replace(scheme="", netloc="").geturl()
            return redirect(f"{url_for('login.login')}?{urlencode({'next': here})}")
        return view(*args, **kwargs)

    return guarded


def person_required(
    view: Callable[_Arguments, ResponseReturnValue],
) -> Callable[_Arguments, ResponseReturnValue]:
    """Admits only a session that began with a password."""

    @wraps(view)
    def guarded(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> ResponseReturnValue:
        if signed_in().machine:
            abort(403, "A machine token cannot change credentials or tokens.")
        return view(*args, **kwargs)

    return login_required(guarded)
