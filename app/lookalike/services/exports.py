"""Exporting: a collection's documents with their clusters, as a stream."""

import time
from collections.abc import Iterator
from itertools import chain
from typing import Literal

from pydantic import Field

from lookalike.runtime.live import Snapshot
from lookalike.runtime.service import Service
from lookalike.search.listing import Criteria
from lookalike.services import clusters, documents, listing
from lookalike.sources.export import Exported, write_csv, write_json_lines
from lookalike.store import documents as stored

MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv; charset=utf-8"}
_WRITERS = {"jsonl": write_json_lines, "csv": write_csv}
_BATCH_ROWS = 500


class Export(Criteria):
    format: Literal["jsonl", "csv"] = Field(
        "jsonl", description="JSON Lines imports as the same documents"
    )
    include_expired: bool = Field(
        True, description="Expired ads are stored, so an export holds them too"
    )


def export(service: Service, snapshot: Snapshot, options: Export) -> Iterator[bytes]:
    """In the order of the ids. What can be refused is refused before the first byte.

    Narrowing needs a complete snapshot. Without it, documents that no model has placed yet have no cluster.
    """
    if options.narrows:
        batches = _chosen(service, snapshot, listing.matching_ids(snapshot, options))
    else:
        batches = documents.scan(
            service, snapshot.collection.id, None if options.include_expired else time.time()
        )
    return _WRITERS[options.format](_with_clusters(snapshot, batches))


def _chosen(
    service: Service, snapshot: Snapshot, ids: list[str]
) -> Iterator[list[tuple[str, bytes]]]:
    for start in range(0, len(ids), _BATCH_ROWS):
        batch = ids[start : start + _BATCH_ROWS]
        with service.db.read() as connection:
            bodies = stored.bodies(connection, snapshot.collection.id, batch)
        yield [(id, bodies[id]) for id in batch if id in bodies]


def _with_clusters(
    snapshot: Snapshot, batches: Iterator[list[tuple[str, bytes]]]
) -> Iterator[Exported]:
    index = snapshot.index
    for id, body in chain.from_iterable(batches):
        if index is None or (row := index.row_of(id)) is None:
            yield Exported(body, None, None)
        else:
            yield Exported(
                body, index.cluster_at(row), clusters.label_of(snapshot, index.cluster_at(row))
            )
