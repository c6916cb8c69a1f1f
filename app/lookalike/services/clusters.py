"""Clusters: their descriptions, members, neighbours and labels; and a document's place in them."""

import time
from typing import Any

import numpy as np
from pydantic import Field

from lookalike.analyses import trends
from lookalike.engine.arrays import Array
from lookalike.engine.membership import memberships
from lookalike.errors import NotFound
from lookalike.runtime.service import Service, unknown_document
from lookalike.runtime.snapshot import Snapshot
from lookalike.search.access import UNRESTRICTED, Access
from lookalike.search.index import Index
from lookalike.search.listing import Criteria
from lookalike.search.options import Options
from lookalike.search.plan import Context
from lookalike.search.ranking import search
from lookalike.search.reasons import own_terms
from lookalike.search.seeds import Seed
from lookalike.search.selection import Query
from lookalike.store import collections

TYPICAL_DOCUMENTS = 5
NEIGHBOURS = 5
LEAST_MEMBERSHIP = 0.01
_FURTHEST_POSTING_SECONDS = 5 * 365 * 86_400  # one mistyped year must not become the latest period
_CORE_ROWS = 20
_CORE_CANDIDATES = 2000
_TYPICAL = Options(
    limit=TYPICAL_DOCUMENTS, scope="cluster", per_company=1, prefer=["none"], min_score=0
)


class TrendOptions(Criteria):
    interval: trends.Interval = "month"
    periods: int = Field(
        36, ge=1, le=trends.MAX_PERIODS, description="How many of the latest periods"
    )
    include_expired: bool = Field(True, description="Ads that have expired are part of the past")


def find_document(snapshot: Snapshot, document_id: str, access: Access) -> tuple[Index, int]:
    """An index that holds the document, and its row. One out of sight does not exist."""
    if snapshot.index is not None:
        index = snapshot.holding([document_id])
        row = access.row_of(index, document_id)
        if row is not None and (access.closed or index.open().rows[row]):
            return index, row
    raise unknown_document(snapshot.collection.name, document_id)


def label_of(snapshot: Snapshot, cluster_id: int, access: Access = UNRESTRICTED) -> str:
    if chosen := snapshot.collection.labels.get(str(cluster_id)):
        return str(chosen["label"])
    index = snapshot.index
    if index is None or not _reads_descriptions(index, access):
        return f"cluster {cluster_id}"
    return index.model.clusters.descriptions[index.cluster_ids.index(cluster_id)]["label"]


def list_clusters(snapshot: Snapshot, access: Access = UNRESTRICTED) -> list[dict[str, Any]]:
    """Largest first. One with no open document is not listed."""
    if (index := snapshot.index) is None:
        return []
    held = np.flatnonzero(_sizes(index, access)).tolist()
    found = [_summary(snapshot, index, position, access) for position in held]
    return sorted(found, key=lambda cluster: (-cluster["size"], cluster["id"]))


def cluster_detail(
    snapshot: Snapshot, cluster_id: int, access: Access = UNRESTRICTED
) -> dict[str, Any]:
    index, position = _find(snapshot, cluster_id, access)
    core = Seed.blend([Seed.at(index, row) for row in _core_rows(index, position, access)], 1)
    core.points = ()

    def find(index: Index) -> Any:
        return search(index, Query([core]), _TYPICAL, Context(access), lambda _: [])

    typical = snapshot.search(index, find, lambda hits: [hit.row for hit in hits])[1]
    centres, sizes = index.model.clusters.centres, _sizes(index, access)
    likeness = np.clip(centres @ centres[position], 0, 1)
    others = [
        other for other in np.argsort(-likeness).tolist() if other != position and sizes[other]
    ]
    return _summary(snapshot, index, position, access) | {
        "typical_documents": [hit.as_dict() for hit in typical],
        "neighbours": [
            _named(snapshot, index, other, access) | {"similarity": round(likeness.item(other), 4)}
            for other in others[:NEIGHBOURS]
        ],
    }


def set_label(service: Service, snapshot: Snapshot, cluster_id: int, label: str | None) -> None:
    """None goes back to the model's label. Typical documents let a label find its cluster's heir."""
    index, position = _find(snapshot, cluster_id, UNRESTRICTED)
    with service.db.write() as connection:
        if locked := collections.by_id(connection, snapshot.collection.id, locked=True):
            labels = {key: value for key, value in locked.labels.items() if key != str(cluster_id)}
            if label is not None:
                typical = [index.id_at(row) for row in _core_rows(index, position, UNRESTRICTED)]
                labels[str(cluster_id)] = {"label": label, "documents": typical}
            collections.change(connection, locked, labels=labels)


def document_cluster(
    snapshot: Snapshot, document_id: str, access: Access = UNRESTRICTED
) -> dict[str, Any]:
    index, row = find_document(snapshot, document_id, access)
    clusters, position = index.model.clusters, index.clusters.item(row)
    vectors = index.model.space.clustering_vectors(index.vectors_at(np.array([row])))
    shares = memberships(vectors, clusters.centres, clusters.sharpness, np.array([position]))[0]
    is_likely = (shares >= LEAST_MEMBERSHIP) & (_sizes(index, access) > 0)
    others = [other for other in np.argsort(-shares).tolist() if is_likely[other]]
    likely = list(dict.fromkeys([position, *others]))
    total = shares[likely].sum()
    return _summary(snapshot, index, position, access) | {
        "memberships": [
            _named(snapshot, index, other, access) | {"probability": float(shares[other] / total)}
            for other in likely
        ]
    }


def document_terms(
    service: Service,
    snapshot: Snapshot,
    document_id: str,
    limit: int,
    access: Access = UNRESTRICTED,
) -> list[dict[str, Any]]:
    index, row = find_document(snapshot, document_id, access)
    stored = service.read(snapshot.collection.id, [document_id])
    terms = own_terms(index, row, access.visible(stored[0])) if stored else {}
    return [{"term": term, "weight": weight} for term, weight in terms.items()][:limit]


def cluster_trends(snapshot: Snapshot, options: TrendOptions) -> dict[str, Any]:
    """Shares are of all documents that pass the filters, so choosing clusters leaves them alone."""
    reply: dict[str, Any] = {
        "interval": options.interval,
        "periods": [],
        "totals": [],
        "undated": 0,
        "items": [],
    }
    if (index := snapshot.index) is None:
        return reply
    Criteria(cluster=options.cluster).passing(index)  # refuses an unknown cluster
    mask = options.model_copy(update={"cluster": []}).passing(index)
    posted = index.mark("posted_at")
    rows = np.flatnonzero(mask & (posted <= time.time() + _FURTHEST_POSTING_SECONDS))
    periods, counts = trends.count_by_period(
        posted[rows],
        index.clusters[rows],
        len(index.cluster_ids),
        options.interval,
        options.periods,
    )
    totals = counts.sum(axis=0)
    for position, sizes in enumerate(counts):
        if sizes.any() and (not options.cluster or index.cluster_ids[position] in options.cluster):
            direction, change = trends.trend(sizes, totals)
            series = {
                "sizes": sizes.tolist(),
                "shares": np.round(sizes / np.maximum(totals, 1), 4).tolist(),
                "trend": direction,
                "change": round(change, 4),
            }
            reply["items"].append(_named(snapshot, index, position, UNRESTRICTED) | series)
    reply["items"].sort(key=lambda item: -item["change"])
    undated = int(mask.sum()) - len(rows)
    return reply | {"periods": periods, "totals": totals.tolist(), "undated": undated}


def _reads_descriptions(index: Index, access: Access) -> bool:
    """Labels and top terms are made of all documents' titles and texts."""
    return not access.filters and access.allows("title") and access.allows("text")


def _shown(index: Index, access: Access) -> Array:
    return np.asarray(index.open().rows & access.admitted(index))


def _sizes(index: Index, access: Access) -> Array:
    def count() -> Array:
        return np.bincount(index.clusters[_shown(index, access)], minlength=len(index.cluster_ids))

    return index.memo.get(("sizes", access.filters, index.open().until), count)


def _find(snapshot: Snapshot, cluster_id: int, access: Access) -> tuple[Index, int]:
    index = snapshot.index
    if index and cluster_id in index.cluster_ids:
        position = index.cluster_ids.index(cluster_id)
        if _sizes(index, access)[position]:
            return index, position
    raise NotFound(f"There is no cluster {cluster_id} with open documents", "cluster_not_found")


def _named(snapshot: Snapshot, index: Index, position: int, access: Access) -> dict[str, Any]:
    cluster_id = index.cluster_ids[position]
    return {"id": cluster_id, "label": label_of(snapshot, cluster_id, access)}


def _summary(snapshot: Snapshot, index: Index, position: int, access: Access) -> dict[str, Any]:
    description = index.model.clusters.descriptions[position]
    return _named(snapshot, index, position, access) | {
        "size": _sizes(index, access).item(position),
        "top_terms": description["top_terms"] if _reads_descriptions(index, access) else [],
    }


def _core_rows(index: Index, position: int, access: Access) -> list[int]:
    """The members nearest to the centre, from an even sample if there are many."""
    rows = np.flatnonzero((index.clusters == position) & _shown(index, access))
    rows = rows[:: len(rows) // _CORE_CANDIDATES + 1]
    vectors = index.model.space.clustering_vectors(index.vectors_at(rows))
    likeness = vectors @ index.model.clusters.centres[position]
    core: list[int] = rows[np.argsort(-likeness, kind="stable")[:_CORE_ROWS]].tolist()
    return core
