"""How many hits were shown, clicked and applied for, by day, profile and position."""

from collections.abc import Mapping

from sqlalchemy import Connection, select
from sqlalchemy.dialects import postgresql, sqlite

from lookalike.store.tables import collections
from lookalike.store.tables import event_counts as table

Cell = tuple[str, str, int]  # a profile, a kind and a position


def add(connection: Connection, collection_id: int, day: int, counts: Mapping[Cell, int]) -> None:
    # This lock waits for no writer of documents, only for the deletion of the collection.
    owner = select(collections.c.id).where(collections.c.id == collection_id)
    if not counts or not connection.scalar(owner.with_for_update(read=True, key_share=True)):
        return
    insert = (sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert)(table)
    increment = insert.on_conflict_do_update(
        index_elements=list(table.primary_key),
        set_={"count": table.c["count"] + insert.excluded["count"]},
    )
    # Every process takes the rows in one order, so none deadlocks.
    rows = [(collection_id, day, *cell, count) for cell, count in sorted(counts.items())]
    connection.execute(increment, [dict(zip(table.c.keys(), row, strict=True)) for row in rows])


def profiles_on(connection: Connection, collection_id: int, day: int) -> set[str]:
    of_day = (table.c.collection_id == collection_id, table.c.day == day)
    return set(connection.scalars(select(table.c.profile).where(*of_day).distinct()))


def between(
    connection: Connection, collection_id: int, first_day: int, last_day: int
) -> list[tuple[int, str, str, int, int]]:
    """Each a day, a profile, a kind, a position and their count."""
    query = select(*table.c["day", "profile", "kind", "position", "count"]).where(
        table.c.collection_id == collection_id, table.c.day.between(first_day, last_day)
    )
    return [tuple(row) for row in connection.execute(query)]
