"""Signing in and out."""

from functools import partial

from flask import Blueprint, flash, request, session
from flask.typing import ResponseReturnValue

from clipaha.flask import ClipahaField, UsernameField
from clipaha.flask.extension import current_clipaha
from clipaha_demo import visitor
from clipaha_demo.authentication import Refused, authenticate
from clipaha_demo.forms import Form, code_field, page, valid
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


def _check_and_sign_in(template: str) -> ResponseReturnValue:
    form = LoginForm()
    if not form.submitted():
        return page(template, form)
    earlier = visitor.current()
    try:
        login = authenticate(valid(form.username), form.hash, valid(form.code))
        with login.transaction(only_signs_in=True) as db:
            token = sessions.create(db, login.user, site.now())
            if earlier:
                sessions.end(db, earlier.token)
    except Refused:
        current_clipaha().report(False)
        if form.code.data:
            session["uses_code"] = True
        return page(template, form, f"{REFUSAL} {current_clipaha().advice()}".strip())
    visitor.sign_in(visitor.Visitor(login.user, token))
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
