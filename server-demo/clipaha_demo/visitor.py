"""Who is asking. The cookie holds a random token, and the database its digest."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import ParamSpec

from flask import Flask, abort, session
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user, login_required, login_user
from sqlalchemy import Connection

from clipaha_demo.site import site
from clipaha_demo.storage import sessions
from clipaha_demo.storage.users import User

_Arguments = ParamSpec("_Arguments")


@dataclass(eq=False)
class Visitor(UserMixin):
    user: User
    token: str
    #: Signed in with a machine token, not a password.
    machine: bool = False

    def get_id(self) -> str:
        return self.token


def init_app(app: Flask) -> None:
    # No context processor, so that an error page does not need the database.
    manager = LoginManager(app, add_context_processor=False)
    manager.login_view = "login.login"
    manager.login_message = ""
    manager.session_protection = ""
    manager.user_loader(_load)


def _load(token: str) -> Visitor | None:
    with site.db.connect() as db:
        found = sessions.find(db, token, site.now())
    return found and Visitor(found.user, token, found.machine)


def current() -> Visitor | None:
    visitor = current_user._get_current_object()
    return visitor if isinstance(visitor, Visitor) else None


def signed_in() -> Visitor:
    """For views behind `login_required` or `person_required`."""
    return current() or abort(401)


def sign_in(visitor: Visitor) -> None:
    clear_cookie()
    session.permanent = True
    session["uses_code"] = visitor.user.totp_secret is not None
    login_user(visitor)


def clear_cookie() -> None:
    """Keeps what belongs to the browser. Open forms and mailed links need its secret."""
    for name in session.keys() - {"browser", "uses_code", "_permanent"}:
        del session[name]


def only_session(db: Connection, user: User) -> Visitor:
    """Ends every session, even a stolen copy of this one, and returns a new one to `sign_in`."""
    sessions.end_all(db, user)
    return Visitor(user, sessions.create(db, user, site.now()))


def browser() -> str:
    """Returns a secret that only this browser holds, for tying later steps to earlier ones."""
    return str(session.setdefault("browser", secrets.token_hex(16)))


def person_required(
    view: Callable[_Arguments, ResponseReturnValue],
) -> Callable[_Arguments, ResponseReturnValue]:
    """Admits only a session that began with a password."""

    @wraps(view)
    def guarded(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> ResponseReturnValue:
        if signed_in().machine:
            abort(403, "A machine token cannot change credentials or tokens.")
        return view(*args, **kwargs)

    protected: Callable[_Arguments, ResponseReturnValue] = login_required(guarded)
    return protected
