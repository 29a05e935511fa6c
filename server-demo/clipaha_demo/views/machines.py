"""Machine tokens: made and revoked by a person, used at /api/login."""

from flask import Blueprint, abort, flash, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import IntegrityError
from wtforms import Field, StringField, ValidationError
from wtforms.form import BaseForm

from clipaha._internal.scheme.errors import invalid_input
from clipaha._internal.scheme.hashing import parse_hex
from clipaha._internal.scheme.text import canonical_username
from clipaha.flask import ClipahaField
from clipaha_demo import visitor
from clipaha_demo.authentication import Refused, reauthenticate
from clipaha_demo.forms import Form, names_to_hash, page, valid, wrong_password
from clipaha_demo.navigation import see
from clipaha_demo.repeats import repeatable
from clipaha_demo.site import site
from clipaha_demo.storage import machine_tokens, sessions
from clipaha_demo.throttle import Attempt, network

blueprint = Blueprint("machines", __name__)
api = Blueprint("api", __name__, url_prefix="/api")

MAX_NAME_LENGTH = 64
_REFUSAL = "The username or token is wrong."


def _printable(form: BaseForm, field: Field) -> None:
    if not 0 < len(field.data) <= MAX_NAME_LENGTH or not field.data.isprintable():
        raise ValidationError(f"The name must be 1 to {MAX_NAME_LENGTH} printable characters.")


class TokenForm(Form):
    name = StringField("Name", [_printable], filters=[lambda name: " ".join((name or "").split())])
    hash = ClipahaField("Password")


@blueprint.route("/tokens", methods=["GET", "POST"])
@repeatable
@visitor.person_required
def create() -> ResponseReturnValue:
    return make_token(TokenForm())


def make_token(form: TokenForm, origin: str | None = None) -> ResponseReturnValue:
    user = visitor.signed_in().user
    if not form.submitted():
        return page("new_token.html", form, names=names_to_hash(user)[:1])
    try:
        with reauthenticate(form.hash).transaction() as db:
            if len(machine_tokens.of_user(db, user)) >= machine_tokens.MAX_PER_USER:
                abort(400, f"An account can have {machine_tokens.MAX_PER_USER} tokens. Revoke one.")
            token = machine_tokens.create(db, user, valid(form.name), site.now(), origin)
    except Refused:
        return page("new_token.html", form, wrong_password(), names=names_to_hash(user)[:1])
    return render_template("token.html", name=form.name.data, token=token, origin=origin)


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
    attempt = Attempt("token", username, network(request.remote_addr))
    site.throttle.count(attempt)
    with site.db.connect() as db:
        # Looked up by the token alone, so the time taken says nothing about the name.
        user = machine_tokens.find_owner(db, token)
    if user is None or username not in user.names:
        abort(401, _REFUSAL)
    site.throttle.forgive(attempt)
    try:
        with site.db.begin() as db:
            session_token = sessions.create(db, user, site.now(), token)
    except IntegrityError:
        abort(401, _REFUSAL)  # The token has been revoked since it was found.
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
