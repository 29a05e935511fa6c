"""The one path by which a password, and a second factor, are accepted."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from flask import request
from sqlalchemy import Connection

from clipaha.flask import ClipahaField
from clipaha.flask.fields import SentPassword
from clipaha_demo import second_factor, visitor
from clipaha_demo.site import site
from clipaha_demo.storage import database, exchanges, recovery_codes, users
from clipaha_demo.storage.users import User

Password = ClipahaField | SentPassword


class Refused(Exception):
    """A name, password or code was wrong. Which one is deliberately not said."""


@dataclass(frozen=True)
class Code:
    """The verdict on a second factor, and what accepting it will use up."""

    passed: bool
    totp_step: int | None = None
    recovery_code: str | None = None


def check_code(db: Connection, user: User, code: str) -> Code:
    """Does the same work for a user with a second factor, one without, and `NOBODY`."""
    typed = second_factor.canonical_code(code)
    if not typed:
        return Code(passed=user.totp_secret is None)
    step = second_factor.fresh_step(user.totp_secret, typed, user.totp_step, site.now())
    recovers = recovery_codes.exists(db, user.id, typed)
    passed = (user.totp_secret is None) | (step is not None) | recovers
    return Code(passed, step, typed if recovers else None)


@contextmanager
def authenticated(
    username: str,
    password: Password,
    code: str = "",
    *,
    needs_code: bool = True,
    only_signs_in: bool = False,
) -> Iterator[tuple[Connection, User]]:
    """Yields a transaction in which the user's credentials stay as they were when checked.

    Using up the code, upgrading the record and the caller's own changes commit together or not at
    all. Raises `Refused` or `Throttled`.
    """
    with site.db.connect() as db:
        check = _check_proof if site.identity.proof == "spake2plus" else _check_hash
        user, record = check(db, username, password)
        verdict = check_code(db, user, code) if needs_code else Code(passed=True)
        if record is None or not verdict.passed:
            raise Refused
        if only_signs_in and record == user.record and user.totp_secret is None:
            # All that a power cut could lose is the session.
            database.commit_without_flush(db)
        if not (users.hold(db, user) and _use_up(db, user, verdict)):
            raise Refused
        if record != user.record:
            users.upgrade(db, user, record)
        yield db, user
        site.throttle.forgive("password", username, request.remote_addr)
        db.commit()


def _check_hash(db: Connection, username: str, password: Password) -> tuple[User, str | None]:
    site.throttle.count("password", username, request.remote_addr)
    user = users.find(db, username)
    return user, password.verify(user.record)


def _check_proof(db: Connection, username: str, password: Password) -> tuple[User, str | None]:
    # Throttled at the exchange's first message, which buys exactly one guess.
    exchange = exchanges.take(db, visitor.browser(), username, site.now())
    db.commit()
    user = users.find(db, username)
    return user, user.record if exchange and exchange.proves(user, password.proof) else None


def _use_up(db: Connection, user: User, code: Code) -> bool:
    """False if a simultaneous request used the code first."""
    if code.totp_step is not None:
        return users.advance_totp(db, user, code.totp_step)
    if code.recovery_code is not None:
        return recovery_codes.remove(db, user.id, code.recovery_code)
    return True
