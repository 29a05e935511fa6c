"""256-bit tokens that stand in for a password at /api/login, and nowhere else."""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from clipaha_demo.storage.tables import digest, machine_tokens, users
from clipaha_demo.storage.users import USER_COLUMNS, User

MAX_PER_USER = 50


class Listed(NamedTuple):
    digest: str
    name: str
    created: int


def create(db: Connection, user: User, name: str, now: int) -> str:
    """Returns the token's 64 hex digits, which are not kept."""
    token = secrets.token_hex(32)
    row = {"digest": digest(token), "user_id": user.id, "name": name, "created": now}
    db.execute(insert(machine_tokens), row)
    return token


def find_owner(db: Connection, token: str) -> User | None:
    query = select(*USER_COLUMNS).join_from(users, machine_tokens)
    row = db.execute(query.where(machine_tokens.c.digest == digest(token))).first()
    return User(*row) if row else None


def of_user(db: Connection, user: User) -> list[Listed]:
    columns = machine_tokens.c["digest", "name", "created"]
    query = select(*columns).where(machine_tokens.c.user_id == user.id)
    return [Listed(*row) for row in db.execute(query.order_by(columns.created, columns.name))]


def revoke(db: Connection, user: User, token_digest: str) -> None:
    own = machine_tokens.c.user_id == user.id
    db.execute(delete(machine_tokens).where(own, machine_tokens.c.digest == token_digest))


def revoke_all(db: Connection, user: User) -> None:
    db.execute(delete(machine_tokens).where(machine_tokens.c.user_id == user.id))
