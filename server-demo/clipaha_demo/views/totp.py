"""Turning the second factor on and off."""

import base64

import pyotp
import segno
from flask import Blueprint, flash, render_template, request
from flask.typing import ResponseReturnValue
from wtforms import HiddenField
from wtforms.validators import Regexp

from clipaha.flask import ClipahaField
from clipaha_demo import second_factor, visitor
from clipaha_demo.authentication import Refused, reauthenticate
from clipaha_demo.forms import Form, code_field, names_to_hash, page, valid, wrong_password
from clipaha_demo.navigation import see
from clipaha_demo.repeats import repeatable
from clipaha_demo.site import site
from clipaha_demo.storage import recovery_codes, sealing, users
from clipaha_demo.storage.users import User

blueprint = Blueprint("totp", __name__)


class TurnOffForm(Form):
    hash = ClipahaField("Password")
    code = code_field("One-time code or recovery code")


class TurnOnForm(Form):
    secret = HiddenField(
        validators=[Regexp(r"[A-Z2-7]{32}\Z", message="The secret must be 32 base32 digits.")]
    )
    hash = ClipahaField("Password")
    code = code_field("Code from the app")


@blueprint.route("/totp", methods=["GET", "POST"])
@repeatable
@visitor.person_required
def totp() -> ResponseReturnValue:
    user = visitor.signed_in().user
    if request.method == "POST" and ("secret" in request.form) == bool(user.totp_secret):
        # The form is from before another tab made this very change. It must not undo it.
        flash(f"One-time codes are already {'on' if user.totp_secret else 'off'}.")
        return see("account.account")
    return _turn_off(user) if user.totp_secret else _turn_on(user)


def _turn_on(user: User) -> ResponseReturnValue:
    form = TurnOnForm(secret=_offered_key(user))
    if not form.submitted():
        return _enrolment_page(form, user)
    step = second_factor.fresh_step(valid(form.secret), valid(form.code), 0, site.now())
    if step is None:
        form.code.errors = ["The code is wrong. Check your device's clock and try the next one."]
        return _enrolment_page(form, user)
    codes = second_factor.new_recovery_codes()
    try:
        with reauthenticate(form.hash).transaction() as db:
            users.set_totp(db, user, sealing.seal_totp(site.key, user.id, valid(form.secret)), step)
            recovery_codes.replace_all(db, user.id, map(second_factor.canonical_code, codes))
            renewed = visitor.only_session(db, user)
    except Refused:
        return _enrolment_page(form, user, wrong_password())
    visitor.sign_in(renewed)
    return render_template("recovery_codes.html", codes=codes)


def _offered_key(user: User) -> str:
    """The same at each visit in one session, so that a key which has been scanned stays good."""
    key = site.key.derive(f"totp offer {user.version} {visitor.signed_in().token}")
    return base64.b32encode(key[:20]).decode()


def _enrolment_page(form: TurnOnForm, user: User, refusal: str = "") -> ResponseReturnValue:
    if form.secret.errors:
        form.secret.data = _offered_key(user)
    # Only a label for the app to show, cut to what a QR code can hold.
    label = user.username[:100]
    uri = pyotp.TOTP(valid(form.secret)).provisioning_uri(label, issuer_name=site.identity.id)
    qr = segno.make(uri, error="L").svg_data_uri(scale=4, light="white")
    return page("totp_on.html", form, refusal, names=names_to_hash(user)[:1], qr=qr)


def _turn_off(user: User) -> ResponseReturnValue:
    form = TurnOffForm()
    if not form.submitted():
        return page("totp_off.html", form, names=names_to_hash(user)[:1])
    try:
        with reauthenticate(form.hash, valid(form.code)).transaction() as db:
            users.set_totp(db, user, None)
            recovery_codes.replace_all(db, user.id)
    except Refused:
        refusal = "The password or code is wrong, or the code has been used. Try again."
        return page("totp_off.html", form, refusal, names=names_to_hash(user)[:1])
    flash("One-time codes are off.")
    return see("account.account")
