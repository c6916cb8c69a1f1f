"""Spherical k-means and its elbow. Points are float32 rows of length 1; so are centres."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lookalike.engine.arrays import Array, Sparse, unit_rows
from lookalike.engine.cluster_params import KMeans

_USUAL = KMeans()


class _Step(NamedTuple):
    """Clusters on the way from a fine clustering to a single cluster."""

    sizes: Array
    sums: Array  # of each cluster's points; its length is the sum of their cosines to the centre


def nearest(points: Array, centres: Array) -> Array:
    return np.asarray((points @ centres.T).argmax(axis=1))


def membership_matrix(assignments: Array, k: int) -> Sparse:
    """A row for each cluster, with a 1 for each of its members."""
    count = len(assignments)
    ones = np.ones(count, np.float32)
    return sparse.csc_array((ones, assignments, np.arange(count + 1)), (k, count))


def member_sums(points: Array, assignments: Array, k: int) -> Array:
    return np.asarray(membership_matrix(assignments, k) @ points)


def inertia(points: Array, centres: Array) -> float:
    """The mean squared distance to the nearest centre."""
    cosines = (points @ centres.T).max(axis=1)
    return max(float(2 - 2 * cosines.mean()), 0.0)


def plain_clusters(points: Array, k: int, seed: int = 0, params: KMeans = _USUAL) -> Array:
    """Each point's cluster, by one quick run of Euclidean k-means. The points may have any length.

    Too few distinct points give fewer than k clusters.
    """
    from sklearn import cluster  # a worker that only answers queries is spared its memory

    k = min(k, len({point.tobytes() for point in points}))
    # Given float32, k-means++ would convert all the points again for each centre.
    starts, _ = cluster.kmeans_plusplus(
        points.astype(np.float64), k, random_state=seed, n_local_trials=params.draws
    )
    search = cluster.KMeans(k, init=starts, max_iter=params.fine_rounds)
    return np.asarray(search.fit_predict(points))


def refine(points: Array, centres: Array, rounds: int = 30) -> Array:
    """Lloyd's rounds on the sphere. A centre that loses all its members stays where it is."""
    assignments = np.full(len(points), -1)
    for _ in range(rounds):
        previous = assignments
        assignments = nearest(points, centres)
        sums = member_sums(points, assignments, len(centres))
        has_members = sums.any(axis=1, keepdims=True)
        centres = np.where(has_members, unit_rows(sums), centres)
        if np.count_nonzero(assignments != previous) <= len(points) // 1000:
            break
    return centres


def find_centres(points: Array, k: int, params: KMeans = _USUAL, seed: int = 0) -> Array:
    """The best of several starts. Too few distinct points give fewer than k centres.

    Each start finds too many clusters and merges them down to k, because plain k-means++ often
    leaves two trades under one centre and cuts a third in half. Points come in random order.
    """
    sample = points[: max(params.start_points, params.start_points_per_centre * k)]
    fine_k = k + int(np.clip(k, *params.spare_centres))
    tries = []
    for start in range(params.starts):
        fine = plain_clusters(sample, fine_k, seed * params.starts + start, params)
        merged = next(step for step in _mergers(sample, fine) if len(step.sums) <= k)
        tries.append(refine(sample, unit_rows(merged.sums).astype(np.float32)))
    best = min(tries, key=lambda centres: inertia(sample, centres))
    return refine(points, best)


def elbow(
    points: Array, documents: int, params: KMeans = _USUAL
) -> tuple[int, list[tuple[int, float]]]:
    """The k for a collection of this many documents, and the curve of inertia against k.

    One fine clustering, merged step by step, gives the whole curve.
    """
    sample = points[: params.start_points]
    fine_k = int(np.clip(params.elbow_reach * documents**0.5, *params.elbow_range))
    steps = list(_mergers(sample, plain_clusters(sample, fine_k, params=params)))[::-1]
    cosines = np.array([np.linalg.norm(step.sums, axis=1).sum() for step in steps]) / len(sample)
    curve = np.maximum(2 - 2 * cosines, 0).tolist()
    k = elbow_of(curve)
    if documents < params.community_documents:
        communities, are_apart = _communities(steps, params)
        if are_apart or documents < params.elbow_documents:
            k = communities
    return k, list(enumerate(curve, 1))


def elbow_of(curve: Sequence[float]) -> int:
    """The k that lies furthest below the chord of a curve that starts at k=1."""
    chord = np.linspace(curve[0], curve[-1], len(curve))
    return int((chord - curve).argmax()) + 1


def _communities(steps: Sequence[_Step], params: KMeans) -> tuple[int, bool]:
    """The k that keeps most above-average likeness inside clusters, and whether those lie apart.

    On few points the elbow is too faint: cutting up one trade also lowers the inertia steeply.
    """
    count = steps[0].sizes.sum()
    # For each step, the pairs of points that share a cluster, and the sum of their cosines.
    pairs = np.array([step.sizes @ (step.sizes - 1) for step in steps])
    likeness = np.array([(step.sums**2).sum() - count for step in steps])

    average = likeness[0] / max(pairs[0], 1)
    strictness = (count / params.community_points) ** params.community_power
    bar = strictness * average + params.community_margin
    best = int((likeness - bar * pairs).argmax())

    between = (likeness[0] - likeness[best]) / max(pairs[0] - pairs[best], 1)
    are_apart = between * pairs[best] < params.community_overlap * likeness[best]
    return best + 1, bool(are_apart)


def _mergers(points: Array, assignments: Array) -> Iterator[_Step]:
    """The clusters as given, and then after each merger of the pair that adds least inertia."""
    sizes = np.bincount(assignments)
    sums = member_sums(points, assignments, len(sizes)).astype(np.float64)
    products = sums @ sums.T
    yield _Step(sizes.copy(), sums.copy())
    while len(sums) > 1:
        squares = products.diagonal()
        lengths = np.sqrt(squares)
        joined_lengths = np.sqrt(np.maximum(squares + squares[:, None] + 2 * products, 0))
        costs = lengths + lengths[:, None] - joined_lengths
        np.fill_diagonal(costs, np.inf)
        kept, gone = divmod(costs.argmin(), len(sums))

        sizes[kept] += sizes[gone]
        sums[kept] += sums[gone]
        products[kept] = products[:, kept] = sums @ sums[kept]
        sizes = np.delete(sizes, gone)
        sums = np.delete(sums, gone, axis=0)
        products = np.delete(np.delete(products, gone, axis=0), gone, axis=1)
        yield _Step(sizes.copy(), sums.copy())
