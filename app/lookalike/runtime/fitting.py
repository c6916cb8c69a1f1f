"""Fitting a collection's next model and publishing it."""

import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import Any

from joblib import cpu_count, parallel_config
from threadpoolctl import threadpool_limits

from lookalike.documents import Change
from lookalike.engine import model as bundle
from lookalike.engine.fit import Draft
from lookalike.engine.model import Model
from lookalike.engine.settings import Settings
from lookalike.engine.weights import SMALL_COLLECTION
from lookalike.errors import Conflict, InvalidInput, Unavailable
from lookalike.logs import fields, log
from lookalike.runtime.queue import RunningTask
from lookalike.runtime.service import Service
from lookalike.search.index import Index
from lookalike.services.models import describe_model, remove_model_files
from lookalike.store import collections, documents, tasks
from lookalike.store.collections import Collection
from lookalike.store.tasks import Task

Progress = Callable[[float, str], None]

# While a bulk load goes on, a fit tokenises what arrives instead of clustering what will soon be outdated.
LULL_SECONDS = 0.4
LULL_WRITES = 100
LONGEST_FOLLOWING_SECONDS = 120
MOST_THREADS = 2  # more would only wait for the interpreter


class Overtaken(Conflict):
    """The model or the settings changed under a fit."""


def run_fit(running: RunningTask) -> dict[str, Any]:
    with _backend(running.service.config.dask_scheduler, running.collection), threadpool_limits(1):
        while True:
            with suppress(Overtaken):
                collection = fit(
                    running.service, running.collection.id, running.task, running.progress
                )
                return describe_model(collection)


def fit(
    service: Service,
    collection_id: int,
    task: Task | None = None,
    progress: Progress = lambda *_: None,
) -> Collection:
    """Covers every write made before the call. Without a task, it is a small collection's fit in a request."""
    started = time.monotonic()
    with service.db.read() as connection:
        base = _still_there(collections.by_id(connection, collection_id))
    previous = load_model(service, base)
    draft = Draft(Settings(**base.settings), previous)
    after = base.model_revision if draft.keeps_tokens else 0
    revision = _gather(service, base, draft, after, progress, follow=task is not None)

    progress(0.6, "Clustering")
    full = task is not None and task.params.get("full", False)
    model = draft.fit(partial(service.read, base.id), base.next_cluster_id, full)
    progress(0.95, "Saving")
    return _publish(service, base, model, revision, task, started)


def load_model(service: Service, collection: Collection) -> Model | None:
    if collection.model_file is None or collection.model_checksum is None:
        return None
    try:
        return bundle.load(service.model_path(collection.model_file), collection.model_checksum)
    except bundle.UnusableModel as error:
        log.warning("model unusable", extra=fields(collection=collection.name, reason=str(error)))
        return None


def _gather(
    service: Service, base: Collection, draft: Draft, after: int, progress: Progress, follow: bool
) -> int:
    """Add changes until none is left, and return the revision reached. They commit in order, so none is missed."""
    first, deadline = after, time.monotonic() + LONGEST_FOLLOWING_SECONDS
    now = base

    def batches() -> Iterator[list[Change]]:
        nonlocal after, now
        while True:
            with service.db.read() as connection:
                now = _unchanged(base, collections.by_id(connection, base.id))
                rows, after = documents.changes(connection, now, after)
            progress(0.45 * (after - first) / max(now.revision - first, 1), "Reading documents")
            yield rows
            if after == now.revision:
                return

    while True:
        before = after
        draft.add(batches())
        if not follow or after - before < LULL_WRITES or time.monotonic() > deadline:
            return after
        time.sleep(min(max(now.changed_at + LULL_SECONDS - time.time(), 0), LULL_SECONDS))


def _publish(
    service: Service,
    base: Collection,
    model: Model | None,
    revision: int,
    task: Task | None,
    started: float,
) -> Collection:
    """The file is on disk before the row names it, and the row changes only if nobody published meanwhile."""
    version = base.model_version + 1
    path = service.model_path(f"model-{base.id}-{version}-{secrets.token_hex(4)}.joblib")
    try:
        checksum = None if model is None else bundle.save(model, path)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    summary = {
        "documents": len(model.corpus) if model else 0,
        "k": len(model.centres) if model else 0,
        "elbow": [{"k": k, "inertia": round(value, 5)} for k, value in model.lineage.elbow]
        if model
        else [],
        "fit_seconds": round(time.monotonic() - started, 3),
    }
    try:
        with service.db.write() as connection:
            locked = _unchanged(base, collections.by_id(connection, base.id, locked=True))
            if task is not None and not tasks.renew(connection, task):
                raise Conflict("Another process has taken over this fit")
            documents.prune_tombstones(connection, base.id, revision)
            published = collections.change(
                connection,
                locked,
                model_version=version,
                model_revision=revision,
                model_summary=summary,
                model_file=path.name if model else None,
                model_checksum=checksum,
                next_cluster_id=model.lineage.next_id if model else locked.next_cluster_id,
                labels=_carried_labels(locked.labels, model),
                fitted_at=time.time(),
                pending_since=time.time(),
                fit_error=None,
                failures_in_a_row=0,
                retry_at=0,
            )
    except Conflict:  # after any other error the commit may have gone through, so pruning decides
        path.unlink(missing_ok=True)
        raise
    # The last model stays a little longer, for processes that are just opening it.
    remove_model_files(service, base.id, before_version=base.model_version)
    return published


def _carried_labels(labels: dict[str, Any], model: Model | None) -> dict[str, Any]:
    """A user's label whose cluster is gone passes to the one that holds most of its typical documents."""
    if model is None or not labels:
        return labels
    index = Index.of(model)
    carried = {key: label for key, label in labels.items() if int(key) in index.cluster_ids}
    for key in labels.keys() - carried.keys():
        rows = [row for row in map(index.row_of, labels[key]["documents"]) if row is not None]
        for cluster_id, _ in Counter(map(index.cluster_at, rows)).most_common(1):
            carried.setdefault(str(cluster_id), labels[key])
    return carried


def _still_there(collection: Collection | None) -> Collection:
    if collection is None:
        raise Conflict("The collection was deleted during the fit")
    return collection


def _unchanged(base: Collection, now: Collection | None) -> Collection:
    now = _still_there(now)
    if now.model_version != base.model_version or now.settings != base.settings:
        raise Overtaken("The collection changed during the fit")
    return now


def _backend(scheduler: str | None, collection: Collection) -> AbstractContextManager[Any]:
    backend: AbstractContextManager[Any]
    if scheduler is None:
        # Queries keep a core to themselves, unless they are waiting for this fit.
        is_serving = collection.model_summary.get("documents", 0) >= max(
            collection.pending, SMALL_COLLECTION
        )
        backend = parallel_config(
            "threading", n_jobs=max(min(cpu_count() - is_serving, MOST_THREADS), 1)
        )
        return backend
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)  # type: ignore[no-untyped-call, unused-ignore]
    except ImportError:
        raise InvalidInput("LOOKALIKE_DASK_SCHEDULER needs Lookalike's 'dask' extra") from None
    except OSError:
        raise Unavailable("The Dask scheduler cannot be reached", "dask_unavailable") from None
    backend = parallel_config("dask", client=client, n_jobs=-1)
    return backend
