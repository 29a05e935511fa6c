"""Changing one's address. The name is in the salt, so the password is hashed again under it."""

from flask import Blueprint, abort, flash
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import IntegrityError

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
from clipaha_demo.storage import links, users
from clipaha_demo.views import mail_links

blueprint = Blueprint("address", __name__)


class AddressForm(Form):
    address = address_field("New e-mail address")
    hash = ClipahaField("Password")


@blueprint.route("/address", methods=["GET", "POST"])
@repeatable
@visitor.person_required
def change() -> ResponseReturnValue:
    form = AddressForm()
    username = visitor.signed_in().user.username
    if not form.submitted():
        return page("address.html", form, username=username)
    address = valid(form.address)
    try:
        login = authenticate(username, form.hash)
        mail_links.throttle(address)
        with login.transaction() as db:
            links.enqueue(db, "address", address, mail_links.origin(), site.now(), user=login.user)
    except Refused:
        return page("address.html", form, WRONG_PASSWORD, username=username)
    return mail_links.check_your_mail()


@blueprint.route("/address/confirm", methods=["GET", "POST"])
@repeatable
@visitor.person_required
def confirm() -> ResponseReturnValue:
    link = mail_links.opened_link("address")
    user = visitor.signed_in().user
    # The link alone must not do: a mistyped address would hand the account to a stranger.
    if not link.is_for(user):
        mail_links.refuse_link()
    form = NewPasswordForm()
    if not form.submitted():
        return page("address_confirm.html", form, username=link.username)
    require_salted_with(link.username)
    try:
        with site.db.begin() as db:
            if not (users.hold(db, user) and links.use(db, link)):
                mail_links.refuse_link()
            users.set_password(db, user, valid(form.hash), link.username)
            renewed = visitor.only_session(db, user)
    except (IntegrityError, users.AddressTaken):
        abort(400, "The address has been given an account of its own since this link was sent.")
    visitor.sign_in(renewed)
    current_clipaha().report(True)
    flash(
        "Your address is changed, and your password is now the one that you just entered. "
        "Your other sessions have ended."
    )
    return see("account.account")
