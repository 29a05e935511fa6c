"""Writes and sends the mail that requests have queued.

Whether an address has an account is first looked up here, away from any request. So registration,
reset and change of address cannot answer differently, or take longer, for a known one.
"""

import logging
import threading
from collections.abc import Callable, Mapping
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from typing import NamedTuple

from sqlalchemy import Engine

from clipaha_demo.storage import links, users
from clipaha_demo.storage.links import Link, Purpose

_log = logging.getLogger(__name__)


class MailText(NamedTuple):
    subject: str
    text: str
    path: str
    #: Whether the link carries a token, or only points the way.
    has_token: bool


#: By purpose, and by whether the address has an account. A link with no text is dropped.
MailTexts = Mapping[tuple[Purpose, bool], MailText]

TEXTS: MailTexts = {
    ("register", False): MailText(
        "Confirm your address",
        "To finish creating your account, open this link within an hour:",
        "/confirm",
        has_token=True,
    ),
    ("register", True): MailText(
        "You already have an account",
        "Someone tried to register this address again. If you forgot your password, reset it:",
        "/reset",
        has_token=False,
    ),
    ("reset", True): MailText(
        "Reset your password",
        "To choose a new password, open this link within an hour:",
        "/reset/confirm",
        has_token=True,
    ),
    ("reset", False): MailText(
        "You have no account here",
        "Someone asked to reset the password of this address, which has no account. To create one:",
        "/register",
        has_token=False,
    ),
    ("address", False): MailText(
        "Confirm your new address",
        "To move your account to this address, sign in and open this link within an hour:",
        "/address/confirm",
        has_token=True,
    ),
    ("address", True): MailText(
        "This address is in use",
        "Someone tried to move an account to this address, which has one already. To sign in:",
        "/login",
        has_token=False,
    ),
}


class Outbox:
    def __init__(
        self,
        db: Engine,
        send: Callable[[EmailMessage], None],
        sender: str,
        now: Callable[[], int],
        texts: MailTexts,
    ) -> None:
        self._texts = texts
        self._db = db
        self._send = send
        self._sender = sender
        self._now = now
        self._lock = threading.Lock()

    def deliver(self) -> None:
        """Sends all that is due. A message that fails is tried each minute until it expires."""
        with self._lock:
            while claimed := self._claim():
                link, message = claimed
                try:
                    self._send(message)
                except OSError as error:
                    _log.warning("Could not send mail, and will retry: %s", error)
                    continue
                with self._db.begin() as db:
                    links.mark_sent(db, link)

    def _claim(self) -> tuple[Link, EmailMessage] | None:
        with self._db.begin() as db:
            while link := links.claim_unsent(db, self._now()):
                owner = users.find_by_address(db, link.username)
                if mail := self._texts.get((link.purpose, owner is not users.NOBODY)):
                    url = link.origin + mail.path
                    if mail.has_token:
                        url += "?token=" + links.issue_token(db, link, owner)
                    return link, self._compose(link.username, mail, url)
                links.mark_sent(db, link)
        return None

    def _compose(self, recipient: str, mail: MailText, url: str) -> EmailMessage:
        message = EmailMessage()
        message["From"] = self._sender
        message["To"] = recipient
        message["Subject"] = mail.subject
        message["Date"] = formatdate(self._now(), usegmt=True)
        message["Message-ID"] = make_msgid(domain=self._sender.partition("@")[2])
        ending = "If this was not you, ignore this message. Nothing has changed."
        # Quoted-printable, the default, would break the link across lines.
        message.set_content(f"{mail.text}\n\n{url}\n\n{ending}\n", cte="8bit")
        return message
