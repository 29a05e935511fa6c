"""Indexes sessions by machine token, and adds addresses, unfinished imports and replies."""

from alembic import op
from sqlalchemy import BigInteger, Column, LargeBinary, Text, text

revision = "2"
down_revision = "1"


def _index_where_set(table: str, column: str, *, unique: bool = False) -> None:
    is_set = text(f"{column} IS NOT NULL")
    name = f"ix_{table}_{column}"
    op.create_index(
        name, table, [column], unique=unique, sqlite_where=is_set, postgresql_where=is_set
    )


def upgrade() -> None:
    _index_where_set("sessions", "machine_token")
    op.add_column("users", Column("address", Text))
    _index_where_set("users", "address", unique=True)
    op.add_column("users", Column("import_id", BigInteger))
    _index_where_set("users", "import_id")
    op.create_table(
        "imports",
        Column("id", BigInteger, primary_key=True, autoincrement=False),
        Column("expires", BigInteger, nullable=False),
    )
    op.create_table(
        "replies",
        Column("digest", Text, primary_key=True),
        Column("sealed", LargeBinary),
        Column("expires", BigInteger, nullable=False),
    )
