"""The queries that only analyses need, and keeping deleted documents out of their results.

A result quotes documents: their words, their groups' names, their prices. It lists *witnesses*,
which are for each quote the ids of a few documents that it stands in. Once every witness of a quote
has been deleted, the result is erased, and made again when it is next asked for.
"""

from itertools import compress
from typing import Any

import orjson
from sqlalchemy import Connection, func, select, update

from lookalike.store import collections
from lookalike.store.collections import Collection
from lookalike.store.tables import documents, tasks
from lookalike.store.tasks import QUEUED, SUCCEEDED

GROUPS, TOPICS, MAP = KINDS = ("groups", "topics", "map")
# The key of a task's params that says that its result lists witnesses. Older results have none.
WITNESSED = "witnessed"
_IDS_PER_PAGE = 20_000
_IDS_PER_QUERY = 5000


def ids_after(connection: Connection, collection_id: int, last: str) -> list[str]:
    """The next page of a collection's ids, in order."""
    living = (documents.c.collection_id == collection_id, documents.c.digest.is_not(None))
    query = select(documents.c.id).where(*living, documents.c.id > last).order_by(documents.c.id)
    return list(connection.scalars(query.limit(_IDS_PER_PAGE)))


def count_tasks(connection: Connection, collection_id: int, kind: str) -> int:
    query = select(func.count()).where(tasks.c.collection_id == collection_id, tasks.c.kind == kind)
    return connection.scalar(query) or 0


def vouched(
    connection: Connection, collection: Collection, body: bytes | None
) -> dict[str, Any] | None:
    """A stored result without its deleted witnesses, or None if it quotes a deleted document.

    A group that was left out of an analysis is merely struck from that list.
    """
    result: dict[str, Any] | None = orjson.loads(body or b"null")
    if not result or "witnesses" not in result or result["revision"] == collection.revision:
        return result
    omitted = result.get("left_out_witnesses", [])
    lists = [*result["witnesses"], *omitted]
    wanted = sorted({key for ids in lists for key in ids})
    living = _living_since(connection, collection.id, wanted, result["revision"])
    for ids in lists:
        ids[:] = [key for key in ids if key in living]
    if omitted:
        result["left_out"] = list(compress(result["left_out"], omitted))
        result["left_out_witnesses"] = list(filter(None, omitted))
    return result if all(result["witnesses"]) else None


def _living_since(
    connection: Connection, collection_id: int, ids: list[str], revision: int
) -> set[str]:
    """A document that was deleted and then written under the same id is another one."""
    query = select(documents.c.id).where(
        documents.c.collection_id == collection_id,
        documents.c.digest.is_not(None),
        func.coalesce(documents.c.added, 0) <= revision,
    )
    living: set[str] = set()
    for start in range(0, len(ids), _IDS_PER_QUERY):
        chosen = documents.c.id.in_(ids[start : start + _IDS_PER_QUERY])
        living.update(connection.scalars(query.where(chosen)))
    return living


def forget_deleted(connection: Connection, collection_id: int) -> None:
    """Erase from the database what `vouched` hides from readers, before the tombstones go.

    The caller holds the collection's lock.
    """
    tombstones = (documents.c.collection_id == collection_id, documents.c.digest.is_(None))
    has_deletions = connection.scalar(select(documents.c.id).where(*tombstones).limit(1))
    if not has_deletions or not (locked := collections.by_id(connection, collection_id)):
        return
    for task_id in connection.scalars(select(tasks.c.id).where(*_results_of(locked))).all():
        body = connection.scalar(select(tasks.c.result).where(tasks.c.id == task_id))
        result = vouched(connection, locked, body)
        kept = None if result is None else orjson.dumps(result)
        if kept != body:
            connection.execute(update(tasks).where(tasks.c.id == task_id).values(result=kept))


def forget_unwitnessed(connection: Connection, locked: Collection) -> None:
    """On any deletion, since a result without witnesses may quote any document."""
    is_unwitnessed = tasks.c.params[WITNESSED].as_boolean().is_(None)
    query = update(tasks).where(*_results_of(locked), is_unwitnessed)
    connection.execute(query.values(result=None))


def _results_of(collection: Collection) -> tuple[Any, ...]:
    owned = tasks.c.collection_id == collection.id
    return owned, tasks.c.kind.in_(KINDS), tasks.c.result.is_not(None)


def queue_again(connection: Connection, task_id: str, params: dict[str, Any]) -> None:
    """Under the same id, so that links to it hold. The checkpoint says that it ran before."""
    query = update(tasks).where(tasks.c.id == task_id, tasks.c.status == SUCCEEDED)
    blank = {"result": None, "finished_at": None, "progress": 0, "attempts": 0}
    connection.execute(
        query.values(status=QUEUED, params=params, checkpoint={"again": True}, **blank)
    )
