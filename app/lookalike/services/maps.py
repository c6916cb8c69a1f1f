"""The map: places for a sample of documents are stored; titles and clusters come from the live index."""

from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from lookalike.analyses import layout
from lookalike.analyses.groups.options import Seed
from lookalike.engine.arrays import Array, unit_rows
from lookalike.runtime.live import Snapshot
from lookalike.runtime.queue import RunningTask
from lookalike.runtime.service import Service
from lookalike.search.index import Index
from lookalike.services import analyses, clusters
from lookalike.store import documents
from lookalike.store.tasks import Task

KIND = "map"
Method = Literal["tsne", "pca"]
_NEIGHBOURS = 3  # among which a newly written document is put


class MapOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    method: Method = Field(
        "tsne", description="t-SNE keeps neighbours together; PCA keeps large distances"
    )
    sample: int = Field(5000, ge=1, le=10_000, description="The most documents to show")
    seed: Seed = 0


def start(service: Service, collection: str, options: MapOptions) -> Task:
    return analyses.start(service, collection, KIND, options.model_dump())


def run(running: RunningTask) -> dict[str, Any]:
    options = MapOptions(**running.task.params)
    running.progress(0.1, "Laying out the map")
    snapshot = running.service.live.wait_for(running.collection.name)
    result = analyses.basis(snapshot.collection) | {"ids": [], "places": [], "sampled": False}
    if (index := snapshot.index) is None or not len(rows := np.flatnonzero(index.open().rows)):
        return result
    chosen = np.sort(np.random.default_rng(options.seed).permutation(rows)[: options.sample])
    vectors = _vectors(index, chosen)
    places = layout.tsne(vectors, options.seed) if options.method == "tsne" else layout.pca(vectors)
    ids = [index.id_at(row) for row in chosen.tolist()]
    return result | {
        "ids": ids,
        "places": places.round(4).tolist(),
        "sampled": len(chosen) < len(rows),
    }


def points(
    service: Service, snapshot: Snapshot, method: Method, stale_will_do: bool = False
) -> dict[str, Any] | Task:
    """The map, or the task that is making it."""
    collection = snapshot.collection
    with service.db.read() as connection:
        found = analyses.latest(connection, collection, KIND, method=method)
    if (index := snapshot.index) is None:
        return {"method": method, "documents": 0, "sampled": False, "clusters": [], "items": []}
    if not found or not (stale_will_do or found.is_current(collection)):
        params = found.task.params if found else MapOptions(method=method).model_dump()
        return analyses.renew(service, collection, KIND, params, method=method)

    with service.db.read() as connection:
        written = documents.changed_ids(connection, collection, found.result["revision"])
    items = []
    for row, (x, y) in _current_places(
        index, found.result, set(written), found.task.params["sample"]
    ).items():
        card = index.card_at(row)
        items.append(
            {
                "id": card["id"],
                "title": card.get("title"),
                "x": x,
                "y": y,
                "cluster": index.cluster_at(row),
            }
        )
    total = int(np.count_nonzero(index.open().rows))
    named = [
        {key: each[key] for key in ("id", "label")} for each in clusters.list_clusters(snapshot)
    ]
    return {
        "method": method,
        "documents": total,
        "sampled": len(items) < total,
        "clusters": named,
        "items": items,
    }


def _current_places(
    index: Index, stored: dict[str, Any], written: set[str], most: int
) -> dict[int, list[float]]:
    """By row. Deleted and expired documents go. Rewritten ones move, and new ones join while there is room."""
    current = index.open().rows

    def rows_of(ids: list[str]) -> dict[str, int]:
        return {key: row for key in ids if (row := index.row_of(key)) is not None and current[row]}

    place_of = dict(zip(stored["ids"], stored["places"], strict=True))
    shown = rows_of(stored["ids"])
    places = {row: place_of[key] for key, row in shown.items() if key not in written}
    moved = [row for key, row in shown.items() if key in written]
    if not stored["sampled"]:
        moved += list(rows_of(sorted(written - place_of.keys())).values())[: most - len(shown)]
    if not moved or not places:
        return places

    anchors, rows = np.array(sorted(places)), np.array(sorted(moved))
    likeness = _vectors(index, rows) @ _vectors(index, anchors).T
    count = min(_NEIGHBOURS, len(anchors))
    nearest = np.argpartition(-likeness, count - 1, axis=1)[:, :count]
    # The median, as the mean of two far-apart neighbours lies among strangers.
    among = np.median(np.array([places[row] for row in anchors.tolist()])[nearest], axis=1)
    return places | dict(zip(rows.tolist(), among.round(4).tolist(), strict=True))


def _vectors(index: Index, rows: Array) -> Array:
    return unit_rows(index.vectors_at(rows).astype(np.float32))
