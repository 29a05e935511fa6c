"""Stands before each of the project's validators, so that none judges a credential's own text."""

from typing import Any

from django.contrib.auth.password_validation import MinimumLengthValidator, get_password_validators
from django.utils.translation import gettext
from django.views.decorators.debug import sensitive_variables

from clipaha.django.conf import current_site
from clipaha.django.hashers import is_hashed
from clipaha.django.library import auth_library
from clipaha.django.names import AnyUser
from clipaha.django.saves import record_for, refuse_plain_text


class CredentialValidator:
    """The first also raises what the save would, so that every form can show it."""

    def __init__(self, own: dict[str, Any], is_first: bool) -> None:
        self.own: Any = get_password_validators([own])[0] if own else None
        if not own and (length := auth_library().min_length()):
            self.own = MinimumLengthValidator(length)
        self.is_first = is_first

    @sensitive_variables()
    def validate(self, password: str, user: AnyUser = None) -> None:
        if self.is_first and is_hashed(password):
            record_for(password, user)
        elif self.is_first:
            refuse_plain_text()
        if self.own and (plaintext := plaintext_of(password)) is not None:
            self.own.validate(plaintext, user)

    @sensitive_variables()
    def password_changed(self, password: str, user: AnyUser = None) -> None:
        plaintext = plaintext_of(password)
        if plaintext is not None and hasattr(self.own, "password_changed"):
            self.own.password_changed(plaintext, user)

    def get_help_text(self) -> str:
        # The page refuses common passwords also in a project that has no validator.
        return str(self.own.get_help_text() if self.own else gettext("Avoid common passwords."))


@sensitive_variables()
def plaintext_of(password: str) -> str | None:
    """Returns what the server's rules may judge, which for most credentials is nothing."""
    site = current_site()
    if not is_hashed(password):
        return password
    return (
        site.read(password).plaintext if site.check_passwords and not site.fault(password) else None
    )
