"""Fields and helpers that several forms share."""

import re
import textwrap
from typing import Any

import email_validator
from flask import abort, render_template, request, session
from flask.typing import ResponseReturnValue
from flask_wtf import FlaskForm
from wtforms import Field, StringField, ValidationError
from wtforms.form import BaseForm
from wtforms.validators import Length

from clipaha._internal.scheme.credential import is_credential
from clipaha._internal.scheme.text import canonical_username
from clipaha.flask import ClipahaField, UsernameField, current_clipaha
from clipaha_demo.navigation import form_url, is_browser_post, see_url
from clipaha_demo.reports import report_refusal
from clipaha_demo.storage.users import User

MAX_CODE_LENGTH = 64
# A refused form travels in the cookie, which browsers drop past 4,096 bytes.
_KEPT_FIELDS = ("username", "address", "secret", "name")
_MAX_KEPT_BYTES = 320
_MAX_ERROR_LENGTH = 200
WRONG_CODE = "The code is wrong, or has been used. Try the next one."


class Form(FlaskForm):
    class Meta:
        # csrf.py checks every POST before its view runs.
        csrf = False

        def wrap_formdata(self, form: BaseForm, formdata: object) -> object:
            """Leaves out uploads, which Flask-WTF would hand to fields that expect text."""
            return request.form if request.method == "POST" else None

    def __init__(self, **defaults: str) -> None:
        super().__init__(data=defaults)  # type: ignore[no-untyped-call]
        #: Why the submission that redirected here was refused.
        self.refusal = ""
        path, refusal, kept = session.pop("refused", (None, "", {}))
        if request.method == "GET" and path == request.path:
            self.refusal = refusal
            for field in self:
                data, field.errors = kept.get(field.name, (None, []))
                field.data = data or field.data

    def submitted(self) -> bool:
        """True for a POST whose fields are all well formed."""
        return request.method == "POST" and bool(self.validate())


class PasswordForm(Form):
    hash = ClipahaField("Password")


class NewPasswordForm(Form):
    """What a mailed link asks for."""

    hash = ClipahaField("New password", new=True)


def e_mail_address(form: BaseForm, field: Field) -> None:
    try:
        # `test_environment` admits the .test domain, and turns off the DNS look-up.
        email_validator.validate_email(field.data, test_environment=True)
    except email_validator.EmailNotValidError as error:
        raise ValidationError(f"The {field.name} is not valid. {error}") from None
    # Mail software decodes this as the start of an encoded word, giving some other address.
    if "=?" in field.data:
        raise ValidationError(f"The {field.name} must not contain =?.")


def address_field() -> UsernameField:
    return UsernameField("E-mail address", [e_mail_address])


def code_field(label: str) -> StringField:
    too_long = Length(max=MAX_CODE_LENGTH, message="The code is longer than %(max)d characters.")
    return StringField(label, [too_long], filters=[lambda code: code or ""])


def valid(field: Field) -> str:
    """Returns the text of a field that has passed validation."""
    assert isinstance(field.data, str)
    return field.data


def wrong_password() -> str:
    return current_clipaha().refusal("The password is wrong. Check it and try again.")


def missing_names(user: User) -> list[str]:
    return current_clipaha().missing_names(user.record, user.names)


def names_to_hash(user: User) -> list[str]:
    """Returns the user's names, first one under which the present password can be checked."""
    return sorted(user.names, key=missing_names(user).__contains__)


def new_record(password: ClipahaField, names: list[str]) -> str:
    """Refuses a password that was hashed for other names: storing it would lock the user out."""
    if is_credential(request.form.get(password.name)):
        return password.new_record(names)
    # A bare hash or a proof is for one name, which only the form can tell.
    if canonical_username(request.form.get("username", names[0])) != names[0]:
        abort(400, "This form was made for another account. Open it again.")
    return password.new_record(names[:1])


def page(template: str, form: Form, refusal: str = "", **values: object) -> ResponseReturnValue:
    """Renders a form: 200 when new, 400 with malformed fields, 401 with a `refusal`.

    A browser is sent back to the form instead, which then says what was wrong.
    """
    report_refusal()
    if is_browser_post():
        kept = {field.name: _kept_state(field) for field in form}
        session["refused"] = [request.path, refusal, kept]
        return see_url(form_url())
    status = 200 if request.method != "POST" else 401 if refusal else 400
    return render_template(template, form=form, refusal=refusal or form.refusal, **values), status


def _kept_state(field: Field) -> list[Any]:
    fits = field.name in _KEPT_FIELDS and len(str(field.data).encode()) <= _MAX_KEPT_BYTES
    return [field.data if fits else None, [_by_label(field, error) for error in field.errors]]


def _by_label(field: Field, error: str) -> str:
    """A program knows a field by its name, and a person by its label."""
    named = re.sub(rf"^The {field.name}\w*", f"The {str(field.label.text).lower()}", error)
    return textwrap.shorten(named, _MAX_ERROR_LENGTH, placeholder="…")
