"""Changing a password, and resetting a forgotten one."""

from flask import Blueprint, flash
from flask.typing import ResponseReturnValue

from clipaha.flask import ClipahaField
from clipaha.flask.extension import current_clipaha
from clipaha_demo import visitor
from clipaha_demo.authentication import Refused, authenticate
from clipaha_demo.forms import (
    WRONG_PASSWORD,
    Form,
    NewPasswordForm,
    address_field,
    page,
    require_salted_with,
    valid,
)
from clipaha_demo.navigation import see
from clipaha_demo.repeats import repeatable
from clipaha_demo.site import site
from clipaha_demo.storage import links, machine_tokens, sessions, users
from clipaha_demo.views import mail_links

blueprint = Blueprint("password", __name__)


class ChangeForm(Form):
    hash = ClipahaField("Current password")
    new_hash = ClipahaField("New password", new=True)


class ResetForm(Form):
    username = address_field()


@blueprint.route("/password", methods=["GET", "POST"])
@repeatable
@visitor.person_required
def change() -> ResponseReturnValue:
    form = ChangeForm()
    username = visitor.signed_in().user.username
    if not form.submitted():
        return page("password.html", form, username=username)
    require_salted_with(username)
    try:
        login = authenticate(username, form.hash)
        with login.transaction() as db:
            users.set_password(db, login.user, valid(form.new_hash))
            renewed = visitor.only_session(db, login.user)
    except Refused:
        current_clipaha().report(False)
        return page("password.html", form, WRONG_PASSWORD, username=username)
    visitor.sign_in(renewed)
    current_clipaha().report(True)
    flash("Your password is changed, and your other sessions have ended.")
    return see("account.account")


@blueprint.route("/reset", methods=["GET", "POST"])
@repeatable
def reset() -> ResponseReturnValue:
    form = ResetForm()
    if not form.submitted():
        return page("reset.html", form)
    mail_links.throttle(valid(form.username))
    with site.db.begin() as db:
        links.enqueue(db, "reset", valid(form.username), mail_links.origin(), site.now())
    return mail_links.check_your_mail()


@blueprint.route("/reset/confirm", methods=["GET", "POST"])
@repeatable
def confirm_reset() -> ResponseReturnValue:
    link = mail_links.opened_link("reset")
    with site.db.connect() as db:
        user = users.find_by_address(db, link.username)
    if not link.is_for(user):
        mail_links.refuse_link()
    form = NewPasswordForm()
    if not form.submitted():
        return page("reset_confirm.html", form, username=user.username)
    require_salted_with(user.username)
    for name in user.names:
        site.throttle.lift(name, has_second_factor=user.totp_secret is not None)
    # It signs nobody in and leaves TOTP on, so a stolen mailbox does not beat the second factor.
    with site.db.begin() as db:
        if not (users.hold(db, user) and links.use(db, link)):
            mail_links.refuse_link()
        users.set_password(db, user, valid(form.hash))
        sessions.end_all(db, user)
        machine_tokens.revoke_all(db, user)
    current_clipaha().report(True)
    flash("Your password is reset. Every session and machine token has ended.")
    return see("login.login")
