"""What has happened to passwords during one request. A hasher is told nothing but two strings."""

import time
from contextvars import ContextVar
from dataclasses import dataclass, field

from django.forms import BaseForm
from django.http import HttpRequest


@dataclass(repr=False)
class Visit:
    request: HttpRequest
    began: float = field(default_factory=time.monotonic)
    #: Whether a password was checked or hashed, and whether one was right or was saved.
    tried: bool = False
    succeeded: bool = False
    ran_old_hasher: bool = False
    #: The verdict for each old record and plaintext. Every backend in turn may ask for the same.
    old_verdicts: dict[tuple[str, object], bool] = field(default_factory=dict)
    #: For each record that a credential opened, the record to keep.
    opened: dict[str, str] = field(default_factory=dict)
    #: A new account's record. Only a login reports it, since a sign-up may hide who has an account.
    registered: str | None = None
    #: The record that the visitor now has, if the browser may be told that it was accepted.
    accepted: str | None = None
    #: Whether to ask for the password, because the visitor has a name that it does not cover.
    asks: bool = False
    #: The forms that the response may show, and that are to be opted in.
    forms: list[BaseForm] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return self.tried and not self.succeeded

    def refuse(self) -> None:
        """Makes a right password look like a wrong one, for an account that may not sign in."""
        self.succeeded = False
        self.opened.clear()


#: None outside a request: in a command, a task or a test's own code.
current_visit: ContextVar[Visit | None] = ContextVar("clipaha_visit", default=None)
