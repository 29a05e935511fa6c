"""Adds a table's users in short transactions, and lets them all in at once.

SQLite has one writer at a time, so a single transaction would hold up every login. Instead, a user
stays hidden for as long as the `imports` table has the row that their `import_id` names.
"""

import secrets
from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, or_, select, update

from clipaha_demo.storage.tables import imports, users

#: An import that adds no batch for this long was killed, and its users are deleted.
_SILENCE_SECONDS = 120
BATCH = 2000


def begin(db: Connection, now: int) -> int:
    id = secrets.randbits(63)
    db.execute(insert(imports), {"id": id, "expires": now + _SILENCE_SECONDS})
    return id


def renew(db: Connection, id: int, now: int) -> bool:
    """False if the import has been abandoned."""
    running = update(imports).where(imports.c.id == id, imports.c.expires > 0)
    return db.execute(running.values(expires=now + _SILENCE_SECONDS)).rowcount == 1


def finish(db: Connection, id: int) -> bool:
    """Lets the users in. False if the import has been abandoned."""
    running = delete(imports).where(imports.c.id == id, imports.c.expires > 0)
    return db.execute(running).rowcount == 1


def abandon(db: Connection, id: int) -> bool:
    """False if the import has finished."""
    return db.execute(update(imports).where(imports.c.id == id).values(expires=0)).rowcount == 1


def unfinished(db: Connection) -> Sequence[int]:
    return db.scalars(select(imports.c.id)).all()


def give_way_to(db: Connection, address: str) -> None:
    """Abandons an import that holds this address, so that no hidden user blocks a real one."""
    same = or_(users.c.username == address, users.c.address == address)
    holders = select(users.c.import_id).where(same, users.c.import_id.in_(select(imports.c.id)))
    for id in db.scalars(holders).all():
        if abandon(db, id):
            db.execute(delete(users).where(same, users.c.import_id == id))


def delete_abandoned_batch(db: Connection, now: int) -> bool:
    """False once nothing is left to delete."""
    id = db.scalar(select(imports.c.id).where(imports.c.expires <= now))
    if id is None:
        return False
    # The import may have finished or woken since that query. If not, it now never can.
    silent = update(imports).where(imports.c.id == id, imports.c.expires <= now)
    if db.execute(silent.values(expires=0)).rowcount:
        batch = select(users.c.id).where(users.c.import_id == id).limit(BATCH)
        if not db.execute(delete(users).where(users.c.id.in_(batch))).rowcount:
            db.execute(delete(imports).where(imports.c.id == id))
    return True


def taken(db: Connection, names: Sequence[str]) -> set[str]:
    """Returns those of `names` that are some account's name or address."""
    columns = (users.c.username, users.c.address)
    return {name for each in columns for name in db.scalars(select(each).where(each.in_(names)))}
