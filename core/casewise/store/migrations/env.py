"""Alembic runs on the connection that the store hands it, inside the store's transaction."""

from alembic import context

from casewise.store.tables import Row

context.configure(
    connection=context.config.attributes["connection"], target_metadata=Row.metadata, render_as_batch=True
)
context.run_migrations()
