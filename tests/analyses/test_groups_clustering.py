"""k-means, its knee, mean shift and consensus, on bare points."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.cluster import MeanShift
from sklearn.metrics import adjusted_rand_score

from lookalike.analyses.groups import clustering, consensus


def blobs(count, random):
    return np.repeat(10 * np.eye(8)[:count], 8, axis=0) + random.normal(size=(8 * count, 8))


def knee_of(points, random):
    return clustering.knee(clustering.distance_curve(points, random))


def test_k_means_worked_by_hand():
    points, random = np.array([[10.0], [0], [1], [2], [14]]), np.random.default_rng(0)
    assert clustering.k_means(points, 2, random, 3).tolist() == [1, 0, 0, 0, 1]
    assert clustering.distance_curve(points, random)[1] == pytest.approx((2 + 1 + 0 + 1 + 2) / 5)


def test_no_single_move_improves_k_means():
    random = np.random.default_rng(0)
    points = random.normal(size=(20, 10))

    def error(labels):
        return sum(
            points[labels == label].var(axis=0).sum() * (labels == label).sum()
            for label in set(labels)
        )

    labels = clustering.k_means(points, 6, random, 1)
    moved = [
        np.where(np.arange(20) == point, label, labels) for point in range(20) for label in range(6)
    ]
    assert min(map(error, moved)) == pytest.approx(error(labels))


@pytest.mark.parametrize("count", [2, 3, 5])
def test_the_knee_is_at_the_number_of_blobs(count):
    random = np.random.default_rng(count)
    assert knee_of(blobs(count, random), random) == count


@pytest.mark.parametrize("dimensions", [2, 5, 30])
def test_one_cloud_has_no_knee(dimensions):
    random = np.random.default_rng(0)
    assert knee_of(random.normal(size=(50, dimensions)), random) is None


@pytest.mark.parametrize("bandwidth", [3, 5, 30])
def test_mean_shift_agrees_with_scikit_learn(bandwidth):
    points = blobs(4, np.random.default_rng(0))
    expected = MeanShift(bandwidth=bandwidth).fit_predict(points)
    assert adjusted_rand_score(clustering.mean_shift(points, bandwidth), expected) > 0.9


@pytest.mark.parametrize(
    ("sizes", "split"), [([46], False), ([40, 3], False), ([5, 5, 5], False), ([30, 15], True)]
)
def test_one_big_cluster_and_strays_are_no_split(sizes, split):
    assert clustering.is_split(sizes, 49) == split


def test_pseudo_clusters_overlap_and_need_more_than_half():
    shares = np.array([[1, 0.9, 0.2, 0], [0.9, 1, 0.6, 0], [0.2, 0.6, 1, 0.5], [0, 0, 0.5, 1]])
    assert consensus.pseudo_clusters(shares) == [[0, 1], [1, 2]]


@pytest.mark.parametrize("seed", range(5))
def test_pseudo_clusters_hold_exactly_the_pairs_that_are_mostly_together(seed):
    shares = np.triu(np.random.default_rng(seed).random((15, 15)), 1)
    pairs = {
        pair
        for members in consensus.pseudo_clusters(shares + shares.T)
        for pair in combinations(members, 2)
    }
    assert pairs == set(map(tuple, np.argwhere(shares > 0.5).tolist()))
