"""Bringing a database up to the newest Alembic revision."""

from importlib.resources import files

from sqlalchemy import inspect, text

from lookalike.errors import Conflict
from lookalike.store.database import Database

_MIGRATIONS = files("lookalike_migrations")
_LOCK = 0x100CA11CE


def migrate(database: Database) -> None:
    # A revision's file name starts with its id. Reading those spares most starts the import of Alembic.
    names = [file.name for file in (_MIGRATIONS / "versions").iterdir()]
    revisions = sorted(name.partition("_")[0] for name in names if name.endswith(".py"))
    with database.read() as connection:
        versioned = inspect(connection).has_table("alembic_version")
        current = (
            connection.scalar(text("SELECT version_num FROM alembic_version"))
            if versioned
            else None
        )
    if current == revisions[-1]:
        return
    if current is not None and current not in revisions:
        raise Conflict(
            f"The database has revision {current}, from a newer Lookalike; upgrade this one"
        )

    from alembic import command
    from alembic.config import Config

    with database.write() as connection:
        if not database.is_sqlite:
            connection.execute(text(f"SELECT pg_advisory_xact_lock({_LOCK})"))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
