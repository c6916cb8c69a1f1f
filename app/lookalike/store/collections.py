"""A collection's row: its counters, settings and published model."""

import math
import time
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypedDict

from sqlalchemy import Connection, bindparam, delete, select, update
from sqlalchemy.dialects import postgresql, sqlite

from lookalike.store.tables import collections as table

_LONGEST_BACKOFF_SECONDS = 300


class Restore(TypedDict):
    old_era: int
    last_revision: int  # that the backup held
    new_era: int


@dataclass(frozen=True)
class Collection:
    """The defaults describe a collection that has not been written to yet."""

    name: str
    settings: dict[str, Any]
    labels: dict[str, Any]
    model_summary: dict[str, Any]
    id: int = 0
    stamp: int = 0
    revision: int = 0
    documents: int = 0
    changed_at: float = 0
    pending_since: float = 0
    model_version: int = 0
    model_revision: int = 0
    # A model with an overlay has two files. Spaces part their names, and their checksums.
    model_file: str | None = None
    model_checksum: str | None = None
    next_cluster_id: int = 0
    fitted_at: float | None = None
    fit_error: str | None = None
    failures_in_a_row: int = 0
    failures: int = 0
    retry_at: float = 0
    pruned_revision: int = 0
    restores: list[Restore] = field(default_factory=list)  # oldest first

    @property
    def era(self) -> int:
        """A restore hands out revisions a second time, so a cursor also names their era."""
        return self.restores[-1]["new_era"] if self.restores else self.id

    def revision_at(self, era: int, revision: int) -> int | None:
        """How much of this collection had been written at a cursor. None if it is another's."""
        for restore in self.restores:
            if era == restore["old_era"]:
                return min(revision, restore["last_revision"])
            if restore["old_era"] < era < restore["new_era"]:  # The restore undid all of that era.
                return restore["last_revision"]
        return revision if era == self.era else None

    def restores_with_one_now(self) -> list[Restore]:
        """The time tells the new era from those that the backup knows nothing of."""
        new_era = max(int(time.time() * 1000), self.era + 1)
        restore = Restore(old_era=self.era, last_revision=self.revision, new_era=new_era)
        return [*self.restores, restore]

    @property
    def pending(self) -> int:
        """The writes that no fit has seen."""
        if self.model_file is None and self.documents:
            return max(self.documents, self.revision - self.model_revision)
        return self.revision - self.model_revision

    def is_due_to_merge(self, now: float) -> bool:
        """Whether the dead rows under its model's overlay have been kept long enough."""
        return bool(now >= self.model_summary.get("merge_at", math.inf))


class Published(NamedTuple):
    version: int
    file: str | None
    fitted_at: float | None


def files_of(model_file: str | None) -> list[str]:
    """The names in a collection's `model_file`: the segment's, and then any overlay's."""
    return (model_file or "").split()


_BY_NAME = select(table).where(table.c.name == bindparam("name"))
_LOCKED_BY_NAME = _BY_NAME.with_for_update(key_share=True)
_UPDATE = update(table).where(table.c.id == bindparam("collection_id"))


def get(connection: Connection, name: str) -> Collection:
    row = connection.execute(_BY_NAME, {"name": name}).first()
    return Collection(name, {}, {}, {}) if row is None else Collection(**row._mapping)


def by_id(connection: Connection, collection_id: int, *, locked: bool = False) -> Collection | None:
    query = select(table).where(table.c.id == collection_id)
    row = connection.execute(query.with_for_update(key_share=True) if locked else query).first()
    return None if row is None else Collection(**row._mapping)


def every(connection: Connection) -> list[Collection]:
    return [
        Collection(**row._mapping)
        for row in connection.execute(select(table).order_by(table.c.name))
    ]


def model_files(connection: Connection, names: list[str]) -> dict[str, str | None]:
    """Of those of the named collections that exist."""
    query = select(table.c.name, table.c.model_file).where(table.c.name.in_(names))
    return {row.name: row.model_file for row in connection.execute(query)}


def published_models(connection: Connection) -> dict[int, Published]:
    """By the id of the collection."""
    query = select(table.c.id, table.c.model_version, table.c.model_file, table.c.fitted_at)
    return {row[0]: Published(*row[1:]) for row in connection.execute(query)}


def with_spent_tombstones(connection: Connection, fitted_before: float) -> list[int]:
    """The ids of the collections that may still have tombstones which their model has taken in."""
    spent = (table.c.pruned_revision < table.c.model_revision, table.c.fitted_at < fitted_before)
    return list(connection.scalars(select(table.c.id).where(*spent)))


def unfitted(connection: Connection) -> list[Collection]:
    behind = (table.c.revision > table.c.model_revision) | (
        table.c.model_file.is_(None) & (table.c.documents > 0)
    )
    return [Collection(**row._mapping) for row in connection.execute(select(table).where(behind))]


def lock(connection: Connection, name: str, *, create: bool = True) -> Collection:
    """Hold the row until the transaction ends, so that revisions commit in order."""
    while (row := connection.execute(_LOCKED_BY_NAME, {"name": name}).first()) is None:
        blank = Collection(name, {}, {}, {})
        if not create:
            return blank
        insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
        values = {column: value for column, value in vars(blank).items() if column != "id"}
        connection.execute(insert(table).values(values).on_conflict_do_nothing())
    return Collection(**row._mapping)


def change(connection: Connection, locked: Collection, **values: Any) -> Collection:
    values["stamp"] = locked.stamp + 1
    connection.execute(_UPDATE, {"collection_id": locked.id, **values})
    return replace(locked, **values)


def advance(connection: Connection, locked: Collection, writes: int, **values: Any) -> Collection:
    """Take the next revisions, for changes that a fit must see."""
    now = time.time()
    since = locked.pending_since if locked.pending else now
    return change(
        connection,
        locked,
        revision=locked.revision + writes,
        changed_at=now,
        pending_since=since,
        **values,
    )


def note_pruned(connection: Connection, locked: Collection, revision: int) -> Collection:
    """The tombstones up to this revision are gone."""
    return change(connection, locked, pruned_revision=max(revision, locked.pruned_revision))


def note_failed_fit(connection: Connection, collection_id: int, reason: str) -> None:
    if locked := by_id(connection, collection_id, locked=True):
        in_a_row = locked.failures_in_a_row + 1
        retry_at = time.time() + min(2 ** min(in_a_row, 20), _LONGEST_BACKOFF_SECONDS)
        change(
            connection,
            locked,
            fit_error=reason,
            failures_in_a_row=in_a_row,
            failures=locked.failures + 1,
            retry_at=retry_at,
        )


def remove(connection: Connection, collection_id: int) -> None:
    """With its documents, feedback and tasks."""
    connection.execute(delete(table).where(table.c.id == collection_id))
