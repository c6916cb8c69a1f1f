"""The queue of tasks. A running one is leased, and passes on if its holder falls silent."""

import secrets
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, update

from lookalike.errors import TooBusy
from lookalike.store import collections
from lookalike.store.collections import Collection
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
    collection_id: int | None  # None for a dry run into a collection that does not exist
    kind: str
    params: dict[str, Any]
    created_at: float
    status: str = QUEUED
    progress: float = 0
    message: str | None = None
    error: dict[str, Any] | None = None  # `code` and `detail`
    attempts: int = 0
    lease: str | None = None
    lease_until: float | None = None
    finished_at: float | None = None
    checkpoint: dict[str, Any] | None = None

    @property
    def finished(self) -> bool:
        return self.status in (SUCCEEDED, FAILED)

    @property
    def upload(self) -> str | None:
        """The name of the uploaded file that the task reads."""
        return self.params.get("upload")


_TASKS = select(*(column for column in table.columns if column.name != "result"))
_RESULT = select(table.c.result).where(table.c.id == bindparam("task"))
_ACTIVE = table.c.status.in_((QUEUED, RUNNING))


def enqueue(
    connection: Connection, collection_id: int | None, kind: str, params: dict[str, Any]
) -> Task:
    """The caller holds the collection's lock. A like task that still waits is joined."""
    waiting = [task for task in active(connection) if task.status == QUEUED]
    for task in waiting:
        if (task.collection_id, task.kind, task.params) == (collection_id, kind, params):
            return task
    if kind != FIT and sum(task.kind != FIT for task in waiting) >= MAX_QUEUED:
        raise TooBusy(f"{MAX_QUEUED} tasks are waiting already; try again when some have ended")
    task = Task(secrets.token_hex(12), collection_id, kind, params, created_at=time.time())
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
    """Of the active tasks, those that wait or have lost their holder.

    A collection runs one task of a kind at a time.
    """
    now = time.time()
    first: dict[tuple[int | None, str], Task] = {}
    for task in sorted(tasks, key=lambda task: task.status != RUNNING):
        first.setdefault((task.collection_id, task.kind), task)
    return [task for task in first.values() if (task.lease_until or 0) < now]


def lane(connection: Connection, task: Task) -> str:
    """A runner runs one task in each lane, so that a fit or an import waits for no analysis."""
    if task.kind == FIT and task.collection_id is not None:
        collection = collections.by_id(connection, task.collection_id)
        return FIT if collection is None else fit_lane(collection)
    return IMPORT if task.kind == IMPORT else "analysis"


def fit_lane(collection: Collection) -> str:
    """Queries wait for a first fit, so it does not queue behind the refits of other collections."""
    return FIT if collection.model_file else "first fit"


def claim(connection: Connection, task: Task) -> Task | None:
    """The task under a new lease, unless another runner was quicker or it has died too often."""
    _lock_collection(connection, task)
    if task not in claimable(active(connection)):
        return None
    if task.attempts >= MAX_ATTEMPTS:
        detail = (
            f"The task's process ended {MAX_ATTEMPTS} times before it was done; "
            "it may be short of memory"
        )
        finish(connection, task, error={"code": "task_died", "detail": detail})
        return None
    lease = {"lease": secrets.token_hex(8), "lease_until": time.time() + LEASE_SECONDS}
    taken = _change(connection, task, status=RUNNING, attempts=task.attempts + 1, **lease)
    return get(connection, task.id) if taken else None


def renew(connection: Connection, task: Task) -> bool:
    """False if the lease has gone: the task has ended, was taken over, or was deleted."""
    return _change(connection, task, lease_until=time.time() + LEASE_SECONDS)


def report(connection: Connection, task: Task, progress: float, message: str | None) -> None:
    _change(connection, task, progress=progress, message=message)


def save_checkpoint(connection: Connection, task: Task, checkpoint: dict[str, Any]) -> bool:
    """False if the lease has gone."""
    return _change(connection, task, checkpoint=checkpoint)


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
    _lock_collection(connection, task)
    outcome = (
        {"status": FAILED, "error": error} if error else {"status": SUCCEEDED, "progress": 1.0}
    )
    ended = {"finished_at": time.time(), "lease": None, "lease_until": None, "message": None}
    was_held = _change(connection, task, result=result, checkpoint=None, **outcome, **ended)
    if was_held and error and task.kind == FIT and task.collection_id is not None:
        collections.note_failed_fit(connection, task.collection_id, error["detail"])


def prune(connection: Connection, now: float) -> None:
    kinds = (table.c.collection_id, table.c.kind, table.c.status)
    age = (
        func.row_number().over(partition_by=kinds, order_by=table.c.created_at.desc()).label("age")
    )
    ranked = select(table.c.id, age).subquery()
    surplus = select(ranked.c.id).where(ranked.c.age > KEPT_PER_KIND)
    unwanted = table.c.id.in_(surplus) | table.c.collection_id.is_(None)
    connection.execute(delete(table).where(unwanted, table.c.finished_at < now - KEPT_SECONDS))


def all_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(select(table.c.id)))


def _lock_collection(connection: Connection, task: Task) -> None:
    """Always before a task's row, against deadlock."""
    if task.collection_id is not None:
        collections.by_id(connection, task.collection_id, locked=True)


def _change(connection: Connection, task: Task, **values: Any) -> bool:
    held: ColumnElement[bool] = table.c.lease == task.lease
    return (
        connection.execute(
            update(table).where(table.c.id == task.id, _ACTIVE, held).values(values)
        ).rowcount
        > 0
    )
