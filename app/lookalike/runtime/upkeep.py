"""Chores between tasks: starting the fits that are due, and pruning what is no longer needed."""

import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from lookalike.runtime.storage import Storage
from lookalike.store import collections, documents, tasks
from lookalike.store.collections import Collection
from lookalike.store.database import Connection

BULK_WRITES = 500
LONGEST_DEFERRAL_SECONDS = 60  # An import that comes this long after a write lets its fit start.
PRUNE_SECONDS = 60
REPLACED_SECONDS = 5  # Every server has left a replaced model by then.
UNCLAIMED_SECONDS = 600  # A file this fresh may be about to be named in the database.
_MODEL_FILE = re.compile(r"model-(?P<collection>\d+)-(?P<version>\d+)-\w+\.joblib")


def fit_is_due(collection: Collection, now: float) -> bool:
    """At once in a bulk load, else after a lull or a longest wait, which grow with a fit's cost."""
    quiet = 1 + collection.documents / 25_000
    return now >= collection.retry_at and (
        _is_bulk_load(collection)
        or now - collection.changed_at >= quiet
        or now - collection.pending_since >= 20 + 5 * quiet
    )


def _is_bulk_load(collection: Collection) -> bool:
    return collection.pending >= max(BULK_WRITES, collection.documents / 50)


class Upkeep:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._prune_at = self._prune_replaced_at = time.monotonic() + REPLACED_SECONDS

    def __call__(self) -> None:
        start_fits(self._storage)
        now = time.monotonic()
        if now > self._prune_at:
            self._prune_at = now + PRUNE_SECONDS
            prune(self._storage, time.time())
            renew_models(self._storage)
        elif now > self._prune_replaced_at:
            self._prune_replaced_at = now + REPLACED_SECONDS
            _prune_replaced(self._storage, time.time())


def start_fits(storage: Storage) -> None:
    """Keep one fit waiting in each lane, so that a fit that is needed more is never far back."""
    with storage.db.read() as connection:
        now = time.time()
        due = [each for each in collections.unfitted(connection) if fit_is_due(each, now)]
        if not due:
            return
        busy = _busy(connection)
        waiting = tasks.claimable(tasks.active(connection))
        taken_lanes = {tasks.lane(connection, task) for task in waiting}
    for collection in sorted(due, key=_turn):
        lane = tasks.fit_lane(collection)
        if collection.id not in busy and lane not in taken_lanes:
            taken_lanes.add(lane)
            with storage.db.write() as connection:
                locked = collections.by_id(connection, collection.id, locked=True)
                if locked and locked.pending and locked.id not in _busy(connection):
                    tasks.enqueue(connection, locked.id, tasks.FIT, {})


def renew_models(storage: Storage) -> None:
    """Start the fits that no write calls for.

    A model may be due to merge, or made by another encoder or none, or its encoding broke off.
    """
    with storage.db.read() as connection:
        busy = _busy(connection)
        fitted = [each for each in collections.every(connection) if each.model_file]
    for collection in fitted:
        summary = collection.model_summary
        is_behind = summary.get("encoder") != storage.config.encoder or summary.get("unencoded")
        is_due = is_behind or collection.is_due_to_merge(time.time())
        if is_due and collection.id not in busy and time.time() >= collection.retry_at:
            with storage.db.write() as connection:
                if collections.by_id(connection, collection.id, locked=True):
                    tasks.enqueue(connection, collection.id, tasks.FIT, {})


def _turn(collection: Collection) -> tuple[bool, float]:
    """Bulk loads go first. A first fit is most likely awaited where the writes are freshest."""
    is_small = collection.pending < BULK_WRITES
    return is_small, collection.pending_since if collection.model_file else -collection.changed_at


def _busy(connection: Connection) -> set[int | None]:
    """The collections that have a fit already, or an import that has changed little so far."""
    return {task.collection_id for task in tasks.active(connection) if _holds_up(connection, task)}


def _holds_up(connection: Connection, task: tasks.Task) -> bool:
    """Import may follow import without end, while the model keeps the words of deleted ads."""
    if task.kind != tasks.IMPORT or task.collection_id is None:
        return task.kind == tasks.FIT
    collection = collections.by_id(connection, task.collection_id)
    if collection is None or not collection.pending:
        return True
    is_recent = task.created_at - collection.pending_since < LONGEST_DEFERRAL_SECONDS
    return is_recent and not _is_bulk_load(collection)


def prune(storage: Storage, now: float) -> None:
    """Old tasks, documents that closed long ago, tombstones, and the files that nothing needs."""
    with storage.db.write() as connection:
        tasks.prune(connection, now)
    _purge_closed(storage, now)
    _prune_replaced(storage, now)
    _prune_task_files(storage, now)
    storage.db.empty_log()


def catch_up(storage: Storage) -> None:
    """For commands that write, since there may be no server to prune a little every minute."""
    if not storage.keeps_models():
        return
    now = time.time()
    while _purge_closed(storage, now):
        pass
    prune(storage, now)


def _purge_closed(storage: Storage, now: float) -> int:
    with storage.db.write() as connection:
        return documents.purge_closed(connection, now)


def _prune_replaced(storage: Storage, now: float) -> None:
    """What is left of deleted documents once a fit has seen them go: old models and tombstones."""
    # Files are listed first, so that the rows read afterwards know of all but the freshest.
    models = list(storage.config.data_dir.glob("model-*.joblib"))
    with storage.db.read() as connection:
        owners = collections.published_models(connection)
        with_tombstones = collections.with_spent_tombstones(connection, now - REPLACED_SECONDS)
    for path in models:
        if _is_unused_model(path, owners, now):
            _remove(path)
    for collection_id in with_tombstones:
        with storage.db.write() as connection:
            if locked := collections.by_id(connection, collection_id, locked=True):
                documents.prune_tombstones(connection, locked.id, locked.model_revision)
                collections.note_pruned(connection, locked, locked.model_revision)


def _prune_task_files(storage: Storage, now: float) -> None:
    results = list(storage.results_dir.iterdir())
    uploads = list(storage.uploads_dir.iterdir())
    with storage.db.read() as connection:
        task_ids = tasks.all_ids(connection)
        awaited = {task.upload for task in tasks.active(connection)}
    unused = [path for path in results if _task_id(path) not in task_ids]
    unused += [path for path in uploads if path.name not in awaited and _is_unclaimed(path, now)]
    for path in unused:
        _remove(path)


def remove_files_of(storage: Storage, collection_id: int, owned: list[tasks.Task]) -> None:
    """Those of a deleted collection and of its tasks."""
    task_ids = {task.id for task in owned}
    paths = list(storage.config.data_dir.glob(f"model-{collection_id}-*.joblib"))
    paths += storage.config.data_dir.glob(f"titles-{collection_id}.*")
    paths += [path for path in storage.results_dir.iterdir() if _task_id(path) in task_ids]
    paths += [storage.uploads_dir / task.upload for task in owned if task.upload]
    for path in paths:
        _remove(path)


def _task_id(result: Path) -> str:
    return result.name.partition(".")[0]


def _is_unused_model(path: Path, owners: dict[int, collections.Published], now: float) -> bool:
    if (name := _MODEL_FILE.fullmatch(path.name)) is None:
        return False
    if (owner := owners.get(int(name["collection"]))) is None:
        return True
    if int(name["version"]) > owner.version:
        return _is_unclaimed(path, now)
    is_replaced = path.name not in collections.files_of(owner.file)
    return is_replaced and now - (owner.fitted_at or 0) > REPLACED_SECONDS


def _is_unclaimed(path: Path, now: float) -> bool:
    try:
        return now - path.stat().st_mtime > UNCLAIMED_SECONDS
    except FileNotFoundError:
        return False


def _remove(path: Path) -> None:
    with suppress(OSError):  # Another process was quicker, or the next round will try again.
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
