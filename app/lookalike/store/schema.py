"""Bringing a database up to an Alembic revision."""

from importlib.resources import files

from sqlalchemy import Connection, inspect, text

from lookalike.errors import Conflict
from lookalike.store.database import Database

_MIGRATIONS = files("lookalike_migrations")
_LOCK = 0x100CA11CE


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def migrate(database: Database, wanted: str | None = None) -> None:
    """To the newest revision, unless another is wanted."""
    # A revision's file name starts with its id, which spares most starts the import of Alembic.
    names = [file.name for file in (_MIGRATIONS / "versions").iterdir()]
    revisions = sorted(name.partition("_")[0] for name in names if name.endswith(".py"))
    wanted = wanted or revisions[-1]
    with database.read() as connection:
        current = revision_of(connection)
    for revision in (current, wanted):
        if revision is not None and revision not in revisions:
            raise Conflict(
                f"The database has revision {revision}, from a newer Lookalike; upgrade this one"
            )
    if current == wanted:
        return

    from alembic import command
    from alembic.config import Config

    with database.write() as connection:
        if not database.is_sqlite:
            connection.execute(text(f"SELECT pg_advisory_xact_lock({_LOCK})"))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, wanted)
