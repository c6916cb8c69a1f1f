"""Lists of documents and deletes in bulk, by the same criteria."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import orjson
from pydantic import Field

from lookalike.documents import Document
from lookalike.engine.arrays import Array
from lookalike.engine.corpus import CARD_FIELDS
from lookalike.engine.fields import DATE, NUMBER, TEXT, fold
from lookalike.errors import InvalidInput
from lookalike.runtime.live import Snapshot
from lookalike.runtime.service import Service
from lookalike.search.filters import kinds_of
from lookalike.search.index import Index
from lookalike.search.listing import Criteria, first_by_id, first_by_value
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


def page(service: Service, snapshot: Snapshot, listing: Listing) -> Page:
    if (index := snapshot.index) is None:
        return Page([], 0)
    mask = listing.passing(index)
    ids = _first(
        service, snapshot, index, mask, listing.sort or "id", listing.offset + listing.limit
    )[listing.offset :]
    with service.db.read() as connection:
        bodies = documents.bodies(connection, snapshot.collection.id, ids)
    return Page([bodies[key] for key in ids if key in bodies], int(np.count_nonzero(mask)))


def matching_ids(snapshot: Snapshot, criteria: Criteria) -> list[str]:
    """In the order of the ids."""
    if snapshot.index is None:
        return []
    return first_by_id(snapshot.index, criteria.passing(snapshot.index), len(snapshot.index.alive))


def remove_matching(service: Service, snapshot: Snapshot, criteria: Criteria) -> int:
    """A document that was rewritten after the snapshot was taken may no longer match, so it stays."""
    if not criteria.narrows:
        raise InvalidInput(
            "Name what to delete with filter, q, near or cluster; DELETE /collections/{name} deletes everything"
        )
    ids = matching_ids(snapshot, criteria)
    with service.db.write() as connection:
        locked = collections.by_id(connection, snapshot.collection.id, locked=True)
        if locked is None:
            return 0
        rewritten = set(documents.changed_ids(connection, locked, snapshot.collection.revision))
        return documents.remove(connection, locked, [key for key in ids if key not in rewritten])


def _first(
    service: Service, snapshot: Snapshot, index: Index, mask: Array, sort: str, count: int
) -> list[str]:
    name, falling = sort.removeprefix("-").strip(), sort.startswith("-")
    if name == "id":
        return (
            first_by_id(index, mask, len(mask))[::-1][:count]
            if falling
            else first_by_id(index, mask, count)
        )
    kinds = kinds_of(index, name)
    ids: list[str] = []
    if name not in CARD_FIELDS and (DATE in kinds or NUMBER in kinds):
        values = index.column(name, DATE if DATE in kinds else NUMBER)
        ids = first_by_value(index, mask & ~np.isnan(values), -values if falling else values, count)
        mask = mask & np.isnan(values)
    if len(ids) == count or TEXT not in kinds:
        return ids + first_by_id(index, mask, count - len(ids))

    # The index holds no order of texts, so these are read.
    texts = {
        each["id"]: _sort_text(each, name)
        for each in _holding(service, snapshot, index, mask, name)
    }
    by_id = sorted(texts)
    ids += sorted(filter(texts.__getitem__, by_id), key=texts.__getitem__, reverse=falling)
    return [*ids, *(key for key in by_id if not texts[key])][:count]


def _holding(
    service: Service, snapshot: Snapshot, index: Index, mask: Array, name: str
) -> Iterator[Document]:
    """Enough of each passing document to show this field."""
    rows = np.flatnonzero(mask).tolist()
    for start in range(0, len(rows), documents.BATCH_ROWS):
        batch = rows[start : start + documents.BATCH_ROWS]
        if name in CARD_FIELDS:
            yield from map(index.card_of, batch)
        else:
            yield from service.read(snapshot.collection.id, list(map(index.id_at, batch)))


def _sort_text(value: object, name: str) -> str:
    for part in [name] if isinstance(value, dict) and name in value else name.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return (
        ""
        if value in (None, [])
        else fold(value if isinstance(value, str) else orjson.dumps(value).decode())[:200]
    )
