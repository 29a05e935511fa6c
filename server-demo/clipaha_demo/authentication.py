"""The one path by which a password, and a second factor, are accepted."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from flask import request
from sqlalchemy import Connection

from clipaha.flask import ClipahaField
from clipaha_demo import known_browsers, second_factor, visitor
from clipaha_demo.site import site
from clipaha_demo.storage import database, exchanges, recovery_codes, sealing, users
from clipaha_demo.storage.users import User
from clipaha_demo.throttle import Attempt, network


class Refused(Exception):
    """A name, password or code was wrong. Which one is deliberately not said."""


@dataclass(frozen=True)
class Code:
    """The verdict on a second factor, and what accepting it will use up."""

    passed: bool
    totp_step: int | None = None
    recovery_code: str | None = field(default=None, repr=False)


def check_code(db: Connection, user: User, code: str) -> Code:
    """Does the same work for a user with a second factor, one without, and `NOBODY`."""
    typed = second_factor.canonical_code(code)
    if not typed:
        return Code(passed=user.totp_secret is None)
    step = second_factor.fresh_step(_totp_key(user), typed, user.totp_step, site.now())
    recovers = recovery_codes.exists(db, user.id, typed)
    passed = (user.totp_secret is None) | (step is not None) | recovers
    return Code(passed, step, typed if recovers else None)


def _totp_key(user: User) -> str | None:
    """Seals and unseals once for everyone, so that the time does not show who has a key."""
    stand_in = sealing.seal_totp(site.key, user.id, second_factor.STAND_IN_SECRET)
    secret = sealing.unseal_totp(site.key, user.id, user.totp_secret or stand_in)
    return secret if user.totp_secret else None


def guess_at(name: str) -> Attempt:
    """Returns what the throttle counts a password or a code for `name` as."""
    if mark := known_browsers.mark_for(name):
        return Attempt("known", name, mark)
    return Attempt("password", name, network(request.remote_addr))


@dataclass(frozen=True)
class Login:
    """A password and a code that were right when they were checked."""

    user: User
    #: The record to keep, which is a new one if the user moves.
    record: str = field(repr=False)
    code: Code

    @contextmanager
    def transaction(self, *, only_signs_in: bool = False) -> Iterator[Connection]:
        """Yields a transaction in which the user's credentials are still those that were checked.

        Using up the code, moving the user and the caller's own changes commit together or not at
        all. Raises `Refused`.
        """
        user, moves = self.user, self.record != self.user.record
        with site.db.begin() as db:
            if only_signs_in and not moves and user.totp_secret is None:
                # All that a power cut could lose is the session.
                database.commit_without_flush(db)
            if not (users.hold(db, user) and _use_up(db, user, self.code)):
                raise Refused
            if moves:
                users.upgrade(db, user, self.record)
            yield db


def authenticate(name: str, password: ClipahaField, code: str | None = None) -> Login:
    """With no `code` it checks the password alone. Raises `Refused` or `Throttled`."""
    check = _check_proof if site.identity.proof == "spake2plus" else _check_hash
    user, record = check(name, password)
    with site.db.connect() as db:
        verdict = Code(passed=True) if code is None else check_code(db, user, code)
    if record is None or not verdict.passed:
        raise Refused
    site.throttle.forgive(guess_at(name))
    return Login(user, record, verdict)


def _check_hash(name: str, password: ClipahaField) -> tuple[User, str | None]:
    site.throttle.count(guess_at(name))
    with site.db.connect() as db:
        user = users.find(db, name)
    return user, password.verify(user.record)


def _check_proof(name: str, password: ClipahaField) -> tuple[User, str | None]:
    # Throttled at the exchange's first message, which buys exactly one guess.
    with site.db.begin() as db:
        exchange = exchanges.take(db, visitor.browser(), name, site.now())
        user = users.find(db, name)
    return user, user.record if exchange and exchange.proves(user, password.proof) else None


def _use_up(db: Connection, user: User, code: Code) -> bool:
    """False if a simultaneous request used the code first."""
    if code.totp_step is not None:
        return users.advance_totp(db, user, code.totp_step)
    if code.recovery_code is not None:
        return recovery_codes.remove(db, user.id, code.recovery_code)
    return True
