"""Starting tasks, following them, and what a task's process does."""

import errno
import pkgutil
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import orjson

from lookalike.config import Config
from lookalike.documents import to_iso
from lookalike.errors import LookalikeError, NotFound, Unavailable
from lookalike.logs import configure_logging, fields, log
from lookalike.runtime.runner import Runner
from lookalike.runtime.service import Service
from lookalike.store import collections, tasks
from lookalike.store.collections import Collection
from lookalike.store.database import disk_full
from lookalike.store.tasks import Task

# Each takes a `RunningTask` and returns the task's result, which must be fit for JSON. They are named, not imported,
# so that only the task's own process loads their libraries. A task whose process dies is run again.
HANDLERS = {
    tasks.FIT: "lookalike.runtime.fitting:run_fit",
    "import": "lookalike.services.imports:run_upload",
    "groups": "lookalike.services.groups:run",
    "topics": "lookalike.services.topics:run",
    "map": "lookalike.services.maps:run",
}
_REPORT_SECONDS = 0.5
_LARGE_STEP = 0.1


@dataclass
class RunningTask:
    """A running task, as its handler sees it."""

    service: Service
    task: Task
    collection: Collection
    _reported: float = 0.0
    _reported_at: float = 0.0

    def progress(self, fraction: float, message: str | None = None) -> None:
        """Call it as often as is handy: it writes twice a second, and at once after a large step."""
        if (
            fraction - self._reported >= _LARGE_STEP
            or time.monotonic() - self._reported_at > _REPORT_SECONDS
        ):
            with self.service.db.write() as connection:
                tasks.report(connection, self.task, round(min(fraction, 1.0), 3), message)
            self._reported, self._reported_at = fraction, time.monotonic()


def start(service: Service, collection: str, kind: str, params: dict[str, Any]) -> Task:
    with service.db.write() as connection:
        task = tasks.enqueue(connection, collections.lock(connection, collection).id, kind, params)
    service.wake_runner()
    return task


def get(service: Service, task_id: str) -> Task:
    with service.db.read() as connection:
        task = tasks.get(connection, task_id) if task_id.isalnum() else None
    if task is None:
        raise NotFound(f"There is no task '{task_id}'; old ones are pruned", "task_not_found")
    return task


def result(service: Service, task: Task) -> Any:
    with service.db.read() as connection:
        return orjson.loads(tasks.result(connection, task.id) or b"null")


def newest(service: Service, collection: str, limit: int) -> list[Task]:
    with service.db.read() as connection:
        return tasks.newest(connection, collections.get(connection, collection).id, limit=limit)


def describe(task: Task, result: Any = None) -> dict[str, Any]:
    """A task as users see it."""
    shown = {
        name: getattr(task, name)
        for name in ("id", "kind", "status", "progress", "message", "error")
    }
    finished_at = None if task.finished_at is None else to_iso(task.finished_at)
    return shown | {
        "result": result,
        "created_at": to_iso(task.created_at),
        "finished_at": finished_at,
    }


def runner(service: Service, **options: Any) -> Runner:
    """Use it as a context manager."""
    made = Runner(service.db, partial(execute, service.config), **options)
    service.wake_runner = made.wake
    return made


def execute(config: Config, task: Task) -> None:
    """The whole life of a task's process."""
    configure_logging(config.log_level)
    service = Service(config, migrated=True)
    with service.db.read() as connection:
        collection = collections.by_id(connection, task.collection_id)
    if collection is None:
        return
    started, body, error = time.monotonic(), None, None
    try:
        outcome = pkgutil.resolve_name(HANDLERS[task.kind])(RunningTask(service, task, collection))
        body = orjson.dumps(outcome, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    except Exception as exception:
        failure = explain_failure(exception, task=task.id)
        if isinstance(failure, Unavailable) and failure.code == "database_unavailable":
            raise SystemExit(1) from None  # the runner queues it again once the database is back
        error = {"code": failure.code, "detail": failure.detail, **getattr(failure, "extra", {})}
    with service.db.write() as connection:
        tasks.finish(connection, task, body, error)
    seconds = round(time.monotonic() - started, 2)
    log.info(
        "task ended",
        extra=fields(
            task=task.id, kind=task.kind, collection=collection.name, seconds=seconds, error=error
        ),
    )


def explain_failure(exception: Exception, **context: object) -> LookalikeError:
    """What users may be told of an exception. The rest goes to the log."""
    if isinstance(exception, LookalikeError):
        return exception
    log.error("unexpected error", exc_info=exception, extra=fields(**context))
    if isinstance(exception, OSError) and exception.errno in (
        errno.ENOSPC,
        errno.EDQUOT,
        errno.EFBIG,
    ):
        return disk_full()
    if isinstance(exception, OSError) and exception.strerror:
        return Unavailable(
            f"The data folder cannot be used: {exception.strerror}", "storage_unavailable"
        )
    if isinstance(exception, MemoryError):
        return Unavailable("The service ran out of memory", "out_of_memory")
    return LookalikeError("Something went wrong inside the service; its log has the cause")
