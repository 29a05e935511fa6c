"""Everything that a request needs besides the request itself."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from flask import current_app
from sqlalchemy import Engine
from werkzeug.local import LocalProxy

from clipaha_demo.key import Key
from clipaha_demo.mail import Mailbox, Smtp, sender_address
from clipaha_demo.outbox import TEXTS, MailTexts, Outbox
from clipaha_demo.settings import Settings, SetupError
from clipaha_demo.storage import users
from clipaha_demo.storage.attempts import DatabaseStorage
from clipaha_demo.storage.database import begin_serving, open_database
from clipaha_demo.storage.identity import Identity
from clipaha_demo.storage.sealing import open_key
from clipaha_demo.throttle import Throttle, redis_storage

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DemoSite:
    settings: Settings
    identity: Identity
    key: Key
    db: Engine
    throttle: Throttle
    outbox: Outbox
    #: None when mail goes by SMTP, or nowhere.
    mailbox: Mailbox | None
    #: Seconds since 1970.
    now: Callable[[], int]


def seconds_now() -> int:
    return int(time.time())


def open_site(settings: Settings, now: Callable[[], int] = seconds_now) -> DemoSite:
    """Opens the storage, creating or migrating it. Raises `SetupError`."""
    site = prepare_site(settings, now)
    begin_serving(site.db, site.identity.level)
    return site


def prepare_site(
    settings: Settings, now: Callable[[], int] = seconds_now, *, closed: bool = False
) -> DemoSite:
    """Does all of `open_site` but `begin_serving`, for a caller that has more which can fail.

    A `closed` site takes no registrations. It needs no mail, and writes only to its own users.
    """
    # A link built from the request's Host header would send reset tokens wherever a thief liked.
    if bool(settings.smtp) != bool(settings.url) and not closed:
        raise SetupError("--smtp and --url go together: real mail needs the site's real address.")
    redis = redis_storage(settings.redis) if settings.redis else None
    smtp = Smtp(settings.smtp) if settings.smtp else None
    sender = sender_address(settings)
    db, identity = open_database(settings, keep_level=True)
    key = open_key(db, settings.key_file or settings.data / "secret.key")
    counters = redis or DatabaseStorage(db, now)
    throttle = Throttle(counters, key.derive("throttle"), now, enabled=settings.throttle)
    mailbox = None if smtp or closed else Mailbox(settings.data / "mailbox")
    with db.connect() as connection:
        if not settings.plaintext and users.any_legacy(connection):
            _log.warning(
                "With --no-plaintext, users with a legacy record must reset their password."
            )
    transport = smtp or mailbox
    texts: MailTexts = {("reset", True): TEXTS["reset", True]} if closed else TEXTS
    outbox = Outbox(db, transport.send if transport else lambda _: None, sender, now, texts)
    return DemoSite(settings, identity, key, db, throttle, outbox, mailbox, now)


#: The site that the current request belongs to.
site = cast(DemoSite, LocalProxy(lambda: current_app.extensions["site"]))
