"""What the analyses share: starting one, and finding a stored result that may still be shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from joblib import cpu_count, parallel_config
from pydantic import BaseModel

from lookalike.engine.fit import Caller
from lookalike.engine.settings import Settings
from lookalike.errors import InvalidInput
from lookalike.runtime import queue
from lookalike.runtime.fitting import MOST_THREADS
from lookalike.runtime.readers import sharing_work
from lookalike.runtime.service import Service
from lookalike.store import analyses as queries
from lookalike.store import collections, tasks
from lookalike.store.collections import Collection
from lookalike.store.database import Connection
from lookalike.store.tasks import Task

STALE_SHARE = 0.1  # of the documents behind a result: more writes than this call for a new one
_SPREAD_DOCUMENTS = 5000
_WORDING = {"language", "stop_words", "synonyms", "text_fields"}
_UNSHOWN = {"witnesses", "left_out_witnesses", "revision", "keys", "places"}


class Stored(NamedTuple):
    """The newest task of its kind. Its result holds the `basis`, unless it has been erased."""

    task: Task
    result: dict[str, Any] | None

    def usable(self, collection: Collection, stale_will_do: bool) -> dict[str, Any] | None:
        """The result, unless it has to be made again."""
        if self.result is None or "witnesses" not in self.result:
            return None
        writes = collection.revision - self.result["revision"]
        is_current = writes <= STALE_SHARE * self.result["documents"]
        is_current &= self.result["settings"] == _wording(collection)
        return self.result if is_current or stale_will_do else None


def basis(collection: Collection) -> dict[str, Any]:
    """The collection as a task found it."""
    return {
        "revision": collection.revision,
        "documents": collection.documents,
        "settings": _wording(collection),
    }


def _wording(collection: Collection) -> dict[str, Any]:
    """The settings that decide what a text's words are."""
    return Settings(**collection.settings).model_dump(mode="json", include=_WORDING)


@contextmanager
def spreading(documents: int) -> Iterator[Caller]:
    """Lets `map_chunks` use every core, if this many documents are worth it. A user is waiting."""
    threads = min(cpu_count(), MOST_THREADS) if documents >= _SPREAD_DOCUMENTS else 1
    with parallel_config("threading", n_jobs=threads), sharing_work() as call:
        yield call


def options_of(task: Task) -> dict[str, Any]:
    return {name: value for name, value in task.params.items() if name != queries.WITNESSED}


def latest(
    connection: Connection, collection: Collection, kind: str, **options: Any
) -> Stored | None:
    """The newest finished task with these options."""
    for task in tasks.newest(connection, collection.id, kind, tasks.SUCCEEDED):
        if options.items() <= task.params.items():
            body = tasks.result(connection, task.id)
            return Stored(task, queries.vouched(connection, collection, body))
    return None


def shown_result(service: Service, task: Task) -> Any:
    """Any task's result as users see it. That of an analysis is None once it has been erased."""
    if task.kind not in queries.KINDS:
        return queue.result(service, task)
    with service.db.read() as connection:
        collection = collections.by_id(connection, task.collection_id or 0)
        body = tasks.result(connection, task.id)
        result = queries.vouched(connection, collection, body) if collection else None
    if result is None:
        return None
    return {name: value for name, value in result.items() if name not in _UNSHOWN}


def renew(
    service: Service, collection: Collection, kind: str, options: BaseModel, **alike: Any
) -> Task:
    """Join a task that is under way with the `alike` options, or start one."""
    with service.db.read() as connection:
        active = tasks.active(connection)
    for task in active:
        is_ours = task.collection_id == collection.id and task.kind == kind
        if is_ours and alike.items() <= task.params.items():
            return task
    return start(service, collection.name, kind, options)


def start(service: Service, name: str, kind: str, options: BaseModel) -> Task:
    require_documents(service.collection(name))
    params = options.model_dump(mode="json") | {queries.WITNESSED: True}
    return queue.start(service, name, kind, params)


def require_documents(collection: Collection) -> None:
    if not collection.documents:
        raise InvalidInput(
            f"The collection '{collection.name}' has no documents to analyse", "no_documents"
        )
