"""Clusters whose ids last from one fit to the next, also when k moves."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lookalike.engine import kmeans
from lookalike.engine.arrays import Array, map_chunks, row_chunks, unit_rows

SAMPLE_ROWS = 30_000
FEW_DOCUMENTS = 50  # below this, good clusters matter more than lasting ones
RESTART_CHANGE = 0.3  # with this share of documents new or gone, the old clusters are a poor start
ELBOW_CHANGE = 0.2  # the share of change after which an automatic k is chosen again
LARGEST_K_STEP = 2  # a k set further from the old one is clustered afresh
MOVING_SHARE = 0.025  # of the documents, the most that a small change sends to another cluster


@dataclass(frozen=True)
class Lineage:
    ids: Array  # of each cluster
    next_id: int  # ids are never reused
    elbow_k: int
    elbow: list[tuple[int, float]]
    change_since_elbow: float


@dataclass(frozen=True)
class Inheritance:
    """What the last fit leaves to this one."""

    lineage: Lineage
    labels: Array  # each document's place in `lineage.ids`, or -1 if it is new
    change: float  # the share of documents that are new or gone
    same_settings: bool  # k aside


def cluster(
    vectors: Array,
    teachers: Array,
    wanted_k: int | str,
    past: Inheritance | None,
    first_id: int = 0,
) -> tuple[Array, Array, Lineage]:
    """Each row's cluster, the centres, and their ids. No cluster is empty.

    `teachers` are the rows from which to learn the centres, in random order.
    """
    sample = _sample(vectors, teachers)
    afresh = (
        past is None
        or not past.same_settings
        or past.change > RESTART_CHANGE
        or len(vectors) < FEW_DOCUMENTS
    )
    if past is None:
        past = Inheritance(
            Lineage(np.zeros(0, int), first_id, 1, [], 0), np.full(len(vectors), -1), 1, False
        )
    lineage = replace(
        past.lineage, change_since_elbow=past.lineage.change_since_elbow + past.change
    )
    if afresh or lineage.change_since_elbow > ELBOW_CHANGE:
        elbow_k, curve = kmeans.elbow(sample, len(vectors))
        lineage = replace(lineage, elbow_k=elbow_k, elbow=curve, change_since_elbow=0.0)

    fixed = isinstance(wanted_k, int)
    k = wanted_k if isinstance(wanted_k, int) else lineage.elbow_k
    if afresh or (fixed and abs(k - len(lineage.ids)) > LARGEST_K_STEP):
        labels = assign(vectors, kmeans.find_centres(sample, k))[0]
        heirs_of = _match(labels, past.labels)
    else:
        labels = _evolve(vectors, sample, past, k, fixed)
        heirs_of = np.arange(labels.max() + 1)
        heirs_of[len(lineage.ids) :] = -1
    if not fixed:
        labels = _without_loners(vectors, labels)

    used, labels = np.unique(labels, return_inverse=True)
    ancestors = heirs_of[used]
    ids = np.append(lineage.ids, -1)[ancestors]
    newcomers = np.flatnonzero(ancestors < 0)
    by_size = newcomers[np.argsort(-np.bincount(labels)[newcomers], kind="stable")]
    ids[by_size] = lineage.next_id + np.arange(len(by_size))
    return (
        labels,
        _centres(vectors, labels),
        replace(lineage, ids=ids, next_id=lineage.next_id + len(by_size)),
    )


def assign(vectors: Array, centres: Array, labels: Array | None = None) -> tuple[Array, Array]:
    """Each row's nearest centre, and how much nearer that is than the centre that `labels` gives it."""
    current = np.zeros(len(vectors), int) if labels is None else labels
    chunks = ((vectors[rows], current[rows]) for rows in row_chunks(len(vectors)))
    nearest, gains = zip(*map_chunks(partial(_assign_chunk, centres), chunks), strict=True)
    return np.concatenate(nearest), np.concatenate(gains)


def _assign_chunk(centres: Array, chunk: tuple[Array, Array]) -> tuple[Array, Array]:
    vectors, labels = chunk
    likeness = vectors.astype(np.float32) @ centres.T
    rows, nearest = np.arange(len(vectors)), likeness.argmax(axis=1)
    return nearest, likeness[rows, nearest] - likeness[rows, labels]


def _sample(vectors: Array, teachers: Array) -> Array:
    points = vectors[teachers[:SAMPLE_ROWS]].astype(np.float32)
    return unit_rows(points[points.any(axis=1)] if points.any() else points[:1])


def _centres(vectors: Array, labels: Array, k: int | None = None) -> Array:
    k = labels.max() + 1 if k is None else k
    sums = [
        kmeans.member_sums(vectors[rows].astype(np.float32), labels[rows], k)
        for rows in row_chunks(len(labels))
    ]
    return unit_rows(np.sum(sums, axis=0))


def _match(labels: Array, old_labels: Array) -> Array:
    """For each new cluster, the old one whose id it takes, or -1: the pairing that keeps most documents."""
    ancestors = np.full(labels.max() + 1, -1)
    old = old_labels >= 0
    if old.any():
        from scipy.optimize import linear_sum_assignment

        shared = np.zeros((len(ancestors), old_labels.max() + 1), int)
        np.add.at(shared, (labels[old], old_labels[old]), 1)
        heirs, parents = linear_sum_assignment(shared, maximize=True)
        ancestors[heirs] = np.where(shared[heirs, parents] > 0, parents, -1)
    return ancestors


def _evolve(vectors: Array, sample: Array, past: Inheritance, k: int, fixed: bool) -> Array:
    """Start from the members of the old clusters, split or merge towards k, and move few documents."""
    old, known = past.labels, past.labels >= 0
    old_count = len(past.lineage.ids)
    centres = _centres(vectors[known], old[known], old_count)
    sizes = np.bincount(old[known], minlength=old_count)
    budget = int(max(MOVING_SHARE, past.change / 2) * known.sum())

    living = np.flatnonzero(sizes).tolist()
    while len(living) > k:
        likeness = centres[living] @ centres[living].T - 2 * np.eye(len(living))
        cheapest = living[np.argmin(sizes[living] * (1 - likeness.max(axis=1)))]
        if not fixed and sizes[cheapest] > budget:
            break
        living.remove(cheapest)
        budget -= sizes[cheapest]
    while len(living) < k and (split := _best_split(sample, centres[living])) is not None:
        place, larger, smaller = split
        centres[living[place]] = larger
        living.append(len(centres))
        centres = np.vstack([centres, smaller])

    places = np.array(living)
    place_of = np.full(len(centres), -1)
    place_of[places] = np.arange(len(places))
    current = np.where(known, place_of[old], -1)
    nearest, gains = assign(vectors, kmeans.refine(sample, centres[places], 10), current)
    movers = (current >= 0) & (nearest != current)
    if fixed:  # the user asked for these new clusters, so they get all their members
        budget -= int(np.count_nonzero(movers & (places[nearest] >= old_count)))
        movers &= places[nearest] < old_count
    by_gain = np.flatnonzero(movers)[np.argsort(-gains[movers], kind="stable")]
    held = by_gain[max(budget, 0) :]
    nearest[held] = current[held]
    return np.asarray(places[nearest])


def _best_split(sample: Array, centres: Array) -> tuple[int, Array, Array] | None:
    """The cluster that gains most from being halved, and the centres of its larger and smaller half."""
    labels = kmeans.nearest(sample, centres)
    best, best_gain = None, 1e-3
    for place in range(len(centres)):
        members = sample[labels == place]
        if len(members) < 2:
            continue
        first = members[np.argmin(members @ centres[place])]
        halves = kmeans.refine(
            members, np.stack([centres[place], unit_rows(first + centres[place])]), 10
        )
        gain = len(members) * (
            kmeans.inertia(members, centres[[place]]) - kmeans.inertia(members, halves)
        )
        sizes = np.bincount(kmeans.nearest(members, halves), minlength=2)
        if gain > best_gain and sizes.all():
            best, best_gain = (place, halves[sizes.argmax()], halves[1 - sizes.argmax()]), gain
    return best


def _without_loners(vectors: Array, labels: Array) -> Array:
    """A document alone in its cluster joins the nearest other, unless it has nothing in common with any."""
    sizes = np.bincount(labels)
    loners, hosts = np.flatnonzero(sizes[labels] == 1), np.flatnonzero(sizes > 1)
    if len(loners) and len(hosts):
        points = unit_rows(vectors[loners].astype(np.float32))
        likeness = points @ _centres(vectors, labels)[hosts].T
        joins = (likeness.max(axis=1) > 0.02) | ~points.any(axis=1)
        labels[loners[joins]] = hosts[likeness.argmax(axis=1)[joins]]
    return labels
