"""Two-dimensional layouts."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from lookalike.analyses import layout

LABELS = np.repeat(range(3), 20)
POINTS = 10 * np.eye(12)[LABELS] + np.random.default_rng(0).normal(size=(60, 12))


def test_pca_worked_by_hand():
    assert layout.pca(np.array([[0, 0], [0, 0], [9, 12]])) == pytest.approx(
        np.array([[-5, 0], [-5, 0], [10, 0]])
    )


def test_tsne_fits_as_well_as_that_of_scikit_learn():
    from sklearn.manifold import TSNE, trustworthiness

    points = np.random.default_rng(0).normal(size=(200, 5))
    theirs = TSNE(max_iter=500, random_state=0).fit_transform(points)
    assert trustworthiness(points, layout.tsne(points, 0)) > trustworthiness(points, theirs) - 0.01


def test_tsne_keeps_neighbours_and_repeats():
    places = layout.tsne(POINTS, 1)
    assert np.array_equal(LABELS[cdist(places, places).argsort(axis=1)[:, 1]], LABELS)
    assert np.array_equal(layout.tsne(POINTS, 1), places)
    assert not np.array_equal(layout.tsne(POINTS, 2), places)


@pytest.mark.parametrize(
    "points", [POINTS[:1], POINTS[:2], POINTS[:5], POINTS[:9, :1], np.zeros((40, 3)), np.eye(9)]
)
def test_few_flat_or_equal_points_still_get_places(points):
    places = layout.tsne(points, 0)
    assert places.shape == (len(points), 2)
    assert np.isfinite(places).all()


def test_copies_share_a_place():
    places = layout.tsne(np.vstack([POINTS, POINTS[:1]]), 0)
    assert np.array_equal(places[0], places[-1])
