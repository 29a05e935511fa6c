"""Signed-in browsers and machines."""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from clipaha_demo.storage.tables import digest, sessions, users
from clipaha_demo.storage.users import USER_COLUMNS, User

LIFETIME_SECONDS = 14 * 24 * 3600


class Session(NamedTuple):
    user: User
    machine: bool


def create(db: Connection, user: User, now: int, machine_token: str | None = None) -> str:
    """Returns the token for the cookie. A machine's session ends when its token is revoked."""
    token = secrets.token_urlsafe(32)
    row = {
        "digest": digest(token),
        "user_id": user.id,
        "machine_token": machine_token and digest(machine_token),
        "expires": now + LIFETIME_SECONDS,
    }
    db.execute(insert(sessions), row)
    return token


def find(db: Connection, token: str, now: int) -> Session | None:
    query = select(sessions.c.machine_token, *USER_COLUMNS).join_from(sessions, users)
    running = query.where(sessions.c.digest == digest(token), sessions.c.expires > now)
    row = db.execute(running).first()
    return Session(User(*row[1:]), row[0] is not None) if row else None


def end(db: Connection, token: str) -> None:
    db.execute(delete(sessions).where(sessions.c.digest == digest(token)))


def end_all(db: Connection, user: User) -> None:
    db.execute(delete(sessions).where(sessions.c.user_id == user.id))
