"""Keeps each collection's index in step with the database, which is the truth."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from app.errors import Conflict, Unavailable
from app.model.weights import SMALL_COLLECTION
from app.recommend.index import Index
from app.services import fitting
from app.services.jobs import explain_failure
from app.services.service import Service
from app.store import collections, documents
from app.store.collections import Collection

# Beyond these, placing new documents would stall queries for seconds: the next fit takes them in instead.
MOST_PLACED_AT_ONCE = 10_000
MOST_TAIL_ROWS = 30_000
_LOCKS = 16
_TEND_SECONDS = 30


class ModelPending(Unavailable):
    code = "model_pending"


@dataclass(eq=False)
class View:
    """A collection at one moment."""

    collection: Collection
    index: Index | None  # None while there are no documents, or no model yet
    complete: bool  # False during a bulk load: the index then lacks documents, and has outdated rows
    checked_at: float

    def usable(self, complete: bool = False) -> "View":
        """Raises ModelPending if a fit has to end first. Afterwards, no index means no documents."""
        collection = self.collection
        if collection.documents and (self.index is None or (complete and not self.complete)):
            failure = f" The last fit failed: {collection.fit_error}" if collection.fit_error else ""
            raise ModelPending(f"The model of '{collection.name}' is being fitted; try again shortly.{failure}")
        return self


class Live:
    def __init__(self, service: Service) -> None:
        self._service, self._db = service, service.db
        self._views: dict[str, View] = {}
        self._locks = [threading.Lock() for _ in range(_LOCKS)]

    def peek(self, name: str, asked_at: float, old_model_will_do: bool = False) -> View | None:
        """The view if it is known to hold every write acknowledged before `asked_at`. It never blocks."""
        if (view := self._views.get(name)) is None:
            return None
        if view.checked_at >= asked_at - self._db.trust_seconds:
            return view
        if self._db.is_sqlite and (now := self._db.stamp(name)) and now.collection_id == view.collection.id:
            same_documents = old_model_will_do and view.index and now.revision == view.collection.revision
            if now.stamp == view.collection.stamp or same_documents:
                return view
        return None

    def view(self, name: str) -> View:
        """The view as of now. It may read the database, open a model, or fit a small collection."""
        with self._locks[hash(name) % _LOCKS]:
            checked_at, view, now = time.monotonic(), self._views.get(name), self._db.stamp(name)
            if view and now and now[:2] == (view.collection.id, view.collection.stamp):
                view.checked_at = checked_at
                return view
            while (fresh := self._catch_up(name, view)) is None:
                pass
            if fresh.collection.id:
                self._views[name] = fresh
            else:
                self._views.pop(name, None)
            return fresh

    def wait_for(self, name: str, seconds: float = 600) -> View:
        """A complete view, for tasks, which can afford to wait for a fit."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                return self.view(name).usable(complete=True)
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
                    stored = {each.model_file: each.name for each in collections.every(connection) if each.model_file}
                for name, view in list(self._views.items()):
                    if view.collection.model_file not in stored:
                        self._views.pop(name, None)
                for name in stored.values() if first_round else ():
                    self.view(name)
            first_round = False

    def _catch_up(self, name: str, old: View | None) -> View | None:
        """None if the collection changed in a way that calls for another try."""
        collection = self._service.collection(name)
        if 0 < collection.documents < SMALL_COLLECTION and collection.pending and time.time() >= collection.retry_at:
            self._fit_now(collection)

        checked_at = time.monotonic()
        with self._db.read() as connection:
            collection = collections.get(connection, name)
            if not collection.documents or collection.model_file is None or _has_outgrown_model(collection):
                return View(collection, None, not collection.documents, checked_at)
            if old and old.index and old.collection.model_file == collection.model_file:
                index, revision, complete = old.index, old.collection.revision, old.complete
            elif model := fitting.load_model(self._service, collection):
                index, revision, complete = Index.of(model), collection.model_revision, True
            else:
                index = None
            while index and revision < collection.revision:
                behind = collection.revision - revision
                if behind > MOST_PLACED_AT_ONCE or len(index.tail.vectors) + behind > MOST_TAIL_ROWS:
                    index = index.with_outdated(documents.changed_ids(connection, collection, revision))
                    revision, complete = collection.revision, False
                else:
                    changes, revision = documents.changes(connection, collection, revision)
                    index = index.extended(changes)
        if index is None:
            self._discard_model(collection)
            return None
        return View(collection, index, complete, checked_at)

    def _fit_now(self, collection: Collection) -> None:
        """If it fails, the old model and its tail go on serving."""
        try:
            fitting.fit(self._service, collection.id)
        except Conflict:
            pass  # another process published first
        except Exception as exception:
            with suppress(Unavailable), self._db.write() as connection:
                collections.note_failed_fit(connection, collection.id, explain_failure(exception).detail)

    def _discard_model(self, collection: Collection) -> None:
        with self._db.write() as connection:
            locked = collections.by_id(connection, collection.id, locked=True)
            if locked and locked.model_file == collection.model_file:
                collections.change(connection, locked, model_file=None, model_checksum=None, model_summary={})
        self._service.wake_runner()


def _has_outgrown_model(collection: Collection) -> bool:
    """A model of the first few documents knows too few words to place a bulk load."""
    fitted = collection.model_summary["documents"]
    grown = fitted < SMALL_COLLECTION <= collection.documents and collection.documents > 2 * fitted
    return grown and collection.fit_error is None
