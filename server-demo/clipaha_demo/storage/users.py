"""Confirmed accounts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, Connection, exists, func, insert, select, update

from clipaha import LEVELS
from clipaha._cli.tables.survey import NO_PASSWORD, TableAccount, record_kind
from clipaha._internal.server import old_formats
from clipaha_demo.storage import imports, tables
from clipaha_demo.storage.tables import users


@dataclass(frozen=True)
class User:
    id: int
    username: str
    record: str = field(repr=False)
    kind: str
    version: int
    #: As `sealing.seal_totp` returned it.
    totp_secret: str | None = field(repr=False)
    totp_step: int
    #: None if mail goes to the username.
    address: str | None = None

    @property
    def names(self) -> list[str]:
        return [self.username]


class AddressTaken(Exception):
    """The name is where an imported user's mail goes, which no constraint can tell."""


#: Stands in for an unknown user, so that the same checks run. No password matches it.
NOBODY = User(0, "", "", NO_PASSWORD, 0, None, 0)

_NEW = {"version": 1, "totp_step": 0}
USER_COLUMNS = users.c[tuple(User.__annotations__)]
_VISIBLE = ~exists().where(tables.imports.c.id == users.c.import_id)
_SAMPLES = {
    with_legacy: select(
        *(
            select(users.c.record).where(users.c.kind == kind).limit(1).scalar_subquery()
            for kind in (*LEVELS, *(old_formats.FORMATS if with_legacy else ()))
        )
    )
    for with_legacy in (False, True)
}


def find(db: Connection, username: str) -> User:
    """Returns the user of a canonical name, or `NOBODY`."""
    row = db.execute(select(*USER_COLUMNS).where(users.c.username == username, _VISIBLE)).first()
    return User(*row) if row else NOBODY


def find_by_address(db: Connection, address: str) -> User:
    """Returns the user whose mail goes to a canonical address, or `NOBODY`."""
    by_name = (users.c.username == address) & users.c.address.is_(None)
    query = select(*USER_COLUMNS).where(by_name | (users.c.address == address), _VISIBLE)
    row = db.execute(query.order_by(users.c.id)).first()
    return User(*row) if row else NOBODY


def add(db: Connection, username: str, record: str) -> None:
    """Raises `IntegrityError` if the name is taken, and `AddressTaken`."""
    _clear_name(db, username, NOBODY)
    db.execute(insert(users), {"username": username, **_NEW, **_record_columns(record)})


def add_hidden(db: Connection, import_id: int, accounts: Iterable[TableAccount]) -> None:
    """Adds one batch of an import. Raises `IntegrityError` if a name or an address is taken."""
    rows = [
        {"username": username, "record": record, "kind": kind, "address": address}
        for _, username, record, kind, address, _ in accounts
    ]
    db.execute(insert(users).values(**_NEW, import_id=import_id), rows)


def hold(db: Connection, user: User) -> bool:
    """Locks the row until the transaction ends. False if the credentials changed since `find`."""
    return _update(db, user, users.c.version == user.version, version=user.version)


def upgrade(db: Connection, user: User, record: str) -> None:
    """Stores a better record of the same password, which ends no session."""
    _update(db, user, **_record_columns(record))


def set_password(db: Connection, user: User, record: str, username: str | None = None) -> None:
    """A new `username` comes with its record, because the name is in the salt. Raises as `add`."""
    if username:
        _clear_name(db, username, user)
        _update(db, user, username=username, address=None)
    _update(db, user, version=user.version + 1, **_record_columns(record))


def set_totp(db: Connection, user: User, sealed: str | None, step: int = 0) -> None:
    _update(db, user, totp_secret=sealed, totp_step=step, version=user.version + 1)


def advance_totp(db: Connection, user: User, step: int) -> bool:
    """False if this step's code, or a later one, has been used."""
    return _update(db, user, users.c.totp_step < step, totp_step=step)


def sample_records(db: Connection, *, with_legacy: bool) -> list[str]:
    """Returns one record of each kind in use, at the cost of one index look-up each.

    The users of an unfinished import count too, because passing over them would take a scan.
    """
    return [record for record in db.execute(_SAMPLES[with_legacy]).one() if record]


def any_legacy(db: Connection) -> bool:
    return any(map(old_formats.identify, sample_records(db, with_legacy=True)))


def count_kinds(db: Connection) -> Counter[str]:
    rows = db.execute(select(users.c.kind, func.count()).where(_VISIBLE).group_by(users.c.kind))
    return Counter(dict(rows.all()))


def _clear_name(db: Connection, username: str, user: User) -> None:
    imports.give_way_to(db, username)
    if db.scalar(select(exists().where(users.c.address == username, users.c.id != user.id))):
        raise AddressTaken


def _record_columns(record: str) -> dict[str, object]:
    return {"record": record, "kind": record_kind(record)}


def _update(db: Connection, user: User, *only_if: ColumnElement[bool], **values: object) -> bool:
    statement = update(users).where(users.c.id == user.id, *only_if).values(**values)
    return db.execute(statement).rowcount == 1
