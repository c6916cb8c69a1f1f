"""Starting tasks, following them, and what a task's process does."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import orjson

from lookalike.config import Config
from lookalike.documents import to_iso
from lookalike.errors import NotFound, Unavailable
from lookalike.logs import configure_logging, fields, log
from lookalike.runtime.failures import explain_failure
from lookalike.runtime.service import Service
from lookalike.store import collections, tasks
from lookalike.store.collections import Collection
from lookalike.store.tasks import Task

UNATTENDED_SECONDS = 10
_REPORT_SECONDS = 0.5
_LARGE_STEP = 0.1


@dataclass
class RunningTask:
    """A running task, as its handler sees it."""

    service: Service
    task: Task
    collection: Collection  # a blank one if the task has none
    _reported: float = 0.0
    _reported_at: float = 0.0

    def progress(self, fraction: float, message: str | None = None) -> None:
        """Call it as often as is handy: it writes twice a second, and after a large step."""
        if (
            fraction - self._reported >= _LARGE_STEP
            or time.monotonic() - self._reported_at > _REPORT_SECONDS
        ):
            with self.service.db.write() as connection:
                tasks.report(connection, self.task, round(min(fraction, 1.0), 3), message)
            self._reported, self._reported_at = fraction, time.monotonic()


def start(
    service: Service, collection: str, kind: str, params: dict[str, Any], *, create: bool = True
) -> Task:
    """Unless it may `create` a collection that does not exist, the task then belongs to none."""
    with service.db.write() as connection:
        locked = collections.lock(connection, collection, create=create)
        task = tasks.enqueue(connection, locked.id or None, kind, params)
    service.wake_runner()
    return task


def get(service: Service, task_id: str) -> Task:
    with service.db.read() as connection:
        task = tasks.get(connection, task_id) if task_id.isalnum() else None
    if task is None:
        raise NotFound(f"There is no task '{task_id}'; old ones are pruned", "task_not_found")
    return task


def is_unattended(service: Service, task: Task) -> bool:
    """Watches for a while whether any server or worker takes the task, or is busy with another."""
    deadline = time.monotonic() + UNATTENDED_SECONDS
    while time.monotonic() < deadline:
        with service.db.read() as connection:
            active = tasks.active(connection)
        is_held = any((other.lease_until or 0) > time.time() for other in active)
        if is_held or task.id not in {other.id for other in active}:
            return False
        time.sleep(0.1)
    return True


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


def execute(config: Config, task: Task, handler: Callable[[RunningTask], Any]) -> None:
    """The whole life of a task's process."""
    configure_logging(config.log_level)
    with closing(Service(config, migrated=True)) as service:
        collection: Collection | None = Collection("", {}, {}, {})
        if task.collection_id is not None:
            with service.db.read() as connection:
                collection = collections.by_id(connection, task.collection_id)
        if collection is not None:
            _run(RunningTask(service, task, collection), handler)


def _run(running: RunningTask, handler: Callable[[RunningTask], Any]) -> None:
    task, started = running.task, time.monotonic()
    body = error = None
    try:
        outcome = handler(running)
        body = orjson.dumps(outcome, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    except Exception as exception:
        failure = explain_failure(exception, task=task.id)
        if isinstance(failure, Unavailable) and failure.code == "database_unavailable":
            raise SystemExit(1) from None  # The runner queues it again once the database is back.
        error = {"code": failure.code, "detail": failure.detail, **getattr(failure, "extra", {})}
    with running.service.db.write() as connection:
        tasks.finish(connection, task, body, error)
    about = {"task": task.id, "kind": task.kind, "collection": running.collection.name}
    seconds = round(time.monotonic() - started, 2)
    # The rest of an error may quote documents, which would outlive their deletion in the log.
    log.info("task ended", extra=fields(**about, seconds=seconds, error=error and error["code"]))
