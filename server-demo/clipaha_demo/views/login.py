"""Signing in and out."""

from contextlib import suppress
from functools import partial

from flask import Blueprint, flash, request, session
from flask.typing import ResponseReturnValue

from clipaha._internal.scheme.errors import ClipahaError
from clipaha.flask import ClipahaField, UsernameField
from clipaha.flask.extension import current_clipaha
from clipaha.flask.fields import SentPassword, read_password
from clipaha_demo import visitor
from clipaha_demo.authentication import Refused, authenticated
from clipaha_demo.forms import MAX_CODE_LENGTH, Form, code_field, page
from clipaha_demo.navigation import see, see_url, url_after_login
from clipaha_demo.repeats import repeatable
from clipaha_demo.site import site
from clipaha_demo.storage import sessions

blueprint = Blueprint("login", __name__)

REFUSAL = "The e-mail address, password or code is wrong. Check them and try again."


class LoginForm(Form):
    # Any name will do here, because an adopted table may hold names that are not addresses.
    username = UsernameField("E-mail address")
    hash = ClipahaField("Password")
    code = code_field("One-time code")


@blueprint.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    return _login("login.html")


@blueprint.route("/login/extension", methods=["GET", "POST"])
def without_script() -> ResponseReturnValue:
    return _login("login_extension.html")


def _login(template: str) -> ResponseReturnValue:
    # A password works twice, but a second press would find a one-time code used up.
    view = partial(_check_and_sign_in, template)
    return repeatable(view)() if request.form.get("code") else view()


def _read_fields() -> tuple[str, SentPassword, str] | None:
    """Returns the name, password and code of a POST that `LoginForm` would find well formed.

    Building that form is a tenth of a login's work, and only a page needs it.
    """
    fields = request.form
    code = fields.get("code", "")
    if request.method == "POST" and len(code) <= MAX_CODE_LENGTH:
        with suppress(ClipahaError):
            return current_clipaha().username(fields.get("username")), read_password(fields), code
    return None


def _form_page(template: str, refusal: str = "") -> ResponseReturnValue:
    form = LoginForm()
    if request.method == "POST":
        form.validate()
    return page(template, form, refusal)


def _check_and_sign_in(template: str) -> ResponseReturnValue:
    if (fields := _read_fields()) is None:
        return _form_page(template)
    username, password, code = fields
    earlier = visitor.current()
    try:
        with authenticated(username, password, code, only_signs_in=True) as (db, user):
            token = sessions.create(db, user, site.now())
            if earlier:
                sessions.end(db, earlier.token)
    except Refused:
        current_clipaha().report(False)
        if code:
            session["uses_code"] = True
        return _form_page(template, f"{REFUSAL} {current_clipaha().advice()}".strip())
    visitor.sign_in(visitor.Visitor(user, token))
    current_clipaha().report(True)
    return see_url(url_after_login())


@blueprint.post("/logout")
def logout() -> ResponseReturnValue:
    if signed_in := visitor.current():
        with site.db.begin() as db:
            sessions.end(db, signed_in.token)
    visitor.clear_cookie()
    flash("You are signed out.")
    return see("login.login")
