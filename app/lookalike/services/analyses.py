"""What topics and the map share: a stored result serves until the collection has moved on from it."""

from typing import Any, NamedTuple

import orjson

from lookalike.errors import InvalidInput
from lookalike.runtime import queue
from lookalike.runtime.service import Service
from lookalike.store import tasks
from lookalike.store.collections import Collection
from lookalike.store.database import Connection
from lookalike.store.tasks import Task

STALE_SHARE = 0.1  # of the documents behind a result: more writes than this call for a new one


class Stored(NamedTuple):
    """The result holds the collection's `revision`, `documents` and `settings` as the task found them."""

    task: Task
    result: dict[str, Any]

    def is_current(self, collection: Collection) -> bool:
        writes = collection.revision - self.result["revision"]
        same_settings = self.result["settings"] == _wording(collection)
        return bool(same_settings and writes <= STALE_SHARE * self.result["documents"])


def basis(collection: Collection) -> dict[str, Any]:
    return {
        "revision": collection.revision,
        "documents": collection.documents,
        "settings": _wording(collection),
    }


def _wording(collection: Collection) -> dict[str, Any]:
    """The settings that decide what a text's words are."""
    settings = collection.settings
    return {
        "language": settings.get("language", "en"),
        "stop_words": list(settings.get("stop_words", ())),
    }


def latest(
    connection: Connection, collection: Collection, kind: str, **params: Any
) -> Stored | None:
    """The newest result of a task with these parameters."""
    for task in tasks.newest(
        connection, collection.id, kind, tasks.SUCCEEDED, 100 if params else 1
    ):
        if params.items() <= task.params.items():
            return Stored(task, orjson.loads(tasks.result(connection, task.id) or b"{}"))
    return None


def renew(
    service: Service, collection: Collection, kind: str, params: dict[str, Any], **alike: Any
) -> Task:
    """Join a task that is under way with the `alike` parameters, or start one."""
    with service.db.read() as connection:
        for task in tasks.active(connection):
            if (task.collection_id, task.kind) == (
                collection.id,
                kind,
            ) and alike.items() <= task.params.items():
                return task
    return start(service, collection.name, kind, params)


def start(service: Service, name: str, kind: str, params: dict[str, Any]) -> Task:
    require_documents(service.collection(name))
    return queue.start(service, name, kind, params)


def require_documents(collection: Collection) -> None:
    if not collection.documents:
        raise InvalidInput(
            f"The collection '{collection.name}' has no documents to analyse", "no_documents"
        )
