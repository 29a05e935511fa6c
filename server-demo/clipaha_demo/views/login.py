"""Signing in and out."""

from functools import partial

from flask import Blueprint, current_app, flash, request
from flask.typing import ResponseReturnValue

from clipaha.flask import ClipahaField, UsernameField, current_clipaha
from clipaha_demo import visitor
from clipaha_demo.authentication import (
    Login,
    Refused,
    authenticate,
    authenticate_code,
    awaiting_code,
)
from clipaha_demo.forms import WRONG_CODE, Form, code_field, missing_names, page, valid
from clipaha_demo.navigation import form_url, is_browser_post, see, see_url, url_after_login
from clipaha_demo.repeats import repeatable
from clipaha_demo.site import site
from clipaha_demo.storage import sessions, users

blueprint = Blueprint("login", __name__)

_WRONG = "The {} or password is wrong. Check them and try again."
_WRONG_WITH_CODE = "The {}, password or code is wrong. Check them and try again."


class LoginForm(Form):
    # Any name will do here, because an adopted table may hold names that are not addresses.
    username = UsernameField()
    hash = ClipahaField("Password")
    #: For programs. A person is asked on the next page, so that autofill never has to guess.
    code = code_field("One-time code")


class CodeForm(Form):
    code = code_field("One-time code")


@blueprint.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    return _login("login.html")


def without_script() -> ResponseReturnValue:
    return _login("login_extension.html")


def _login(template: str) -> ResponseReturnValue:
    # A password works twice, but a second press would find a one-time code used up.
    view = partial(_check_password, template)
    return repeatable(view)() if request.form.get("code") else view()


def _check_password(template: str) -> ResponseReturnValue:
    form = LoginForm()
    label = form.username.label.text = current_app.config["NAME_LABEL"]
    if not form.submitted():
        return page(template, form)
    code = None if is_browser_post() and not form.code.data else valid(form.code)
    try:
        login = authenticate(valid(form.username), form.hash, code)
        if code is None and login.user.totp_secret is not None:
            login.await_code()
            return _see_next("login.code")
        return _sign_in(login)
    except Refused:
        current_clipaha().report(False)
        wrong = (_WRONG if code is None else _WRONG_WITH_CODE).format(label.lower())
        return page(template, form, current_clipaha().refusal(wrong))


@blueprint.route("/login/code", methods=["GET", "POST"])
@repeatable
def code() -> ResponseReturnValue:
    waiting = awaiting_code()
    if waiting is None:
        if is_browser_post():
            # `repeatable` stores any other answer, and a stranger could fill the disk with those.
            return see_url(form_url())
        flash("This sign-in has ended. Enter your password again.")
        return _see_next("login.login")
    form = CodeForm()
    if not form.submitted():
        return page("code.html", form)
    try:
        return _sign_in(authenticate_code(waiting, valid(form.code)))
    except Refused:
        return page("code.html", form, WRONG_CODE)


def _sign_in(login: Login) -> ResponseReturnValue:
    earlier = visitor.current()
    with login.transaction(only_signs_in=True) as db:
        token = sessions.create(db, login.user, site.now())
        if earlier:
            sessions.end(db, earlier.token)
        user = users.find_by_id(db, login.user.id)
    visitor.sign_in(visitor.Visitor(user, token))
    return _see_next("names.cover") if missing_names(user) else see_url(url_after_login())


def _see_next(endpoint: str) -> ResponseReturnValue:
    """Leads to a further step, which hands `?next=` on."""
    return see(endpoint, **{name: request.args[name] for name in request.args.keys() & {"next"}})


@blueprint.post("/logout")
def logout() -> ResponseReturnValue:
    if signed_in := visitor.current():
        with site.db.begin() as db:
            sessions.end(db, signed_in.token)
    visitor.sign_out()
    flash("You are signed out.")
    return see("login.login")
