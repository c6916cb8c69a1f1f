"""Group analyses: checking a request, running it as a task, and finding its result again."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import orjson
from pydantic import Field

from lookalike.analyses.groups.options import GroupOptions
from lookalike.analyses.groups.selection import check_groups
from lookalike.documents import Document
from lookalike.engine.settings import Settings
from lookalike.errors import NotFound
from lookalike.runtime import queue
from lookalike.runtime.live import Snapshot
from lookalike.runtime.queue import RunningTask
from lookalike.runtime.service import Service
from lookalike.search.listing import Criteria
from lookalike.services import analyses, documents, listing
from lookalike.store import analyses as stored
from lookalike.store import tasks
from lookalike.store.collections import Collection
from lookalike.store.tasks import Task

KIND = "groups"
_BATCH_ROWS = 1000


class GroupRequest(Criteria, GroupOptions):
    include_expired: bool = Field(
        True, description="Ads that have expired are part of the market's past"
    )


def start(service: Service, name: str, request: GroupRequest, snapshot: Snapshot | None) -> Task:
    """A request that narrows the collection needs a complete snapshot."""
    collection = service.collection(name)
    analyses.require_documents(collection)
    check_groups(_documents(service, collection, request, snapshot), request)
    return queue.start(service, name, KIND, request.model_dump(mode="json"))


def run(running: RunningTask) -> dict[str, Any]:
    from lookalike.analyses.groups.analysis import analyse

    service, collection, request = (
        running.service,
        running.collection,
        GroupRequest(**running.task.params),
    )
    snapshot = service.live.wait_for(collection.name) if request.narrows else None

    def reported() -> Iterator[Document]:
        for done, document in enumerate(_documents(service, collection, request, snapshot)):
            if not done % _BATCH_ROWS:
                running.progress(0.1 * done / max(collection.documents, 1), "Finding the groups")
            yield document

    read, settings = partial(service.read, collection.id), Settings(**collection.settings)
    return analyse(reported(), read, request, settings, running.progress).model_dump()


def _documents(
    service: Service, collection: Collection, criteria: Criteria, snapshot: Snapshot | None
) -> Iterator[Document]:
    if snapshot is None:
        for batch in documents.scan(
            service, collection.id, None if criteria.include_expired else time.time()
        ):
            yield from (orjson.loads(body) for _, body in batch)
        return
    ids = listing.matching_ids(snapshot, criteria)
    for first in range(0, len(ids), _BATCH_ROWS):
        yield from service.read(collection.id, ids[first : first + _BATCH_ROWS])


def get(service: Service, task_id: str) -> Task:
    task = queue.get(service, task_id)
    if task.kind != KIND:
        raise NotFound(
            f"The task '{task_id}' is not a group analysis; see GET /tasks/{task_id}",
            "task_not_found",
        )
    return task


def page(service: Service, name: str, limit: int, offset: int) -> dict[str, Any]:
    """Newest first, with their options and without their results."""
    collection = service.collection(name)
    with service.db.read() as connection:
        found = tasks.newest(connection, collection.id, KIND, limit=offset + limit)[offset:]
        total = stored.count_tasks(connection, collection.id, KIND)
    return {
        "items": [queue.describe(task) | {"options": task.params} for task in found],
        "total": total,
    }
