"""Keeps each collection's index in step with the database, which is the truth."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from lookalike.engine.weights import SMALL_COLLECTION
from lookalike.errors import Conflict, Unavailable
from lookalike.runtime import fitting
from lookalike.runtime.queue import explain_failure
from lookalike.runtime.service import Service
from lookalike.search.index import Index
from lookalike.store import collections, documents
from lookalike.store.collections import Collection

# Beyond these, placing new documents would stall queries for seconds: the next fit takes them in instead.
MOST_PLACED_AT_ONCE = 10_000
MOST_TAIL_ROWS = 30_000
_LOCKS = 16
_TEND_SECONDS = 30


class ModelPending(Unavailable):
    code = "model_pending"


@dataclass(eq=False)
class Snapshot:
    """A collection at one moment."""

    collection: Collection
    index: Index | None  # None while there are no documents, or no model yet
    complete: (
        bool  # False during a bulk load: the index then lacks documents, and has outdated rows
    )
    checked_at: float

    def usable(self, complete: bool = False) -> "Snapshot":
        """Raises ModelPending if a fit has to end first. Afterwards, no index means no documents."""
        collection = self.collection
        if collection.documents and (self.index is None or (complete and not self.complete)):
            failure = (
                f" The last fit failed: {collection.fit_error}" if collection.fit_error else ""
            )
            raise ModelPending(
                f"The model of '{collection.name}' is being fitted; try again shortly.{failure}"
            )
        return self


class Live:
    def __init__(self, service: Service) -> None:
        self._service, self._db = service, service.db
        self._snapshots: dict[str, Snapshot] = {}
        self._locks = [threading.Lock() for _ in range(_LOCKS)]

    def peek(self, name: str, asked_at: float, old_model_will_do: bool = False) -> Snapshot | None:
        """The snapshot if it is known to hold every write acknowledged before `asked_at`. It never blocks."""
        if (snapshot := self._snapshots.get(name)) is None:
            return None
        if snapshot.checked_at >= asked_at - self._db.trust_seconds:
            return snapshot
        if (
            self._db.is_sqlite
            and (now := self._db.stamp(name))
            and now.collection_id == snapshot.collection.id
        ):
            same_documents = (
                old_model_will_do
                and snapshot.index
                and now.revision == snapshot.collection.revision
            )
            if now.stamp == snapshot.collection.stamp or same_documents:
                return snapshot
        return None

    def snapshot(self, name: str) -> Snapshot:
        """The snapshot as of now. It may read the database, open a model, or fit a small collection."""
        with self._locks[hash(name) % _LOCKS]:
            checked_at, snapshot, now = (
                time.monotonic(),
                self._snapshots.get(name),
                self._db.stamp(name),
            )
            if snapshot and now and now[:2] == (snapshot.collection.id, snapshot.collection.stamp):
                snapshot.checked_at = checked_at
                return snapshot
            while (fresh := self._catch_up(name, snapshot)) is None:
                pass
            if fresh.collection.id:
                self._snapshots[name] = fresh
            else:
                self._snapshots.pop(name, None)
            return fresh

    def wait_for(self, name: str, seconds: float = 600) -> Snapshot:
        """A complete snapshot, for tasks, which can afford to wait for a fit."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                return self.snapshot(name).usable(complete=True)
            except ModelPending:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

    def tend(self, stopping: threading.Event) -> None:
        """For a thread: open the saved models at start, then let go of those that are replaced while idle."""
        first_round = True
        while first_round or not stopping.wait(_TEND_SECONDS):
            with suppress(Unavailable):
                with self._db.read() as connection:
                    stored = {
                        each.model_file: each.name
                        for each in collections.every(connection)
                        if each.model_file
                    }
                for name, snapshot in list(self._snapshots.items()):
                    if snapshot.collection.model_file not in stored:
                        self._snapshots.pop(name, None)
                for name in stored.values() if first_round else ():
                    self.snapshot(name)
            first_round = False

    def _catch_up(self, name: str, old: Snapshot | None) -> Snapshot | None:
        """None if the collection changed in a way that calls for another try."""
        collection = self._service.collection(name)
        if (
            0 < collection.documents < SMALL_COLLECTION
            and collection.pending
            and time.time() >= collection.retry_at
        ):
            self._fit_now(collection)

        checked_at = time.monotonic()
        with self._db.read() as connection:
            collection = collections.get(connection, name)
            if (
                not collection.documents
                or collection.model_file is None
                or _has_outgrown_model(collection)
            ):
                return Snapshot(collection, None, not collection.documents, checked_at)
            if old and old.index and old.collection.model_file == collection.model_file:
                index, revision, complete = old.index, old.collection.revision, old.complete
            elif model := fitting.load_model(self._service, collection):
                index, revision, complete = Index.of(model), collection.model_revision, True
            else:
                index = None
            while index and revision < collection.revision:
                behind = collection.revision - revision
                if (
                    behind > MOST_PLACED_AT_ONCE
                    or len(index.tail.vectors) + behind > MOST_TAIL_ROWS
                ):
                    index = index.with_outdated(
                        documents.changed_ids(connection, collection, revision)
                    )
                    revision, complete = collection.revision, False
                else:
                    changes, revision = documents.changes(connection, collection, revision)
                    index = index.extended(changes)
        if index is None:
            self._discard_model(collection)
            return None
        return Snapshot(collection, index, complete, checked_at)

    def _fit_now(self, collection: Collection) -> None:
        """If it fails, the old model and its tail go on serving."""
        try:
            fitting.fit(self._service, collection.id)
        except Conflict:
            pass  # another process published first
        except Exception as exception:
            with suppress(Unavailable), self._db.write() as connection:
                collections.note_failed_fit(
                    connection, collection.id, explain_failure(exception).detail
                )

    def _discard_model(self, collection: Collection) -> None:
        with self._db.write() as connection:
            locked = collections.by_id(connection, collection.id, locked=True)
            if locked and locked.model_file == collection.model_file:
                collections.change(
                    connection, locked, model_file=None, model_checksum=None, model_summary={}
                )
        self._service.wake_runner()


def _has_outgrown_model(collection: Collection) -> bool:
    """A model of the first few documents knows too few words to place a bulk load."""
    fitted = collection.model_summary["documents"]
    grown = fitted < SMALL_COLLECTION <= collection.documents and collection.documents > 2 * fitted
    return grown and collection.fit_error is None
