"""All that a server needs, with no framework: the form's attributes, new records and the check.

It is the twin of lib/server/site.ts, and tests/site-cases.json holds both to the same answers.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Protocol

from clipaha._internal.scheme.credential import (
    MAX_NAMES,
    Credential,
    id_digest,
    is_credential,
    name_digest,
    read_credential,
)
from clipaha._internal.scheme.errors import ClipahaError, invalid_input
from clipaha._internal.scheme.hashing import DEFAULT_LEVEL, check_level, levels_below, parse_hex
from clipaha._internal.scheme.text import (
    canonical_id,
    canonical_password,
    canonical_username,
    check_text_mode,
)
from clipaha._internal.server.legacy_check import check_plaintext, is_legacy
from clipaha._internal.server.old_formats import LegacyCheck
from clipaha._internal.server.policy import MIN_LENGTH, password_fault
from clipaha._internal.server.records import (
    NOBODY,
    Stored,
    make_record,
    read_record,
    stored_text,
    write_record,
)

NOT_HASHED = (
    "The password was not sent, because this page's script did not run. "
    "Reload the page, with JavaScript turned on, and try again."
)
_RELOAD = "Reload the page and try again"
_NOT_SHOWN = "must be typed into this site's own HTTPS page, so that the site can check it"
_TYPE_IT = "If you are sure of the password, type it by hand on an HTTPS page and try once more."


class Fields(Protocol):
    """A submitted form or JSON object: a dict, `request.form`, `request.POST` and the like."""

    def get(self, name: str, /) -> object: ...


#: A submitted form, or the credential itself.
Posted = Fields | str | None
#: An account's login names as stored, the main one first. Empty ones are passed over.
Names = Iterable[str | None]


class Site:
    """One user database. It stores nothing: the caller keeps a record for each user.

    Args:
        id: Names the user database for life, such as `example.com`.
        level: The cost of the hash.
        text: `standard`, or `exact` for names and passwords to be hashed unchanged.
        previous_levels: Lower levels that some users are still at.
        legacy: Ask for the plaintext at login, to move users from legacy records. True checks the
            formats of `clipaha.legacy`. A function `(record, password) -> bool` checks any other.
        decoy: A typical legacy record, which `legacy` needs. A failed login of an account that has
            none pays for this one.
        typed_names: Have the username posted as typed, and not in canonical form.
        check_passwords: Ask for a new password's plaintext, for rules that only the server has.

    Raises `ClipahaError`, naming the argument at fault.
    """

    def __init__(
        self,
        id: str,
        level: str = DEFAULT_LEVEL,
        text: str = "standard",
        previous_levels: Iterable[str] = (),
        legacy: bool | LegacyCheck = False,
        decoy: str | None = None,
        *,
        typed_names: bool = False,
        check_passwords: bool = False,
    ) -> None:
        self.id = canonical_id(id)
        self._id_digest = id_digest(self.id)
        self.level = check_level(level)
        self.text = check_text_mode(text)
        self.previous_levels = tuple(previous_levels)
        if not all(previous in levels_below(level) for previous in self.previous_levels):
            raise invalid_input("previous_levels", f"must be a list of levels below {level}")
        if not (legacy in (True, False, None) or callable(legacy)):
            raise invalid_input("legacy", "argument must be True, False or a function")
        self.legacy = bool(legacy)
        self._legacy_check = legacy if callable(legacy) else None
        self.decoy = decoy or ""
        if self.legacy and not is_legacy(self.decoy, self._legacy_check):
            raise invalid_input("decoy", "must be a typical old record: `clipaha audit` prints one")
        self.typed_names = typed_names
        self.check_passwords = check_passwords

    def attributes(self) -> dict[str, str]:
        """Returns the attributes that opt a form in. Escape the values when you write them."""
        attributes = {
            "data-clipaha": self.id,
            "data-clipaha-level": self.level,
            "data-clipaha-format": "credential",
        }
        if self.text != "standard":
            attributes["data-clipaha-text"] = self.text
        if self.previous_levels:
            attributes["data-clipaha-previous-levels"] = " ".join(self.previous_levels)
        if self.typed_names:
            attributes["data-clipaha-username"] = "typed"
        return attributes

    def input_attributes(self, name: str = "hash", *, new: bool = False) -> dict[str, str]:
        """Returns the attributes of the input for a current or a `new` password.

        There is no `name` among them, so that a page whose script fails sends no password.
        """
        attributes = {"type": "password", "data-clipaha-name": name}
        if self.check_passwords if new else self.legacy:
            attributes["data-clipaha-plaintext"] = ""
        if new:
            return {**attributes, "autocomplete": "new-password", "minlength": str(MIN_LENGTH)}
        return {**attributes, "autocomplete": "current-password"}

    def username(self, name: object) -> str:
        """Returns the canonical form of a name. Raises `ClipahaError`."""
        return canonical_username(name, self.text)

    def new_record(self, fields: Posted, name: str = "hash", *, names: Names | None = None) -> str:
        """Returns the record to store for a new password, under exactly `names` if they are given.

        Raises `ClipahaError`, fit to show, for a field that is missing, damaged, or made for
        another site or other names.
        """
        credential = self.read(fields, name)
        if credential.purpose == "current":
            raise invalid_input(name, 'needs an input with autocomplete="new-password"')
        if self.check_passwords:
            if not credential.plaintext:
                raise invalid_input("password", _NOT_SHOWN)
            if fault := password_fault(canonical_password(credential.plaintext, self.text)):
                raise ClipahaError("invalid-input", fault, "password")
        record = self._record_for(credential, None if names is None else self._digests(names))
        if record is None:
            raise invalid_input(name, f"was made for another name. {_RELOAD}")
        return record

    def check(
        self, fields: Posted, record: Stored, name: str = "hash", *, names: Names | None = None
    ) -> str | None:
        """Checks a login against a stored record, or with the same work against None.

        Returns None for a wrong password and for bad or missing fields. Otherwise returns the
        record to keep. If that differs from the stored one, the user has moved: once every other
        factor has passed, store it, but only over the record that was checked.
        """
        stored = stored_text(record)
        credential = self._proven(fields, name, stored)
        if credential is None:
            return None
        own = read_record(stored)
        wanted = None if names is None else self._digests(names)
        # An old record knows no name, and the site may have found it by a spelling of its own.
        if own and wanted is not None and credential.name not in (None, *wanted):
            return None
        if own and (own.level == self.level or (wanted is None and len({*own.entries}) > 1)):
            return stored
        # A move must not take a name away, and without `names` it adds none.
        covered = [credential.name or ""] if wanted is None else [*wanted]
        return self._record_for(credential, covered) or stored

    def add_names(
        self, fields: Posted, record: Stored, name: str = "hash", *, names: Names
    ) -> str | None:
        """Returns the record for exactly `names`, from a current password hashed under each.

        Returns None if the password is wrong for the form's username, or a name is not covered.
        """
        credential = self._proven(fields, name, stored_text(record))
        if credential is None or credential.name is None:
            return None
        return self._record_for(credential, self._digests(names))

    def missing_names(self, record: Stored, names: Names) -> list[str]:
        """Returns those of `names` that `add_names` has yet to cover, as they were spelled.

        If that is all of them, only a reset helps. A record that cannot tell its names, or has yet
        to move, counts as covering the first name that opens it.
        """
        stored, spellings = stored_text(record), self._digests(names)
        own = read_record(stored)
        if own and own.level in (self.level, *self.previous_levels):
            opening = [digest for digest in spellings if own.covers(digest)]
        else:
            opening = [*spellings] if self.legacy and is_legacy(stored, self._legacy_check) else []
        covered = opening if own and own.salt and own.level == self.level else opening[:1]
        return [spelling for digest, spelling in spellings.items() if digest not in covered]

    def has_moved(self, record: Stored) -> bool:
        """Says whether a login needs no plaintext and no previous level to open this record."""
        own = read_record(stored_text(record)) if record else None
        return own is not None and own.level == self.level

    def fault(self, fields: Posted, name: str = "hash") -> ClipahaError | None:
        """Returns why the field could not be checked at all. Show it instead of "wrong"."""
        try:
            self.read(fields, name)
        except ClipahaError as error:
            return error
        return None

    def advice(self, fields: Posted, name: str = "hash") -> str:
        """Returns what to add to "wrong name or password", which may be nothing.

        It is made from the fields and the site's settings alone, so it gives away no account.
        """
        try:
            credential = self.read(fields, name)
        except ClipahaError as error:
            return str(error)
        # Autofill sends neither of these, and nor does a browser that takes the user for moved.
        lacks_plaintext = self.legacy and not credential.plaintext
        lacks_level = any(level not in credential.previous for level in self.previous_levels)
        return _TYPE_IT if lacks_plaintext or lacks_level else ""

    def read(self, fields: Posted, name: str = "hash") -> Credential:
        """Returns what one input posted, such as its `plaintext`. Raises `ClipahaError`."""
        # A JSON body can also be a list, a number or null.
        field = getattr(fields, "get", {name: isinstance(fields, str) and fields}.get)
        posted = field(name)
        if not posted:
            raise ClipahaError("invalid-input", NOT_HASHED, name)
        if is_credential(posted):
            credential = read_credential(posted.rstrip(), name)
        else:
            # A form that posts the bare hash may say its level beside it.
            level = str(field(f"{name}_level") or self.level)
            hash = parse_hex(name, posted).hex()
            credential = Credential(None, self.text, self._id_digest, level, None, hash)
        for what, theirs, ours in (
            ("site's id", credential.id, self._id_digest),
            ("level", credential.level, self.level),
            ("text mode", credential.text, self.text),
        ):
            if theirs != ours:
                raise invalid_input(name, f"was made for another {what}. {_RELOAD}")
        return credential

    def _proven(self, fields: Posted, name: str, stored: str) -> Credential | None:
        """Returns the credential if it opens the record. A failure costs the same for any record.

        An attempt is one guess: only the username's hash at the record's level is compared.
        """
        try:
            credential = self.read(fields, name)
        except ClipahaError:
            return None
        own = read_record(stored) or NOBODY
        hashes = {level: credential.previous.get(level) for level in self.previous_levels}
        hash = {**hashes, self.level: credential.hash}.get(own.level)
        if own.matches(credential.name, hash or credential.hash) and hash:
            return credential
        if not (self.legacy and credential.plaintext):
            return None
        matches = check_plaintext(stored, credential.plaintext, self.decoy, self._legacy_check)
        return credential if matches else None

    def _digests(self, names: Names) -> dict[str, str]:
        """Returns the spellings of the names that can sign in, by their digests."""
        if isinstance(names, str):
            raise invalid_input("names", "argument must be a list")
        spellings: dict[str, str] = {}
        for spelling in filter(None, names):
            with suppress(ClipahaError):
                spellings.setdefault(name_digest(self.username(spelling)), spelling)
        return dict([*spellings.items()][:MAX_NAMES])

    def _record_for(self, credential: Credential, wanted: Collection[str] | None) -> str | None:
        """Returns the record for the names with these digests, if the credential has them all."""
        if credential.name is None:
            fits = wanted is None or len(wanted) == 1
            return make_record(credential.hash, self.level) if fits else None
        hashes = {credential.name: credential.hash, **credential.aliases}
        wanted = hashes if wanted is None else wanted
        kept = {digest: hash for digest, hash in hashes.items() if digest in wanted}
        return write_record(kept, self.level) if 0 < len(kept) == len(wanted) else None
