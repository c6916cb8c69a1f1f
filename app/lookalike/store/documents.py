"""Documents, and the stream of their changes."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Connection,
    Row,
    Select,
    Text,
    bindparam,
    delete,
    event,
    func,
    or_,
    select,
    true,
)

from lookalike.documents import DAY_SECONDS, Change, Checked
from lookalike.store import analyses, collections, reports
from lookalike.store.collections import Collection
from lookalike.store.database import upsert
from lookalike.store.tables import documents as table
from lookalike.store.tables import feedback

BATCH_ROWS = 4000
CLOSED_DAYS = 30  # how long an ad that has left its feed is kept
_BATCH_BYTES = 16_000_000
_IDS_PER_QUERY = 5000
_FEW_ROWS = 100  # for which a server-side cursor would cost more than it saves

_OWNED = table.c.collection_id == bindparam("collection_id")
_LIVING = table.c.digest.is_not(None)
_UPDATE_ONE = table.update().where(
    table.c.collection_id == bindparam("collection"), table.c.id == bindparam("document")
)


class Stored(NamedTuple):
    id: str
    body: bytes
    expires_at: float | None
    closed_at: float | None  # when it left its feed

    def is_open(self, now: float) -> bool:
        return self.closed_at is None and (self.expires_at is None or self.expires_at > now)


class State(NamedTuple):
    """What a write must know of the document that it replaces."""

    id: str
    digest: int
    feed: str | None
    added: int | None  # None if it was stored before this was noted
    closed_at: float | None

    def is_same(self, document: Checked) -> bool:
        is_closed = self.closed_at is not None
        return self.digest == document.digest and is_closed == (document.closed_at is not None)


class Written(NamedTuple):
    added: int
    changed: int
    unchanged: int


class Changes(NamedTuple):
    rows: list[Change]
    revision: int  # where to go on from


class _Row(NamedTuple):
    """The table's columns, in order. The defaults make a tombstone."""

    collection_id: int
    id: str
    revision: int
    digest: int | None = None
    expires_at: float | None = None
    feed: str | None = None
    body: bytes | None = None
    added: int | None = None
    closed_at: float | None = None


def write(
    connection: Connection,
    locked: Collection,
    documents: Sequence[Checked],
    feed: str | None = None,
    before: dict[str, State] | None = None,
) -> Written:
    """Upsert by id; the last of a repeated id wins. `before` spares reading the `states` again.

    A new version is open and belongs to `feed`, or to none. An unchanged document is left alone.
    """
    latest = {document.id: document for document in documents}
    if before is None:
        before = states(connection, locked.id, list(latest))
    rows: list[tuple[Any, ...]] = []
    for document in latest.values():
        old = before.get(document.id)
        if old is not None and old.is_same(document):
            continue
        revision = locked.revision + len(rows) + 1
        row = _Row(
            collection_id=locked.id,
            id=document.id,
            revision=revision,
            digest=document.digest,
            expires_at=document.expires_at,
            feed=feed,
            body=document.body,
            added=revision if old is None else old.added,
            closed_at=document.closed_at,
        )
        rows.append(row)
    upsert(connection, table, rows)
    added = len(latest) - len(before)
    if rows:
        collections.advance(connection, locked, len(rows), documents=locked.documents + added)
    return Written(added, len(rows) - added, len(latest) - len(rows))


def amend(connection: Connection, locked: Collection, document: Checked) -> None:
    """Change a stored document, which stays in its feed and, if it is closed, closed."""
    before = states(connection, locked.id, [document.id])
    old = before[document.id]
    write(connection, locked, [document._replace(closed_at=old.closed_at)], old.feed, before)


def move(connection: Connection, locked: Collection, ids: Sequence[str], feed: str) -> None:
    """Into a feed. No index knows of feeds, so this takes no revision."""
    if ids:
        moves = [{"collection": locked.id, "document": id, "feed": feed} for id in ids]
        connection.execute(_UPDATE_ONE, moves)


def close(connection: Connection, locked: Collection, ids: Sequence[str], now: float) -> None:
    """The documents must be stored and open."""
    closings = [
        {"collection": locked.id, "document": id, "revision": revision, "closed_at": now}
        for revision, id in enumerate(ids, locked.revision + 1)
    ]
    if closings:
        connection.execute(_UPDATE_ONE, closings)
        collections.advance(connection, locked, len(closings))


def remove(connection: Connection, locked: Collection, ids: Sequence[str]) -> int:
    """With their feedback, and whatever quotes them. Returns how many of the documents existed."""
    found = sorted(existing(connection, locked.id, ids))
    if not found:
        return 0
    revisions = enumerate(found, locked.revision + 1)
    upsert(connection, table, [_Row(locked.id, id, revision) for revision, id in revisions])
    for start in range(0, len(found), _IDS_PER_QUERY):
        about = feedback.c.document_id.in_(found[start : start + _IDS_PER_QUERY])
        connection.execute(delete(feedback).where(feedback.c.collection_id == locked.id, about))
    reports.forget_quotes(connection, locked)
    analyses.forget_unwitnessed(connection, locked)
    collections.advance(connection, locked, len(found), documents=locked.documents - len(found))
    return len(found)


def purge_closed(connection: Connection, now: float) -> int:
    """Remove a batch of the ads that have been closed for CLOSED_DAYS, and return their count."""
    is_due = table.c.closed_at <= now - CLOSED_DAYS * DAY_SECONDS
    owners = select(table.c.collection_id).where(is_due).distinct().order_by(table.c.collection_id)
    purged = 0
    for collection_id in connection.scalars(owners).all():
        # The ids are read under the lock, so that an ad that has just come back is spared.
        if locked := collections.by_id(connection, collection_id, locked=True):
            due = select(table.c.id).where(table.c.collection_id == collection_id, is_due)
            ids = connection.scalars(due.limit(_IDS_PER_QUERY - purged)).all()
            purged += remove(connection, locked, ids)
    return purged


def states(connection: Connection, collection_id: int, ids: Sequence[str]) -> dict[str, State]:
    return {row[0]: State(*row) for row in _chosen(connection, State._fields, collection_id, ids)}


def stored(connection: Connection, collection_id: int, ids: Sequence[str]) -> dict[str, Stored]:
    rows = _chosen(connection, Stored._fields, collection_id, ids)
    return {row[0]: Stored(*row) for row in rows}


def existing(connection: Connection, collection_id: int, ids: Sequence[str]) -> set[str]:
    return {row[0] for row in _chosen(connection, ("id",), collection_id, ids)}


def bodies(connection: Connection, collection_id: int, ids: Sequence[str]) -> dict[str, bytes]:
    return {row[0]: row[1] for row in _chosen(connection, ("id", "body"), collection_id, ids)}


def current(connection: Connection, collection_id: int, ids: Sequence[str]) -> list[Change]:
    """Each document as it is now; one that does not exist is given as a deletion."""
    rows = _chosen(connection, Change._fields, collection_id, ids)
    found = {
        document_id: Change(document_id, body, added or 0, closed_at)
        for document_id, body, added, closed_at in rows
    }
    return [found.get(document_id) or Change(document_id, None) for document_id in ids]


def _chosen(
    connection: Connection, columns: tuple[str, ...], collection_id: int, ids: Sequence[str]
) -> Iterator[Row[*tuple[Any, ...]]]:
    query = _by_ids(columns, connection.dialect.name)
    for start in range(0, len(ids), _IDS_PER_QUERY):
        values = {"collection_id": collection_id, "ids": list(ids[start : start + _IDS_PER_QUERY])}
        yield from connection.execute(query, values).all()


@cache
def _by_ids(columns: tuple[str, ...], dialect: str) -> Select[*tuple[Any, ...]]:
    query = select(*table.c[columns]).where(_OWNED, _LIVING)
    if dialect == "sqlite":
        return query.where(table.c.id.in_(bindparam("ids", expanding=True)))
    # Until it has statistics of a new collection, PostgreSQL would scan all of it for an IN.
    wanted = func.unnest(bindparam("ids", type_=ARRAY(Text))).table_valued("id").render_derived()
    found = query.where(table.c.id == wanted.c.id).limit(1).lateral()
    return select(found).select_from(wanted.join(found, true()))


def changes(connection: Connection, collection: Collection, after: int) -> Changes:
    """The next batch of changes. `collection` must come from the same snapshot."""
    query = select(table.c.id, table.c.body, table.c.added, table.c.closed_at, table.c.revision)
    query = query.where(_since(collection, after)).order_by(table.c.revision).limit(BATCH_ROWS)
    options = {} if collection.revision - after <= _FEW_ROWS else {"yield_per": 500}
    if options and connection.dialect.name == "postgresql":
        event.listen(connection, "before_cursor_execute", _ask_for_binary, once=True)
    rows: list[Change] = []
    size = 0
    with connection.execute(query, execution_options=options) as result:
        for document_id, body, added, closed_at, revision in result:
            rows.append(Change(document_id, body, added or 0, closed_at))
            size += len(body or b"")
            if size > _BATCH_BYTES or len(rows) == BATCH_ROWS:
                return Changes(rows, revision)
    return Changes(rows, collection.revision)


def _ask_for_binary(_: Connection, cursor: Any, *__: object) -> None:
    """Bodies would otherwise come as hexadecimal text."""
    from psycopg.pq import Format

    cursor.format = Format.BINARY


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
    unexpired_at: float | None = None,
) -> list[tuple[str, bytes]]:
    """Ids and JSON, in the order of the ids."""
    rows = connection.execute(_listed(collection_id, unexpired_at).limit(limit).offset(offset))
    return [(row.id, row.body) for row in rows]


def following(
    connection: Connection, collection_id: int, after_id: str, limit: int, open_at: float | None
) -> list[Stored]:
    query = _listed(collection_id, open_at).where(table.c.id > after_id).limit(limit)
    return [Stored(*row) for row in connection.execute(query)]


def _listed(collection_id: int, open_at: float | None) -> Select[*tuple[Any, ...]]:
    """Every document, or those that are neither expired nor closed at a time."""
    query = select(*table.c[Stored._fields]).order_by(table.c.id)
    query = query.where(table.c.collection_id == collection_id, _LIVING)
    if open_at is None:
        return query
    is_current = or_(table.c.expires_at.is_(None), table.c.expires_at > open_at)
    return query.where(is_current, table.c.closed_at.is_(None))


def count_expired(connection: Connection, collection_id: int, now: float) -> int:
    """With the closed ones. Each half of the union reads a small index of its own."""
    ids = select(table.c.id).where(table.c.collection_id == collection_id)
    ended = ids.where(table.c.expires_at <= now).union(ids.where(table.c.closed_at.is_not(None)))
    return connection.scalar(select(func.count()).select_from(ended.subquery())) or 0


def prune_tombstones(connection: Connection, collection_id: int, up_to_revision: int) -> None:
    analyses.forget_deleted(connection, collection_id)
    # "+ 0" keeps the planner on the index of tombstones, not that of all revisions.
    seen = table.c.revision + 0 <= up_to_revision
    connection.execute(
        delete(table).where(table.c.collection_id == collection_id, table.c.digest.is_(None), seen)
    )
