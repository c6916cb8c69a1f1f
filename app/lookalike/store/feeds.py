"""Which documents a feed has."""

from collections.abc import Iterator

from sqlalchemy import Connection, select

from lookalike.store.tables import documents as table

_IDS_PER_BATCH = 5000


def members(connection: Connection, collection_id: int, feed: str) -> Iterator[list[str]]:
    """The ids of the feed's documents that are not closed, in batches."""
    query = select(table.c.id).where(
        table.c.collection_id == collection_id, table.c.feed == feed, table.c.closed_at.is_(None)
    )
    with connection.execute(query, execution_options={"yield_per": _IDS_PER_BATCH}) as result:
        yield from map(list, result.scalars().partitions(_IDS_PER_BATCH))
