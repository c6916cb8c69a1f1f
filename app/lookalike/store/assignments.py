"""Which cluster each document of a collection was last in, as the engine encodes it."""

from sqlalchemy import Connection, select

from lookalike.store.database import upsert
from lookalike.store.tables import assignments as table


def get(connection: Connection, collection_id: int) -> bytes | None:
    query = select(table.c.body).where(table.c.collection_id == collection_id)
    body: bytes | None = connection.scalar(query)
    return body


def put(connection: Connection, collection_id: int, body: bytes) -> None:
    upsert(connection, table, [(collection_id, body)])
