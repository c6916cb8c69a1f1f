"""Keeps each collection's index in step with the database, which is the truth."""

import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from weakref import WeakValueDictionary

from lookalike.documents import Change
from lookalike.engine.cluster_names import carried_names
from lookalike.engine.modelfile import UnusableModel
from lookalike.errors import Conflict, Unavailable
from lookalike.logs import log
from lookalike.paging import release_freed
from lookalike.runtime import fitting, model_files
from lookalike.runtime.failures import explain_failure
from lookalike.runtime.fitting import SMALL_COLLECTION
from lookalike.runtime.snapshot import Snapshot
from lookalike.runtime.storage import Role, Storage
from lookalike.search import queries
from lookalike.search.index import Index
from lookalike.search.options import Options
from lookalike.search.plan import Context
from lookalike.search.ranking import search
from lookalike.store import collections, documents
from lookalike.store.collections import Collection
from lookalike.store.database import Connection

# Beyond these, placing new documents would stall queries for seconds, so they await the next fit.
MOST_PLACED_AT_ONCE = 10_000
MOST_TAIL_ROWS = 30_000
_PLACED_BYTES = 2_000_000  # Placing a text takes many times its size in memory.

# An open model holds a file descriptor, and models may take a quarter of those allowed.
_DESCRIPTORS = os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else -1
MOST_OPEN_MODELS = _DESCRIPTORS // 4 if 0 < _DESCRIPTORS < 1024 else 256
# Past this size, idle models are closed. Closing those in use would only have them read again.
MOST_OPEN_BYTES = 2**30
IDLE_SECONDS = 30

RETRY_SECONDS = 0.05
_TEND_SECONDS = 1


@dataclass(eq=False)
class _Slot:
    """What this process holds of one collection."""

    snapshot: Snapshot | None = None
    model_bytes: int = 0
    used_at: float = 0
    queried_at: float = -math.inf  # when a query that takes an old model last came
    # There are two locks, so that writes are taken in while the next model is being opened.
    opening: threading.Lock = field(default_factory=threading.Lock)
    updating: threading.Lock = field(default_factory=threading.Lock)

    def note_use(self, now: float, is_query: bool) -> None:
        self.used_at = now
        if is_query:
            self.queried_at = now


class Live:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._db = storage.db
        self._kept: dict[str, _Slot] = {}
        self._slots: WeakValueDictionary[str, _Slot] = WeakValueDictionary()  # also those in use
        self._lock = threading.Lock()

    def peek(self, name: str, asked_at: float, old_model_will_do: bool = False) -> Snapshot | None:
        """The snapshot, if it is known to hold every write acknowledged before `asked_at`.

        It never blocks.
        """
        slot = self._kept.get(name)
        if slot is None or (snapshot := slot.snapshot) is None:
            return None
        if not (snapshot.has_newest_model or old_model_will_do):
            return None
        if snapshot.checked_at < asked_at - self._db.trust_seconds:
            if not (self._db.is_sqlite and self._is_unchanged(snapshot)):
                return None
            snapshot.checked_at = asked_at
        slot.note_use(asked_at, old_model_will_do)
        return snapshot

    def updated(self, name: str, old_model_will_do: bool = False) -> Snapshot | None:
        """The snapshot with the writes since, or None if a model must be opened or fitted first."""
        if (slot := self._kept.get(name)) is None:
            return None
        with slot.updating:
            snapshot = self._update(slot, old_model_will_do)
            if snapshot is not None:
                slot.snapshot = snapshot
                slot.note_use(time.monotonic(), old_model_will_do)
        return snapshot

    def snapshot(self, name: str) -> Snapshot:
        """The snapshot as of now. It may open a model, or fit a small collection."""
        with self._lock:
            slot = self._slots.setdefault(name, _Slot())
        with slot.opening:
            snapshot = self.updated(name)
            while snapshot is None:
                snapshot = self._open(slot, name)
        return snapshot

    def wait_for(self, name: str, seconds: float = 600) -> Snapshot:
        """A complete snapshot, for tasks and commands, which can afford to wait for a fit."""
        deadline = time.monotonic() + seconds
        snapshot = self.snapshot(name)
        if not snapshot.complete and not self._storage.keeps_models():
            return self._unpublished(snapshot)
        while snapshot.is_worth_waiting(True, deadline):
            time.sleep(RETRY_SECONDS)
            snapshot = self.snapshot(name)
        return snapshot.usable(complete=True)

    def tend(self, stopping: threading.Event) -> None:
        """For a thread: open the saved models, and then each new one, before requests need them."""
        step = self._open_saved
        while True:
            try:
                with suppress(Unavailable):
                    step(stopping)
            except Exception:
                log.exception("a model could not be opened")
            step = self._follow_published
            if stopping.wait(_TEND_SECONDS):
                return

    def _open_saved(self, stopping: threading.Event) -> None:
        with self._db.read() as connection:
            stored = collections.every(connection)
        # Small models open in no time when they are needed.
        large = [each for each in stored if each.documents >= SMALL_COLLECTION and each.model_file]
        large.sort(key=lambda each: -each.changed_at)
        for collection in large[:MOST_OPEN_MODELS]:
            if stopping.is_set() or self._open_bytes() > MOST_OPEN_BYTES:
                return
            self.snapshot(collection.name)

    def _follow_published(self, stopping: threading.Event) -> None:
        """A replaced or deleted model stays on disk for as long as it is open."""
        kept = self._kept.copy()
        if not kept:
            return
        with self._db.read() as connection:
            published = collections.model_files(connection, list(kept))
        for name, slot in kept.items():
            snapshot = slot.snapshot
            if snapshot is None or stopping.is_set():
                continue
            if name in published and published[name] == snapshot.model_file:
                continue
            if name in published and snapshot.collection.documents >= SMALL_COLLECTION:
                self.snapshot(name)
            else:
                with self._lock:
                    self._kept.pop(name, None)
        self._close_surplus()

    def _is_unchanged(self, snapshot: Snapshot) -> bool:
        now = self._db.stamp(snapshot.collection.name)
        return now is not None and now[:2] == (snapshot.collection.id, snapshot.collection.stamp)

    def _update(self, slot: _Slot, old_model_will_do: bool) -> Snapshot | None:
        old = slot.snapshot
        if old is None or not (old.has_newest_model or old_model_will_do):
            return None
        checked_at = time.monotonic()
        if self._is_unchanged(old) and not self._fits_at_once(old.collection):
            old.checked_at = checked_at
            return old
        if old.index is None:
            return None
        with self._db.read() as connection:
            now = collections.get(connection, old.collection.name)
            if (
                now.id != old.collection.id
                or not _has_fitting_model(now)
                or self._fits_at_once(now)
                or old.collection.revision < now.pruned_revision  # It would miss deletions.
            ):
                return None
            keeps_model = now.model_file == old.collection.model_file
            if not keeps_model and not (old_model_will_do and _was_queried_during_fit(slot, now)):
                return None
            new = replace(old, collection=now, checked_at=checked_at)
            return _with_writes(connection, new, old.index, old.collection.revision)

    def _open(self, slot: _Slot, name: str) -> Snapshot | None:
        """None if the collection changed in a way that calls for another try."""
        collection = self._storage.collection(name)
        if self._fits_at_once(collection):
            self._fit_now(collection)
            collection = self._storage.collection(name)

        index, size, is_out_of_reach = None, 0, False
        if _has_fitting_model(collection):
            try:
                earlier = _under_overlay(slot.snapshot, collection)
                opened = earlier.model if earlier else None
                model, size = model_files.load(self._storage, collection, opened)
                index = Index.of(model, earlier)
                if self._storage.role is not Role.COMMAND:
                    _warm_up(index)
            except UnusableModel as error:
                if self._storage.keeps_models():
                    model_files.discard(self._storage, collection, error)
                    return None
                is_out_of_reach = True

        checked_at = time.monotonic()
        with self._db.read() as connection:
            now = collections.get(connection, name)
            if now.model_file != collection.model_file:
                return None
            snapshot = Snapshot(now, None, not now.documents, now.model_file, self._db, checked_at)
            if index is not None and _has_fitting_model(now):
                snapshot = _with_writes(connection, snapshot, index, now.model_revision)
        if not is_out_of_reach:  # A worker may yet adopt this folder, which changes no stamp.
            self._keep(slot, snapshot, size)
        if collection.documents >= SMALL_COLLECTION:
            release_freed()  # what the last model's tables and the writes since then took
        return snapshot

    def _keep(self, slot: _Slot, snapshot: Snapshot, model_bytes: int) -> None:
        with slot.updating:
            slot.snapshot = snapshot
            slot.model_bytes = model_bytes
            slot.used_at = time.monotonic()
        with self._lock:
            if snapshot.collection.id:
                self._kept[snapshot.collection.name] = slot
            else:
                self._kept.pop(snapshot.collection.name, None)
        self._close_surplus()

    def _open_bytes(self) -> int:
        return sum(slot.model_bytes for slot in self._kept.copy().values())

    def _close_surplus(self) -> None:
        """The least recently used go first, and the last one stays however large it is."""
        with self._lock:
            size = self._open_bytes()
            by_use = sorted(self._kept.items(), key=lambda item: item[1].used_at)
            for name, slot in by_use[:-1]:
                is_idle = time.monotonic() - slot.used_at > IDLE_SECONDS
                if len(self._kept) > MOST_OPEN_MODELS or (size > MOST_OPEN_BYTES and is_idle):
                    size -= self._kept.pop(name).model_bytes

    def _fits_at_once(self, collection: Collection) -> bool:
        """A small collection is fitted by the first query after a write."""
        return (
            0 < collection.documents < SMALL_COLLECTION
            and collection.pending > 0
            and time.time() >= collection.retry_at
            and self._storage.role is not Role.REPLICA
            and self._storage.keeps_models()
        )

    def _fit_now(self, collection: Collection) -> None:
        """If it fails, the old model and its tail go on serving."""
        try:
            fitting.fit(self._storage, collection.id)
        except Conflict:
            pass  # Another process published first.
        except Exception as exception:
            reason = explain_failure(exception).detail
            with suppress(Unavailable), self._db.write() as connection:
                collections.note_failed_fit(connection, collection.id, reason)

    def _unpublished(self, snapshot: Snapshot) -> Snapshot:
        """With a model for this process alone, since its data folder is not the servers'."""
        log.warning("the models are in another data folder, so one is fitted and not kept")
        model = fitting.fit_unpublished(self._storage, snapshot.collection.id)
        labels = carried_names(snapshot.collection.labels, model)
        collection = replace(snapshot.collection, labels=labels)
        index = None if model is None else Index.of(model)
        return replace(snapshot, collection=collection, index=index, complete=True)


def _under_overlay(old: Snapshot | None, collection: Collection) -> Index | None:
    """The old index, if the collection's model is an overlay on its first file."""
    first, *overlay = collections.files_of(collection.model_file)
    return old.index if old and overlay and first in collections.files_of(old.model_file) else None


def _with_writes(connection: Connection, snapshot: Snapshot, index: Index, after: int) -> Snapshot:
    """Bring an index from a revision up to that of the snapshot's collection."""
    collection = snapshot.collection
    complete = snapshot.complete or snapshot.index is None
    while after < collection.revision:
        behind = collection.revision - after
        if behind > MOST_PLACED_AT_ONCE or index.unfitted + behind > MOST_TAIL_ROWS:
            index = index.with_outdated(documents.changed_ids(connection, collection, after))
            after, complete = collection.revision, False
        else:
            changes, after = documents.changes(connection, collection, after)
            for piece in _in_pieces(changes):
                index = index.extended(piece)
    return replace(snapshot, index=index, complete=complete)


def _in_pieces(changes: list[Change]) -> Iterator[list[Change]]:
    start = size = 0
    for end, change in enumerate(changes, 1):
        size += len(change.body or b"")
        if size >= _PLACED_BYTES or end == len(changes):
            yield changes[start:end]
            start, size = end, 0


def _warm_up(index: Index) -> None:
    """A first search loads the compiled kernels and builds the index's tables."""
    options = Options()
    search(index, queries.for_row(index, 0, options), options, Context(), lambda _: [])


def _has_fitting_model(collection: Collection) -> bool:
    if not collection.documents or collection.model_file is None:
        return False
    # A model of the first few documents knows too few words to place many more.
    fitted = collection.model_summary["documents"]
    is_outgrown = fitted < SMALL_COLLECTION and collection.documents > 2 * fitted
    return not is_outgrown or collection.fit_error is not None


def _was_queried_during_fit(slot: _Slot, collection: Collection) -> bool:
    """Steady queries go on with the old model while the new one is opened.

    A lone client that asked for a fit and waited for it expects the new model instead.
    """
    idle_seconds = time.monotonic() - slot.queried_at
    fit_started_at = (collection.fitted_at or 0) - collection.model_summary["fit_seconds"]
    return collection.documents >= SMALL_COLLECTION and time.time() - idle_seconds > fit_started_at
