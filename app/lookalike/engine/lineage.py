"""Clusters whose ids last from one fit to the next, also when k moves.

An assignment is a cluster's position in a list of clusters, and not its id.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from lookalike.engine import kmeans
from lookalike.engine.arrays import Array, map_chunks, row_chunks, unit_rows
from lookalike.engine.cluster_params import Clustering

K_WAS_SET = 0


@dataclass(frozen=True)
class Lineage:
    ids: Array  # of each cluster
    next_id: int  # ids are never reused
    elbow_k: int  # the automatic k that the clusters follow, or K_WAS_SET
    elbow: list[tuple[int, float]]
    change_since_elbow: float


@dataclass(frozen=True)
class Inheritance:
    """What the last fit leaves to this one."""

    lineage: Lineage
    assignments: Array  # each document's position in `lineage.ids`, or -1 if it is new
    change: float  # the share of documents that are new or gone
    same_settings: bool  # k aside


class Partition(NamedTuple):
    """No cluster is empty."""

    assignments: Array
    centres: Array
    lineage: Lineage


class _Split(NamedTuple):
    position: int
    larger: Array  # the centre of that half
    smaller: Array


def cluster(
    vectors: Array,
    training_rows: Array,
    wanted_k: int | str,
    past: Inheritance | None,
    first_id: int,
    params: Clustering,
) -> Partition:
    """The centres are learnt from `training_rows`, which come in random order."""
    past = past or _no_past(len(vectors), first_id)
    set_k = wanted_k if isinstance(wanted_k, int) else None
    sample = _sample(vectors, training_rows[: params.sample_documents])
    starts_afresh = _starts_afresh(past, set_k, params)

    change = past.lineage.change_since_elbow + past.change
    lineage = replace(past.lineage, change_since_elbow=change)
    if starts_afresh or change > params.elbow_change:
        elbow_k, curve = kmeans.elbow(sample, len(vectors), params.kmeans)
        lineage = replace(lineage, elbow_k=elbow_k, elbow=curve, change_since_elbow=0.0)
    if set_k:
        lineage = replace(lineage, elbow_k=K_WAS_SET)
    k = set_k or lineage.elbow_k

    if starts_afresh:
        assignments, _ = _assign(vectors, kmeans.find_centres(sample, k, params.kmeans))
        ancestors = _match(assignments, past.assignments)
    else:
        assignments = _evolve(vectors, sample, past, k, set_k is not None, params)
        ancestors = np.arange(assignments.max() + 1)
        ancestors[len(lineage.ids) :] = -1
    if not set_k:
        assignments = _without_loners(vectors, assignments, params.loner_likeness)

    used, assignments = np.unique(assignments, return_inverse=True)
    lineage = _with_ids(lineage, ancestors[used], np.bincount(assignments))
    return Partition(assignments, _centres(vectors, assignments, len(used)), lineage)


def _no_past(documents: int, first_id: int) -> Inheritance:
    lineage = Lineage(np.zeros(0, int), first_id, 1, [], 0)
    return Inheritance(lineage, np.full(documents, -1), change=1, same_settings=False)


def _starts_afresh(past: Inheritance, set_k: int | None, params: Clustering) -> bool:
    """Whether the old clusters are no start for the new ones, and only pass on their ids."""
    if not past.same_settings or past.change > params.restart_change:
        return True
    if len(past.assignments) < params.lasting_documents:
        return True
    if set_k is None:
        return past.lineage.elbow_k == K_WAS_SET
    return abs(set_k - len(past.lineage.ids)) > params.largest_k_step


def _with_ids(lineage: Lineage, ancestors: Array, sizes: Array) -> Lineage:
    """Each cluster has its ancestor's id. Those with none get new ids, the largest first."""
    ids = np.append(lineage.ids, -1)[ancestors]
    newcomers = np.flatnonzero(ancestors < 0)
    by_size = newcomers[np.argsort(-sizes[newcomers], kind="stable")]
    ids[by_size] = lineage.next_id + np.arange(len(by_size))
    return replace(lineage, ids=ids, next_id=lineage.next_id + len(by_size))


def _assign(vectors: Array, centres: Array, current: Array | None = None) -> tuple[Array, Array]:
    """Each row's nearest centre, and how much nearer that is than its current one."""
    current = np.zeros(len(vectors), int) if current is None else current
    chunks = ((vectors[rows], current[rows]) for rows in row_chunks(len(vectors)))
    nearest, gains = zip(*map_chunks(partial(_assign_chunk, centres), chunks), strict=True)
    return np.concatenate(nearest), np.concatenate(gains)


def _assign_chunk(centres: Array, chunk: tuple[Array, Array]) -> tuple[Array, Array]:
    vectors, current = chunk
    likeness = vectors.astype(np.float32) @ centres.T
    nearest = likeness.argmax(axis=1)
    rows = np.arange(len(vectors))
    return nearest, likeness[rows, nearest] - likeness[rows, current]


def _sample(vectors: Array, rows: Array) -> Array:
    """These rows as points, without the empty ones unless all are."""
    points = vectors[rows].astype(np.float32)
    has_terms = points.any(axis=1)
    return unit_rows(points[has_terms] if has_terms.any() else points[:1])


def _centres(vectors: Array, assignments: Array, k: int) -> Array:
    sums = [
        kmeans.member_sums(vectors[rows].astype(np.float32), assignments[rows], k)
        for rows in row_chunks(len(assignments))
    ]
    return unit_rows(np.sum(sums, axis=0))


def _match(assignments: Array, old_assignments: Array) -> Array:
    """For each new cluster, its ancestor or -1: the pairing that keeps most documents."""
    ancestors = np.full(assignments.max() + 1, -1)
    is_known = old_assignments >= 0
    if is_known.any():
        from scipy.optimize import linear_sum_assignment

        shared = np.zeros((len(ancestors), old_assignments.max() + 1), int)
        np.add.at(shared, (assignments[is_known], old_assignments[is_known]), 1)
        new, old = linear_sum_assignment(shared, maximize=True)
        ancestors[new] = np.where(shared[new, old] > 0, old, -1)
    return ancestors


def _evolve(
    vectors: Array, sample: Array, past: Inheritance, k: int, k_is_set: bool, params: Clustering
) -> Array:
    """Start from the old clusters' members, merge or split towards k, and move few documents.

    The old clusters keep their positions, and those that a split makes come after them.
    """
    is_known = past.assignments >= 0
    old_count = len(past.lineage.ids)
    centres = _centres(vectors[is_known], past.assignments[is_known], old_count)
    sizes = np.bincount(past.assignments[is_known], minlength=old_count)
    allowed_moves = int(max(params.moving_share, past.change / 2) * is_known.sum())

    living = np.flatnonzero(sizes).tolist()
    while len(living) > k:
        spare = living[_most_dispensable(centres[living], sizes[living])]
        if not k_is_set and sizes[spare] > allowed_moves:
            break
        living.remove(spare)
        allowed_moves -= sizes[spare]
    while len(living) < k and (split := _best_split(sample, centres[living], params)):
        centres[living[split.position]] = split.larger
        living.append(len(centres))
        centres = np.vstack([centres, split.smaller])

    positions = np.array(living)
    among_living = np.full(len(centres), -1)
    among_living[positions] = np.arange(len(positions))
    current = np.where(is_known, among_living[past.assignments], -1)
    refined = kmeans.refine(sample, centres[positions], params.evolving_rounds)
    nearest, gains = _assign(vectors, refined, current)

    would_move = (current >= 0) & (nearest != current)
    if k_is_set:  # The user asked for the new clusters, so they get all their members.
        joins_new = would_move & (positions[nearest] >= old_count)
        allowed_moves -= int(np.count_nonzero(joins_new))
        would_move &= ~joins_new
    movers = np.flatnonzero(would_move)
    by_gain = movers[np.argsort(-gains[movers], kind="stable")]
    held = by_gain[max(allowed_moves, 0) :]
    nearest[held] = current[held]
    return np.asarray(positions[nearest])


def _most_dispensable(centres: Array, sizes: Array) -> int:
    """The cluster whose members lose least by joining its nearest neighbour."""
    likeness = centres @ centres.T
    np.fill_diagonal(likeness, -1)
    return int(np.argmin(sizes * (1 - likeness.max(axis=1))))


def _best_split(sample: Array, centres: Array, params: Clustering) -> _Split | None:
    """Of the cluster that gains most from being halved."""
    assignments = kmeans.nearest(sample, centres)
    best, best_gain = None, params.least_split_gain
    for position, centre in enumerate(centres):
        members = sample[assignments == position]
        if len(members) < 2:
            continue
        furthest = members[np.argmin(members @ centre)]
        starts = np.stack([centre, unit_rows(furthest + centre)])
        halves = kmeans.refine(members, starts, params.evolving_rounds)
        fall = kmeans.inertia(members, centre[None]) - kmeans.inertia(members, halves)
        gain = len(members) * fall
        sizes = np.bincount(kmeans.nearest(members, halves), minlength=2)
        if gain > best_gain and sizes.all():
            larger = sizes.argmax()
            best, best_gain = _Split(position, halves[larger], halves[1 - larger]), gain
    return best


def _without_loners(vectors: Array, assignments: Array, least_likeness: float) -> Array:
    """A document alone in its cluster joins the nearest other, unless it resembles none."""
    sizes = np.bincount(assignments)
    loners = np.flatnonzero(sizes[assignments] == 1)
    hosts = np.flatnonzero(sizes > 1)
    if len(loners) and len(hosts):
        points = unit_rows(vectors[loners].astype(np.float32))
        likeness = points @ _centres(vectors, assignments, len(sizes))[hosts].T
        is_empty = ~points.any(axis=1)
        joins = (likeness.max(axis=1) > least_likeness) | is_empty
        assignments[loners[joins]] = hosts[likeness.argmax(axis=1)[joins]]
    return assignments
