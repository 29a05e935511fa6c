"""Single-use links. For one that goes by mail, the row is first the queue entry."""

import secrets
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import Connection, delete, insert, select, update

from clipaha_demo.storage.tables import digest, links
from clipaha_demo.storage.users import User

LIFETIME_SECONDS = 3600
RETRY_SECONDS = 60

Purpose = Literal["register", "reset", "address"]


@dataclass(frozen=True)
class Link:
    id: int
    purpose: Purpose
    #: The address that it goes to.
    username: str
    origin: str
    user_id: int | None
    user_version: int | None
    #: The record that the link will store, and the digest of the browser that registered.
    record: str | None = field(repr=False)
    browser: str | None = field(repr=False)

    def is_for(self, user: User) -> bool:
        """False for another user, and once this one's credentials have changed."""
        return (self.user_id, self.user_version) == (user.id, user.version)

    def record_chosen_in(self, browser: str) -> str | None:
        return self.record if self.browser == digest(browser) else None


_COLUMNS = links.c[tuple(Link.__annotations__)]


def enqueue(
    db: Connection,
    purpose: Purpose,
    username: str,
    origin: str,
    now: int,
    *,
    user: User | None = None,
    record: str | None = None,
    browser: str | None = None,
) -> None:
    row = {
        "purpose": purpose,
        "username": username,
        "origin": origin,
        "user_id": user and user.id,
        "user_version": user and user.version,
        "record": record,
        "browser": browser and digest(browser),
        "send_at": now,
        "expires": now + LIFETIME_SECONDS,
    }
    db.execute(insert(links), row)


def claim_unsent(db: Connection, now: int) -> Link | None:
    """Returns the oldest link that is due, which no other worker will get for a minute."""
    due = (links.c.send_at <= now, links.c.expires > now)
    oldest = select(*_COLUMNS).where(*due).order_by(links.c.send_at, links.c.id).limit(1)
    while row := db.execute(oldest).first():
        claim = update(links).where(links.c.id == row.id, *due)
        if db.execute(claim.values(send_at=now + RETRY_SECONDS)).rowcount:
            return Link(*row)
    return None


def issue_token(db: Connection, link: Link, owner: User) -> str:
    """Returns the link's token, and ties a reset to the address's `owner` as they are now."""
    token = secrets.token_urlsafe(32)
    statement = update(links).where(links.c.id == link.id).values(digest=digest(token))
    if link.purpose == "reset":
        statement = statement.values(user_id=owner.id, user_version=owner.version)
    db.execute(statement)
    return token


def hand_out(db: Connection, user: User, origin: str, expires: int) -> str:
    """Returns the token of a reset link that goes by no mail. It voids the user's earlier links."""
    token = secrets.token_urlsafe(32)
    db.execute(delete(links).where(links.c.user_id == user.id))
    row = {"purpose": "reset", "username": user.names[-1], "origin": origin, "expires": expires}
    owner = {"user_id": user.id, "user_version": user.version}
    db.execute(insert(links), {**row, **owner, "digest": digest(token)})
    return token


def mark_sent(db: Connection, link: Link) -> None:
    db.execute(update(links).where(links.c.id == link.id).values(send_at=None))


def find(db: Connection, purpose: Purpose, token: str, now: int) -> Link | None:
    query = select(*_COLUMNS).where(
        links.c.digest == digest(token), links.c.purpose == purpose, links.c.expires > now
    )
    row = db.execute(query).first()
    return Link(*row) if row else None


def use(db: Connection, link: Link) -> bool:
    """False if a simultaneous request used it first."""
    return db.execute(delete(links).where(links.c.id == link.id)).rowcount == 1
