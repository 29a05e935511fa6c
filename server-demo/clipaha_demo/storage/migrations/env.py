"""Alembic's entry point. `open_database` passes in a connection, already locked."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
