"""The names that users give to clusters. Each belongs to a kind of job, and follows it.

They are stored as `{"label", "kind"}` under their cluster's id, or under another key while they
wait for a cluster that fits. Release 0.1.0 stored some typical `documents` and no `kind`.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.engine.kinds import Kind, Kinds
from lookalike.engine.marks import key_of
from lookalike.engine.model import Model

Name = dict[str, Any]
StoredNames = dict[str, Name]


def new_name(label: str, model: Model, position: int) -> Name:
    return {"label": label, "kind": Kinds(model).of_cluster(position).to_json()}


def carried_names(names: StoredNames, model: Model | None) -> StoredNames:
    """The names on the clusters of a new model. None is dropped."""
    if model is None or not names:
        return names
    kinds = Kinds(model)
    ids = list(map(str, model.clusters.lineage.ids.tolist()))
    known = {key: _kind_of(key, name, model, kinds) for key, name in names.items()}
    claims = [
        (strength, key, position)
        for key, kind in known.items()
        if kind is not None
        for position, strength in _fitting_clusters(kind, np.array(ids) == key, model, kinds)
    ]
    homes: dict[str, int] = {}
    for _, key, position in sorted(claims, reverse=True):
        if key not in homes and position not in homes.values():
            homes[key] = position

    carried = {}
    for number, (key, name) in enumerate(names.items()):
        kind, home = known[key], homes.get(key)
        if kind is not None:
            if home is not None and not _are_enough(kinds.examples_of(kind), kind):
                kind = kinds.of_cluster(home)  # Its ads have been replaced by like ones.
            name = {"label": name["label"], "kind": kind.to_json()}
        carried[f"waiting {number}" if home is None else ids[home]] = name
    return carried


def _kind_of(key: str, name: Name, model: Model, kinds: Kinds) -> Kind | None:
    """Learnt again while its examples last, since the weights and even the terms may change."""
    if "kind" not in name:
        return _kind_of_typical(key, name["documents"], model, kinds)
    kind = Kind.from_json(name["kind"])
    rows = kinds.examples_of(kind)
    return replace(kinds.of_rows(rows), examples=kind.examples) if _are_enough(rows, kind) else kind


def _are_enough(rows: Array, kind: Kind) -> bool:
    return 2 * len(rows) >= len(kind.examples)


def _kind_of_typical(key: str, typical: list[str], model: Model, kinds: Kinds) -> Kind | None:
    """That of the named cluster, unless it is gone or the typical documents lie elsewhere."""
    rows = model.segment.rows_of(np.array(list(map(key_of, typical)), np.uint64))
    rows = rows[rows >= 0]
    for position, cluster_id in enumerate(model.clusters.lineage.ids.tolist()):
        inside = np.count_nonzero(model.segment.clusters[rows] == position)
        if str(cluster_id) == key and 2 * inside >= len(rows):
            return kinds.of_cluster(position)
    return kinds.of_rows(rows) if len(rows) else None


def _fitting_clusters(
    kind: Kind, is_holder: Array, model: Model, kinds: Kinds
) -> list[tuple[int, float]]:
    """Their positions, each with the strength of the kind's claim on it."""
    params = model.space.params.naming
    if not len(kind.terms):  # Documents without words can only be known by their cluster's id.
        return [(position, 1.0) for position in np.flatnonzero(is_holder).tolist()]
    match = kinds.match(kind)
    leniency = np.where(is_holder, params.holder_share, 1)
    strengths = match.likeness / leniency
    fits = strengths >= params.least_likeness
    fits &= match.member_share / leniency >= params.member_likeness
    return [(position, strengths.item(position)) for position in np.flatnonzero(fits).tolist()]
