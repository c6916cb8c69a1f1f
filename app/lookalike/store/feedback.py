"""What users viewed, liked, applied for and disliked: the latest time of each."""

from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, Connection, bindparam, delete, select

from lookalike.store.database import upsert
from lookalike.store.tables import feedback as table


def record(
    connection: Connection, collection_id: int, events: Sequence[tuple[str, str, str, float]]
) -> None:
    """Each event is a user, a document id, a kind and a time."""
    upsert(
        connection,
        table,
        [(collection_id, *event) for event in events],
        "excluded.at > feedback.at",
    )


def history(
    connection: Connection, collection_id: int, user: str, most: int | None = None
) -> list[tuple[str, str, float]]:
    """Document ids, kinds and times, newest first."""
    query = select(table.c.document_id, table.c.kind, table.c.at).where(_of(collection_id, user))
    rows = connection.execute(query.order_by(table.c.at.desc(), table.c.document_id).limit(most))
    return [(document_id, kind, at) for document_id, kind, at in rows]


def forget(
    connection: Connection, collection_id: int, user: str, ids: Iterable[str] | None = None
) -> None:
    """What the user did with these documents; by default, with any."""
    query = delete(table).where(_of(collection_id, user))
    if ids is None:
        connection.execute(query)
    elif values := [{"document": key} for key in ids]:
        connection.execute(query.where(table.c.document_id == bindparam("document")), values)


def _of(collection_id: int, user: str) -> ColumnElement[bool]:
    return (table.c.collection_id == collection_id) & (table.c.user_id == user)
