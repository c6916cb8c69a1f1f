"""k-means with its knee, and mean shift, on one point per group."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist, pdist

from lookalike.engine.arrays import Array

CURVE_CLUSTERS = 30
KNEE_SHARPNESS = 2.5  # how many times steeper the curve is just before a knee than after it
_KNEE_DEPTH = 0.15  # below the chord, as a share of the curve's fall
_BANDWIDTHS = 12
_SHIFT_ROUNDS = 300


class Partition(NamedTuple):
    labels: Array  # 0 is the largest cluster
    centres: Array
    mean_distance: float


def most_clusters(points: Array) -> int:
    """Equal points cannot be told apart."""
    return len(np.unique(points, axis=0))


def k_means(points: Array, k: int, random: np.random.Generator, starts: int) -> Partition:
    """The best of some k-means++ starts. There must be k distinct points."""
    from sklearn.cluster import KMeans

    products = points @ points.T
    seeds = random.integers(2**32, size=starts).tolist()
    tries = [
        _polish(products, KMeans(k, n_init=1, random_state=seed).fit_predict(points))
        for seed in seeds
    ]
    labels = _by_size(min(tries, key=lambda tried: tried[1])[0])
    centres = np.array([points[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    return Partition(
        labels, centres, float(np.linalg.norm(points - centres[labels], axis=1).mean())
    )


def _polish(products: Array, labels: Array) -> tuple[Array, float]:
    """Hartigan's method: move single points while that lowers the squared error, which is returned too.

    In a cluster of a few points each drags the centre towards itself, so Lloyd's rounds stop almost where they
    start, and the runs would agree on little. `products` holds the points' dot products.
    """
    rows, squares = np.arange(len(labels)), products.diagonal()
    members = np.eye(labels.max() + 1)[labels]
    with_sums, sizes = products @ members, members.sum(axis=0)
    while True:
        sum_squares = np.bincount(labels, with_sums[rows, labels], len(sizes))
        divisors = np.maximum(sizes, 1)
        distances = squares[:, None] - 2 * with_sums / divisors + sum_squares / divisors**2
        own = sizes[labels]
        saved = distances[rows, labels] * own / np.maximum(own - 1, 1) * (own > 1)
        gains = saved[:, None] - distances * sizes / (sizes + 1)
        gains[rows, labels] = 0
        point, cluster = divmod(int(gains.argmax()), len(sizes))
        if gains[point, cluster] <= 1e-9 * squares.max():
            return labels, float(distances[rows, labels].sum())
        for changed, sign in ((labels[point], -1), (cluster, 1)):
            with_sums[:, changed] += sign * products[point]
            sizes[changed] += sign
        labels[point] = cluster


def _by_size(labels: Array) -> Array:
    _, first, places, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes)))[places]


def partitions(points: Array, random: np.random.Generator) -> list[Partition]:
    """One for each k from 1 up."""
    most = min(CURVE_CLUSTERS, most_clusters(points), len(points) - 1)
    return [k_means(points, k, random, starts=10) for k in range(1, most + 1)]


def knee(curve: list[float]) -> int | None:
    """The k at which a curve that starts at k=1 turns sharply flatter, if it does.

    Points without clusters give a smooth bend too, so lying farthest below the chord is not enough.
    """
    heights = np.array(curve) / max(curve[0], 1e-30)
    if heights[-1] < 1e-6:  # every cluster is one point, repeated
        return len(curve) if len(curve) > 1 else None
    depths = (np.linspace(1, heights[-1], len(curve)) - heights) / max(1 - heights[-1], 1e-30)
    falls = -np.diff(np.log(heights))
    knees = [
        k
        for k in range(2, len(curve))
        if depths[k - 1] >= _KNEE_DEPTH
        and falls[k - 2] >= KNEE_SHARPNESS * falls[k - 1 : k + 2].mean()
    ]
    return max(knees, key=lambda k: depths[k - 1], default=None)


def best_separated(points: Array, tried: list[Partition]) -> int:
    """The k of the best silhouette, among those that leave about three groups to a cluster or more."""
    from sklearn.metrics import silhouette_score

    distances = cdist(points, points)
    scores = {
        k: silhouette_score(distances, partition.labels, metric="precomputed")
        for k, partition in enumerate(tried[: max(round(len(points) / 3), 2)], 1)
        if partition.labels.any()
    }
    return max(scores, key=scores.__getitem__, default=1)


def bandwidths(points: Array) -> Array:
    """From the distance of close neighbours to one at which most groups see each other."""
    distances = pdist(points)
    low, high = np.quantile(distances[distances > 0], [min(1 / len(points), 0.05), 0.75])
    return np.unique(np.geomspace(low, high, _BANDWIDTHS).round(6))


def mean_shift(points: Array, bandwidth: float) -> Array:
    """Labels by a flat kernel. All points climb at once, where scikit-learn takes them one by one."""
    from sklearn.metrics.pairwise import euclidean_distances

    modes, moving = points.copy(), np.arange(len(points))
    support = np.ones(len(points))
    for _ in range(_SHIFT_ROUNDS):
        inside = euclidean_distances(modes[moving], points) <= bandwidth
        support[moving] = inside.sum(axis=1)
        shifted = inside @ points / np.maximum(support[moving], 1)[:, None]
        steps = np.linalg.norm(shifted - modes[moving], axis=1)
        modes[moving] = shifted
        if not len(moving := moving[steps > 1e-3 * bandwidth]):
            break
    # Of modes within a bandwidth of each other, the best supported stays.
    close = euclidean_distances(modes) <= bandwidth
    peaks: list[int] = []
    for mode in np.argsort(-support, kind="stable").tolist():
        if not close[mode, peaks].any():
            peaks.append(mode)
    return _by_size(euclidean_distances(points, modes[peaks]).argmin(axis=1))


def is_split(sizes: list[int], points: int) -> bool:
    """Whether clusters of these sizes, largest first, are more than one big cluster and some strays."""
    return sum(sizes) > points / 2 and sum(sizes[1:]) >= max(points / 5, 2)
