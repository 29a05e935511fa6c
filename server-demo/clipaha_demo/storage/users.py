"""Confirmed accounts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, update

from clipaha._cli.tables.survey import NO_PASSWORD, TableAccount, record_kind
from clipaha._internal.scheme.hashing import LEVELS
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
        """What the user can sign in as, the main name first."""
        return [self.username, self.address] if self.address else [self.username]

    @property
    def has_password(self) -> bool:
        return self.kind != NO_PASSWORD

    @property
    def is_legacy(self) -> bool:
        return self.kind in old_formats.FORMATS

    def at_address(self, address: str) -> "User":
        """Returns the user after a change of address. A username stays, unless mail went there."""
        if address == self.username or (self.address is None and "@" in self.username):
            return replace(self, username=address, address=None)
        return replace(self, address=address)


class AddressTaken(Exception):
    """The name is another user's username or address, which no one constraint can tell."""


#: Stands in for an unknown user, so that the same checks run. No password matches it.
NOBODY = User(0, "", "", NO_PASSWORD, 0, None, 0)

_NEW = {"version": 1, "totp_step": 0}
USER_COLUMNS = users.c[tuple(User.__annotations__)]
_VISIBLE = ~exists().where(tables.imports.c.id == users.c.import_id)
_KINDS = (*LEVELS, *old_formats.FORMATS)
_SAMPLES = select(
    *(
        select(users.c.record).where(users.c.kind == kind).limit(1).scalar_subquery()
        for kind in _KINDS
    )
)


def find(db: Connection, name: str) -> User:
    """Returns the user who signs in with a canonical username or address, or `NOBODY`."""
    return _first(db, _is_named(name))


def find_by_id(db: Connection, id: int) -> User:
    return _first(db, users.c.id == id)


def find_by_address(db: Connection, address: str) -> User:
    """Returns the user whose mail goes to a canonical address, or `NOBODY`."""
    by_name = (users.c.username == address) & users.c.address.is_(None)
    return _first(db, by_name | (users.c.address == address))


def add(db: Connection, username: str, record: str) -> None:
    """Raises `AddressTaken`, or in a race for the name `IntegrityError`."""
    _clear_name(db, username, NOBODY)
    db.execute(insert(users), {"username": username, **_NEW, **_record_columns(record)})


def add_hidden(db: Connection, import_id: int, accounts: Iterable[TableAccount]) -> None:
    """Adds one batch of an import. Raises `IntegrityError` if a name or an address is taken."""
    rows = [
        {"username": username, "record": record, "kind": kind, "address": address}
        for _, username, record, kind, address, _ in accounts
    ]
    db.execute(insert(users).values(**_NEW, import_id=import_id), rows)


def remove(db: Connection, user: User) -> None:
    """Their sessions, tokens, codes and links go with them."""
    db.execute(delete(users).where(users.c.id == user.id))


def everyone(db: Connection) -> list[User]:
    query = select(*USER_COLUMNS).where(_VISIBLE).order_by(users.c.username)
    return [User(*row) for row in db.execute(query)]


def hold(db: Connection, user: User) -> bool:
    """Locks the row until the transaction ends. False if the credentials changed since `find`."""
    return _update(db, user, users.c.version == user.version, version=user.version)


def replace_record(db: Connection, user: User, record: str) -> None:
    """Stores a better record of the same password, if the one that was read is still there."""
    _update(db, user, users.c.record == user.record, **_record_columns(record))


def set_password(db: Connection, user: User, record: str) -> None:
    _update(db, user, version=user.version + 1, **_record_columns(record))


def set_names(db: Connection, user: User) -> None:
    """Stores the names that `user` has, which need a record of their own. Raises as `add`."""
    _clear_name(db, user.names[-1], user)
    _update(db, user, username=user.username, address=user.address)


def set_totp(db: Connection, user: User, sealed: str | None, step: int = 0) -> None:
    _update(db, user, totp_secret=sealed, totp_step=step, version=user.version + 1)


def advance_totp(db: Connection, user: User, step: int) -> bool:
    """False if this step's code, or a later one, has been used."""
    return _update(db, user, users.c.totp_step < step, totp_step=step)


def sample_records(db: Connection) -> dict[str, str]:
    """Returns one record of each kind in use, at the cost of one index look-up each.

    The users of an unfinished import count too, because passing over them would take a scan.
    """
    samples = zip(_KINDS, db.execute(_SAMPLES).one(), strict=True)
    return {kind: record for kind, record in samples if record}


def spread_of(db: Connection, kinds: Iterable[str]) -> list[tuple[str, str]]:
    """Returns the kind and record of up to a thousand users of `kinds`, from all over the table."""
    query = select(users.c.kind, users.c.record).where(users.c.kind.in_(kinds))
    rows = db.execute(query.order_by(users.c.id % 997, users.c.id).limit(1000))
    return [(kind, record) for kind, record in rows]


def any_legacy(db: Connection) -> bool:
    return any(kind in old_formats.FORMATS for kind in sample_records(db))


def count_kinds(db: Connection) -> Counter[str]:
    rows = db.execute(select(users.c.kind, func.count()).where(_VISIBLE).group_by(users.c.kind))
    return Counter(dict(rows.all()))


def _is_named(name: str) -> ColumnElement[bool]:
    return (users.c.username == name) | (users.c.address == name)


def _first(db: Connection, condition: ColumnElement[bool]) -> User:
    row = db.execute(select(*USER_COLUMNS).where(condition, _VISIBLE).order_by(users.c.id)).first()
    return User(*row) if row else NOBODY


def _clear_name(db: Connection, name: str, user: User) -> None:
    imports.give_way_to(db, name)
    if db.scalar(select(exists().where(_is_named(name), users.c.id != user.id))):
        raise AddressTaken


def _record_columns(record: str) -> dict[str, object]:
    return {"record": record, "kind": record_kind(record)}


def _update(db: Connection, user: User, *only_if: ColumnElement[bool], **values: object) -> bool:
    statement = update(users).where(users.c.id == user.id, *only_if).values(**values)
    return db.execute(statement).rowcount == 1
