"""Exporting: a collection's documents with their clusters, as a stream."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Literal

from pydantic import Field

from lookalike.errors import NotFound
from lookalike.runtime.service import Service
from lookalike.runtime.snapshot import Snapshot
from lookalike.search.hits import Hit
from lookalike.search.listing import Criteria
from lookalike.search.options import Options
from lookalike.services import clusters, documents, listing
from lookalike.services.similar import Search
from lookalike.sources.export import Exported, write_csv, write_json_lines
from lookalike.store.documents import Stored, stored

MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv; charset=utf-8"}
_WRITERS = {"jsonl": write_json_lines, "csv": write_csv}
_BATCH_ROWS = 500


class Export(Criteria):
    format: Literal["jsonl", "csv"] = Field("jsonl", description="Either can be imported again")
    include_expired: bool = Field(True, description="With the expired and the closed ads")
    similar: int = Field(0, ge=0, le=100, description="Give each document this many hits")

    @property
    def needs_model(self) -> bool:
        return self.narrows or self.similar > 0


def export(service: Service, snapshot: Snapshot, options: Export) -> Iterator[bytes]:
    """In the order of the ids. What can be refused is refused before the first byte.

    If the options need a model, the snapshot must be complete.
    """
    collection_id = snapshot.collection.id
    if options.narrows:
        batches = _chosen(service, collection_id, listing.matching_ids(snapshot, options))
    else:
        open_at = None if options.include_expired else time.time()
        batches = documents.scan_stored(service, collection_id, open_at)
    search = Search(service, snapshot, Options(limit=options.similar)) if options.similar else None
    exported = map(partial(_exported, snapshot, search), chain.from_iterable(batches))
    return _WRITERS[options.format](exported)


def _chosen(service: Service, collection_id: int, ids: list[str]) -> Iterator[list[Stored]]:
    for start in range(0, len(ids), _BATCH_ROWS):
        batch = ids[start : start + _BATCH_ROWS]
        with service.db.read() as connection:
            found = stored(connection, collection_id, batch)
        yield [found[id] for id in batch if id in found]


def _exported(snapshot: Snapshot, search: Search[Options] | None, document: Stored) -> Exported:
    """A document that was written after the snapshot has neither a cluster nor hits."""
    index = snapshot.index
    cluster = label = None
    hits: list[Hit] = []
    if index is not None and (row := index.row_of(document.id)) is not None:
        cluster = index.cluster_at(row)
        label = clusters.label_of(snapshot, cluster)
        if search is not None:
            with suppress(NotFound):  # it has been deleted since
                hits = search.to_document(document.id)
    similar = None if search is None else [hit.as_dict() for hit in hits]
    return Exported(document.body, cluster, label, document.closed_at, similar)
