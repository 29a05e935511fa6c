"""The form fields and inputs that take the place of a password's."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms.utils import flatatt
from django.utils.html import format_html
from django.utils.safestring import SafeString

from clipaha._internal.scheme.errors import ClipahaError
from clipaha._internal.server.site import NOT_HASHED, Submission
from clipaha.django.conf import checks_passwords, current_site

#: How a `HashInput` begins, by which the middleware finds its form.
INPUT_START = '<input data-clipaha-name="'


@dataclass(frozen=True, repr=False)
class _Posted:
    data: Mapping[str, Any]
    name: str


class HashInput(forms.PasswordInput):
    """A password input with no `name`, so that a page whose script fails sends no password."""

    def __init__(self, attrs: dict[str, Any] | None = None, *, new: bool = False) -> None:
        super().__init__(attrs)
        self.new = new
        #: The name to salt with, on a form that has no input for it.
        self.username: str | None = None

    def render(
        self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None
    ) -> SafeString:
        site = current_site()
        ours = site.input_attributes(name, new=self.new)
        # How short a password may be is for AUTH_PASSWORD_VALIDATORS to say.
        others = {key: ours[key] for key in ours.keys() - {"data-clipaha-name", "minlength"}}
        if self.new and checks_passwords():
            others["data-clipaha-plaintext"] = f"{name}_plaintext"
        shown = flatatt(self.build_attrs(self.attrs, attrs) | others)
        html = format_html(INPUT_START + '{}"{}>', name, shown)
        html += format_html('<input type="hidden" name="{}_level" value="{}">', name, site.level)
        if self.username is not None:
            markup = '<input type="hidden" autocomplete="username" value="{}">'
            html += format_html(markup, self.username)
        return html

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> _Posted | None:
        return _Posted(data, name) if data.get(name) else None


class RepeatInput(forms.PasswordInput):
    """The second input of a new password. The page compares it, and never sends it."""

    def render(
        self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None
    ) -> SafeString:
        shown = flatatt(self.build_attrs(self.attrs, attrs) | {"autocomplete": "new-password"})
        return format_html('<input type="password"{}>', shown)

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> _Posted | None:
        first = name.removesuffix("2") + "1"
        return _Posted(data, first) if data.get(first) else None


class HashField(forms.Field):
    """Cleans to a `Submission`, for `authenticate`, `set_password` or `check_password`."""

    def __init__(self, *, new: bool = False, **options: Any) -> None:
        options.setdefault("widget", HashInput(new=new))
        options.setdefault("error_messages", {"required": f"The password {NOT_HASHED}."})
        super().__init__(**options)
        self.new = new

    def to_python(self, value: _Posted | None) -> Submission | None:
        if value is None:
            return None
        try:
            return current_site().read(value.data, value.name, new=self.new)
        except ClipahaError as error:
            message = str(error).replace(value.name, "password")
            raise ValidationError(message, code="invalid") from None


class RepeatField(HashField):
    """Cleans to the same as the field that it repeats, whose name ends in 1 where its own has 2."""

    def __init__(self, **options: Any) -> None:
        super().__init__(new=True, **{"widget": RepeatInput, **options})

    def clean(self, value: _Posted | None) -> Submission | None:
        with suppress(ValidationError):  # The first field shows it.
            return self.to_python(value)
        return None
