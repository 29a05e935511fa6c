"""WTForms fields for the names and the passwords of a Clipaha form."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup
from wtforms import Field, StringField
from wtforms.form import BaseForm
from wtforms.validators import EqualTo, StopValidation

from clipaha._internal.flask.extension import current_clipaha
from clipaha._internal.flask.page_rules import page_carries_out, rule_attributes
from clipaha._internal.scheme.errors import ClipahaError
from clipaha._internal.server.records import Stored
from clipaha._internal.server.site import Names, Posted

_CHOOSE = (
    "The page cannot carry out the validator {validator} of the new password {field!r}, and the "
    "server does not see that password. Give Clipaha check_passwords=True to have it sent to the "
    "server, or check_passwords=False to do without this validator."
)


class UsernameField(StringField):
    """The login name, or with `alias=True` a further one, such as an address.

    After validation `data` is the name to store and to look up: canonical, or as it was typed on a
    site with `typed_names`.
    """

    def __init__(
        self,
        label: str | None = None,
        validators: Any = None,
        *,
        alias: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(label, validators, **options)
        self.alias = alias

    def __call__(self, **keywords: Any) -> Markup:
        role = current_clipaha()._alias_attributes() if self.alias else {"autocomplete": "username"}
        typing = {"autocapitalize": "none", "spellcheck": "false"}
        return super().__call__(
            **{**role, **typing, "required": not self.flags.optional, **keywords}
        )

    def pre_validate(self, form: BaseForm) -> None:
        if self.flags.optional and not str(self.data or "").strip():
            return
        clipaha = current_clipaha()
        try:
            canonical = clipaha.username(self.data)
        except ClipahaError as error:
            raise StopValidation(str(error).replace("username", self.short_name)) from None
        if not clipaha.typed_names:
            self.data = canonical


class ClipahaField(Field):
    """Takes the place of `PasswordField`.

    For a current password, call `verify` after validation or from a validator of your own. With
    `new=True`, `data` is the record to store, for the names in the form's `UsernameField`s.
    """

    data: str | None

    def __init__(
        self, label: str | None = None, validators: Any = None, *, new: bool = False, **options: Any
    ) -> None:
        super().__init__(label, validators, **options)
        self.new = new
        self._form: BaseForm = options["_form"]
        self._posted: Posted = None
        #: None until validation, so that a form which was never validated signs nobody in.
        self._validated: Posted = None
        if not new:
            # WTForms' own look at text that is not sent. A site's may be all that guards its login.
            self.validators = [each for each in self.validators if not _is_built_in(each)]

    def __call__(self, **keywords: Any) -> Markup:
        """Renders an input with no name, so that a script that fails to load leaks nothing."""
        given = {"id": self.id, **(self.render_kw or {}), **keywords}
        given.pop("name", None)
        if self.new:
            inline = getattr(type(self._form), f"validate_{self.short_name}", None)
            given |= rule_attributes(self, self._rules([inline] if inline else []), given)
        return current_clipaha().password_input(self.name, new=self.new, **given)

    def repeat(self, **keywords: Any) -> Markup:
        """Renders a second input for a new password. The page compares it, and never sends it."""
        given = {"id": f"{self.id}-repeat", **(self.render_kw or {}), **keywords}
        return current_clipaha().repeat_input(**given)

    def process(self, formdata: Any, data: Any = None, extra_filters: Any = None) -> None:
        self.data = self.object_data = None
        self.process_errors = []
        self._posted = formdata

    def validate(self, form: BaseForm, extra_validators: Sequence[Any] = ()) -> bool:
        self.errors = []
        self._validated = self._posted
        if self.new:
            self._validate_new(form, self._rules(extra_validators))
        elif fault := current_clipaha().site.fault(self._posted, self.name):
            self.errors = [str(fault)]
        else:
            super().validate(form, list(extra_validators))
        return not self.errors

    def _validate_new(self, form: BaseForm, rules: list[Any]) -> None:
        clipaha = current_clipaha()
        try:
            record = clipaha.new_record(self._posted, self.name, names=_names_in(form))
        except ClipahaError as error:
            self.errors = [str(error)]
            return
        if clipaha.check_passwords:
            # Validators written for PasswordField look for the password in these two places.
            self.data = clipaha.site.read(self._posted, self.name).plaintext
            self.raw_data = [self.data]
            try:
                self._run_validation_chain(form, rules)  # type: ignore[attr-defined]
            finally:
                self.data = self.raw_data = None
        self.data = None if self.errors else record

    def _rules(self, extra: Sequence[Any]) -> list[Any]:
        """Returns a new password's validators. Raises for one that would be skipped in silence."""
        rules = [each for each in (*self.validators, *extra) if not self._is_repeat_rule(each)]
        if current_clipaha().check_passwords is None:
            for rule in rules:
                if not page_carries_out(rule):
                    name = getattr(rule, "__name__", type(rule).__name__)
                    raise RuntimeError(_CHOOSE.format(validator=name, field=self.name))
        return rules

    def _is_repeat_rule(self, rule: object) -> bool:
        """The page compares the new passwords of a form, whose records differ by their salt."""
        other = (
            type(rule) is EqualTo and rule.fieldname in self._form and self._form[rule.fieldname]
        )
        return isinstance(other, ClipahaField) and other.new

    def populate_obj(self, obj: object, name: str) -> None:
        if self.new:
            super().populate_obj(obj, name)

    def verify(self, record: Stored, *, names: Names | None = None) -> str | None:
        """`Site.check` for this field: the record to keep, or None for a wrong password."""
        return current_clipaha().check(self._validated, record, self.name, names=names)

    def add_names(self, record: Stored, *, names: Names) -> str | None:
        """`Site.add_names` for this field."""
        return current_clipaha().add_names(self._validated, record, self.name, names=names)

    def new_record(self, names: Names) -> str:
        """Returns `data` for an account's own names. A page made for others is a 400."""
        posted = self._validated if self.data else None
        return current_clipaha().new_record(posted, self.name, names=names)


def _names_in(form: BaseForm) -> list[str] | None:
    """Returns the names that the page hashed with, if the form holds its username."""
    fields = [field for field in form if isinstance(field, UsernameField)]
    username = next((field.data for field in fields if not field.alias), None)
    aliases = [field.data for field in fields if field.alias and field.data]
    return [username, *aliases] if username else None


def _is_built_in(validator: object) -> bool:
    return type(validator).__module__ == StopValidation.__module__
