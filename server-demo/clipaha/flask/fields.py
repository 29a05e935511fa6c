"""WTForms fields for the two inputs of a Clipaha form."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from markupsafe import Markup
from wtforms import Field, StringField
from wtforms.form import BaseForm
from wtforms.validators import StopValidation

from clipaha._internal.scheme.errors import ClipahaError, invalid_input
from clipaha._internal.scheme.text import canonical_password
from clipaha._internal.server import records
from clipaha._internal.server.policy import MIN_LENGTH, password_fault
from clipaha._internal.server.site import Fields, Site, Submission, check_page_level, read_hex
from clipaha.flask.extension import current_clipaha, password_tag


@dataclass(frozen=True)
class SentPassword:
    """What a page sent in place of a password. `ClipahaField` has the same `proof` and `verify`."""

    site: Site
    #: None in SPAKE2+ mode, which sends `proof` instead.
    submission: Submission | None
    proof: str = field(default="", repr=False)

    def verify(self, record: str | None) -> str | None:
        return self.site.check_submission(self.submission, record) if self.submission else None


def read_password(fields: Fields, name: str = "hash") -> SentPassword:
    """Reads a current password as `ClipahaField` does, without a form. Raises `ClipahaError`."""
    clipaha = current_clipaha()
    site = clipaha.site_to_check(fields, name)
    if clipaha.spake2plus_endpoint:
        check_page_level(fields, name, clipaha.level)
        return SentPassword(site, None, read_hex(fields, f"{name}_proof"))
    return SentPassword(site, site.read(fields, name))


class UsernameField(StringField):
    """The login name. After validation `data` is canonical: store and look up that."""

    def __call__(self, **attributes: Any) -> Markup:
        defaults = {"autocapitalize": "none", "spellcheck": "false", "required": True}
        return super().__call__(**{"autocomplete": "username", **defaults, **attributes})

    def pre_validate(self, form: BaseForm) -> None:
        try:
            self.data = current_clipaha().username(self.data)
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
        self._fields: Fields = {}
        self._sent: SentPassword | None = None

    def __call__(self, **attributes: Any) -> Markup:
        """Renders an input with no name, so that a script that fails to load leaks nothing."""
        given = self._attributes({"id": self.id, **attributes})
        return current_clipaha().password_input(self.name, new=self.new, **given)

    def repeat(self, **attributes: Any) -> Markup:
        """Renders a second input for a new password. The page compares it, and never sends it."""
        given = self._attributes({"id": f"{self.id}-repeat", **attributes})
        return password_tag(given, new=self.new)

    def _attributes(self, given: dict[str, Any]) -> dict[str, Any]:
        shortest = max(MIN_LENGTH, self.flags.minlength or 0)
        merged = {"minlength": self.new and shortest, **(self.render_kw or {}), **given}
        return {key: value for key, value in merged.items() if key != "name"}

    def process(self, formdata: Any, data: Any = None, extra_filters: Any = None) -> None:
        self.data = self.object_data = None
        self.process_errors = []
        if formdata is not None:
            self._fields = formdata

    def validate(self, form: BaseForm, extra_validators: Sequence[Any] = ()) -> bool:
        try:
            record, plaintext = self._read()
        except ClipahaError as error:
            self.errors = [str(error)]
            return False
        self.errors = []
        if not self.new:
            super().validate(form, list(extra_validators))
        elif plaintext is not None:
            # Validators written for PasswordField look for the password in these two places.
            self.data, self.raw_data = plaintext, [plaintext]
            super().validate(form, list(extra_validators))
            self.raw_data = None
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
        return self._sent.verify(record) if self._sent else None

    def _read(self) -> tuple[str | None, str | None]:
        """Takes in the fields. Returns a new password's record, and its plaintext if wanted."""
        if not self.new:
            self._sent = read_password(self._fields, self.name)
            self.proof = self._sent.proof
            return None, None
        clipaha = current_clipaha()
        if clipaha.spake2plus_endpoint:
            return self._read_spake2plus(clipaha.level), None
        site = clipaha.site_to_check(self._fields, self.name)
        submission = site.read(self._fields, self.name, new=True)
        self._sent = SentPassword(site, replace(submission, plaintext=None))
        return submission.record, submission.plaintext if clipaha.check_passwords else None

    def _read_spake2plus(self, level: str) -> str:
        # Imported here because loading the curve arithmetic is wasted on other sites.
        from clipaha._internal.spake2plus.verifier import RECORD_BYTES, Record

        check_page_level(self._fields, self.name, level)
        w0_and_l = bytes.fromhex(read_hex(self._fields, f"{self.name}_record", RECORD_BYTES))
        try:
            Record.parse(w0_and_l)
        except ValueError:
            raise invalid_input(f"{self.name}_record", "is not a SPAKE2+ record") from None
        return records.make_spake2plus_record(w0_and_l, level)


def _is_built_in(validator: object) -> bool:
    return type(validator).__module__ == StopValidation.__module__
