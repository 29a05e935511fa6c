"""The two ways out for a message: SMTP, or a folder that /mailbox shows."""

import re
import smtplib
import ssl
import time
from collections.abc import Iterator
from email import message_from_string, policy
from email.message import EmailMessage
from pathlib import Path
from urllib.parse import unquote, urlsplit

from clipaha_demo.settings import Settings, SetupError

_DEFAULT_PORTS = {"smtp": 587, "smtps": 465}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_TIMEOUT_SECONDS = 20


def sender_address(settings: Settings) -> str:
    if settings.sender and not re.fullmatch(r"[\w.+-]+@[\w.-]+", settings.sender):
        raise SetupError("--sender must be a plain address, such as no-reply@example.com.")
    return settings.sender or f"no-reply@{urlsplit(settings.url or '//localhost').hostname}"


class Smtp:
    """Sends under TLS with a checked certificate, except to a relay on this machine."""

    def __init__(self, url: str) -> None:
        try:
            self._url = urlsplit(url)
            default_port = _DEFAULT_PORTS[self._url.scheme]
            self._server = (self._url.hostname or "localhost", self._url.port or default_port)
        except (KeyError, ValueError):
            raise SetupError("--smtp must look like smtp://user:password@host:587.") from None

    def send(self, message: EmailMessage) -> None:
        """Raises `OSError`."""
        with self._connect() as smtp:
            if self._url.scheme == "smtp" and self._server[0] not in _LOOPBACK:
                smtp.starttls(context=ssl.create_default_context())
            if self._url.username:
                smtp.login(unquote(self._url.username), unquote(self._url.password or ""))
            smtp.send_message(message)

    def _connect(self) -> smtplib.SMTP:
        if self._url.scheme == "smtp":
            return smtplib.SMTP(*self._server, timeout=_TIMEOUT_SECONDS)
        context = ssl.create_default_context()
        return smtplib.SMTP_SSL(*self._server, timeout=_TIMEOUT_SECONDS, context=context)


class Mailbox:
    """A folder of everyone's mail, for trying the demo with no mail server."""

    def __init__(self, folder: Path) -> None:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        self._folder = folder

    def send(self, message: EmailMessage) -> None:
        draft = self._folder / f"{time.time_ns()}.tmp"
        draft.write_bytes(message.as_bytes(policy=policy.SMTPUTF8))
        draft.rename(draft.with_suffix(".eml"))

    def newest_first(self) -> Iterator[EmailMessage]:
        for file in sorted(self._folder.glob("*.eml"), reverse=True):
            yield message_from_string(file.read_text("utf-8"), policy=policy.SMTPUTF8)
