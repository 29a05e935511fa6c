"""All that a server needs, with no framework: the form's attributes, new records and the check."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from clipaha._internal.scheme.errors import ClipahaError, invalid_input
from clipaha._internal.scheme.hashing import (
    DEFAULT_LEVEL,
    HASH_BYTES,
    check_level,
    levels_below,
    parse_hex,
)
from clipaha._internal.scheme.text import (
    canonical_id,
    canonical_password,
    canonical_username,
    check_text_mode,
)
from clipaha._internal.server import records
from clipaha._internal.server.old_formats import DEFAULT_DECOY, LegacyCheck, identify, looks_like
from clipaha._internal.server.policy import MIN_LENGTH, password_fault

NOT_HASHED = "is missing. Turn on JavaScript or install the Clipaha extension, then try again"

_TYPE_IT_ADVICE = (
    "If you have not signed in since this site changed how it stores passwords, "
    "type your password by hand on an HTTPS page, or reset it."
)
_RESET_ADVICE = "If you are sure of the password and have not signed in for a long time, reset it."


class Fields(Protocol):
    """A submitted form or JSON object: a dict, `request.form`, `request.POST` and the like."""

    def get(self, name: str, /) -> object: ...


@dataclass(frozen=True)
class Submission:
    """What a page sent for one password input. Its `repr` shows none of it."""

    #: The record of the hash at the site's level.
    record: str = field(repr=False)
    #: By level: the site's, and any lower ones.
    hashes: dict[str, str] = field(repr=False)
    plaintext: str | None = field(repr=False)


class Site:
    """One user database. It stores nothing: the caller keeps a record for each user.

    Args:
        id: Names the user database for life, such as `example.com`.
        level: The cost of the hash.
        text: `standard`, or `exact` for names and passwords to be hashed unchanged.
        previous_levels: Lower levels that some users are still at.
        legacy: Also ask for the plaintext at login, to move users from legacy records. True
            checks the formats of `clipaha.legacy`. A function `(record, password) -> bool` checks
            the site's own. A record means True, with that record as the `decoy`.
        decoy: A typical legacy record, which everyone without one pays for. By default it is the
            first that matches a password or is of a known format, and Werkzeug's scrypt until then.

    Raises `ClipahaError`, naming the argument at fault.
    """

    def __init__(
        self,
        id: str,
        level: str = DEFAULT_LEVEL,
        text: str = "standard",
        previous_levels: Iterable[str] = (),
        legacy: bool | str | LegacyCheck = False,
        decoy: str | None = None,
    ) -> None:
        self.id = canonical_id(id)
        self.level = check_level(level)
        self.text = check_text_mode(text)
        self._lower_levels = levels_below(level)
        self.previous_levels = tuple(previous_levels)
        if not all(previous in self._lower_levels for previous in self.previous_levels):
            raise invalid_input("previous_levels", f"must be a list of levels below {level}")
        if isinstance(legacy, str) and looks_like(legacy):
            decoy = decoy or (legacy if identify(legacy) else None)
            legacy = True
        if not (legacy in (True, False, None) or callable(legacy)):
            raise invalid_input("legacy", "argument must be True, False, a record or a function")
        self.legacy = bool(legacy)
        self.legacy_check: LegacyCheck | None = legacy if callable(legacy) else None
        if decoy is not None and not records.is_legacy(decoy, self.legacy_check):
            raise invalid_input("decoy", "must be a whole legacy record")
        self.decoy = decoy

    def attributes(self) -> dict[str, str]:
        """Returns the attributes that opt a form in. Escape the values when you write them."""
        attributes = {"data-clipaha": self.id, "data-clipaha-level": self.level}
        if self.text != "standard":
            attributes["data-clipaha-text"] = self.text
        if self.previous_levels:
            attributes["data-clipaha-previous-levels"] = " ".join(self.previous_levels)
        return attributes

    def input_attributes(self, name: str = "hash", *, new: bool = False) -> dict[str, str]:
        """Returns the attributes of the input for a current or a `new` password.

        There is no `name` among them, so that a page whose script fails sends no password.
        """
        attributes = {"type": "password", "data-clipaha-name": name}
        if new:
            return {**attributes, "autocomplete": "new-password", "minlength": str(MIN_LENGTH)}
        if self.legacy:
            attributes["data-clipaha-plaintext"] = f"{name}_plaintext"
        return {**attributes, "autocomplete": "current-password"}

    def username(self, name: object) -> str:
        """Returns the canonical name, to store and to look up. Raises `ClipahaError`."""
        return canonical_username(name, self.text)

    def new_record(self, fields: Fields, name: str = "hash") -> str:
        """Returns the record to store for a new password.

        Raises `ClipahaError` for a bad or missing field, and for a weak password if the page
        sent the plaintext. The message is fit to show.
        """
        submission = self.read(fields, name, new=True)
        if submission.plaintext is not None and (
            fault := password_fault(canonical_password(submission.plaintext, self.text))
        ):
            raise ClipahaError("invalid-input", fault, "password")
        return submission.record

    def check(self, fields: Fields, record: str | None, name: str = "hash") -> str | None:
        """Checks a login against a stored record, or with the same work against None.

        Returns None for a wrong password and for bad or missing fields. Otherwise returns the
        record to keep, which is a new one if the old was a legacy record or at a lower level.
        Store it once every other factor has passed.
        """
        try:
            submission = self.read(fields, name)
        except ClipahaError:
            return None
        return self.check_submission(submission, record)

    def advice(self, fields: Fields, name: str = "hash") -> str:
        """Returns what to add to "wrong name or password", for a user whose password is right.

        It is made from the fields and the site's settings alone, so it gives away no account.
        """
        try:
            submission = self.read(fields, name)
        except ClipahaError as error:
            return str(error)
        # Autofill sends neither of these, and a page on plain HTTP sends no plaintext.
        lacks_plaintext = self.legacy and submission.plaintext is None
        lacks_level = any(level not in submission.hashes for level in self.previous_levels)
        return _TYPE_IT_ADVICE if lacks_plaintext or lacks_level else _RESET_ADVICE

    def read(self, fields: Fields, name: str = "hash", *, new: bool = False) -> Submission:
        """Returns the fields of one input, for a framework's layer. Raises `ClipahaError`."""
        if not hasattr(fields, "get"):  # A JSON body can be a list, a number or null.
            raise invalid_input(name, NOT_HASHED)
        check_page_level(fields, name, self.level)
        hashes = {self.level: read_hex(fields, name)}
        for level in self._lower_levels:
            if fields.get(f"{name}_{level}"):
                hashes[level] = read_hex(fields, f"{name}_{level}")
        plaintext = None
        if (new or self.legacy) and (sent := fields.get(f"{name}_plaintext")):
            canonical_password(sent, self.text)
            plaintext = str(sent)
        return Submission(records.make_record(hashes[self.level], self.level), hashes, plaintext)

    def check_submission(self, submission: Submission, record: str | None) -> str | None:
        """The same as `check`, for fields that `read` has read."""
        stored = records.stored_text(record)
        accepted = records.check_hashes(stored, submission.hashes, self.level)
        if self.legacy and submission.plaintext is not None:
            matches = records.check_plaintext(
                stored, submission.plaintext, self.decoy or DEFAULT_DECOY, self.legacy_check
            )
            # Junk such as `*` costs nothing to check, and would give unknown users away.
            if self.decoy is None and (matches or identify(stored)):
                self.decoy = stored
            accepted |= matches
        return submission.record if accepted else None


def check_page_level(fields: Fields, name: str, level: str) -> None:
    """Refuses a page from before a change of level, whose hash would be stored under the new."""
    if fields.get(f"{name}_level") not in (None, level):
        raise invalid_input(name, "is for another level. Reload the page and try again")


def read_hex(fields: Fields, name: str, size: int = HASH_BYTES) -> str:
    """Returns a field of `size` bytes as lower-case hex. Raises `ClipahaError`."""
    digits = fields.get(name)
    if not digits:
        raise invalid_input(name, NOT_HASHED)
    return parse_hex(name, digits, size).hex()
