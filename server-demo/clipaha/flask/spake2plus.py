"""SPAKE2+ for a Flask site, whose forms then prove the hash and never send it."""

import hashlib
import hmac
from collections.abc import Callable
from dataclasses import dataclass, field

from flask import url_for

from clipaha._internal.flask.extension import Clipaha
from clipaha._internal.scheme.errors import ClipahaError, invalid_input
from clipaha._internal.scheme.hashing import HASH_BYTES, parse_hex
from clipaha._internal.server.records import (
    Stored,
    make_spake2plus_record,
    spake2plus_bytes,
    stored_text,
)
from clipaha._internal.server.site import NOT_HASHED, Names, Posted, Site
from clipaha._internal.spake2plus.verifier import RECORD_BYTES, SHARE_BYTES, Record, respond

__all__ = ["Exchange", "Spake2Plus"]


@dataclass(frozen=True)
class Exchange:
    """The answer to a client's first message, in hex. The site keeps the last two for a minute."""

    #: To be sent at once.
    share: str
    #: What `confirms` and the form's check compare the client's proof with.
    verifier: str = field(repr=False)
    #: To be sent only after `confirms` has said yes.
    confirmation: str = field(repr=False)


class Spake2Plus(Site):
    """Takes the place of the extension's `Site`, so views and fields make the same calls as before.

    Args:
        clipaha: The extension, with none of the options that need a credential.
        endpoint: The name of the site's view that calls `begin` and `confirms`.
        secret: A lasting key, from which the answers for unknown users are made up.
        take_verifier: Removes and returns the verifier that this browser has for a canonical name.

    Raises `ClipahaError`, naming the option at fault.
    """

    def __init__(
        self,
        clipaha: Clipaha,
        *,
        endpoint: str,
        secret: bytes,
        take_verifier: Callable[[str], str | None],
    ) -> None:
        clipaha._replace_site(lambda: self)
        super().__init__(clipaha.id, clipaha.level, clipaha.text)
        for option in ("previous_levels", "legacy", "typed_names", "check_passwords"):
            if getattr(clipaha._site, option):
                raise invalid_input(option, "option does not go with SPAKE2+")
        self._endpoint, self._secret, self._take_verifier = endpoint, secret, take_verifier

    def begin(self, fields: Posted, record: Stored) -> Exchange:
        """Answers `username` and `share`, with the same work for None. Raises `ClipahaError`.

        Each call buys one guess at the password, so this is where the site throttles.
        """
        username = self.username(_get(fields, "username"))
        share = parse_hex("share", _get(fields, "share"), SHARE_BYTES)
        # Made for known users too, and parsed like a stored one, so that both take the same time.
        made_up = bytes(Record.made_up(self._secret, username))
        known = Record.parse(spake2plus_bytes(stored_text(record)) or made_up)
        try:
            response = respond(known, id=self.id, username=username, share=share)
        except ValueError:
            raise invalid_input("share", "is not a point of P-256") from None
        verifier = _verifier(response.client_confirmation, record)
        return Exchange(response.share.hex(), verifier, response.server_confirmation.hex())

    def confirms(
        self, fields: Posted, record: Stored, verifier: str | None, name: str = "proof"
    ) -> bool:
        """Says whether the field proves the password of a record that has not changed since."""
        try:
            expected = _verifier(_read_hex(fields, name), record)
        except ClipahaError:
            return False
        is_real = spake2plus_bytes(stored_text(record)) is not None
        return hmac.compare_digest(expected, verifier or "") & is_real

    def check(
        self, fields: Posted, record: Stored, name: str = "hash", *, names: Names | None = None
    ) -> str | None:
        """Uses up the exchange of the first of `names`, or else of the posted `username`."""
        try:
            verifier = self._take_verifier(self._account_name(fields, names))
        except ClipahaError:
            return None
        proven = self.confirms(fields, record, verifier, f"{name}_proof")
        return stored_text(record) if proven else None

    def new_record(self, fields: Posted, name: str = "hash", *, names: Names | None = None) -> str:
        w0_and_l = _read_hex(fields, f"{name}_record", RECORD_BYTES)
        try:
            Record.parse(w0_and_l)
        except ValueError:
            raise invalid_input(f"{name}_record", "is not a SPAKE2+ record") from None
        posted = _get(fields, "username")
        if posted and self.username(posted) != self._account_name(fields, names):
            raise invalid_input(name, "was made for another name. Reload the page and try again")
        return make_spake2plus_record(w0_and_l, self.level)

    def add_names(
        self, fields: Posted, record: Stored, name: str = "hash", *, names: Names
    ) -> None:
        """A record has one name, and a rename needs a new record."""

    def missing_names(self, record: Stored, names: Names) -> list[str]:
        return []

    def has_moved(self, record: Stored) -> bool:
        return True

    def fault(self, fields: Posted, name: str = "hash") -> ClipahaError | None:
        try:
            _read_hex(fields, f"{name}_proof")
        except ClipahaError as error:
            return error
        return None

    def advice(self, fields: Posted, name: str = "hash") -> str:
        return str(self.fault(fields, name) or "")

    def attributes(self) -> dict[str, str]:
        attributes = super().attributes()
        del attributes["data-clipaha-format"]
        endpoint = url_for(self._endpoint)
        return {**attributes, "data-clipaha-proof": "spake2plus", "data-clipaha-endpoint": endpoint}

    def _account_name(self, fields: Posted, names: Names | None) -> str:
        return self.username(next(iter(names or ()), None) or _get(fields, "username"))


def _get(fields: Posted, name: str) -> object:
    # A JSON body can also be a list, a number or null.
    return fields.get(name) if fields and hasattr(fields, "get") else None


def _read_hex(fields: Posted, name: str, size: int = HASH_BYTES) -> bytes:
    if not (digits := _get(fields, name)):
        raise ClipahaError("invalid-input", NOT_HASHED, name)
    return parse_hex(name, digits, size)


def _verifier(proof: bytes, record: Stored) -> str:
    """A stolen copy proves nothing, and a change of password voids it."""
    return hashlib.sha256(proof + stored_text(record).encode()).hexdigest()
