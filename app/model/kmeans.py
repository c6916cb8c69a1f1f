"""Spherical k-means and its elbow. Points are float32 rows of length 1; so are centres."""

import numpy as np
from scipy import sparse

from app.model.arrays import Array, Sparse, unit_rows

STARTS = 3
START_ROWS = 6000
SPARE_CENTRES = (10, 50)
ELBOW_REACH = 1.3  # the curve runs to this many times the square root of the number of documents,
ELBOW_RANGE = (30, 160)  # within these bounds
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
        sums = _merge(_pieces(few, k + int(np.clip(k, *SPARE_CENTRES)), random), k)[0]
        tries.append(refine(few, unit_rows(sums).astype(np.float32)))
    return refine(points, min(tries, key=lambda centres: inertia(few, centres)))


def elbow(points: Array, documents: int) -> tuple[int, list[tuple[int, float]]]:
    """The k for a collection of this many documents, and the curve of inertia against k behind it.

    One fine clustering, merged step by step, gives the whole curve. The elbow lies furthest below its chord.
    """
    points = points[:START_ROWS]
    most = int(np.clip(ELBOW_REACH * documents**0.5, *ELBOW_RANGE))
    cosines = _merge(_pieces(points, most, np.random.default_rng(SEED)), 1)[1][::-1]
    curve = np.maximum(2 - 2 * np.array(cosines) / len(points), 0)
    below_chord = np.linspace(curve[0], curve[-1], len(curve)) - curve
    return int(below_chord.argmax()) + 1, list(enumerate(curve.tolist(), 1))


def _pieces(points: Array, most: int, random: np.random.Generator) -> Array:
    """A quick clustering, as the sum of each cluster's members."""
    centres = refine(points, _spread_out(points, most, random), 10)
    return member_sums(points, nearest(points, centres), len(centres))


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


def _merge(sums: Array, k: int) -> tuple[Array, list[float]]:
    """Join the cheapest pair of clusters until k are left. Also gives the total cosine at each step.

    The cosines of a cluster's members to its centre add up to the length of its sum.
    """
    sums = sums.astype(np.float64)
    products = sums @ sums.T
    totals = [float(np.sqrt(products.diagonal()).sum())]
    while len(sums) > k:
        squares = products.diagonal()
        joined = np.sqrt(np.maximum(squares + squares[:, None] + 2 * products, 0))
        costs = np.sqrt(squares) + np.sqrt(squares)[:, None] - joined
        np.fill_diagonal(costs, np.inf)
        kept, gone = divmod(costs.argmin(), len(sums))
        totals.append(totals[-1] - float(costs[kept, gone]))
        sums[kept] += sums[gone]
        products[kept] = products[:, kept] = sums @ sums[kept]
        sums, products = np.delete(sums, gone, 0), np.delete(np.delete(products, gone, 0), gone, 1)
    return sums, totals
