"""Which data folder has the database's models."""

from sqlalchemy import Connection, select

from lookalike.store.database import upsert
from lookalike.store.tables import model_folder as table


def get(connection: Connection) -> str | None:
    folder_id: str | None = connection.scalar(select(table.c.folder_id))
    return folder_id


def record(connection: Connection, folder_id: str) -> None:
    upsert(connection, table, [(1, folder_id)])
