"""A pass is an origin's own cookie. A browser gets it for a one-time code from the gate."""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select

from clipaha_demo.storage.tables import digest, handovers, passes, sessions, users
from clipaha_gate.origins import Origin

CODE_SECONDS = 60


class Errand(NamedTuple):
    """Where a browser was going when it was sent to the gate."""

    origin: str
    #: With its query, as the browser sent it.
    path: str
    #: The digest of a secret that the browser holds in a cookie of that origin.
    browser: str


def issue_code(db: Connection, session_token: str, errand: Errand, now: int) -> str:
    code = secrets.token_urlsafe(32)
    row = {"digest": digest(code), "session": digest(session_token), "expires": now + CODE_SECONDS}
    db.execute(insert(handovers), {**row, **errand._asdict()})
    return code


def unused_codes(db: Connection, session_token: str, errand: Errand, now: int) -> int:
    own = (handovers.c.session == digest(session_token), handovers.c.origin == errand.origin)
    return db.execute(select(func.count()).where(*own, handovers.c.expires > now)).scalar_one()


def use_code(db: Connection, code: str, now: int) -> tuple[str, Errand] | None:
    """Returns the code's session and errand. The code is gone, whatever the caller decides."""
    running = (handovers.c.digest == digest(code), handovers.c.expires > now)
    columns = handovers.c[("session", *Errand._fields)]
    row = db.execute(delete(handovers).where(*running).returning(*columns)).first()
    return (row[0], Errand(*row[1:])) if row else None


def issue_pass(db: Connection, session: str, origin: Origin) -> str:
    token = secrets.token_urlsafe(32)
    db.execute(insert(passes), {"digest": digest(token), "session": session, "origin": str(origin)})
    return token


def holder(db: Connection, token: str, origin: Origin, now: int) -> str | None:
    """Returns the name of the user whose pass for `origin` this is."""
    query = select(users.c.username).join_from(passes, sessions).join(users)
    opens = (passes.c.digest == digest(token), passes.c.origin == str(origin))
    username: str | None = db.scalar(query.where(*opens, sessions.c.expires > now))
    return username
