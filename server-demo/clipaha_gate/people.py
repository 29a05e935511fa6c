"""What the commands do to users. Each is one transaction, so it is safe beside a running gate."""

import secrets
from dataclasses import replace

from sqlalchemy import Connection

from clipaha_demo.settings import SetupError
from clipaha_demo.storage import links, users
from clipaha_demo.storage.users import NOBODY, User
from clipaha_gate.origins import Origin

LINK_SECONDS = 24 * 3600
_NO_PASSWORD = "!"


def invite(db: Connection, name: str, gate: Origin, now: int) -> str:
    """Adds a user who has no password yet, and returns the link at which they choose one."""
    if users.find(db, name).has_password:
        raise SetupError(f"{name} already has a password. For a new one, use reset.")
    if users.find(db, name) is NOBODY:
        users.add(db, name, _NO_PASSWORD)
        # SQLite gives a removed user's id to the next. What was checked for them must not fit.
        user = replace(users.find(db, name), version=secrets.randbits(30))
        users.set_password(db, user, _NO_PASSWORD)
    return reset(db, name, gate, now)


def reset(db: Connection, name: str, gate: Origin, now: int) -> str:
    """Returns a link for a new password. The present one works until the link is used."""
    token = links.hand_out(db, _existing(db, name), str(gate), now + LINK_SECONDS)
    return f"{gate}/reset/confirm?token={token}"


def remove(db: Connection, name: str) -> None:
    users.remove(db, _existing(db, name))


def describe(user: User) -> str:
    if not user.has_password:
        return f"{user.username}\tinvited"
    return f"{user.username}\tpassword{' and one-time codes' if user.totp_secret else ''}"


def _existing(db: Connection, name: str) -> User:
    user = users.find(db, name)
    if user is NOBODY:
        raise SetupError(f"There is no user {name}. The command list shows who there is.")
    return user
