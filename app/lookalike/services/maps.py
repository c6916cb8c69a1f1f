"""The map. A sample's places are stored; titles and clusters come from the live index."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from lookalike.analyses import layout
from lookalike.analyses.groups.options import Seed
from lookalike.engine.arrays import Array, unit_rows
from lookalike.engine.hashes import find_hashes
from lookalike.engine.marks import key_of
from lookalike.runtime.queue import RunningTask
from lookalike.runtime.service import Service
from lookalike.runtime.snapshot import Snapshot
from lookalike.search.index import Index
from lookalike.services import analyses, clusters
from lookalike.store import documents
from lookalike.store.analyses import MAP
from lookalike.store.tasks import Task

Method = Literal["tsne", "pca"]


class MapOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    method: Method = Field(
        "tsne", description="t-SNE keeps neighbours together; PCA keeps large distances"
    )
    sample: int = Field(5000, ge=1, le=10_000, description="The most documents to show")
    seed: Seed = 0


def start(service: Service, collection: str, options: MapOptions) -> Task:
    return analyses.start(service, collection, MAP, options)


def run(running: RunningTask) -> dict[str, Any]:
    """The result has hashes for ids, so it quotes nothing and needs no witness."""
    options = MapOptions(**analyses.options_of(running.task))
    running.progress(0.1, "Laying out the map")
    snapshot = running.service.live.wait_for(running.collection.name)
    result: dict[str, Any] = analyses.basis(snapshot.collection) | {"witnesses": []}
    index = snapshot.index
    if index is None or not index.open().rows.any():
        return result | {"keys": [], "places": [], "sampled": False}

    rows = np.flatnonzero(index.open().rows)
    chosen = np.random.default_rng(options.seed).permutation(rows)[: options.sample]
    chosen = chosen[np.argsort(index.mark("id")[chosen])]
    vectors = _vectors(index, chosen)
    places = layout.tsne(vectors, options.seed) if options.method == "tsne" else layout.pca(vectors)
    return result | {
        "keys": index.mark("id")[chosen].tolist(),
        "places": places.round(4).tolist(),
        "sampled": len(chosen) < len(rows),
    }


def points(
    service: Service, snapshot: Snapshot, method: Method, stale_will_do: bool = False
) -> dict[str, Any] | Task:
    """The map, or the task that is making it."""
    collection, index = snapshot.collection, snapshot.index
    if index is None:
        return {"method": method, "documents": 0, "sampled": False, "clusters": [], "items": []}
    with service.db.read() as connection:
        stored = analyses.latest(connection, collection, MAP, method=method)
    result = stored.usable(collection, stale_will_do) if stored else None
    options = MapOptions(**analyses.options_of(stored.task) if stored else {"method": method})
    if result is None:
        return analyses.renew(service, collection, MAP, options, method=method)

    with service.db.read() as connection:
        written = documents.changed_ids(connection, collection, result["revision"])
    rows, places = _current_places(index, result, written, options.sample)
    items = list(_points(index, rows, places.round(4)))
    total = int(np.count_nonzero(index.open().rows))
    named = [
        {"id": each["id"], "label": each["label"]} for each in clusters.list_clusters(snapshot)
    ]
    return {
        "method": method,
        "documents": total,
        "sampled": len(items) < total,
        "clusters": named,
        "items": items,
    }


def _points(index: Index, rows: Array, places: Array) -> Iterator[dict[str, Any]]:
    for part, start in zip(index.parts, index.starts, strict=False):
        is_inside = (rows >= start) & (rows < start + part.size)
        own, ids, titles = rows[is_inside] - start, part.corpus.ids, part.corpus.titles
        cluster_ids = np.take(index.cluster_ids, part.segment.clusters[own]).tolist()
        columns = own.tolist(), *places[is_inside].T.tolist(), cluster_ids
        for row, x, y, cluster in zip(*columns, strict=True):
            title = titles[row].decode() or None
            yield {"id": ids[row].decode(), "title": title, "x": x, "y": y, "cluster": cluster}


def _current_places(
    index: Index, result: dict[str, Any], written: list[str], most: int
) -> tuple[Array, Array]:
    """Rows and their places. Rewritten documents move, and new ones join while there is room."""
    is_shown = index.open().rows
    if index.outdated is not None:
        # In a bulk load, such a row may be that of a deleted document.
        is_shown = is_shown & ~index.outdated
    keys = index.mark("id")
    positions = find_hashes(keys, np.array(result["keys"], np.uint64))
    is_placed = is_shown & (positions >= 0)
    is_written = is_shown & np.isin(keys, np.array(list(map(key_of, written)), np.uint64))

    anchors = np.flatnonzero(is_placed & ~is_written)
    places = np.reshape(result["places"], (-1, 2))[positions[anchors]]
    room = 0 if result["sampled"] else most - np.count_nonzero(is_placed)
    new = np.flatnonzero(is_written & ~is_placed)[:room]
    moved = np.append(np.flatnonzero(is_written & is_placed), new)
    if not len(moved) or not len(anchors):
        return anchors, places
    among = layout.among_neighbours(_vectors(index, moved), _vectors(index, anchors), places)
    return np.append(anchors, moved), np.vstack([places, among])


def _vectors(index: Index, rows: Array) -> Array:
    return unit_rows(index.vectors_at(rows).astype(np.float32))
