"""Reads any Django form that has passwords: what its page needs, and why it was not valid."""

from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.utils.translation import gettext
from django.views.decorators.debug import sensitive_variables

from clipaha._internal.scheme.credential import is_credential
from clipaha._internal.server.records import read_record
from clipaha.django.conf import current_site
from clipaha.django.markup import MARKER, Attributes, Plan, has_old_records, is_new
from clipaha.django.names import AnyUser, login_names, opening_names, user_model
from clipaha.django.refusals import Refusal, not_hashed, refusal_for
from clipaha.django.visit import current_visit


def password_fields(form: forms.BaseForm) -> dict[str, bool]:
    """Returns whether each of its passwords is a new one."""
    found = {
        name: str(field.widget.attrs.get("autocomplete", ""))
        for name, field in form.fields.items()
        if isinstance(field.widget, forms.PasswordInput)
        and field.widget.attrs.get("autocomplete") != "one-time-code"
    }
    return {name: is_new(name, autocomplete, len(found)) for name, autocomplete in found.items()}


def account_of(form: object) -> AnyUser:
    """Returns the existing user whose password the form takes, if it is for one."""
    for user in (getattr(form, "user", None), getattr(form, "instance", None)):
        if isinstance(user, user_model()) and not user._state.adding:
            return user
    return None


def plan_for(form: forms.BaseForm) -> Plan:
    passwords: dict[str, Attributes] = {
        form.add_prefix(name): {"autocomplete": "new-password" if new else "current-password"}
        for name, new in password_fields(form).items()
    }
    return Plan(account_of(form), passwords, form.add_prefix(""), getattr(form, "names", None))


@sensitive_variables()
def explain(form: forms.BaseForm) -> None:
    """Puts the true cause in place of "wrong password", or adds what a user can do about it.

    For a login it looks only at what was posted, so it gives away no account.
    """
    visit, fields = current_visit.get(), password_fields(form)
    if not (form.is_bound and form.errors and fields):
        return
    is_login = account_of(form) is None and not any(fields.values())
    if visit and is_login:
        visit.refuse()
    for name, new in fields.items():
        posted = form.data.get(form.add_prefix(name))
        place = None if is_login else name
        if fault := _fault(form, name, posted):
            for wrong in (*fields, *([NON_FIELD_ERRORS] if is_login else [])):
                form.errors.pop(wrong, None)
            form.add_error(place, fault)
            return
        if visit and visit.failed and not new and (advice := _advice(account_of(form), posted)):
            form.add_error(place, ValidationError(advice, code="advice"))


@sensitive_variables()
def _fault(form: forms.BaseForm, name: str, posted: Any) -> Refusal | None:
    site = current_site()
    if not posted:
        return not_hashed() if MARKER in form.data and name in form.errors else None
    error = site.fault(posted, "password")
    if error and is_credential(posted):
        return refusal_for(error)
    return not_hashed() if error and not site.legacy else None


@sensitive_variables()
def _advice(user: AnyUser, posted: Any) -> str | None:
    if user and _has_no_opening_name(user):
        return gettext(
            "Your password was tied to a name that your account no longer has. "
            "Reset it to sign in with a password again."
        )
    site = current_site()
    is_lacking = is_credential(posted) and site.advice(posted)
    if is_lacking and (site.previous_levels or has_old_records()):
        return gettext(
            "If you are sure of the password, type it by hand on an HTTPS page and try once more."
        )
    return None


def _has_no_opening_name(user: AnyUser) -> bool:
    record = user.password or ""
    return bool(read_record(record)) and not opening_names(record, login_names(user))
