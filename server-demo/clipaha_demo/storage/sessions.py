"""Signed-in browsers and machines."""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select

from clipaha_demo.storage.prepared import Prepared, Values
from clipaha_demo.storage.tables import digest, sessions, users
from clipaha_demo.storage.users import USER_COLUMNS, User

LIFETIME_SECONDS = 14 * 24 * 3600

_INSERT = Prepared(insert(sessions))
_FIND = Prepared(
    select(sessions.c.machine_token, *USER_COLUMNS)
    .join_from(sessions, users)
    .where(sessions.c.digest == bindparam("digest"), sessions.c.expires > bindparam("now"))
)


class Session(NamedTuple):
    user: User
    machine: bool


def create(db: Connection, user: User, now: int, machine_token: str | None = None) -> str:
    """Returns the token for the cookie. A machine's session ends when its token is revoked."""
    token = secrets.token_urlsafe(32)
    row: Values = {
        "digest": digest(token),
        "user_id": user.id,
        "machine_token": machine_token and digest(machine_token),
        "expires": now + LIFETIME_SECONDS,
    }
    _INSERT.run(db, row)
    return token


def find(db: Connection, token: str, now: int) -> Session | None:
    row = _FIND.row(db, {"digest": digest(token), "now": now})
    return Session(User(*row[1:]), row[0] is not None) if row else None


def end(db: Connection, token: str) -> None:
    db.execute(delete(sessions).where(sessions.c.digest == digest(token)))


def end_all(db: Connection, user: User) -> None:
    db.execute(delete(sessions).where(sessions.c.user_id == user.id))
