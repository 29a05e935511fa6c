"""256-bit tokens for programs. Each opens one origin behind the gate, or the demo's /api/login."""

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
    origin: str | None


def create(db: Connection, user: User, name: str, now: int, origin: str | None = None) -> str:
    """Returns the token's 64 hex digits, which are not kept."""
    token = secrets.token_hex(32)
    row = {"digest": digest(token), "user_id": user.id, "name": name, "created": now}
    db.execute(insert(machine_tokens), {**row, "origin": origin})
    return token


def find_owner(db: Connection, token: str, origin: str | None = None) -> User | None:
    query = select(*USER_COLUMNS).join_from(users, machine_tokens)
    opens = (machine_tokens.c.digest == digest(token), machine_tokens.c.origin == origin)
    row = db.execute(query.where(*opens)).first()
    return User(*row) if row else None


def of_user(db: Connection, user: User) -> list[Listed]:
    columns = machine_tokens.c["digest", "name", "created", "origin"]
    query = select(*columns).where(machine_tokens.c.user_id == user.id)
    return [Listed(*row) for row in db.execute(query.order_by(columns.created, columns.name))]


def revoke(db: Connection, user: User, token_digest: str) -> None:
    own = machine_tokens.c.user_id == user.id
    db.execute(delete(machine_tokens).where(own, machine_tokens.c.digest == token_digest))


def revoke_all(db: Connection, user: User) -> None:
    db.execute(delete(machine_tokens).where(machine_tokens.c.user_id == user.id))
