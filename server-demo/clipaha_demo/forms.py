"""Fields and helpers that several forms share."""

import email_validator
from flask import abort, render_template, request
from flask_wtf import FlaskForm
from wtforms import Field, StringField, ValidationError
from wtforms.form import BaseForm
from wtforms.validators import Length

from clipaha import canonical_username
from clipaha.flask import ClipahaField, UsernameField

MAX_CODE_LENGTH = 64
WRONG_PASSWORD = "The password is wrong. Check it and try again."


class Form(FlaskForm):
    class Meta:
        # CSRFProtect checks every POST before its view runs.
        csrf = False

        def wrap_formdata(self, form: BaseForm, formdata: object) -> object:
            """Leaves out uploads, which Flask-WTF would hand to fields that expect text."""
            return request.form if request.method == "POST" else None

    def __init__(self, **defaults: str) -> None:
        super().__init__(data=defaults)  # type: ignore[no-untyped-call]

    def submitted(self) -> bool:
        """True for a POST whose fields are all well formed."""
        return request.method == "POST" and bool(self.validate())


class NewPasswordForm(Form):
    """What a mailed link asks for."""

    hash = ClipahaField("New password", new=True)


def e_mail_address(form: BaseForm, field: Field) -> None:
    try:
        # `test_environment` admits the .test domain, and turns off the DNS look-up.
        email_validator.validate_email(field.data, test_environment=True)
    except email_validator.EmailNotValidError as error:
        raise ValidationError(f"The {field.name} is not an e-mail address. {error}") from None
    # Mail software decodes this as the start of an encoded word, giving some other address.
    if "=?" in field.data:
        raise ValidationError(f"The {field.name} must not contain =?.")


def address_field(label: str = "E-mail address") -> UsernameField:
    return UsernameField(label, [e_mail_address])


def code_field(label: str) -> StringField:
    too_long = Length(max=MAX_CODE_LENGTH, message="The code is longer than %(max)d characters.")
    return StringField(label, [too_long], filters=[lambda code: code or ""])


def valid(field: Field) -> str:
    """Returns the text of a field that has passed validation."""
    assert isinstance(field.data, str)
    return field.data


def require_salted_with(username: str) -> None:
    """Refuses a hash made for another name: storing it would lock the user out."""
    if canonical_username(request.form.get("username", username)) != username:
        abort(400, "The username is not this account's. Reload the form and try again.")


def page(template: str, form: Form, refusal: str = "", **values: object) -> tuple[str, int]:
    """Renders a form: 200 when new, 400 with malformed fields, 401 with a `refusal`."""
    status = 401 if refusal else 400 if form.errors else 200
    return render_template(template, form=form, refusal=refusal, **values), status
