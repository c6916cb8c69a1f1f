"""Group analyses: checking a request, running it as a task, and finding its result again."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import orjson
from pydantic import Field

from app.documents import Document
from app.errors import NotFound
from app.groups.options import GroupOptions
from app.groups.selection import check_groups
from app.model.settings import Settings
from app.recommend.listing import Criteria
from app.services import analyses, documents, jobs, listing
from app.services.jobs import Job
from app.services.live import View
from app.services.service import Service
from app.store import analyses as stored
from app.store import tasks
from app.store.collections import Collection
from app.store.tasks import Task

KIND = "groups"
_BATCH_ROWS = 1000


class GroupRequest(Criteria, GroupOptions):
    include_expired: bool = Field(True, description="Ads that have expired are part of the market's past")


def start(service: Service, name: str, request: GroupRequest, view: View | None) -> Task:
    """A request that narrows the collection needs a complete view."""
    collection = service.collection(name)
    analyses.require_documents(collection)
    check_groups(_documents(service, collection, request, view), request)
    return jobs.start(service, name, KIND, request.model_dump(mode="json"))


def run(job: Job) -> dict[str, Any]:
    from app.groups.analysis import analyse

    service, collection, request = job.service, job.collection, GroupRequest(**job.task.params)
    view = service.live.wait_for(collection.name) if request.narrows else None

    def reported() -> Iterator[Document]:
        for done, document in enumerate(_documents(service, collection, request, view)):
            if not done % _BATCH_ROWS:
                job.progress(0.1 * done / max(collection.documents, 1), "Finding the groups")
            yield document

    read, settings = partial(service.read, collection.id), Settings(**collection.settings)
    return analyse(reported(), read, request, settings, job.progress).model_dump()


def _documents(service: Service, collection: Collection, criteria: Criteria, view: View | None) -> Iterator[Document]:
    if view is None:
        for batch in documents.scan(service, collection.id, None if criteria.include_expired else time.time()):
            yield from (orjson.loads(body) for _, body in batch)
        return
    ids = listing.matching_ids(view, criteria)
    for first in range(0, len(ids), _BATCH_ROWS):
        yield from service.read(collection.id, ids[first : first + _BATCH_ROWS])


def get(service: Service, task_id: str) -> Task:
    task = jobs.get(service, task_id)
    if task.kind != KIND:
        raise NotFound(f"The task '{task_id}' is not a group analysis; see GET /tasks/{task_id}", "task_not_found")
    return task


def page(service: Service, name: str, limit: int, offset: int) -> dict[str, Any]:
    """Newest first, with their options and without their results."""
    collection = service.collection(name)
    with service.db.read() as connection:
        found = tasks.newest(connection, collection.id, KIND, limit=offset + limit)[offset:]
        total = stored.count_tasks(connection, collection.id, KIND)
    return {"items": [jobs.describe(task) | {"options": task.params} for task in found], "total": total}
