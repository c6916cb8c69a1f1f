"""Chores between tasks: starting the fits that are due, and pruning what is no longer needed."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from lookalike.runtime.service import Service
from lookalike.store import collections, tasks
from lookalike.store.collections import Collection
from lookalike.store.database import Connection

BULK_WRITES = 500
PRUNE_SECONDS = 60
FILE_GRACE_SECONDS = 600  # a file this fresh may be about to be named in the database


def fit_is_due(collection: Collection, now: float) -> bool:
    """At once in a bulk load. Otherwise after a quiet spell or a longest wait, which grow with a fit's cost."""
    quiet = 1 + collection.documents / 25_000
    return now >= collection.retry_at and (
        collection.pending >= max(BULK_WRITES, collection.documents / 50)
        or now - collection.changed_at >= quiet
        or now - collection.pending_since >= 20 + 5 * quiet
    )


class Upkeep:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._prune_at = time.monotonic() + PRUNE_SECONDS / 10

    def __call__(self) -> None:
        self._start_fits()
        if time.monotonic() > self._prune_at:
            self._prune_at = time.monotonic() + PRUNE_SECONDS
            prune(self._service, time.time())

    def _start_fits(self) -> None:
        with self._service.db.read() as connection:
            due = [
                each for each in collections.unfitted(connection) if fit_is_due(each, time.time())
            ]
            busy = _busy(connection) if due else ()
        for collection in due:
            if collection.id not in busy:
                with self._service.db.write() as connection:
                    locked = collections.by_id(connection, collection.id, locked=True)
                    if locked and locked.pending and locked.id not in _busy(connection):
                        tasks.enqueue(connection, locked.id, tasks.FIT, {})


def _busy(connection: Connection) -> set[int]:
    """The collections that have a fit already, or an import, which a fit would slow to half its speed."""
    return {
        task.collection_id
        for task in tasks.active(connection)
        if task.kind in (tasks.FIT, tasks.IMPORT)
    }


def prune(service: Service, now: float) -> None:
    """Finished tasks with their files, models that no collection names, and uploads that no task awaits."""
    with service.db.read() as connection:
        models = {collection.model_file for collection in collections.every(connection)}
        task_ids = tasks.all_ids(connection)
        awaited = repr([task.params for task in tasks.active(connection)])
    unused = [
        path for path in service.config.data_dir.glob("model-*.joblib") if path.name not in models
    ]
    unused += [
        path
        for path in service.results_dir.glob("*")
        if path.name.partition(".")[0] not in task_ids
    ]
    unused += [path for path in service.uploads_dir.glob("*") if path.name not in awaited]
    for path in unused:
        with suppress(OSError):
            if now - path.stat().st_mtime > FILE_GRACE_SECONDS:
                _remove(path)
    with service.db.write() as connection:
        tasks.prune(connection, now)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
