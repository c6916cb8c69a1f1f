"""k-means with its knee, and mean shift, on one point per group."""

import numpy as np
from scipy.spatial.distance import pdist

from lookalike.analyses.params import COMPARING
from lookalike.compiled import compiled
from lookalike.engine.arrays import Array
from lookalike.engine.kmeans import member_sums


def most_clusters(points: Array) -> int:
    """Equal points cannot be told apart."""
    return len(np.unique(points, axis=0))


def k_means(points: Array, k: int, random: np.random.Generator, starts: int) -> Array:
    """Each point's cluster in the best of some runs; 0 is the largest. k points must differ."""
    products = points @ points.T
    tries = _seeded(products, k, random, starts)
    errors = [_polish(products, assignments, k) for assignments in tries]
    return _by_size(tries[np.argmin(errors)])


def centres_of(points: Array, assignments: Array) -> Array:
    sizes = np.bincount(assignments)
    return np.asarray(member_sums(points, assignments, len(sizes)) / sizes[:, None])


def _seeded(products: Array, k: int, random: np.random.Generator, starts: int) -> Array:
    """Starts × points: the nearest of k seeds that k-means++ draws. All starts go at once."""
    squares = products.diagonal()
    distances = np.maximum(squares[:, None] - 2 * products + squares, 0)
    nearest = distances[random.integers(len(squares), size=starts)]
    assignments = np.zeros(nearest.shape, np.intp)
    for cluster in range(1, k):
        # Of weights divided by exponential noise, each is the largest in proportion to itself.
        noise = random.standard_exponential((COMPARING.draws, *nearest.shape))
        tried = np.minimum(distances[(nearest / noise).argmax(axis=2)], nearest)
        best = tried[tried.sum(axis=2).argmin(axis=0), np.arange(starts)]
        assignments[best < nearest] = cluster
        nearest = best
    return assignments


@compiled
def _polish(products: Array, assignments: Array, k: int) -> float:
    """Hartigan's method: move single points while that lowers the squared error, which it returns.

    In a cluster of a few points each drags the centre towards itself, so Lloyd's rounds stop almost
    where they start, and the runs would agree on little. `products` holds the points' dot products.
    """
    count = len(assignments)
    # Of each cluster: its sum's product with each point, its size, and its sum's squared length.
    with_sums, sizes, sum_squares = np.zeros((k, count)), np.zeros(k), np.zeros(k)

    def add(point: int, cluster: int, sign: int) -> None:
        sum_squares[cluster] += 2 * sign * with_sums[cluster, point] + products[point, point]
        sizes[cluster] += sign
        for other in range(count):
            with_sums[cluster, other] += sign * products[point, other]

    def distance(point: int, cluster: int) -> float:
        size = max(sizes[cluster], 1)
        to_centre = sum_squares[cluster] / size**2 - 2 * with_sums[cluster, point] / size
        return float(products[point, point] + to_centre)

    least_gain = 0.0
    for point in range(count):
        add(point, assignments[point], 1)
        least_gain = max(least_gain, 1e-9 * products[point, point])
    has_moved, error = True, 0.0
    while has_moved:
        has_moved, error = False, 0.0
        for point in range(count):
            own = best = assignments[point]
            error += distance(point, own)
            if sizes[own] == 1:
                continue
            bar = distance(point, own) * sizes[own] / (sizes[own] - 1) - least_gain
            for cluster in range(k):
                added = distance(point, cluster) * sizes[cluster] / (sizes[cluster] + 1)
                if cluster != own and added < bar:
                    best, bar = cluster, added
            if best != own:
                add(point, own, -1)
                add(point, best, 1)
                assignments[point], has_moved = best, True
    return error


def _by_size(assignments: Array) -> Array:
    _, first, numbers, sizes = np.unique(
        assignments, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes)))[numbers]


def distance_curve(points: Array, random: np.random.Generator) -> list[float]:
    """The mean distance to the centre, for each k from 1 up."""
    affordable = min(COMPARING.curve_budget // len(points), COMPARING.most_curve_starts)
    curve = []
    for k in range(1, min(COMPARING.curve_clusters, most_clusters(points), len(points) - 1) + 1):
        assignments = k_means(points, k, random, max(affordable, COMPARING.starts))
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
