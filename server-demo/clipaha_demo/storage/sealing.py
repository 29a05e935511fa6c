"""Ties the database to the site's key, under which it keeps each user's TOTP key."""

from pathlib import Path

from sqlalchemy import Connection, Engine, select, update

from clipaha_demo.key import Key, make_key_file, read_key
from clipaha_demo.settings import SetupError
from clipaha_demo.storage import serving_lock
from clipaha_demo.storage.database import under_startup_lock
from clipaha_demo.storage.tables import identity, users

_SEALED = "sealed:"
_ADVICE = "Restore the key, name it with --key-file, or run forget-key if it is lost."


def seal_totp(key: Key, user_id: int, secret: str) -> str:
    """The result opens in no other user's row."""
    return _SEALED + key.seal(f"totp of {user_id}", secret).hex()


def unseal_totp(key: Key, user_id: int, stored: str) -> str | None:
    """Returns None if the key that sealed it was lost."""
    return key.unseal(f"totp of {user_id}", bytes.fromhex(stored.removeprefix(_SEALED)))


def open_key(engine: Engine, file: Path) -> Key:
    """Returns the database's key, which it is given at its first start. Raises `SetupError`."""
    try:
        with under_startup_lock(engine) as db:
            expected = db.scalar(select(identity.c.key_check))
            key = _adopt(db, file) if expected is None else read_key(file)
    except OSError as error:
        advice = _ADVICE if expected else "Name a place for it with --key-file."
        raise SetupError(f"The key {file} cannot be opened: {error.strerror}. {advice}") from None
    if expected not in (None, _check_value(key)):
        raise SetupError(f"The key {file} is not this database's. {_ADVICE}")
    if engine.name == "sqlite":
        # Until then the files hold the pages as they were before sealing.
        with engine.connect() as db:
            db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    return key


def forget_key(engine: Engine) -> None:
    """Has the next start adopt another key. Raises `SetupError`."""
    with under_startup_lock(engine) as db:
        if serving_lock.is_held(db):
            raise SetupError("The site is running on this data. Stop it first.")
        db.execute(update(identity).values(key_check=None))


def _adopt(db: Connection, file: Path) -> Key:
    """The file comes first and the rest is one transaction, so a kill loses nothing."""
    if not file.exists():
        make_key_file(file)
    key = read_key(file)
    clear = select(users.c.id, users.c.totp_secret).where(~users.c.totp_secret.startswith(_SEALED))
    for id, secret in db.execute(clear).all():
        sealed = seal_totp(key, id, secret)
        db.execute(update(users).where(users.c.id == id).values(totp_secret=sealed))
    db.execute(update(identity).values(key_check=_check_value(key)))
    return key


def _check_value(key: Key) -> str:
    return key.derive("check").hex()
