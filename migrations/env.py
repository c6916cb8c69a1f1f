"""Runs revisions on the service's connection, or for `alembic` on the configured database."""

from alembic import context

from lookalike.config import load_config
from lookalike.store.database import Connection, Database
from lookalike.store.tables import metadata


def run(connection: Connection) -> None:
    context.configure(
        connection, target_metadata=metadata, render_as_batch=True, transactional_ddl=True
    )
    context.run_migrations()


if "connection" in context.config.attributes:
    run(context.config.attributes["connection"])
else:
    config = load_config()
    config.data_dir.mkdir(parents=True, exist_ok=True)
    with Database(config.url).write() as own_connection:
        run(own_connection)
