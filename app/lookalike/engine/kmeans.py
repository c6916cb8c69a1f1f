"""Spherical k-means and its elbow. Points are float32 rows of length 1; so are centres."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from lookalike.engine.arrays import Array, Sparse, unit_rows

STARTS = 3
START_ROWS = 6000
SPARE_CENTRES = (10, 50)
ELBOW_REACH = 1.3  # the curve runs to this many times the square root of the number of documents,
ELBOW_RANGE = (30, 160)  # within these bounds
ELBOW_DOCUMENTS = 50  # below this, k is the number of communities;
COMMUNITY_DOCUMENTS = 500  # below this too, if they lie apart
APART = 0.15  # the likeness between clusters, against that within
SEED = 0


def nearest(points: Array, centres: Array) -> Array:
    return np.asarray((points @ centres.T).argmax(axis=1))


def membership_matrix(labels: Array, k: int) -> Sparse:
    """A row for each label, with a 1 for each of its members."""
    count = len(labels)
    return sparse.csc_array((np.ones(count, np.float32), labels, np.arange(count + 1)), (k, count))


def member_sums(points: Array, labels: Array, k: int) -> Array:
    return np.asarray(membership_matrix(labels, k) @ points)


def refine(points: Array, centres: Array, rounds: int = 30) -> Array:
    """Lloyd's rounds. A centre that loses all its members stays where it is."""
    labels = np.full(len(points), -1)
    for _ in range(rounds):
        previous, labels = labels, nearest(points, centres)
        sums = member_sums(points, labels, len(centres))
        centres = np.where(sums.any(axis=1, keepdims=True), unit_rows(sums), centres)
        if np.count_nonzero(labels != previous) <= len(points) // 1000:
            break
    return centres


def inertia(points: Array, centres: Array) -> float:
    """The mean squared distance to the nearest centre."""
    return max(float(2 - 2 * (points @ centres.T).max(axis=1).mean()), 0.0)


def find_centres(points: Array, k: int, starts: int = STARTS) -> Array:
    """The best of several starts. Too few distinct points give fewer than k centres.

    Each start finds too many clusters and merges them down to k, because plain k-means++ often
    leaves two trades under one centre and cuts a third in half.
    """
    random = np.random.default_rng(SEED)
    few = points[: max(START_ROWS, 20 * k)]
    tries = []
    for _ in range(starts):
        steps = _mergers(*_pieces(few, k + int(np.clip(k, *SPARE_CENTRES)), random))
        sums = next(sums for _, sums in steps if len(sums) <= k)
        tries.append(refine(few, unit_rows(sums).astype(np.float32)))
    return refine(points, min(tries, key=lambda centres: inertia(few, centres)))


def elbow(points: Array, documents: int) -> tuple[int, list[tuple[int, float]]]:
    """The k for a collection of this many documents, and the curve of inertia against k behind it.

    One fine clustering, merged step by step, gives the whole curve. The elbow lies furthest below its chord.
    """
    points = points[:START_ROWS]
    most = int(np.clip(ELBOW_REACH * documents**0.5, *ELBOW_RANGE))
    steps = list(_mergers(*_pieces(points, most, np.random.default_rng(SEED))))[::-1]
    cosines = np.array([np.linalg.norm(sums, axis=1).sum() for _, sums in steps]) / len(points)
    curve = np.maximum(2 - 2 * cosines, 0)
    k = int((np.linspace(curve[0], curve[-1], len(curve)) - curve).argmax()) + 1
    if documents < COMMUNITY_DOCUMENTS:
        communities, are_apart = _communities(steps)
        k = communities if are_apart or documents < ELBOW_DOCUMENTS else k
    return k, list(enumerate(curve.tolist(), 1))


def _communities(steps: Sequence[tuple[Array, Array]]) -> tuple[int, bool]:
    """The k that keeps the most above-average likeness inside clusters, and whether those lie clearly apart.

    On few points the elbow is too faint: cutting up one trade also lowers the inertia steeply.
    """
    count = steps[0][0].sum()
    likeness = np.array(
        [(sums**2).sum() - count for _, sums in steps]
    )  # over all pairs within clusters
    pairs = np.array([sizes @ (sizes - 1) for sizes, _ in steps])
    # The more points, the smaller the share that one trade holds, and so the higher the bar.
    bar = (count / 24) ** 0.2 * likeness[0] / max(pairs[0], 1) + 0.005
    best = int((likeness - bar * pairs).argmax())
    between = (likeness[0] - likeness[best]) / max(pairs[0] - pairs[best], 1)
    return best + 1, bool(between * pairs[best] < APART * likeness[best])


def _pieces(points: Array, most: int, random: np.random.Generator) -> tuple[Array, Array]:
    """A quick clustering: each point's cluster, and the sum of each cluster's members."""
    centres = refine(points, _spread_out(points, most, random), 10)
    labels = nearest(points, centres)
    return labels, member_sums(points, labels, len(centres))


def _spread_out(points: Array, k: int, random: np.random.Generator) -> Array:
    """Greedy k-means++: of a few points drawn by their squared distance, the most useful becomes a centre."""
    chosen = [random.integers(len(points))]
    gaps = 1 - points @ points[chosen[0]]
    while len(chosen) < k and gaps.max() > 1e-4 and points.any():
        odds = np.cumsum(np.maximum(gaps, 0), dtype=np.float64)
        drawn = np.searchsorted(odds, random.random(3) * odds[-1])
        outcomes = np.minimum(gaps, 1 - points[drawn] @ points.T)
        best = outcomes.sum(axis=1).argmin()
        chosen.append(drawn[best])
        gaps = outcomes[best]
    return points[chosen]


def _mergers(labels: Array, sums: Array) -> Iterator[tuple[Array, Array]]:
    """The sizes and sums of the clusters, first as given and then after each merger of the cheapest pair.

    The cosines of a cluster's members to its centre add up to the length of its sum.
    """
    sizes, sums = np.bincount(labels, minlength=len(sums)), sums.astype(np.float64)
    products = sums @ sums.T
    while True:
        yield sizes.copy(), sums.copy()
        if len(sums) == 1:
            return
        squares = products.diagonal()
        joined = np.sqrt(np.maximum(squares + squares[:, None] + 2 * products, 0))
        costs = np.sqrt(squares) + np.sqrt(squares)[:, None] - joined
        np.fill_diagonal(costs, np.inf)
        kept, gone = divmod(costs.argmin(), len(sums))
        sizes[kept] += sizes[gone]
        sums[kept] += sums[gone]
        products[kept] = products[:, kept] = sums @ sums[kept]
        sizes, sums = np.delete(sizes, gone), np.delete(sums, gone, 0)
        products = np.delete(np.delete(products, gone, 0), gone, 1)
