"""Recording what users do, reading it back, and forgetting it."""

import time
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import orjson
from pydantic import BaseModel, ConfigDict, Field

from lookalike.documents import to_iso
from lookalike.runtime.service import Service
from lookalike.search.access import UNRESTRICTED, Access
from lookalike.search.options import DocumentId, UserName
from lookalike.search.taste import Event, Kind
from lookalike.store import collections, documents, feedback
from lookalike.store.database import Connection

__all__ = ["Event", "Feedback", "describe", "forget", "history", "record"]

MOST_EVENTS = 5000  # of one user's newest, read for a recommendation


class Feedback(BaseModel):
    model_config = ConfigDict(extra="forbid")

    user: UserName
    id: DocumentId
    kind: Kind
    at: datetime | None = Field(
        None, description="When it happened, for loading a history; by default, now"
    )


def record(
    service: Service, collection: str, items: Sequence[Feedback], access: Access = UNRESTRICTED
) -> tuple[int, list[str]]:
    """How many items were stored, and the ids that no document has.

    Items without a time count as happening in their order. Times are kept between 1970 and now.
    """
    now = time.time()
    events = []
    for position, item in enumerate(items, 1 - len(items)):
        at = now + position * 1e-6
        if item.at is not None:
            given = item.at.replace(tzinfo=item.at.tzinfo or UTC).timestamp()
            at = min(max(given, 0), now)
        events.append((item.user, item.id, str(item.kind), at))
    ids = dict.fromkeys(item.id for item in items)
    with service.db.write() as connection:
        locked = collections.lock(connection, collection, create=False)
        known = _in_sight(connection, locked.id, ids, access)
        events = [event for event in events if event[1] in known]
        feedback.record(connection, locked.id, events)
    return len(events), [key for key in ids if key not in known]


def history(service: Service, collection_id: int, user: str) -> list[Event]:
    """Newest first."""
    with service.db.read() as connection:
        rows = feedback.history(connection, collection_id, user, MOST_EVENTS)
    return [Event(*row) for row in rows]


def describe(
    service: Service, collection: str, user: str, access: Access = UNRESTRICTED
) -> list[dict[str, Any]]:
    """All of it, newest first."""
    with service.db.read() as connection:
        collection_id = collections.get(connection, collection).id
        rows = feedback.history(connection, collection_id, user)
        known = _in_sight(connection, collection_id, (key for key, _, _ in rows), access)
    return [{"id": key, "kind": kind, "at": to_iso(at)} for key, kind, at in rows if key in known]


def forget(service: Service, collection: str, user: str, access: Access = UNRESTRICTED) -> None:
    with service.db.write() as connection:
        collection_id = collections.get(connection, collection).id
        ids = None
        if access.filters:
            rows = feedback.history(connection, collection_id, user)
            ids = _in_sight(connection, collection_id, (key for key, _, _ in rows), access)
        feedback.forget(connection, collection_id, user, ids)


def _in_sight(
    connection: Connection, collection_id: int, ids: Iterable[str], access: Access
) -> set[str]:
    """Those of the documents that exist for the caller."""
    distinct = list(set(ids))
    if not access.filters:
        return documents.existing(connection, collection_id, distinct)
    bodies = documents.bodies(connection, collection_id, distinct)
    return {key for key, body in bodies.items() if access.admits(orjson.loads(body))}
