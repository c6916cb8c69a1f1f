"""Fitting a collection's next model and publishing it."""

import operator
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial
from typing import Any

from joblib import cpu_count, parallel_config
from threadpoolctl import threadpool_limits

from lookalike.documents import Change
from lookalike.engine.assignments import Assignments
from lookalike.engine.cluster_names import carried_names
from lookalike.engine.fit import Caller, Draft
from lookalike.engine.model import Model
from lookalike.engine.modelfile import UnusableModel
from lookalike.engine.settings import Settings
from lookalike.engine.shelf import Shelf
from lookalike.errors import Conflict, InvalidInput, Unavailable
from lookalike.paging import pass_through
from lookalike.runtime import model_files, title_vectors
from lookalike.runtime.readers import sharing_work
from lookalike.runtime.storage import Storage
from lookalike.store import assignments, collections, documents, tasks
from lookalike.store.collections import Collection
from lookalike.store.tasks import Task

# A collection under this size is fitted in a fraction of a second.
SMALL_COLLECTION = 500

Progress = Callable[[float, str], None]

# During a bulk load, a fit tokenises what arrives, rather than cluster what will soon be outdated.
LULL_SECONDS = 0.4
LULL_WRITES = 100
LONGEST_FOLLOWING_SECONDS = 120
MOST_THREADS = 4  # Each has a process to read with, and its memory.
# Under an overlay, a model's first file keeps the words of deleted and rewritten ads this long.
MERGE_SECONDS = 600


class Overtaken(Conflict):
    """The model or the settings changed under a fit."""


def fit_as_task(
    storage: Storage, collection: Collection, task: Task, progress: Progress
) -> Collection:
    """In a process of its own, which may use several cores or a Dask cluster."""
    with _backend(storage.config.dask_scheduler, collection), threadpool_limits(1):
        while True:
            with suppress(Overtaken):
                return fit(storage, collection.id, task, progress)


def fit(
    storage: Storage,
    collection_id: int,
    task: Task | None = None,
    progress: Progress = lambda *_: None,
) -> Collection:
    """Fit and publish a model that covers every write made before the call."""
    started = time.monotonic()
    base = _stored(storage, collection_id)
    model, revision = _next_model(storage, base, task, progress)
    publish = partial(_publish, storage, revision=revision, task=task, started=started)
    if model is None:
        title_vectors.path_of(storage, collection_id).unlink(missing_ok=True)
        return publish(base, None)

    meanings = title_vectors.Meanings(storage, collection_id, model)
    if meanings.lacking:
        # The documents are served by their words while their titles are encoded.
        base = publish(base, meanings.model(), unencoded=len(meanings.lacking))
        if task is None:
            return base
        with threadpool_limits(max(cpu_count() - 1, 1)):
            meanings.complete(lambda done: progress(0.7 + 0.25 * done, "Encoding titles"))
    meanings.tidy()
    progress(0.95, "Saving")
    return publish(base, meanings.model())


def fit_unpublished(storage: Storage, collection_id: int) -> Model | None:
    """It writes nothing. None if there are no documents."""
    while True:
        with suppress(Overtaken):
            return _next_model(storage, _stored(storage, collection_id), None, lambda *_: None)[0]


def _next_model(
    storage: Storage, base: Collection, task: Task | None, progress: Progress
) -> tuple[Model | None, int]:
    """With the revision that it covers."""
    previous = None
    if task is None or not task.params.get("full"):
        with suppress(UnusableModel):
            previous, _ = model_files.load(storage, base)
    last = model_files.last_assignments(storage, base)
    shelf = Shelf(storage.config.data_dir if task else None)
    if previous is not None:
        pass_through(previous.segment.clusters)
    draft = Draft(Settings(**base.settings), previous, shelf=shelf)
    after = base.model_revision if draft.keeps_tokens else 0
    is_bulk = task is not None and _is_bulk(base, after)
    with ExitStack() as helpers:
        call = helpers.enter_context(sharing_work()) if is_bulk else operator.call
        revision = _gather(storage, base, draft, after, progress, call, follow=task is not None)
        if draft.is_large:
            helpers.close()
            call = operator.call

        progress(0.6, "Clustering")
        may_overlay = task is not None and _may_overlay(storage, base, task)
        read = partial(storage.read, base.id)
        fit_draft = partial(draft.fit, assignments=last, may_overlay=may_overlay, call=call)
        # The fit takes this process's turn, so that whatever it hands on goes to a helper.
        return call(fit_draft, read, base.next_cluster_id), revision


def _may_overlay(storage: Storage, base: Collection, task: Task) -> bool:
    """Whether the model's first file may stay as it is."""
    summary = base.model_summary
    if task.params.get("merge") or base.is_due_to_merge(time.time()) or summary.get("unencoded"):
        return False
    return summary.get("encoder") == title_vectors.encoder_at_hand(storage, base.id)


def _gather(
    storage: Storage,
    base: Collection,
    draft: Draft,
    after: int,
    progress: Progress,
    call: Caller,
    follow: bool,
) -> int:
    """Add changes until none is left, and return the revision reached.

    They commit in order, so none is missed.
    """
    first = after
    deadline = time.monotonic() + LONGEST_FOLLOWING_SECONDS
    now = base

    def batches() -> Iterator[list[Change]]:
        nonlocal after, now
        while True:
            with storage.db.read() as connection:
                now = _unchanged(base, collections.by_id(connection, base.id))
                rows, after = documents.changes(connection, now, after)
            progress(0.45 * (after - first) / max(now.revision - first, 1), "Reading documents")
            yield rows
            if after == now.revision:
                return

    imports = _running_imports(storage, base) if follow and _is_bulk(base, after) else set()
    while True:
        before = after
        imports = imports and imports & _running_imports(storage, base)
        draft.add(batches(), call)
        is_written_to = imports or after - before >= LULL_WRITES
        if not follow or not is_written_to or time.monotonic() > deadline:
            return after
        lull = now.changed_at + LULL_SECONDS - time.time()
        time.sleep(LULL_SECONDS if imports else min(max(lull, 0), LULL_SECONDS))


def _is_bulk(collection: Collection, after: int) -> bool:
    return collection.revision - after >= SMALL_COLLECTION


def _running_imports(storage: Storage, collection: Collection) -> set[str]:
    with storage.db.read() as connection:
        own = [task for task in tasks.active(connection) if task.collection_id == collection.id]
    return {task.id for task in own if task.kind == tasks.IMPORT and task.status == tasks.RUNNING}


def _publish(
    storage: Storage,
    base: Collection,
    model: Model | None,
    revision: int,
    task: Task | None,
    started: float,
    unencoded: int = 0,
) -> Collection:
    """The file is on disk before the row names it, and the first of racing fits wins."""
    # Under an overlay the clusters are as they were, and so are their assignments and names.
    clustered = model if model and model.overlay is None else None
    assigned = Assignments.of(clustered).to_bytes() if clustered else None
    saved = model_files.save_next(storage, base, model) if model else None
    merging = _merging(base, model)
    try:
        with storage.db.write() as connection:
            locked = _unchanged(base, collections.by_id(connection, base.id, locked=True))
            if task is not None and not tasks.renew(connection, task):
                raise Conflict("Another process has taken over this fit")
            published = collections.change(
                connection,
                locked,
                model_version=base.model_version + 1,
                model_revision=revision,
                model_summary=_summary(model, time.monotonic() - started)
                | {"unencoded": unencoded}
                | merging,
                model_file=saved and saved.model_file,
                model_checksum=saved and saved.model_checksum,
                next_cluster_id=model.clusters.lineage.next_id if model else locked.next_cluster_id,
                labels=carried_names(locked.labels, clustered),
                fitted_at=time.time(),
                pending_since=time.time(),
                fit_error=None,
                failures_in_a_row=0,
                retry_at=0,
            )
            if unencoded and task is None:
                tasks.enqueue(connection, base.id, tasks.FIT, {})
            # An emptied collection keeps the last ones, for when its documents come back.
            if assigned is not None:
                assignments.put(connection, base.id, assigned)
            # An index of the old model needs the later tombstones until it is replaced.
            is_in_use = base.model_summary.get("documents", 0) >= SMALL_COLLECTION
            prunable = base.model_revision if is_in_use else revision
            documents.prune_tombstones(connection, base.id, prunable)
            published = collections.note_pruned(connection, published, prunable)
    except Conflict:  # After any other error the commit may have gone through, so pruning decides.
        if saved is not None:
            saved.path.unlink(missing_ok=True)
        raise
    # Other machines may have the old file mapped, and would crash if it went from under them.
    if storage.db.is_sqlite:
        model_files.remove_replaced(storage, base, published)
    return published


def _merging(base: Collection, model: Model | None) -> dict[str, float]:
    """When the model is to be written anew, if it has dead rows. Later fits do not put that off."""
    if model is None or model.alive().all():
        return {}
    return {"merge_at": base.model_summary.get("merge_at", time.time() + MERGE_SECONDS)}


def _summary(model: Model | None, seconds: float) -> dict[str, Any]:
    elbow = model.clusters.lineage.elbow if model else []
    return {
        "documents": len(model) if model else 0,
        "encoder": model.space.encoder if model else None,
        "k": len(model.clusters.centres) if model else 0,
        "language": model.space.analyser.language if model else None,
        "elbow": [{"k": k, "inertia": round(inertia, 5)} for k, inertia in elbow],
        "fit_seconds": round(seconds, 3),
    }


def _stored(storage: Storage, collection_id: int) -> Collection:
    with storage.db.read() as connection:
        return _still_there(collections.by_id(connection, collection_id))


def _still_there(collection: Collection | None) -> Collection:
    if collection is None:
        raise Conflict("The collection was deleted during the fit")
    return collection


def _unchanged(base: Collection, now: Collection | None) -> Collection:
    now = _still_there(now)
    is_set_alike = now.settings == base.settings or _for_fitting(now) == _for_fitting(base)
    if now.model_version != base.model_version or not is_set_alike:
        raise Overtaken("The collection changed during the fit")
    return now


def _for_fitting(collection: Collection) -> Settings:
    return Settings(**collection.settings).for_fitting()


def _backend(scheduler: str | None, collection: Collection) -> AbstractContextManager[Any]:
    backend: AbstractContextManager[Any]
    if scheduler is None:
        # Queries keep a core to themselves, unless they are waiting for this fit.
        fitted = collection.model_summary.get("documents", 0)
        is_serving = fitted >= max(collection.pending, SMALL_COLLECTION)
        threads = max(min(cpu_count() - is_serving, MOST_THREADS), 1)
        backend = parallel_config("threading", n_jobs=threads)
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
