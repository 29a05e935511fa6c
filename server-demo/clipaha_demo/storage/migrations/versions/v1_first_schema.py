"""The first schema."""

from alembic import op
from sqlalchemy import BigInteger, Column, ForeignKey, Integer, Text

revision = "1"
down_revision = None


def _owner(*, nullable: bool = False) -> Column[int]:
    user = ForeignKey("users.id", ondelete="CASCADE")
    return Column("user_id", Integer, user, nullable=nullable, index=True)


def _text(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names]


def _key(name: str) -> Column[str]:
    return Column(name, Text, primary_key=True)


def _time(name: str) -> Column[int]:
    return Column(name, BigInteger, nullable=False)


def upgrade() -> None:
    op.create_table("identity", _key("id"), *_text("level", "proof", "secret_key"))
    op.create_table(
        "users",
        Column("id", Integer, primary_key=True),
        Column("username", Text, nullable=False, unique=True),
        *_text("record"),
        Column("kind", Text, nullable=False, index=True),
        Column("version", Integer, nullable=False),
        Column("totp_secret", Text),
        _time("totp_step"),
    )
    op.create_table("recovery_codes", _key("digest"), _owner())
    op.create_table("machine_tokens", _key("digest"), _owner(), *_text("name"), _time("created"))
    op.create_table(
        "sessions",
        _key("digest"),
        _owner(),
        Column("machine_token", Text, ForeignKey("machine_tokens.digest", ondelete="CASCADE")),
        _time("expires"),
    )
    op.create_table(
        "links",
        Column("id", Integer, primary_key=True),
        *_text("purpose", "username", "origin"),
        _owner(nullable=True),
        Column("user_version", Integer),
        Column("record", Text),
        Column("browser", Text),
        Column("digest", Text, unique=True),
        Column("send_at", BigInteger, index=True),
        _time("expires"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "exchanges",
        _key("key"),
        Column("user_id", Integer, nullable=False),
        Column("user_version", Integer, nullable=False),
        *_text("client_verifier"),
        Column("server_confirmation", Text),
        _time("expires"),
    )
