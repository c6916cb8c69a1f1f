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


@pytest.mark.parametrize("has_open_tsne", [True, False])
def test_tsne_keeps_neighbours_and_repeats(monkeypatch, has_open_tsne):
    if has_open_tsne:
        pytest.importorskip("openTSNE")
    monkeypatch.setattr(layout, "find_spec", lambda name: has_open_tsne)
    places = layout.tsne(POINTS, 1)
    assert np.array_equal(LABELS[cdist(places, places).argsort(axis=1)[:, 1]], LABELS)
    assert np.array_equal(layout.tsne(POINTS, 1), places)
    assert not np.array_equal(layout.tsne(POINTS, 2), places)


@pytest.mark.parametrize(
    "points", [POINTS[:1], POINTS[:2], POINTS[:5], POINTS[:9, :1], np.zeros((40, 3))]
)
def test_few_flat_or_equal_points_still_get_places(points):
    places = layout.tsne(points, 0)
    assert places.shape == (len(points), 2)
    assert np.isfinite(places).all()


def test_copies_share_a_place():
    places = layout.tsne(np.vstack([POINTS, POINTS[:1]]), 0)
    assert np.array_equal(places[0], places[-1])
