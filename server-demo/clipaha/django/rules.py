"""Turns `AUTH_PASSWORD_VALIDATORS` into markup, so that the page can carry them out."""

from typing import Any

from django.conf import settings
from django.contrib.auth import password_validation as stock
from django.utils.module_loading import import_string

_WRAPPER = "clipaha.django.validators.CredentialValidator"
#: `str.isdigit` also counts superscripts and the like.
_NOT_ALL_DIGITS = r".*[^\p{Nd}\p{No}].*"

#: The validators that the page carries out, and the options with which it can.
_IN_PAGE: dict[type, set[str]] = {
    stock.MinimumLengthValidator: {"min_length"},
    stock.UserAttributeSimilarityValidator: {"user_attributes"},
    stock.CommonPasswordValidator: set(),
    stock.NumericPasswordValidator: set(),
}


def project_validators() -> list[dict[str, Any]]:
    """Returns `AUTH_PASSWORD_VALIDATORS` as the project wrote it."""
    entries: list[Any] = settings.AUTH_PASSWORD_VALIDATORS
    own = (entry["OPTIONS"]["own"] if entry["NAME"] == _WRAPPER else entry for entry in entries)
    return [entry for entry in own if entry]


def installed_validators() -> list[dict[str, Any]]:
    return [
        {"NAME": _WRAPPER, "OPTIONS": {"own": own, "is_first": index == 0}}
        for index, own in enumerate(project_validators() or [{}])
    ]


def server_only_validators() -> list[str]:
    """Returns the paths of the validators that need the plaintext."""
    return [
        entry["NAME"]
        for entry in project_validators()
        if (options := _IN_PAGE.get(import_string(entry["NAME"]))) is None
        or entry.get("OPTIONS", {}).keys() - options
    ]


def _stock(kind: type) -> list[Any]:
    wrappers: list[Any] = stock.get_default_password_validators()
    return [wrapper.own for wrapper in wrappers if isinstance(wrapper.own, kind)]


def personal_fields() -> list[str]:
    """Returns the fields of the user that a new password must not resemble."""
    validators = _stock(stock.UserAttributeSimilarityValidator)
    return [field for validator in validators for field in validator.user_attributes]


def min_length() -> int:
    lengths = (validator.min_length for validator in _stock(stock.MinimumLengthValidator))
    return max(lengths, default=0)


def pattern() -> dict[str, str]:
    """Returns the attributes that refuse a password of digits alone, if the project does."""
    for validator in _stock(stock.NumericPasswordValidator):
        return {"pattern": _NOT_ALL_DIGITS, "title": validator.get_help_text()}
    return {}
