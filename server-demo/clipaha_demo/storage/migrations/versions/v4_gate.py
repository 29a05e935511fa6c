"""Adds what the gate keeps: passes, hand-over codes, and the origin that a token opens."""

from alembic import op
from sqlalchemy import BigInteger, Column, ForeignKey, Text

revision = "4"
down_revision = "3"


def _session() -> Column[str]:
    owner = ForeignKey("sessions.digest", ondelete="CASCADE")
    return Column("session", Text, owner, nullable=False, index=True)


def upgrade() -> None:
    op.add_column("machine_tokens", Column("origin", Text))
    op.create_table(
        "passes",
        Column("digest", Text, primary_key=True),
        _session(),
        Column("origin", Text, nullable=False),
    )
    op.create_table(
        "handovers",
        Column("digest", Text, primary_key=True),
        _session(),
        *(Column(name, Text, nullable=False) for name in ("origin", "path", "browser")),
        Column("expires", BigInteger, nullable=False),
    )
