"""Clusters: their descriptions, members, neighbours and labels; and a document's place in them."""

from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, StringConstraints

from lookalike.engine.arrays import Array
from lookalike.engine.cluster_names import StoredNames, new_name
from lookalike.engine.labels import Description
from lookalike.engine.membership import memberships
from lookalike.errors import NotFound
from lookalike.runtime.service import Service, unknown_document
from lookalike.runtime.snapshot import Snapshot
from lookalike.search.access import UNRESTRICTED, Access
from lookalike.search.index import Index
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
_CORE_ROWS = 20
_CORE_CANDIDATES = 2000
_TYPICAL = Options(
    limit=TYPICAL_DOCUMENTS, scope="cluster", per_company=1, prefer=["none"], min_score=0
)


class NewLabel(BaseModel):
    model_config = ConfigDict(extra="forbid")

    label: (
        Annotated[
            str,
            StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[^\x00-\x1f]+$"),
        ]
        | None
    )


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
    description = index and _description(index, index.cluster_ids.index(cluster_id), access)
    return description["label"] if description else f"cluster {cluster_id}"


def overview(snapshot: Snapshot, access: Access = UNRESTRICTED) -> dict[str, Any]:
    """The clusters, and the names that are on none of them."""
    # A filter may be meant to hide the very clusters that these names tell of.
    waiting = [] if access.filters else _waiting(snapshot.collection.labels, snapshot).values()
    return {
        "items": list_clusters(snapshot, access),
        "waiting_names": [{"label": label} for label in sorted(set(waiting))],
    }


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
    """None goes back to the model's label. A name that was waiting moves here."""
    index, position = _find(snapshot, cluster_id, UNRESTRICTED)
    given = {} if label is None else {str(cluster_id): new_name(label, index.model, position)}
    with service.db.write() as connection:
        if locked := collections.by_id(connection, snapshot.collection.id, locked=True):
            names = _without_waiting(locked.labels, label, snapshot)
            names.pop(str(cluster_id), None)
            collections.change(connection, locked, labels=names | given)


def delete_waiting_name(service: Service, snapshot: Snapshot, label: str) -> int:
    """How many were deleted."""
    with service.db.write() as connection:
        locked = collections.by_id(connection, snapshot.collection.id, locked=True)
        if locked is None:
            return 0
        names = _without_waiting(locked.labels, label, snapshot)
        collections.change(connection, locked, labels=names)
    return len(locked.labels) - len(names)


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


def _description(index: Index, position: int, access: Access) -> Description | None:
    """None for a caller who may not read all the titles and texts that it is made of."""
    description = index.model.clusters.descriptions[position]
    if access.filters or not (access.allows("title") and access.allows("text")):
        return None
    return None if description["from_closed"] and not access.closed else description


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
    size = _sizes(index, access).item(position)
    summary = _named(snapshot, index, position, access)
    summary |= {"named": str(summary["id"]) in snapshot.collection.labels, "size": size}
    description = _description(index, position, access)
    if description is None:
        return summary | {"roles": [], "mixed": False, "top_terms": []}
    counts = {role["role"]: round(role["share"] * size) for role in description["roles"]}
    return summary | {
        "roles": [{"role": role, "count": count} for role, count in counts.items() if count],
        "mixed": description["mixed"],
        "top_terms": description["top_terms"],
    }


def _waiting(names: StoredNames, snapshot: Snapshot) -> dict[str, str]:
    """By their keys, the labels of the names that are on no cluster with an open document."""
    listed = set()
    if (index := snapshot.index) is not None:
        positions = np.flatnonzero(_sizes(index, UNRESTRICTED))
        listed = {str(index.cluster_ids[position]) for position in positions}
    return {key: name["label"] for key, name in names.items() if key not in listed}


def _without_waiting(names: StoredNames, label: str | None, snapshot: Snapshot) -> StoredNames:
    gone = {key for key, each in _waiting(names, snapshot).items() if each == label}
    return {key: name for key, name in names.items() if key not in gone}


def _core_rows(index: Index, position: int, access: Access) -> list[int]:
    """The members nearest to the centre, from an even sample if there are many."""
    rows = np.flatnonzero((index.clusters == position) & _shown(index, access))
    rows = rows[:: len(rows) // _CORE_CANDIDATES + 1]
    vectors = index.model.space.clustering_vectors(index.vectors_at(rows))
    likeness = vectors @ index.model.clusters.centres[position]
    core: list[int] = rows[np.argsort(-likeness, kind="stable")[:_CORE_ROWS]].tolist()
    return core
