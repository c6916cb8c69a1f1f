"""Documents, and the stream of their changes."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Select, bindparam, delete, func, or_, select

from lookalike.documents import Change, Checked
from lookalike.store import collections
from lookalike.store.collections import Collection
from lookalike.store.database import upsert
from lookalike.store.tables import documents as table

BATCH_ROWS = 4000
_BATCH_BYTES = 16_000_000
_IDS_PER_QUERY = 5000

_OWNED = table.c.collection_id == bindparam("collection_id")
_LIVING = table.c.digest.is_not(None)
_CHOSEN = (_OWNED, _LIVING, table.c.id.in_(bindparam("ids", expanding=True)))
_STATES = select(table.c.id, table.c.digest, table.c.feed, table.c.added).where(*_CHOSEN)
_BODIES = select(table.c.id, table.c.body).where(*_CHOSEN)


class Written(NamedTuple):
    added: int
    changed: int
    unchanged: int


class Changes(NamedTuple):
    rows: list[Change]
    revision: int  # where to go on from


def write(
    connection: Connection,
    locked: Collection,
    documents: Sequence[Checked],
    feed: str | None = None,
) -> Written:
    """Upsert by id; the last of a repeated id wins. A document keeps its feed unless another is named."""
    latest = {document.id: document for document in documents}
    stored = {row[0]: row for row in _chosen(connection, _STATES, locked.id, list(latest))}
    rows: list[tuple[Any, ...]] = []
    moved = []
    for document in latest.values():
        _, digest, old_feed, added = stored.get(document.id, (None, None, None, None))
        if digest != document.digest:
            revision = locked.revision + len(rows) + 1
            rows.append(
                (
                    locked.id,
                    document.id,
                    revision,
                    document.digest,
                    document.expires_at,
                    feed or old_feed,
                    document.body,
                    added or revision,
                    None,
                )
            )
        elif feed not in (None, old_feed):
            moved.append({"collection": locked.id, "document": document.id})
    upsert(connection, table, rows)
    if moved:
        one = (
            table.c.collection_id == bindparam("collection"),
            table.c.id == bindparam("document"),
        )
        connection.execute(table.update().where(*one).values(feed=feed), moved)
    added = len(latest) - len(stored)
    if rows:
        collections.advance(connection, locked, len(rows), documents=locked.documents + added)
    return Written(added, len(rows) - added, len(latest) - len(rows))


def remove(connection: Connection, locked: Collection, ids: Sequence[str]) -> int:
    """Leave tombstones, and return how many of the documents existed."""
    found = existing(connection, locked.id, ids)
    tombstones = [
        (locked.id, document_id, revision, None, None, None, None, None, None)
        for revision, document_id in enumerate(found, locked.revision + 1)
    ]
    upsert(connection, table, tombstones)
    if found:
        collections.advance(connection, locked, len(found), documents=locked.documents - len(found))
    return len(found)


def existing(connection: Connection, collection_id: int, ids: Sequence[str]) -> set[str]:
    return {row[0] for row in _chosen(connection, _STATES, collection_id, ids)}


def bodies(connection: Connection, collection_id: int, ids: Sequence[str]) -> dict[str, bytes]:
    return {row[0]: row[1] for row in _chosen(connection, _BODIES, collection_id, ids)}


def _chosen(
    connection: Connection, query: Select[*tuple[Any, ...]], collection_id: int, ids: Sequence[str]
) -> Iterator[Row[*tuple[Any, ...]]]:
    for start in range(0, len(ids), _IDS_PER_QUERY):
        values = {"collection_id": collection_id, "ids": ids[start : start + _IDS_PER_QUERY]}
        yield from connection.execute(query, values).all()


def changes(connection: Connection, collection: Collection, after: int) -> Changes:
    """The next batch of changes. `collection` must come from the same snapshot."""
    query = select(table.c.id, table.c.body, table.c.added, table.c.closed_at, table.c.revision)
    query = query.where(_since(collection, after))
    rows: list[Change] = []
    size = 0
    few = (
        collection.revision - after <= 100
    )  # for which a server-side cursor would cost more than it saves
    options = {} if few else {"yield_per": 500}
    with connection.execute(
        query.order_by(table.c.revision).limit(BATCH_ROWS), execution_options=options
    ) as result:
        for document_id, body, added, closed_at, revision in result:
            rows.append(Change(document_id, body, added or 0, closed_at))
            size += len(body or b"")
            if size > _BATCH_BYTES or len(rows) == BATCH_ROWS:
                return Changes(rows, revision)
    return Changes(rows, collection.revision)


def changed_ids(connection: Connection, collection: Collection, after: int) -> list[str]:
    """Of every document written or deleted after a revision."""
    return list(connection.scalars(select(table.c.id).where(_since(collection, after))))


def _since(collection: Collection, revision: int) -> ColumnElement[bool]:
    return (table.c.collection_id == collection.id) & (table.c.revision > revision)


def page(
    connection: Connection,
    collection_id: int,
    limit: int,
    *,
    offset: int = 0,
    after_id: str = "",
    unexpired_at: float | None = None,
) -> list[tuple[str, bytes]]:
    """Ids and JSON, in the order of the ids."""
    query = select(table.c.id, table.c.body).where(table.c.collection_id == collection_id, _LIVING)
    if unexpired_at is not None:
        query = query.where(or_(table.c.expires_at.is_(None), table.c.expires_at > unexpired_at))
    query = query.where(table.c.id > after_id).order_by(table.c.id).limit(limit).offset(offset)
    return [(document_id, body) for document_id, body in connection.execute(query)]


def count_expired(connection: Connection, collection_id: int, now: float) -> int:
    query = select(func.count()).where(
        table.c.collection_id == collection_id, table.c.expires_at <= now
    )
    return connection.scalar(query) or 0


def prune_tombstones(connection: Connection, collection_id: int, up_to_revision: int) -> None:
    # "+ 0" keeps the planner on the index of tombstones, not that of all revisions.
    seen = table.c.revision + 0 <= up_to_revision
    connection.execute(
        delete(table).where(table.c.collection_id == collection_id, table.c.digest.is_(None), seen)
    )
