"""Changing one's address. A name is in the salt, so the password is hashed under the new one."""

from flask import Blueprint, abort, flash
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import IntegrityError

from clipaha.flask import ClipahaField, UsernameField, current_clipaha
from clipaha_demo import visitor
from clipaha_demo.authentication import Refused, reauthenticate
from clipaha_demo.forms import (
    Form,
    NewPasswordForm,
    e_mail_address,
    names_to_hash,
    new_record,
    page,
    valid,
    wrong_password,
)
from clipaha_demo.navigation import see
from clipaha_demo.repeats import repeatable
from clipaha_demo.site import site
from clipaha_demo.storage import links, users
from clipaha_demo.storage.links import Link
from clipaha_demo.storage.users import User
from clipaha_demo.views import mail_links

blueprint = Blueprint("address", __name__)


class AddressForm(Form):
    address = UsernameField("New e-mail address", [e_mail_address], alias=True)
    hash = ClipahaField("Password")


@blueprint.route("/address", methods=["GET", "POST"])
@repeatable
@visitor.person_required
def change() -> ResponseReturnValue:
    form = AddressForm()
    user = visitor.signed_in().user
    if not form.submitted():
        return page("address.html", form, names=names_to_hash(user))
    address = valid(form.address)
    try:
        login = reauthenticate(form.hash)
        # It waits with the link, which a change of password voids.
        record = form.hash.add_names(user.record, names=user.at_address(address).names)
        mail_links.throttle(address)
        with login.transaction() as db:
            origin = mail_links.origin()
            links.enqueue(db, "address", address, origin, site.now(), user=user, record=record)
    except Refused:
        return page("address.html", form, wrong_password(), names=names_to_hash(user))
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
    user = user.at_address(link.username)
    if link.record:
        if not (button := Form()).submitted():
            return page("address_confirm.html", button, user=user)
        _move(user, link, link.record)
        flash("Your address is changed. Your password is the same, and other sessions have ended.")
        return see("account.account")
    # A proof or a bare hash has one name, so the password must be chosen again under the new.
    form = NewPasswordForm()
    if not form.submitted():
        return page("address_password.html", form, names=user.names)
    _move(user, link, new_record(form.hash, user.names))
    current_clipaha().report(True)
    flash(
        "Your address is changed, and your password is now the one that you just entered. "
        "Your other sessions have ended."
    )
    return see("account.account")


def _move(user: User, link: Link, record: str) -> None:
    try:
        with site.db.begin() as db:
            if not (users.hold(db, user) and links.use(db, link)):
                mail_links.refuse_link()
            users.set_names(db, user)
            users.set_password(db, user, record)
            renewed = visitor.only_session(db, user)
    except (IntegrityError, users.AddressTaken):
        abort(400, "The address has been given an account of its own since this link was sent.")
    visitor.sign_in(renewed)
