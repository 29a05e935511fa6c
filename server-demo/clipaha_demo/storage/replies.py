"""Replies to forms, kept for a second press and encrypted under a secret that is not stored."""

import json
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from clipaha_demo.key import Key
from clipaha_demo.storage.tables import digest, replies

LIFETIME_SECONDS = 600
#: How long a worker that was killed can keep a second press waiting.
_CLAIM_SECONDS = 15


class Reply(NamedTuple):
    location: str
    #: What the form changed in the cookie.
    cookie: dict[str, Any]
    #: A page of secrets, and the token of the one session that may see it.
    page: str = ""
    session: str | None = None


def claim(db: Connection, secret: str, now: int) -> None:
    """Raises `IntegrityError` if another request has the claim or has left a reply."""
    db.execute(delete(replies).where(replies.c.digest == digest(secret), replies.c.expires <= now))
    db.execute(insert(replies), {"digest": digest(secret), "expires": now + _CLAIM_SECONDS})


def settle(db: Connection, secret: str, reply: Reply | None, now: int) -> None:
    """Stores the reply, or with None gives up the claim."""
    claimed = (replies.c.digest == digest(secret), replies.c.sealed.is_(None))
    if reply is None:
        db.execute(delete(replies).where(*claimed))
        return
    sealed = Key(secret.encode()).seal("reply", json.dumps(reply))
    values = {"sealed": sealed, "expires": now + LIFETIME_SECONDS}
    db.execute(update(replies).where(*claimed).values(values))


def find(db: Connection, secret: str, now: int) -> Reply | None:
    fresh = (replies.c.digest == digest(secret), replies.c.expires > now)
    sealed = db.scalar(select(replies.c.sealed).where(*fresh))
    text = sealed and Key(secret.encode()).unseal("reply", sealed)
    return Reply(*json.loads(text)) if text else None
