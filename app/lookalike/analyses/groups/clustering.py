"""k-means with its knee, and mean shift, on one point per group."""

import numpy as np
from scipy.spatial.distance import pdist

from lookalike.analyses.params import COMPARING
from lookalike.engine.arrays import Array
from lookalike.engine.kmeans import member_sums, plain_clusters


def most_clusters(points: Array) -> int:
    """Equal points cannot be told apart."""
    return len(np.unique(points, axis=0))


def k_means(points: Array, k: int, random: np.random.Generator, starts: int) -> Array:
    """Each point's cluster in the best of some runs; 0 is the largest. k points must differ."""
    products = points @ points.T
    seeds = random.integers(2**32, size=starts).tolist()
    tries = [_polish(products, plain_clusters(points, k, seed)) for seed in seeds]
    assignments, _ = min(tries, key=lambda tried: tried[1])
    return _by_size(assignments)


def centres_of(points: Array, assignments: Array) -> Array:
    sizes = np.bincount(assignments)
    return np.asarray(member_sums(points, assignments, len(sizes)) / sizes[:, None])


def _polish(products: Array, assignments: Array) -> tuple[Array, float]:
    """Hartigan's method: move single points while that lowers the squared error, which it returns.

    In a cluster of a few points each drags the centre towards itself, so Lloyd's rounds stop almost
    where they start, and the runs would agree on little. `products` holds the points' dot products.
    """
    rows = np.arange(len(assignments))
    squares = products.diagonal()
    members = np.eye(assignments.max() + 1)[assignments]
    with_sums = products @ members
    sizes = members.sum(axis=0)
    while True:
        sum_squares = np.bincount(assignments, with_sums[rows, assignments], len(sizes))
        divisors = np.maximum(sizes, 1)
        distances = squares[:, None] - 2 * with_sums / divisors + sum_squares / divisors**2
        errors = distances[rows, assignments]
        own = sizes[assignments]
        saved = errors * own / np.maximum(own - 1, 1) * (own > 1)
        added = distances * sizes / (sizes + 1)
        gains = saved[:, None] - added
        gains[rows, assignments] = 0
        point, cluster = divmod(int(gains.argmax()), len(sizes))
        if gains[point, cluster] <= 1e-9 * squares.max():
            return assignments, float(errors.sum())
        for changed, sign in ((assignments[point], -1), (cluster, 1)):
            with_sums[:, changed] += sign * products[point]
            sizes[changed] += sign
        assignments[point] = cluster


def _by_size(assignments: Array) -> Array:
    _, first, numbers, sizes = np.unique(
        assignments, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes)))[numbers]


def distance_curve(points: Array, random: np.random.Generator) -> list[float]:
    """The mean distance to the centre, for each k from 1 up."""
    curve = []
    for k in range(1, min(COMPARING.curve_clusters, most_clusters(points), len(points) - 1) + 1):
        assignments = k_means(points, k, random, COMPARING.starts)
        gaps = points - centres_of(points, assignments)[assignments]
        curve.append(float(np.linalg.norm(gaps, axis=1).mean()))
    return curve


def knee(curve: list[float]) -> int | None:
    """The k at which a curve that starts at k=1 turns sharply flatter, if it does.

    Points without clusters give a smooth bend too, which has an elbow but no knee.
    """
    heights = np.array(curve) / max(curve[0], 1e-30)
    if heights[-1] < 1e-6:  # every cluster is one point, repeated
        return len(curve) if len(curve) > 1 else None
    chord = np.linspace(1, heights[-1], len(curve))
    depths = (chord - heights) / max(1 - heights[-1], 1e-30)
    falls = -np.diff(np.log(heights))
    knees = [
        k
        for k in range(2, len(curve))
        if depths[k - 1] >= COMPARING.knee_depth
        and falls[k - 2] >= COMPARING.knee_sharpness * falls[k - 1 : k + 2].mean()
    ]
    return max(knees, key=lambda k: depths[k - 1], default=None)


def bandwidths(points: Array) -> Array:
    """From the distance of close neighbours to one at which most groups see each other."""
    distances = pdist(points)
    low, high = np.quantile(distances[distances > 0], [min(1 / len(points), 0.05), 0.75])
    return np.unique(np.geomspace(low, high, COMPARING.bandwidths).round(6))


def mean_shift(points: Array, bandwidth: float) -> Array:
    """Each point's cluster by a flat kernel. All climb at once, unlike scikit-learn's."""
    from sklearn.metrics.pairwise import euclidean_distances

    modes, moving = points.copy(), np.arange(len(points))
    support = np.ones(len(points))
    for _ in range(COMPARING.shift_rounds):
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
    """Whether these sizes, largest first, are more than one big cluster and some strays."""
    return sum(sizes) > points / 2 and sum(sizes[1:]) >= max(points / 5, 2)
