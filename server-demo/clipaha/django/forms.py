"""The mixin that opts a form in, and the forms of `django.contrib.auth` with that mixin."""

import copy
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.password_validation import validate_password
from django.core import validators
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.debug import sensitive_variables

from clipaha.django.backends import find_spellings
from clipaha.django.conf import options
from clipaha.django.hashers import is_hashed
from clipaha.django.names import all_users, canonical, user_model
from clipaha.django.password_forms import account_of, explain, password_fields
from clipaha.django.refusals import Refusal
from clipaha.django.saves import record_for, refuse_plain_text
from clipaha.django.validators import plaintext_of
from clipaha.django.visit import current_visit

__all__ = [
    "AuthenticationForm",
    "HashedPasswordsMixin",
    "PasswordChangeForm",
    "SetPasswordForm",
    "UserCreationForm",
]

# django-stubs makes these forms generic, which they are not at run time, and omits their insides.
# That is the reason for each `type: ignore` below.
if TYPE_CHECKING:
    _Form = forms.Form
else:
    _Form = object

#: The page carries these out, by the attributes that Django writes for them.
_LENGTH_VALIDATORS = (validators.MinLengthValidator, validators.MaxLengthValidator)


class _NamelessInput(forms.PasswordInput):
    """Posts nothing unless the script runs, also in markup that the middleware never sees."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        html = super().render(name, None, attrs, renderer)
        return mark_safe(html.replace(' name="', ' data-clipaha-name="', 1))


class HashedPasswordsMixin(_Form):
    """Makes each password field of a form take a credential, which is what it then cleans to.

    Hand that to `authenticate`, `check_password`, `set_password` or `create_user`. A form for an
    existing user needs her as `self.user`, or as its `instance`.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        is_column = isinstance(self, forms.ModelForm) and "password" in (self._meta.fields or ())
        if is_column and not (column := self.fields["password"]).disabled:
            attributes = {"autocomplete": "new-password", **column.widget.attrs}
            column.widget = forms.PasswordInput(attributes)
        for name, new in password_fields(self).items():
            field = self.fields[name]
            field.validators = [_for_plaintext(each, self, name) for each in field.validators]
            purpose = "new-password" if new else "current-password"
            field.widget = _NamelessInput({**field.widget.attrs, "autocomplete": purpose})
        self._fill_repeat()
        if visit := current_visit.get():
            visit.forms.append(self)

    @sensitive_variables()
    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and not self.errors:
            self._check_new_password()
        explain(self)

    def _get_validation_exclusions(self) -> set[str]:
        """A model form would measure the credential against the record's column."""
        return {*super()._get_validation_exclusions(), "password"}  # type: ignore[misc]

    @sensitive_variables()
    def _fill_repeat(self) -> None:
        """A program that hashes the password has no typing mistake to catch."""
        new = [self.add_prefix(name) for name, new in password_fields(self).items() if new]
        if len(new) == 2 and is_hashed(self.data.get(new[0])) and new[1] not in self.data:
            data: Any = copy.copy(self.data)
            data[new[1]] = data[new[0]]
            self.data = data

    @sensitive_variables()
    def _check_new_password(self) -> None:
        """Shows what the save would raise, also in a form that calls no validator."""
        for name in [name for name, new in password_fields(self).items() if new][:1]:
            password: Any = self.cleaned_data.get(name)
            try:
                if is_hashed(password):
                    record_for(password, account_of(self) or getattr(self, "instance", None))
                elif password:
                    refuse_plain_text()
            except Refusal as refusal:
                self.add_error(name, refusal)


def _for_plaintext(validator: Any, form: object, name: str) -> Callable[[str], None]:
    if validator is validate_password or isinstance(
        validator, validators.ProhibitNullCharactersValidator
    ):
        return validator
    if not isinstance(validator, _LENGTH_VALIDATORS) and "check_passwords" not in options():
        raise ImproperlyConfigured(
            f"The page cannot carry out a validator of {type(form).__name__}.{name}. Set "
            '"check_passwords" in CLIPAHA: True sends new passwords to the server, False skips it.'
        )
    return partial(_validate_plaintext, validator)


@sensitive_variables()
def _validate_plaintext(validator: Callable[[str], None], password: str) -> None:
    if (plaintext := plaintext_of(password)) is not None:
        validator(plaintext)


class AuthenticationForm(HashedPasswordsMixin, auth_forms.AuthenticationForm):
    pass


class SetPasswordForm(HashedPasswordsMixin, auth_forms.SetPasswordForm):  # type: ignore[type-arg]
    pass


class PasswordChangeForm(HashedPasswordsMixin, auth_forms.PasswordChangeForm):
    pass


class UserCreationForm(HashedPasswordsMixin, auth_forms.UserCreationForm):  # type: ignore[type-arg]
    """Registers a user of the project's model. No URL shows it until the project adds one."""

    class Meta(auth_forms.UserCreationForm.Meta):  # type: ignore[misc,name-defined]
        model = user_model()
        fields = (model.USERNAME_FIELD, *model.REQUIRED_FIELDS)

    def clean(self) -> Any:
        """Refuses another spelling of a name, which `ClipahaBackend` would take for the same."""
        field = self.instance.USERNAME_FIELD
        name = canonical(self.cleaned_data.get(field))
        if name and find_spellings(name, all_users()):
            error: ValidationError = self.instance.unique_error_message(
                type(self.instance), [field]
            )
            self.add_error(field, error)
        return super().clean()
