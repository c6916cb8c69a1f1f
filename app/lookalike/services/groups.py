"""Group analyses: checking a request, running it as a task, and finding its result again."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

import orjson
from pydantic import Field

from lookalike.analyses.groups.options import GroupOptions, Name
from lookalike.analyses.groups.results import Analysis
from lookalike.analyses.groups.selection import check_groups
from lookalike.documents import Document
from lookalike.engine.settings import Settings
from lookalike.errors import Conflict, NotFound
from lookalike.runtime import queue
from lookalike.runtime.queue import RunningTask
from lookalike.runtime.service import Service
from lookalike.runtime.snapshot import Snapshot
from lookalike.search.listing import Criteria
from lookalike.services import analyses, documents, listing
from lookalike.store import analyses as queries
from lookalike.store import collections, tasks
from lookalike.store.collections import Collection
from lookalike.store.tasks import Task

_BATCH_ROWS = 1000
_MADE_AGAIN = "Made again from today's documents, as it quoted some that have been deleted."
# How a title words each option that is not at its default.
_TITLE_PARTS = {
    "k": "{} clusters",
    "filter": "where {}",
    "any": "where any of {}",
    "q": "with the words {}",
    "cluster": "in cluster {}",
    "near": "near {}",
    "radius_km": "within {} km",
    "include_expired": "open ads only",
    "period": "by {}",
    "blocks": "on {}",
    "text": "text as {}",
    "topics": "up to {} topics",
    "scaling": "scaled by {}",
    "category": "categories from {}",
    "min_documents": "at least {} ads each",
    "max_documents": "newest {} ads each",
    "max_groups": "largest {} groups",
    "stop_words": "ignoring {}",
    "targets": "predicting for {}",
    "runs": "{} runs",
    "seed": "seed {}",
}
_TITLE_MEMBERS = 3


class GroupRequest(Criteria, GroupOptions):
    include_expired: bool = Field(
        True, description="Ads that have expired are part of the market's past"
    )
    name: Name | None = Field(None, description="Its title in the list of analyses")

    @property
    def needs_index(self) -> bool:
        return self.narrows or self.reads_facts

    @property
    def title(self) -> str:
        changed = self.model_dump(exclude_defaults=True)
        parts = [
            wording.format(_in_brief(changed[option]))
            for option, wording in _TITLE_PARTS.items()
            if option in changed
        ]
        return self.name or ", ".join([f"By {self.by}", *parts])


def _in_brief(value: Any) -> str:
    if not isinstance(value, list | tuple | dict):
        return str(value)
    members = [str(member)[:100] for member in value]
    more = [f"{len(members) - _TITLE_MEMBERS} more"] if len(members) > _TITLE_MEMBERS else []
    return " and ".join(members[:_TITLE_MEMBERS] + more)


def start(service: Service, name: str, request: GroupRequest, snapshot: Snapshot | None) -> Task:
    """A request that `needs_index` needs a complete snapshot."""
    collection = service.collection(name)
    analyses.require_documents(collection)
    check_groups(_documents(service, collection, request, snapshot), request)
    return analyses.start(service, name, queries.GROUPS, request)


def run(running: RunningTask) -> dict[str, Any]:
    from lookalike.analyses.groups.analysis import analyse

    service, collection = running.service, running.collection
    request = GroupRequest(**analyses.options_of(running.task))
    snapshot = service.live.wait_for(collection.name) if request.needs_index else None

    def reported() -> Iterator[Document]:
        for done, document in enumerate(_documents(service, collection, request, snapshot)):
            if not done % _BATCH_ROWS:
                running.progress(0.1 * done / max(collection.documents, 1), "Finding the groups")
            yield document

    def read(ids: list[str]) -> list[Document]:
        return _with_facts(service.read(collection.id, ids), request, snapshot)

    settings = Settings(**collection.settings)
    with analyses.spreading(collection.documents) as call:
        analysis = analyse(reported(), read, request, settings, running.progress, call)
    if running.task.checkpoint:
        analysis.notes.insert(0, _MADE_AGAIN)
    return analysis.model_dump() | {"revision": collection.revision}


def _documents(
    service: Service, collection: Collection, request: GroupRequest, snapshot: Snapshot | None
) -> Iterator[Document]:
    if snapshot is None:
        unexpired_at = None if request.include_expired else time.time()
        for batch in documents.scan(service, collection.id, unexpired_at):
            yield from (orjson.loads(body) for _, body in batch)
        return
    ids = listing.matching_ids(snapshot, request)
    for first in range(0, len(ids), _BATCH_ROWS):
        found = service.read(collection.id, ids[first : first + _BATCH_ROWS])
        yield from _with_facts(found, request, snapshot)


def _with_facts(
    found: Iterable[Document], request: GroupRequest, snapshot: Snapshot | None
) -> list[Document]:
    index = snapshot.index if snapshot and request.reads_facts else None
    if index is None:
        return list(found)
    rows = ((document, index.row_of(document["id"])) for document in found)
    return [document | {"facts": index.facts_at(row)} for document, row in rows if row is not None]


def task_of(service: Service, task_id: str) -> Task:
    task = queue.get(service, task_id)
    if task.kind != queries.GROUPS:
        raise NotFound(f"The task '{task_id}' is not a group analysis", "task_not_found")
    return task


def collection_of(service: Service, task: Task) -> str | None:
    with service.db.read() as connection:
        collection = collections.by_id(connection, task.collection_id or 0)
    return collection.name if collection else None


def result(service: Service, task: Task) -> dict[str, Any] | Task:
    """The analysis, or the task that is making it, perhaps for the second time."""
    if task.error:
        raise Conflict(f"The analysis failed: {task.error['detail']}", task.error["code"])
    if not task.finished:
        return task
    if analysis := analyses.shown_result(service, task):
        shown = Analysis(**analysis).model_dump()  # An older one lacks some parts.
        return {"id": task.id, "status": task.status} | _about(task) | shown
    with service.db.write() as connection:
        queries.queue_again(connection, task.id, task.params | {queries.WITNESSED: True})
    service.wake_runner()
    return queue.get(service, task.id)


def page(service: Service, name: str, limit: int, offset: int) -> dict[str, Any]:
    """Newest first, with their options and without their results."""
    collection = service.collection(name)
    with service.db.read() as connection:
        found = tasks.newest(connection, collection.id, queries.GROUPS, limit=offset + limit)
        total = queries.count_tasks(connection, collection.id, queries.GROUPS)
    items = [queue.describe(task) | _about(task) for task in found[offset:]]
    return {"items": items, "total": total}


def _about(task: Task) -> dict[str, Any]:
    options = analyses.options_of(task)
    return {"title": GroupRequest(**options).title, "options": options}
