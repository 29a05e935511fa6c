"""Single-use codes for a user who has lost the authenticator."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select

from clipaha_demo.storage.tables import digest, recovery_codes


def replace_all(db: Connection, user_id: int, codes: Iterable[str] = ()) -> None:
    db.execute(delete(recovery_codes).where(recovery_codes.c.user_id == user_id))
    for code in codes:
        db.execute(insert(recovery_codes), {"digest": _digest(user_id, code), "user_id": user_id})


def exists(db: Connection, user_id: int, code: str) -> bool:
    return _count(db, recovery_codes.c.digest == _digest(user_id, code)) == 1


def remove(db: Connection, user_id: int, code: str) -> bool:
    """False if the code was not there."""
    statement = delete(recovery_codes).where(recovery_codes.c.digest == _digest(user_id, code))
    return db.execute(statement).rowcount == 1


def remaining(db: Connection, user_id: int) -> int:
    return _count(db, recovery_codes.c.user_id == user_id)


def _digest(user_id: int, code: str) -> str:
    # With the user in it, a code fits no other account and a guess tests no other's codes.
    return digest(f"{user_id} {code}")


def _count(db: Connection, condition: ColumnElement[bool]) -> int:
    return db.execute(select(func.count()).where(condition)).scalar_one()
