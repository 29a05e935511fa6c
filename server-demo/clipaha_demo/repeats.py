"""Makes a form safe to send twice.

At a second press the browser drops the first answer, along with its new cookie or its recovery
codes. So a form that succeeds leaves its reply in the database, and the same form from the same
browser gets that reply again instead of running twice.
"""

import hashlib
import time
from collections.abc import Callable
from copy import deepcopy
from functools import wraps

from flask import Blueprint, flash, make_response, request, session, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import IntegrityError

from clipaha_demo import csrf, visitor
from clipaha_demo.navigation import form_url, is_browser_post, see, see_url
from clipaha_demo.site import site
from clipaha_demo.storage import database, replies
from clipaha_demo.storage.replies import Reply

blueprint = Blueprint("repeats", __name__)

_View = Callable[[], ResponseReturnValue]


def repeatable(view: _View) -> _View:
    """Goes outside `person_required`, because the first press may have ended the session."""

    @wraps(view)
    def once() -> ResponseReturnValue:
        if not is_browser_post():
            return view()
        key = _form_key()
        secret = visitor.browser() + key
        if earlier := _claim_or_wait(secret):
            session.update(earlier.cookie)
            return see_url(earlier.location)
        reply, before = None, deepcopy(dict(session))
        try:
            response = make_response(view())
            cookie = {name: value for name, value in session.items() if before.get(name) != value}
            if response.status_code == 200:
                location = url_for("repeats.result", key=key)
                reply = Reply(location, cookie, response.get_data(True), visitor.signed_in().token)
            elif response.status_code == 303 and response.location != form_url():
                reply = Reply(response.location, cookie)
        finally:
            with site.db.begin() as db:
                database.commit_without_flush(db)
                replies.settle(db, secret, reply, site.now())
        return see_url(reply.location) if reply else response

    return once


@blueprint.get("/result")
def result() -> ResponseReturnValue:
    """Shows a page of secrets, such as a new token, to the session that asked for them."""
    with site.db.connect() as db:
        reply = replies.find(db, visitor.browser() + request.args.get("key", ""), site.now())
    signed_in = visitor.current()
    if reply and signed_in and reply.session == signed_in.token:
        return reply.page
    flash("That page held secrets, and is no longer kept.")
    return see("account.account")


def _form_key() -> str:
    """The token's nonce makes this unguessable, so it gives away no password in the form."""
    # With SPAKE2+, each press proves the password anew.
    fields = sorted(item for item in request.form.items() if not item[0].endswith("_proof"))
    return hashlib.sha256(repr((request.url, csrf.submitted_token(), fields)).encode()).hexdigest()


def _claim_or_wait(secret: str) -> Reply | None:
    """Returns an earlier press's reply, or None once it is this request's turn to run."""
    while True:
        try:
            with site.db.begin() as db:
                database.commit_without_flush(db)
                replies.claim(db, secret, site.now())
            return None
        except IntegrityError:
            with site.db.connect() as db:
                if reply := replies.find(db, secret, site.now()):
                    return reply
        time.sleep(0.05)
