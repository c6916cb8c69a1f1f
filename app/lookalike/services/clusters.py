"""Clusters: their descriptions, members, neighbours, labels and trends; and a document's place among them."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from lookalike.analyses import trends
from lookalike.documents import Change
from lookalike.engine.fields import DATE
from lookalike.engine.membership import memberships
from lookalike.engine.space import WEIGHT_UNIT, quantise
from lookalike.errors import NotFound
from lookalike.runtime.live import Snapshot
from lookalike.runtime.service import Service, unknown_document
from lookalike.search.index import Index
from lookalike.search.listing import Criteria
from lookalike.search.probes import Probe, dot
from lookalike.search.ranking import Options, Query, rank
from lookalike.search.reasons import spell, weighted_terms
from lookalike.store import collections, documents

TYPICAL_DOCUMENTS = 5
NEIGHBOURS = 5
LEAST_MEMBERSHIP = 0.01
_FURTHEST_POSTING_SECONDS = 5 * 365 * 86_400  # one mistyped year must not become the latest period
_CORE_ROWS = 20
_CORE_CANDIDATES = 2000


class TrendOptions(Criteria):
    interval: trends.Interval = "month"
    periods: int = Field(
        36, ge=1, le=trends.MAX_PERIODS, description="How many of the latest periods"
    )
    include_expired: bool = Field(True, description="Ads that have expired are part of the past")


def place_document(service: Service, snapshot: Snapshot, document_id: str) -> tuple[Index, int]:
    """An index that holds the document, and its row."""
    if (index := snapshot.index) is not None and "\0" not in document_id:
        index = (
            index if snapshot.complete else with_current(service, snapshot, index, [document_id])
        )
        if (row := index.row_of(document_id)) is not None:
            return index, row
    raise unknown_document(snapshot.collection.name, document_id)


def with_current(service: Service, snapshot: Snapshot, index: Index, ids: Sequence[str]) -> Index:
    """During a bulk load: an index for one request, in which these documents are as the database has them."""
    behind = [key for key in ids if (row := index.row_of(key)) is None or index.is_outdated(row)]
    if not behind:
        return index
    with service.db.read() as connection:
        bodies = documents.bodies(connection, snapshot.collection.id, behind)
    return index.extended([Change(key, bodies.get(key)) for key in behind])


def label_of(snapshot: Snapshot, index: Index, place: int) -> str:
    chosen = snapshot.collection.labels.get(str(index.cluster_ids[place]))
    return str(chosen["label"]) if chosen else index.model.descriptions[place]["label"]


def list_clusters(snapshot: Snapshot) -> list[dict[str, Any]]:
    """Largest first. One whose documents were all deleted is gone at once."""
    if (index := snapshot.index) is None:
        return []
    found = [
        _summary(snapshot, index, place) for place, size in enumerate(index.cluster_sizes) if size
    ]
    return sorted(found, key=lambda cluster: (-cluster["size"], cluster["id"]))


def cluster_detail(snapshot: Snapshot, cluster_id: int) -> dict[str, Any]:
    index, place = _find(snapshot, cluster_id)
    core = Probe.blend([Probe.at(index, row) for row in _core_rows(index, place)], 1)
    typical = rank(
        index, Query([core], []), Options(limit=TYPICAL_DOCUMENTS, scope="cluster", per_company=1)
    )
    likeness = index.model.centres @ index.model.centres[place]
    others = [
        other
        for other in np.argsort(-likeness).tolist()
        if other != place and index.cluster_sizes[other]
    ]
    return _summary(snapshot, index, place) | {
        "typical_documents": [
            index.card_of(row) | {"score": score}
            for row, score in zip(typical.rows, typical.scores, strict=True)
        ],
        "neighbours": [
            _named(snapshot, index, other)
            | {"similarity": round(float(np.clip(likeness[other], 0, 1)), 4)}
            for other in others[:NEIGHBOURS]
        ],
    }


def set_label(service: Service, snapshot: Snapshot, cluster_id: int, label: str | None) -> None:
    """None goes back to the model's label. The typical documents let the label find an heir to the cluster."""
    index, place = _find(snapshot, cluster_id)
    with service.db.write() as connection:
        if locked := collections.by_id(connection, snapshot.collection.id, locked=True):
            labels = {key: value for key, value in locked.labels.items() if key != str(cluster_id)}
            if label is not None:
                typical = [index.id_at(row) for row in _core_rows(index, place)]
                labels[str(cluster_id)] = {"label": label, "documents": typical}
            collections.change(connection, locked, labels=labels)


def document_cluster(service: Service, snapshot: Snapshot, document_id: str) -> dict[str, Any]:
    index, row = place_document(service, snapshot, document_id)
    model, place = index.model, index.labels.item(row)
    shares = memberships(
        index.take(np.array([row])).vectors, model.centres, model.sharpness, np.array([place])
    )[0]
    likely = [other for other in np.argsort(-shares).tolist() if shares[other] >= LEAST_MEMBERSHIP]
    likely = [place, *(other for other in likely if other != place and index.cluster_sizes[other])]
    total = shares[likely].sum()
    return _summary(snapshot, index, place) | {
        "memberships": [
            _named(snapshot, index, other) | {"probability": float(shares[other] / total)}
            for other in likely
        ]
    }


def document_terms(
    service: Service, snapshot: Snapshot, document_id: str, limit: int
) -> list[dict[str, Any]]:
    index, row = place_document(service, snapshot, document_id)
    features, weights = index.top_terms_at(row)
    squares = weighted_terms(index.model, features, (weights / WEIGHT_UNIT) ** 2)
    spellings = spell(index.model, squares, service.read(snapshot.collection.id, [document_id]))
    found = [(spellings[term], square) for term, square in squares.items() if term in spellings]
    return [
        {"term": term, "weight": round(min(square**0.5, 1), 4)} for term, square in found[:limit]
    ]


def cluster_trends(snapshot: Snapshot, options: TrendOptions) -> dict[str, Any]:
    """Shares are of all documents that pass the filters, so choosing clusters does not change them."""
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
    rows, dates = index.between("posted_at", DATE, high=time.time() + _FURTHEST_POSTING_SECONDS)
    rows, dates = rows[mask[rows]], dates[mask[rows]]
    periods, counts = trends.count_by_period(
        dates, index.labels[rows], len(index.cluster_ids), options.interval, options.periods
    )
    totals = counts.sum(axis=0)
    for place, sizes in enumerate(counts):
        if sizes.any() and (not options.cluster or index.cluster_ids[place] in options.cluster):
            direction, change = trends.trend(sizes, totals)
            shares = np.round(sizes / np.maximum(totals, 1), 4).tolist()
            series = {
                "sizes": sizes.tolist(),
                "shares": shares,
                "trend": direction,
                "change": round(change, 4),
            }
            reply["items"].append(_named(snapshot, index, place) | series)
    reply["items"].sort(key=lambda item: -item["change"])
    return reply | {
        "periods": periods,
        "totals": totals.tolist(),
        "undated": int(mask.sum()) - len(rows),
    }


def _find(snapshot: Snapshot, cluster_id: int) -> tuple[Index, int]:
    index = snapshot.index
    if (
        index
        and cluster_id in index.cluster_ids
        and index.cluster_sizes[place := index.cluster_ids.index(cluster_id)]
    ):
        return index, place
    raise NotFound(
        f"There is no cluster {cluster_id}; GET /clusters lists them", "cluster_not_found"
    )


def _named(snapshot: Snapshot, index: Index, place: int) -> dict[str, Any]:
    return {"id": index.cluster_ids[place], "label": label_of(snapshot, index, place)}


def _summary(snapshot: Snapshot, index: Index, place: int) -> dict[str, Any]:
    top_terms = index.model.descriptions[place]["top_terms"]
    return _named(snapshot, index, place) | {
        "size": index.cluster_sizes[place],
        "top_terms": top_terms,
    }


def _core_rows(index: Index, place: int) -> list[int]:
    """The members nearest to the centre, from an even sample if there are many."""
    rows = np.flatnonzero((index.labels == place) & index.alive)
    rows = rows[:: len(rows) // _CORE_CANDIDATES + 1]
    likeness = dot(index.take(rows).vectors, quantise(index.model.centres[place]))
    core: list[int] = rows[np.argsort(-likeness, kind="stable")[:_CORE_ROWS]].tolist()
    return core
