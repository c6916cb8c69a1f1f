"""What only imports ask of the documents."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, select

from lookalike.store.tables import documents as table

_IDS_PER_BATCH = 5000


def members(connection: Connection, collection_id: int, feed: str) -> Iterator[list[str]]:
    """The ids of a feed's documents, in batches."""
    query = select(table.c.id).where(table.c.collection_id == collection_id, table.c.feed == feed)
    with connection.execute(query, execution_options={"yield_per": _IDS_PER_BATCH}) as result:
        yield from map(list, result.scalars().partitions(_IDS_PER_BATCH))


def digests(connection: Connection, collection_id: int, ids: Sequence[str]) -> dict[str, int]:
    """Of those of a batch of documents that exist."""
    query = select(table.c.id, table.c.digest).where(table.c.collection_id == collection_id)
    rows = connection.execute(query.where(table.c.id.in_(ids), table.c.digest.is_not(None)))
    return {document_id: digest for document_id, digest in rows if digest is not None}
