"""Why a password or a change of name is refused, in the visitor's language."""

from django.core.exceptions import ValidationError
from django.utils.translation import get_language, gettext

from clipaha._internal.scheme.errors import ClipahaError


class Refusal(ValidationError):
    """A form shows it. One that no form has caught is answered with status 400."""


class NeedsPassword(Refusal):
    """The account is about to get `names`, which only its password can make sign in."""

    def __init__(self, user: object, names: list[str]) -> None:
        message = gettext("The password is tied to the login name. Set it again with the new name.")
        super().__init__(message, code="renamed")
        self.user, self.names = user, names


def not_hashed() -> Refusal:
    message = gettext(
        "The password could not be checked, because this page's script did not run. "
        "Reload the page, with JavaScript turned on, and try again."
    )
    return Refusal(message, code="not_hashed")


def refusal_for(error: ClipahaError) -> Refusal:
    """The causes are in English, so another language gets a sentence of its own before them."""
    if (get_language() or "en").startswith("en"):
        return Refusal(str(error), code=error.code)
    message = gettext("The password could not be used.")
    return Refusal(f"{message} ({error})", code=error.code)
