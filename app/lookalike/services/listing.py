"""Lists of documents and deletes in bulk, by the same criteria."""

import time
from typing import NamedTuple

import numpy as np
from pydantic import Field

from lookalike.errors import InvalidInput
from lookalike.runtime.service import Service
from lookalike.runtime.snapshot import Snapshot
from lookalike.search.access import UNRESTRICTED, Access
from lookalike.search.index import Index
from lookalike.search.listing import Criteria, first_by_id
from lookalike.store import collections, documents


class Listing(Criteria):
    sort: str | None = Field(
        None, max_length=200, description="A field, or `-` and a field for falling order"
    )
    limit: int = Field(20, ge=1, le=100)
    offset: int = Field(0, ge=0, le=100_000_000)

    @property
    def needs_index(self) -> bool:
        return self.narrows or self.sort not in (None, "", "id")


class Page(NamedTuple):
    bodies: list[bytes]
    total: int
    warnings: tuple[str, ...] = ()


def plain_page(service: Service, collection: str, listing: Listing) -> Page:
    """Straight from SQL, so that it answers whatever the state of the model."""
    now = None if listing.include_expired else time.time()
    with service.db.read() as connection:
        stored = collections.get(connection, collection)
        rows = documents.page(
            connection, stored.id, listing.limit, offset=listing.offset, unexpired_at=now
        )
        expired = 0 if now is None else documents.count_expired(connection, stored.id, now)
    return Page([body for _, body in rows], stored.documents - expired)


def page(
    service: Service, snapshot: Snapshot, listing: Listing, access: Access = UNRESTRICTED
) -> Page:
    if (index := snapshot.index) is None:
        return Page([], 0)
    warnings: list[str] = []
    mask = listing.passing(index, access, warnings)
    count = listing.offset + listing.limit
    ids = listing.first(index, mask, listing.sort or "id", count, access, warnings)
    ids = ids[listing.offset :]
    with service.db.read() as connection:
        bodies = documents.bodies(connection, snapshot.collection.id, ids)
    found = [bodies[key] for key in ids if key in bodies]
    return Page(found, int(np.count_nonzero(mask)), tuple(dict.fromkeys(warnings)))


def matching_ids(
    snapshot: Snapshot, criteria: Criteria, access: Access = UNRESTRICTED
) -> list[str]:
    """In the order of the ids."""
    if (index := snapshot.index) is None:
        return []
    return first_by_id(index, criteria.passing(index, access), len(index.alive))


def remove_matching(
    service: Service, snapshot: Snapshot, criteria: Criteria, access: Access = UNRESTRICTED
) -> int:
    """A document that was rewritten after the snapshot may no longer match, so it stays."""
    if not criteria.narrows:
        raise InvalidInput(
            "Name what to delete with filter, q, near or cluster; "
            "DELETE /collections/{name} deletes everything"
        )
    ids = matching_ids(snapshot, criteria, access)
    if snapshot.index is not None and ids:
        _refuse_idle_exceptions(snapshot.index, criteria)
    with service.db.write() as connection:
        locked = collections.by_id(connection, snapshot.collection.id, locked=True)
        if locked is None:
            return 0
        rewritten = set(documents.changed_ids(connection, locked, snapshot.collection.revision))
        return documents.remove(connection, locked, [key for key in ids if key not in rewritten])


def _refuse_idle_exceptions(index: Index, criteria: Criteria) -> None:
    """Standard fields are known even while no document has them, and `!=` then spares none."""
    for condition in criteria.conditions:
        is_stored = not condition.field.startswith("facts.")
        if condition.negated and is_stored and not index.kinds_of(condition.field):
            raise InvalidInput(
                f"No document has the field {condition.field!r}, so {condition.text!r} "
                "would spare none; nothing was deleted",
                "unknown_field",
            )
