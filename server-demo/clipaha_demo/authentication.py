"""The one path by which a password, and a second factor, are accepted."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from flask import request, session
from sqlalchemy import Connection

from clipaha.flask import ClipahaField, current_clipaha
from clipaha_demo import known_browsers, second_factor, visitor
from clipaha_demo.site import site
from clipaha_demo.storage import database, recovery_codes, sealing, users
from clipaha_demo.storage.users import User
from clipaha_demo.throttle import Attempt, network
from clipaha_demo.visitor import AWAITS_CODE

#: How long a right password waits for its one-time code.
CODE_WAIT_SECONDS = 300


class Refused(Exception):
    """A name, password or code was wrong, or has changed since it was checked."""


@dataclass(frozen=True)
class Code:
    """The verdict on a second factor, and what accepting it will use up."""

    passed: bool
    totp_step: int | None = None
    recovery_code: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Login:
    """A password, and perhaps a code, that were right when they were checked."""

    user: User
    #: The record to keep, which is a new one if the user moves.
    record: str = field(repr=False)
    code: Code = Code(passed=True)

    @contextmanager
    def transaction(self, *, only_signs_in: bool = False) -> Iterator[Connection]:
        """Yields a transaction in which the user's credentials are still those that were checked.

        Using up the code, storing the record and the caller's own changes commit together or not at
        all. Only then is the password reported accepted. Raises `Refused`.
        """
        user, changed = self.user, self.record != self.user.record
        with site.db.begin() as db:
            if only_signs_in and not changed and user.totp_secret is None:
                # All that a power cut could lose is the session.
                database.commit_without_flush(db)
            if not (users.hold(db, user) and _use_up(db, user, self.code)):
                raise Refused
            if changed:
                users.replace_record(db, user, self.record)
            yield db
            stored = users.find_by_id(db, user.id).record
        _report_accepted(stored)

    def await_code(self) -> None:
        """Keeps the login in the cookie, sealed, for `authenticate_code`. It opens nothing yet."""
        user = self.user
        moves_to = self.record if self.record != user.record else None
        state = [user.id, user.version, moves_to, site.now() + CODE_WAIT_SECONDS]
        session[AWAITS_CODE] = site.key.seal(AWAITS_CODE, json.dumps(state))
        _report_accepted(user.record)


def authenticate(name: str, password: ClipahaField, code: str | None = None) -> Login:
    """With no `code` it checks the password alone. Raises `Refused` or `Throttled`."""
    attempt = guess_at(name)
    # A SPAKE2+ exchange was counted at its first message, which buys exactly one guess.
    if site.identity.proof == "none":
        site.throttle.count(attempt)
    with site.db.connect() as db:
        user = users.find(db, name)
    record = password.verify(user.record, names=user.names)
    verdict = Code(passed=True) if code is None else check_code(user, code)
    if record is None:
        current_clipaha().report(False)
    elif code:
        _limit_codes(user, verdict)
    if record is None or not verdict.passed:
        raise Refused
    site.throttle.forgive(attempt)
    return Login(user, record, verdict)


def reauthenticate(password: ClipahaField, code: str | None = None) -> Login:
    """`authenticate` for the signed-in user, who must be as the session found them."""
    user = visitor.signed_in().user
    login = authenticate(user.username, password, code)
    if (login.user.id, login.user.version) != (user.id, user.version):
        raise Refused
    return login


def awaiting_code() -> Login | None:
    """Returns the login that `await_code` kept, unless it is too old or the credentials changed."""
    state = site.key.unseal(AWAITS_CODE, session[AWAITS_CODE]) if AWAITS_CODE in session else None
    if state is None:
        return None
    id, version, moves_to, expires = json.loads(state)
    with site.db.connect() as db:
        user = users.find_by_id(db, id)
    if user.version != version or expires <= site.now():
        return None
    return Login(user, moves_to or user.record, Code(passed=False))


def authenticate_code(waiting: Login, code: str) -> Login:
    """Completes a login that was `awaiting_code`. Raises `Refused` or `Throttled`."""
    attempt = guess_at(waiting.user.username)
    site.throttle.count(attempt)
    verdict = check_code(waiting.user, code)
    _limit_codes(waiting.user, verdict)
    if not verdict.passed:
        raise Refused
    site.throttle.forgive(attempt)
    return Login(waiting.user, waiting.record, verdict)


def guess_at(name: str) -> Attempt:
    """Returns what the throttle counts a password or a code for `name` as."""
    if mark := known_browsers.mark_for(name):
        return Attempt("known", name, mark)
    return Attempt("password", name, network(request.remote_addr))


def check_code(user: User, code: str) -> Code:
    """Does the same work for a user with a second factor, one without, and `NOBODY`."""
    typed = second_factor.canonical_code(code)
    if not typed:
        return Code(passed=user.totp_secret is None)
    step = second_factor.fresh_step(_totp_key(user), typed, user.totp_step, site.now())
    with site.db.connect() as db:
        recovers = recovery_codes.exists(db, user.id, typed)
    passed = (user.totp_secret is None) | (step is not None) | recovers
    return Code(passed, step, typed if recovers else None)


def _limit_codes(user: User, verdict: Code) -> None:
    """Bounds the guesses of whoever has the password. Raises `Throttled`, also for a right code.

    The count belongs to the app's key, so all of the user's names share it and no reset clears it.
    A recovery code is beyond guessing, and still lets the owner in.
    """
    if user.totp_secret is None or verdict.recovery_code is not None:
        return
    attempt = Attempt("code", user.totp_secret, "")
    site.throttle.count(attempt)
    if verdict.passed:
        site.throttle.forgive(attempt)


def _totp_key(user: User) -> str | None:
    """Seals and unseals once for everyone, so that the time does not show who has a key."""
    stand_in = sealing.seal_totp(site.key, user.id, second_factor.STAND_IN_SECRET)
    secret = sealing.unseal_totp(site.key, user.id, user.totp_secret or stand_in)
    return secret if user.totp_secret else None


def _use_up(db: Connection, user: User, code: Code) -> bool:
    """False for a code that has not passed, or that a simultaneous request used first."""
    if code.totp_step is not None:
        return users.advance_totp(db, user, code.totp_step)
    if code.recovery_code is not None:
        return recovery_codes.remove(db, user.id, code.recovery_code)
    return code.passed


def _report_accepted(stored: str) -> None:
    clipaha = current_clipaha()
    clipaha.report(True, moved=clipaha.site.has_moved(stored))
