"""The gate's own pages. Their endpoints have the names that the shared views lead to."""

from typing import cast

from flask import Blueprint, abort, current_app, flash, render_template, request
from flask.typing import ResponseReturnValue
from itsdangerous import BadData
from sqlalchemy.exc import IntegrityError
from wtforms import SelectField

from clipaha_demo import visitor
from clipaha_demo.navigation import see
from clipaha_demo.repeats import repeatable
from clipaha_demo.site import site
from clipaha_demo.storage import sessions
from clipaha_demo.storage.database import commit_without_flush
from clipaha_demo.views import account, machines, password
from clipaha_gate import passes
from clipaha_gate.origins import Origin, Protection
from clipaha_gate.passes import Errand
from clipaha_gate.verify import CALLBACK, errand_signer

#: More than a browser's restored tabs have under way at once, and fewer than a loop makes in the
#: minute that a code lasts.
_MAX_UNUSED_CODES = 16

accounts = Blueprint("account", __name__)
accounts.add_url_rule("/account", view_func=account.account)
accounts.add_url_rule("/sent", view_func=account.sent)
accounts.add_app_template_filter(account.day)

passwords = Blueprint("password", __name__)
passwords.add_url_rule("/password", view_func=password.change, methods=["GET", "POST"])
passwords.add_url_rule("/reset/confirm", view_func=password.confirm_reset, methods=["GET", "POST"])

tokens = Blueprint("machines", __name__)
tokens.add_url_rule("/tokens/revoke", view_func=machines.revoke, methods=["POST"])


def _protection() -> Protection:
    return cast(Protection, current_app.extensions["protection"])


@accounts.app_template_global()
def open_origins() -> list[str]:
    return _protection().open_to(visitor.signed_in().user.username)


@accounts.get("/")
def home() -> ResponseReturnValue:
    return see("account.account")


@accounts.get("/enter")
@visitor.person_required
def enter() -> ResponseReturnValue:
    """Sends the browser on with a code.

    It is a page and no redirect, because it holds the login's report for the extension, and because
    the login form's CSP lets no redirect leave this origin.
    """
    signed_in = visitor.signed_in()
    try:
        errand = Errand(*errand_signer(site).loads(request.args.get("errand", "")))
    except BadData:
        abort(400, "This address is cut short or damaged. Open the application again.")
    if not _protection().admits(Origin.parse(errand.origin), signed_in.user.username):
        return render_template("not_admitted.html", user=signed_in.user, origin=errand.origin), 403
    try:
        with site.db.begin() as db:
            commit_without_flush(db)
            if passes.unused_codes(db, signed_in.token, errand, site.now()) >= _MAX_UNUSED_CODES:
                cause = "Its proxy must send the gate each request's own path in X-Forwarded-Uri."
                abort(400, f"{errand.origin} keeps sending you back here. {cause}")
            code = passes.issue_code(db, signed_in.token, errand, site.now())
    except IntegrityError:
        abort(401, "Your session has just ended. Sign in again.")
    return render_template("enter.html", origin=errand.origin, path=f"{CALLBACK}?code={code}")


@accounts.post("/logout/everywhere")
@visitor.person_required
def logout_everywhere() -> ResponseReturnValue:
    with site.db.begin() as db:
        sessions.end_all(db, visitor.signed_in().user)
    visitor.sign_out()
    flash("You are signed out in every browser. Your tokens still work.")
    return see("login.login")


@passwords.route("/reset", methods=["GET", "POST"])
def reset() -> ResponseReturnValue:
    return password.reset() if site.settings.smtp else render_template("ask_for_reset.html")


class TokenForm(machines.TokenForm):
    origin = SelectField("Application", choices=lambda: [(each, each) for each in open_origins()])


@tokens.route("/tokens", methods=["GET", "POST"])
@repeatable
@visitor.person_required
def create() -> ResponseReturnValue:
    form = TokenForm()
    return machines.make_token(form, form.origin.data)
