"""A collection at one moment, as queries read it.

A bulk load can outrun the index, which then lacks documents and has outdated rows until the next
fit. `holding` and `search` hide that from a query, by reading the few documents that it touches.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from lookalike.errors import Unavailable
from lookalike.search.index import Index
from lookalike.store import documents
from lookalike.store.collections import Collection
from lookalike.store.database import Database

Found = TypeVar("Found")

_MOST_REREADS = 12


class ModelPending(Unavailable):
    code = "model_pending"


@dataclass(eq=False)
class Snapshot:
    collection: Collection
    index: Index | None  # None while there are no documents, or no model that will do
    complete: bool  # whether the index holds every document as it is now
    model_file: str | None  # of the index, which lags the collection's while that is being opened
    database: Database
    checked_at: float  # when it was last known to be current, on the monotonic clock

    @property
    def may_block(self) -> bool:
        """Whether `holding` and `search` may ask the database."""
        return not self.complete

    @property
    def has_newest_model(self) -> bool:
        return self.model_file == self.collection.model_file

    def holding(self, ids: Iterable[str], index: Index | None = None) -> Index:
        """An index for one request, in which these documents are as the database has them.

        It builds on `index`, which an earlier call gave. The collection must have documents.
        """
        index = self.index if index is None else index
        if index is None:
            raise self._pending()
        if self.complete:
            return index
        behind = [key for key in dict.fromkeys(ids) if _is_behind(index, key)]
        if not behind:
            return index
        with self.database.read() as connection:
            return index.extended(documents.current(connection, self.collection.id, behind))

    def search(
        self,
        index: Index,
        find: Callable[[Index], Found],
        rows_of: Callable[[Found], Sequence[int]],
    ) -> tuple[Index, Found]:
        """What `find` gives once none of its rows is outdated, and the index that has those rows.

        Raises ModelPending if the hits must lie among the documents that the index still lacks.
        """
        found = find(index)
        if self.complete:
            return index, found
        wanted = max(len(rows_of(found)), 1)
        for _ in range(_MOST_REREADS):
            rows = rows_of(found)
            if len(rows) < wanted:
                break
            if not any(map(index.is_outdated, rows)):
                return index, found
            index = self.holding(map(index.id_at, rows), index)
            found = find(index)
        raise self._pending()

    def serves(self, complete: bool) -> bool:
        """False if a fit has to end first. Otherwise, no index means no documents."""
        return self.complete or (self.index is not None and not complete)

    def usable(self, complete: bool = False) -> "Snapshot":
        if not self.serves(complete):
            raise self._pending()
        return self

    def is_worth_waiting(self, complete: bool, deadline: float) -> bool:
        """Whether a fit has to end first, and may do so before a time on the monotonic clock."""
        until_next_try = max(self.collection.retry_at - time.time(), 0)
        return not self.serves(complete) and time.monotonic() + until_next_try < deadline

    def _pending(self) -> ModelPending:
        detail = f"The model of '{self.collection.name}' is being fitted; try again shortly."
        if self.collection.fit_error:
            detail += f" The last fit failed: {self.collection.fit_error}"
        return ModelPending(detail)


def _is_behind(index: Index, document_id: str) -> bool:
    if "\0" in document_id:  # No id has a NUL, and PostgreSQL cannot even be asked about one.
        return False
    row = index.row_of(document_id)
    return row is None or index.is_outdated(row)
