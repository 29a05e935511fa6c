"""Machine tokens: made and revoked by a person, used at /api/login."""

from flask import Blueprint, abort, flash, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import IntegrityError

from clipaha import canonical_username
from clipaha._internal.scheme.errors import invalid_input
from clipaha._internal.scheme.hashing import parse_hex
from clipaha_demo import visitor
from clipaha_demo.navigation import see
from clipaha_demo.repeats import repeatable
from clipaha_demo.site import site
from clipaha_demo.storage import machine_tokens, sessions, users

blueprint = Blueprint("machines", __name__)
api = Blueprint("api", __name__, url_prefix="/api")

MAX_NAME_LENGTH = 64
_REFUSAL = "The username or token is wrong."


@blueprint.post("/tokens")
@repeatable
@visitor.person_required
def create() -> ResponseReturnValue:
    name = " ".join(request.form.get("name", "").split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise invalid_input("name", f"must be 1 to {MAX_NAME_LENGTH} printable characters")
    user = visitor.signed_in().user
    with site.db.begin() as db:
        # Without the lock, a token made during a password reset could outlive it.
        if not users.hold(db, user):
            abort(401, "Your credentials have just changed. Sign in again.")
        if len(machine_tokens.of_user(db, user)) >= machine_tokens.MAX_PER_USER:
            abort(400, f"An account can have {machine_tokens.MAX_PER_USER} tokens. Revoke one.")
        token = machine_tokens.create(db, user, name, site.now())
    return render_template("token.html", name=name, token=token)


@blueprint.post("/tokens/revoke")
@visitor.person_required
def revoke() -> ResponseReturnValue:
    digest = parse_hex("digest", request.form.get("digest")).hex()
    with site.db.begin() as db:
        machine_tokens.revoke(db, visitor.signed_in().user, digest)
    flash("The token is revoked, and its sessions have ended.")
    return see("account.account")


@api.post("/login")
def login() -> ResponseReturnValue:
    body = _json_object()
    username = canonical_username(body.get("username"))
    token = parse_hex("token", body.get("token")).hex()
    site.throttle.count("token", username, request.remote_addr)
    try:
        with site.db.begin() as db:
            # Looked up by the token alone, so the time taken says nothing about the name.
            user = machine_tokens.find_owner(db, token)
            if user is None or user.username != username:
                abort(401, _REFUSAL)
            session_token = sessions.create(db, user, site.now(), token)
    except IntegrityError:
        abort(401, _REFUSAL)  # The token was revoked between the two statements.
    site.throttle.forgive("token", username, request.remote_addr)
    visitor.sign_in(visitor.Visitor(user, session_token, machine=True))
    return {"username": user.username}


def _json_object() -> dict[str, object]:
    try:
        body = request.get_json(silent=True)
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        raise invalid_input("body", "must be application/json: an object with username and token")
    return body
