"""The queries that only analyses need."""

from sqlalchemy import Connection, func, select

from lookalike.store.tables import documents, tasks

_IDS_PER_PAGE = 20_000


def ids_after(connection: Connection, collection_id: int, last: str) -> list[str]:
    """The next page of a collection's ids, in order."""
    living = (documents.c.collection_id == collection_id, documents.c.digest.is_not(None))
    query = select(documents.c.id).where(*living, documents.c.id > last).order_by(documents.c.id)
    return list(connection.scalars(query.limit(_IDS_PER_PAGE)))


def count_tasks(connection: Connection, collection_id: int, kind: str) -> int:
    query = select(func.count()).where(tasks.c.collection_id == collection_id, tasks.c.kind == kind)
    return connection.scalar(query) or 0
