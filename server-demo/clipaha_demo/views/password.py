"""Changing a password, and resetting a forgotten one."""

from functools import partial

from flask import Blueprint, after_this_request, flash
from flask.typing import ResponseReturnValue

from clipaha.flask import ClipahaField, current_clipaha
from clipaha_demo import known_browsers, visitor
from clipaha_demo.authentication import Refused, reauthenticate
from clipaha_demo.forms import (
    Form,
    NewPasswordForm,
    address_field,
    names_to_hash,
    new_record,
    page,
    valid,
    wrong_password,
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
    user = visitor.signed_in().user
    names = names_to_hash(user)
    if not form.submitted():
        return page("password.html", form, names=names)
    record = new_record(form.new_hash, names)
    try:
        with reauthenticate(form.hash).transaction() as db:
            users.set_password(db, user, record)
            renewed = visitor.only_session(db, user)
    except Refused:
        return page("password.html", form, wrong_password(), names=names)
    visitor.sign_in(renewed)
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
        return page("reset_confirm.html", form, names=user.names, user=user)
    record = new_record(form.hash, user.names)
    for name in user.names:
        site.throttle.lift(name)
    # It signs nobody in and leaves TOTP on, so a stolen mailbox does not beat the second factor.
    with site.db.begin() as db:
        if not (users.hold(db, user) and links.use(db, link)):
            mail_links.refuse_link()
        users.set_password(db, user, record)
        sessions.end_all(db, user)
        machine_tokens.revoke_all(db, user)
        renewed = users.find_by_id(db, user.id)
    # Every earlier mark is now void, and strangers must not lock the owner out meanwhile.
    after_this_request(partial(known_browsers.mark_browser, renewed, record))
    current_clipaha().report(True)
    was_reset = "Your password is reset. Every session and machine token has ended."
    flash(was_reset if user.has_password else "Your password is set. Sign in with it.")
    return see("login.login")
