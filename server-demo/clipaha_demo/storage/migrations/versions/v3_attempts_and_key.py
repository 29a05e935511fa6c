"""Adds the throttle's counters, and takes the cookie key out of the database.

The TOTP keys are sealed by `sealing.open_key`, when the site next starts and has its key.
"""

from alembic import op
from sqlalchemy import BigInteger, Column, Text

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.drop_column("identity", "secret_key")
    # An exchange's verifier now stands for its user's record.
    op.drop_column("exchanges", "user_id")
    op.drop_column("exchanges", "user_version")
    op.add_column("identity", Column("key_check", Text))
    op.create_table(
        "attempts",
        Column("key", Text, primary_key=True),
        Column("value", BigInteger, nullable=False),
        Column("expires", BigInteger, nullable=False),
    )
