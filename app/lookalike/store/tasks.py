"""The queue of tasks. A running task is leased, and goes to another runner if its holder falls silent."""

import secrets
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, update

from lookalike.errors import TooBusy
from lookalike.store import collections
from lookalike.store.tables import tasks as table

FIT, IMPORT = "fit", "import"
QUEUED, RUNNING, SUCCEEDED, FAILED = "queued", "running", "succeeded", "failed"
LEASE_SECONDS = 8
MAX_ATTEMPTS = 3
MAX_QUEUED = 50
KEPT_SECONDS = 3600  # every finished task is kept this long
KEPT_PER_KIND = 50  # and the newest this many of each kind in a collection, for good


@dataclass(frozen=True)
class Task:
    id: str
    collection_id: int
    kind: str
    status: str
    params: dict[str, Any]
    progress: float
    message: str | None
    error: dict[str, Any] | None  # `code` and `detail`
    attempts: int
    lease: str | None
    lease_until: float | None
    created_at: float
    finished_at: float | None
    checkpoint: dict[str, Any] | None = None

    @property
    def finished(self) -> bool:
        return self.status in (SUCCEEDED, FAILED)


_TASKS = select(*(column for column in table.columns if column.name != "result"))
_RESULT = select(table.c.result).where(table.c.id == bindparam("task"))
_ACTIVE = table.c.status.in_((QUEUED, RUNNING))


def enqueue(connection: Connection, collection_id: int, kind: str, params: dict[str, Any]) -> Task:
    """The caller holds the collection's lock. A like task that has not started yet is joined instead."""
    waiting = [task for task in active(connection) if task.status == QUEUED]
    for task in waiting:
        if (task.collection_id, task.kind, task.params) == (collection_id, kind, params):
            return task
    if kind != FIT and sum(task.kind != FIT for task in waiting) >= MAX_QUEUED:
        raise TooBusy(f"{MAX_QUEUED} tasks are waiting already; try again when some have ended")
    task = Task(
        secrets.token_hex(12),
        collection_id,
        kind,
        QUEUED,
        params,
        0,
        None,
        None,
        0,
        None,
        None,
        time.time(),
        None,
    )
    connection.execute(insert(table).values(vars(task)))
    return task


def get(connection: Connection, task_id: str) -> Task | None:
    row = connection.execute(_TASKS.where(table.c.id == task_id)).first()
    return None if row is None else Task(**row._mapping)


def result(connection: Connection, task_id: str) -> bytes | None:
    """As JSON."""
    body: bytes | None = connection.scalar(_RESULT, {"task": task_id})
    return body


def active(connection: Connection) -> list[Task]:
    """Oldest first."""
    return [
        Task(**row._mapping)
        for row in connection.execute(_TASKS.where(_ACTIVE).order_by(table.c.created_at))
    ]


def newest(
    connection: Connection,
    collection_id: int,
    kind: str | None = None,
    status: str | None = None,
    limit: int = 100,
) -> list[Task]:
    query = (
        _TASKS.where(table.c.collection_id == collection_id)
        .order_by(table.c.created_at.desc())
        .limit(limit)
    )
    for column, value in ((table.c.kind, kind), (table.c.status, status)):
        query = query if value is None else query.where(column == value)
    return [Task(**row._mapping) for row in connection.execute(query)]


def claimable(tasks: list[Task]) -> list[Task]:
    """Of the active tasks, those that wait or have lost their holder. A collection runs one of a kind at a time."""
    now = time.time()
    first: dict[tuple[int, str], Task] = {}
    for task in sorted(tasks, key=lambda task: task.status != RUNNING):
        first.setdefault((task.collection_id, task.kind), task)
    return [task for task in first.values() if (task.lease_until or 0) < now]


def claim(connection: Connection, task: Task) -> Task | None:
    """The task under a new lease, unless another runner was quicker or it has died too often."""
    collections.by_id(connection, task.collection_id, locked=True)
    if task not in claimable(active(connection)):
        return None
    if task.attempts >= MAX_ATTEMPTS:
        detail = f"The task's process ended {MAX_ATTEMPTS} times before it was done; it may be short of memory"
        finish(connection, task, error={"code": "task_died", "detail": detail})
        return None
    lease = {"lease": secrets.token_hex(8), "lease_until": time.time() + LEASE_SECONDS}
    taken = _change(connection, task, status=RUNNING, attempts=task.attempts + 1, **lease)
    return get(connection, task.id) if taken else None


def renew(connection: Connection, task: Task) -> bool:
    """False if the lease has gone: the task has ended, was taken over, or was deleted with its collection."""
    return _change(connection, task, lease_until=time.time() + LEASE_SECONDS)


def report(connection: Connection, task: Task, progress: float, message: str | None) -> None:
    _change(connection, task, progress=progress, message=message)


def release(connection: Connection, task: Task, *, blameless: bool) -> None:
    """Put an unfinished task back in the queue."""
    _change(
        connection,
        task,
        status=QUEUED,
        lease=None,
        lease_until=None,
        attempts=task.attempts - blameless,
    )


def finish(
    connection: Connection,
    task: Task,
    result: bytes | None = None,
    error: dict[str, Any] | None = None,
) -> None:
    collections.by_id(
        connection, task.collection_id, locked=True
    )  # always before a task's row, against deadlock
    outcome = (
        {"status": FAILED, "error": error} if error else {"status": SUCCEEDED, "progress": 1.0}
    )
    ended = {"finished_at": time.time(), "lease": None, "lease_until": None, "message": None}
    if _change(connection, task, result=result, **outcome, **ended) and error and task.kind == FIT:
        collections.note_failed_fit(connection, task.collection_id, error["detail"])


def prune(connection: Connection, now: float) -> None:
    kinds = (table.c.collection_id, table.c.kind, table.c.status)
    age = (
        func.row_number().over(partition_by=kinds, order_by=table.c.created_at.desc()).label("age")
    )
    ranked = select(table.c.id, age).subquery()
    surplus = select(ranked.c.id).where(ranked.c.age > KEPT_PER_KIND)
    connection.execute(
        delete(table).where(table.c.id.in_(surplus), table.c.finished_at < now - KEPT_SECONDS)
    )


def all_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(select(table.c.id)))


def _change(connection: Connection, task: Task, **values: Any) -> bool:
    held: ColumnElement[bool] = table.c.lease == task.lease
    return (
        connection.execute(
            update(table).where(table.c.id == task.id, _ACTIVE, held).values(values)
        ).rowcount
        > 0
    )
