"""WTForms fields for the two inputs of a Clipaha form."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from markupsafe import Markup
from wtforms import Field, StringField
from wtforms.form import BaseForm
from wtforms.validators import StopValidation
from wtforms.widgets import html_params

from clipaha import records
from clipaha.errors import ClipahaError, invalid_input
from clipaha.flask.extension import current_clipaha
from clipaha.policy import MIN_LENGTH, password_fault
from clipaha.scheme import levels_below, parse_hex
from clipaha.text import canonical_password, canonical_username

_NOT_HASHED = "is missing. Turn on JavaScript or install the Clipaha extension, then try again"


class UsernameField(StringField):
    """The login name. After validation `data` is canonical: store and look up that."""

    def __call__(self, **attributes: Any) -> Markup:
        defaults = {"autocapitalize": "none", "spellcheck": "false", "required": True}
        return super().__call__(**{"autocomplete": "username", **defaults, **attributes})

    def pre_validate(self, form: BaseForm) -> None:
        try:
            self.data = canonical_username(self.data, current_clipaha().text)
        except ClipahaError as error:
            raise StopValidation(str(error).replace("username", self.short_name)) from None


class ClipahaField(Field):
    """Takes the place of `PasswordField`.

    For a current password, call `verify` after validation or from a validator of your own. With
    `new=True`, `data` is the record to store, and the password policy and any validators run on
    the password if the page sent it.
    """

    data: str | None

    def __init__(
        self, label: str | None = None, validators: Any = None, *, new: bool = False, **options: Any
    ) -> None:
        super().__init__(label, validators, **options)
        self.new = new
        if not new:
            # WTForms' own look at text that is not sent. A site's may be all that guards its login.
            self.validators = [each for each in self.validators if not _is_built_in(each)]
        #: In SPAKE2+ mode, the client's confirmation of a current password, as hex.
        self.proof = ""
        self._submitted: Callable[[str], str | None] = lambda suffix: None
        self._hashes: dict[str, str] = {}
        self._plaintext: str | None = None

    def __call__(self, **attributes: Any) -> Markup:
        """Renders an input with no name, so that a script that fails to load leaks nothing."""
        clipaha = current_clipaha()
        markup = {"id": self.id, "data-clipaha-name": self.name}
        if self._wants_plaintext():
            markup["data-clipaha-plaintext"] = f"{self.name}_plaintext"
        level = html_params(type="hidden", name=f"{self.name}_level", value=clipaha.level)
        return self._input({**markup, **attributes}) + Markup(f"<input {level}>")

    def repeat(self, **attributes: Any) -> Markup:
        """Renders a second input for a new password. The page compares it, and never sends it."""
        return self._input({"id": f"{self.id}-repeat", **attributes})

    def _input(self, attributes: dict[str, Any]) -> Markup:
        shortest = max(MIN_LENGTH, self.flags.minlength or 0)
        defaults = {"required": True, "minlength": self.new and shortest}
        fixed = {
            "type": "password",
            "name": False,
            "value": False,
            "autocomplete": "new-password" if self.new else "current-password",
        }
        merged = {**defaults, **(self.render_kw or {}), **attributes, **fixed}
        return Markup(f"<input {html_params(**merged)}>")

    def _wants_plaintext(self) -> bool:
        clipaha = current_clipaha()
        return clipaha.check_passwords if self.new else clipaha.window().legacy_decoy is not None

    def process(self, formdata: Any, data: Any = None, extra_filters: Any = None) -> None:
        self.data = self.object_data = None
        self.process_errors = []
        if formdata is not None:
            self._submitted = lambda suffix: formdata.get(self.name + suffix)

    def validate(self, form: BaseForm, extra_validators: Sequence[Any] = ()) -> bool:
        try:
            record = self._read()
        except ClipahaError as error:
            self.errors = [str(error)]
            return False
        self.errors = []
        if not self.new:
            super().validate(form, list(extra_validators))
        elif self._plaintext is not None:
            # Validators written for PasswordField look for the password in these two places.
            self.data, self.raw_data = self._plaintext, [self._plaintext]
            super().validate(form, list(extra_validators))
            self._plaintext = self.raw_data = None
        self.data = None if self.errors else record
        return not self.errors

    def pre_validate(self, form: BaseForm) -> None:
        text = current_clipaha().text
        if self.new and (fault := password_fault(canonical_password(self.data, text))):
            raise StopValidation(fault)

    def populate_obj(self, obj: object, name: str) -> None:
        if self.new:
            super().populate_obj(obj, name)

    def verify(self, record: str | None) -> str | None:
        """Checks the submission against a stored record, or in the same time against None.

        Returns None for a wrong password. Otherwise returns the record to keep, which is a new
        one if the old was a legacy record or at a lower level. Store it once every factor passed.
        """
        clipaha = current_clipaha()
        if not self._hashes:
            return None
        accepted = records.check_hashes(record, self._hashes, clipaha.level)
        if self._plaintext is not None and (decoy := clipaha.window().legacy_decoy):
            accepted |= records.check_plaintext(record, self._plaintext, decoy)
        current = records.make_record(self._hashes[clipaha.level], clipaha.level)
        return current if accepted else None

    def _read(self) -> str | None:
        """Takes in the submitted values; returns a new password's record. Raises `ClipahaError`."""
        clipaha = current_clipaha()
        # A page from before a change of level would get its hash stored under the wrong level.
        if self._submitted("_level") not in (None, clipaha.level):
            raise invalid_input(self.name, "is for another level. Reload the page and try again")
        if clipaha.spake2plus_endpoint:
            return self._read_spake2plus(clipaha.level)
        self._hashes = {clipaha.level: self._hex(""), **dict(self._previous_hashes(clipaha.level))}
        if (plaintext := self._submitted("_plaintext")) and self._wants_plaintext():
            canonical_password(plaintext, clipaha.text)
            self._plaintext = plaintext
        return records.make_record(self._hashes[clipaha.level], clipaha.level) if self.new else None

    def _previous_hashes(self, level: str) -> Iterable[tuple[str, str]]:
        for lower in levels_below(level):
            if self._submitted(f"_{lower}"):
                yield lower, self._hex(f"_{lower}")

    def _read_spake2plus(self, level: str) -> str | None:
        # Imported here because loading the curve arithmetic is wasted on other sites.
        from clipaha.spake2plus import RECORD_BYTES, Record

        if not self.new:
            self.proof = self._hex("_proof")
            return None
        w0_and_l = bytes.fromhex(self._hex("_record", RECORD_BYTES))
        try:
            Record.parse(w0_and_l)
        except ValueError:
            raise invalid_input(f"{self.name}_record", "is not a SPAKE2+ record") from None
        return records.make_spake2plus_record(w0_and_l, level)

    def _hex(self, suffix: str, size: int = 32) -> str:
        digits = self._submitted(suffix)
        if not digits:
            raise invalid_input(self.name + suffix, _NOT_HASHED)
        return parse_hex(self.name + suffix, digits, size).hex()


def _is_built_in(validator: object) -> bool:
    return type(validator).__module__ == StopValidation.__module__
