"""The present schema. A change here needs a new file in migrations/versions."""

import hashlib
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()


def digest(secret: str) -> str:
    """Random secrets are stored and looked up as this, so a copy of the data opens nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()


def _user_id(*, nullable: bool = False) -> Column[int]:
    owner = ForeignKey("users.id", ondelete="CASCADE")
    return Column("user_id", Integer, owner, nullable=nullable, index=True)


def _index_where_set(column: Column[Any], *, unique: bool = False) -> None:
    """Most rows have no value in these columns, and cost such an index nothing."""
    is_set = column.is_not(None)
    Index(None, column, unique=unique, sqlite_where=is_set, postgresql_where=is_set)


identity = Table(
    "identity",
    metadata,
    Column("id", Text, primary_key=True),
    Column("level", Text, nullable=False),
    Column("proof", Text, nullable=False),
    # Tells the site's key from another. Null until the site has been given one.
    Column("key_check", Text),
)

users = Table(
    "users",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("username", Text, nullable=False, unique=True),
    Column("record", Text, nullable=False),
    # The record's level or legacy format, indexed to find quickly who is still to move.
    Column("kind", Text, nullable=False, index=True),
    # Rises with each change of credentials, which voids whatever was checked before it.
    Column("version", Integer, nullable=False),
    # Sealed under the site's key.
    Column("totp_secret", Text),
    Column("totp_step", BigInteger, nullable=False),
    # An imported user's second name, to which their mail goes.
    Column("address", Text),
    Column("import_id", BigInteger),
)
_index_where_set(users.c.address, unique=True)
_index_where_set(users.c.import_id)

# Imports that have not finished, whose users are hidden.
imports = Table(
    "imports",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    # Zero once abandoned.
    Column("expires", BigInteger, nullable=False),
)

recovery_codes = Table(
    "recovery_codes", metadata, Column("digest", Text, primary_key=True), _user_id()
)

machine_tokens = Table(
    "machine_tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    _user_id(),
    Column("name", Text, nullable=False),
    Column("created", BigInteger, nullable=False),
    # The one origin behind the gate that it opens.
    Column("origin", Text),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    _user_id(),
    Column("machine_token", Text, ForeignKey("machine_tokens.digest", ondelete="CASCADE")),
    Column("expires", BigInteger, nullable=False),
)
_index_where_set(sessions.c.machine_token)


def _session() -> Column[str]:
    owner = ForeignKey("sessions.digest", ondelete="CASCADE")
    return Column("session", Text, owner, nullable=False, index=True)


# The gate's cookies for protected origins. Each lasts as long as the session that it came from.
passes = Table(
    "passes",
    metadata,
    Column("digest", Text, primary_key=True),
    _session(),
    Column("origin", Text, nullable=False),
)

# The one-time codes that a browser takes from the gate to an origin, and exchanges for a pass.
handovers = Table(
    "handovers",
    metadata,
    Column("digest", Text, primary_key=True),
    _session(),
    Column("origin", Text, nullable=False),
    Column("path", Text, nullable=False),
    Column("browser", Text, nullable=False),
    Column("expires", BigInteger, nullable=False),
)

links = Table(
    "links",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("purpose", Text, nullable=False),
    Column("username", Text, nullable=False),
    Column("origin", Text, nullable=False),
    _user_id(nullable=True),
    Column("user_version", Integer),
    Column("record", Text),
    Column("browser", Text),
    Column("digest", Text, unique=True),
    # Null once sent.
    Column("send_at", BigInteger, index=True),
    Column("expires", BigInteger, nullable=False),
    # SQLite would otherwise give a used link's id to the next one, while a worker still holds it.
    sqlite_autoincrement=True,
)

replies = Table(
    "replies",
    metadata,
    Column("digest", Text, primary_key=True),
    # Null while the first press is being answered.
    Column("sealed", LargeBinary),
    Column("expires", BigInteger, nullable=False),
)

attempts = Table(
    "attempts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
    Column("expires", BigInteger, nullable=False),
)

exchanges = Table(
    "exchanges",
    metadata,
    Column("key", Text, primary_key=True),
    Column("client_verifier", Text, nullable=False),
    Column("server_confirmation", Text),
    Column("expires", BigInteger, nullable=False),
)
