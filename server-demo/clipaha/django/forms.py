"""The forms of `django.contrib.auth`, under the same names, with their passwords hashed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth import password_validation
from django.core.exceptions import ValidationError
from django.views.decorators.debug import sensitive_variables

from clipaha.django.accounts import AnyUser, canonical_or_none, check_unique, project_user_model
from clipaha.django.conf import checks_passwords, current_site
from clipaha.django.fields import HashField, HashInput, RepeatField, RepeatInput
from clipaha.django.middleware import report

# django-stubs makes these forms generic, which they are not at run time, and omits their insides.
# That is the reason for each `type: ignore` below.
if TYPE_CHECKING:
    _Form = forms.Form
else:
    _Form = object

_CURRENT_FIELDS = ("password", "old_password")
_NEW_FIELDS = ("password1", "new_password1")
_REPEAT_FIELDS = ("password2", "new_password2")

_NAME_CHANGED = "This name would be stored in another form than it was typed. Choose another."


class HashedPasswordsMixin(_Form):
    """Replaces the password fields of one of Django's forms, keeping their labels and help."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            kept = {"label": field.label, "help_text": field.help_text, "required": field.required}
            attrs = field.widget.attrs
            if name in _REPEAT_FIELDS:
                self.fields[name] = RepeatField(widget=RepeatInput(attrs), **kept)
            elif name in (*_CURRENT_FIELDS, *_NEW_FIELDS):
                widget = HashInput(attrs, new=name in _NEW_FIELDS)
                if widget.new and hasattr(self, "user"):
                    widget.username = self.user.get_username()
                self.fields[name] = HashField(new=widget.new, widget=widget, **kept)

    @sensitive_variables()
    def validate_password_for_user(
        self, user: AnyUser, password_field_name: str = "password2"
    ) -> None:
        """Runs `AUTH_PASSWORD_VALIDATORS`, if the page sent the plaintext."""
        submission = self.cleaned_data.get(password_field_name)
        if submission is None or not self.cleaned_data.get("set_usable_password", True):
            return
        name = user.get_username()
        try:
            # The save will store the canonical name, which another old user may hold already.
            if not user._state.adding and name != canonical_or_none(name):
                check_unique(user.pk, name, user._state.db, respelled=True)
            if submission.plaintext is not None and checks_passwords():
                password_validation.validate_password(submission.plaintext, user)
        except ValidationError as error:
            self.add_error(password_field_name, error)

    @contextmanager
    def _reporting_refusal(self, name: str) -> Iterator[None]:
        """Tells the extension of a refusal, and a user who cannot move what to do about it."""
        try:
            yield
        except ValidationError as error:
            report(False)
            advice = current_site().advice(self.data, self.add_prefix(name))
            raise ValidationError([error, ValidationError(advice, code="advice")]) from None


class AuthenticationForm(HashedPasswordsMixin, auth_forms.AuthenticationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Django's field trims and normalises. A record made under any name but the one that the
        # page salted with would lock its user out.
        old = self.fields["username"]
        self.fields["username"] = forms.CharField(label=old.label, widget=old.widget, strip=False)

    def clean(self) -> dict[str, Any]:
        with self._reporting_refusal("password"):
            cleaned = super().clean()
        if self.user_cache is not None:
            report(True)
        return cleaned


class SetPasswordForm(HashedPasswordsMixin, auth_forms.SetPasswordForm):  # type: ignore[type-arg]
    def save(self, commit: bool = True) -> AnyUser:
        user = super().save(commit)
        report(True)
        return user


class PasswordChangeForm(SetPasswordForm, auth_forms.PasswordChangeForm):
    def clean_old_password(self) -> Any:
        with self._reporting_refusal("old_password"):
            return super().clean_old_password()


class UserCreationForm(HashedPasswordsMixin, auth_forms.UserCreationForm):  # type: ignore[type-arg]
    """Registers a user of the project's model. No URL shows it until the project adds one."""

    class Meta(auth_forms.UserCreationForm.Meta):  # type: ignore[misc,name-defined]
        model = project_user_model()
        fields = (model.USERNAME_FIELD, *model.REQUIRED_FIELDS)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field = self.fields[self.instance.USERNAME_FIELD]
        field.widget.attrs |= {"autocomplete": "username", "autocapitalize": "none"}
        # With type="email", Chrome rewrites an international domain and Firefox does not.
        if isinstance(field.widget, forms.EmailInput):
            field.widget = forms.TextInput({**field.widget.attrs, "inputmode": "email"})

    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]
        name = self.instance.USERNAME_FIELD
        if self.errors or self.cleaned_data.get("password1") is None:
            return
        # Fields and models tidy names in ways of their own, after the page has salted with it.
        if canonical_or_none(self[name].data) != canonical_or_none(self.instance.get_username()):
            self.add_error(name, ValidationError(_NAME_CHANGED, code="invalid"))


class AdminUserCreationForm(UserCreationForm, auth_forms.AdminUserCreationForm):  # type: ignore[misc]
    pass


class AdminPasswordChangeForm(HashedPasswordsMixin, auth_forms.AdminPasswordChangeForm):  # type: ignore[type-arg]
    """Sets another user's password, so nothing is reported to the administrator's extension."""
