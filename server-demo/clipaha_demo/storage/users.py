"""Confirmed accounts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, Connection, bindparam, func, insert, select, update

from clipaha import LEVELS, legacy
from clipaha.usertable import NO_PASSWORD, record_kind
from clipaha_demo.storage.tables import users

_NAMES_PER_QUERY = 500


@dataclass(frozen=True)
class User:
    id: int
    username: str
    record: str = field(repr=False)
    kind: str
    version: int
    totp_secret: str | None = field(repr=False)
    totp_step: int


#: Stands in for an unknown user, so that the same checks run. No password matches it.
NOBODY = User(0, "", "", NO_PASSWORD, 0, None, 0)

# Logins run these, and building a statement costs more than running it.
_FIND = select(users).where(users.c.username == bindparam("name"))
_HOLD = (
    update(users)
    .where(users.c.id == bindparam("user"), users.c.version == bindparam("seen"))
    .values(version=users.c.version)
)
_SAMPLES = {
    with_legacy: select(
        *(
            select(users.c.record).where(users.c.kind == kind).limit(1).scalar_subquery()
            for kind in (*LEVELS, *(legacy.FORMATS if with_legacy else ()))
        )
    )
    for with_legacy in (False, True)
}


def find(db: Connection, username: str) -> User:
    """Returns the user of a canonical name, or `NOBODY`."""
    row = db.execute(_FIND, {"name": username}).first()
    return User(*row) if row else NOBODY


def add(db: Connection, username: str, record: str) -> None:
    """Raises `IntegrityError` if the name is taken."""
    db.execute(insert(users), _new_row(username, record))


def add_all(db: Connection, records: Mapping[str, str]) -> list[str]:
    """Adds a user for each name, unless some are taken: then returns those and adds nobody."""
    names = list(records)
    taken: list[str] = []
    for start in range(0, len(names), _NAMES_PER_QUERY):
        batch = names[start : start + _NAMES_PER_QUERY]
        taken += db.scalars(select(users.c.username).where(users.c.username.in_(batch)))
    if names and not taken:
        db.execute(insert(users), [_new_row(*item) for item in records.items()])
    return taken


def hold(db: Connection, user: User) -> bool:
    """Locks the row until the transaction ends. False if the credentials changed since `find`."""
    return db.execute(_HOLD, {"user": user.id, "seen": user.version}).rowcount == 1


def upgrade(db: Connection, user: User, record: str) -> None:
    """Stores a better record of the same password, which ends no session."""
    _update(db, user, **_record_columns(record))


def set_password(db: Connection, user: User, record: str, username: str | None = None) -> None:
    """A new `username` comes with its record, because the name is in the salt."""
    name = username or user.username
    _update(db, user, username=name, version=user.version + 1, **_record_columns(record))


def set_totp(db: Connection, user: User, secret: str | None, step: int = 0) -> None:
    _update(db, user, totp_secret=secret, totp_step=step, version=user.version + 1)


def advance_totp(db: Connection, user: User, step: int) -> bool:
    """False if this step's code, or a later one, has been used."""
    return _update(db, user, users.c.totp_step < step, totp_step=step)


def sample_records(db: Connection, *, with_legacy: bool) -> list[str]:
    """Returns one record of each kind in use, at the cost of one index look-up each."""
    return [record for record in db.execute(_SAMPLES[with_legacy]).one() if record]


def count_kinds(db: Connection) -> Counter[str]:
    rows = db.execute(select(users.c.kind, func.count()).group_by(users.c.kind))
    return Counter(dict(rows.all()))


def _record_columns(record: str) -> dict[str, object]:
    return {"record": record, "kind": record_kind(record)}


def _new_row(username: str, record: str) -> dict[str, object]:
    return {"username": username, "version": 1, "totp_step": 0, **_record_columns(record)}


def _update(db: Connection, user: User, *only_if: ColumnElement[bool], **values: object) -> bool:
    statement = update(users).where(users.c.id == user.id, *only_if).values(**values)
    return db.execute(statement).rowcount == 1
