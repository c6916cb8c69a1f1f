"""Two-dimensional pictures of many-dimensional points."""

import numpy as np

from lookalike.analyses.params import LAYOUT
from lookalike.analyses.tsne import embed
from lookalike.engine.arrays import Array


def principal_components(points: Array, most: int) -> Array:
    """Each point's place on the main axes, of which there may be fewer than `most`."""
    centred = points.astype(np.float64) - points.mean(axis=0)
    left, strengths, _ = np.linalg.svd(centred, full_matrices=False)
    places = left[:, :most] * strengths[:most]
    # An axis has no direction of its own. It points to its farthest point, so pictures never flip.
    farthest = places[np.abs(places).argmax(axis=0), np.arange(places.shape[1])]
    return np.asarray(places * np.sign(farthest))


def pca(points: Array) -> Array:
    places = principal_components(points, 2)
    return np.pad(places, [(0, 0), (0, 2 - places.shape[1])])


def tsne(points: Array, seed: int) -> Array:
    """Equal points get equal places. A handful of points gets PCA."""
    distinct, copies = np.unique(points.astype(np.float64), axis=0, return_inverse=True)
    if len(distinct) < LAYOUT.fewest_points:
        return pca(points)
    start = pca(distinct)
    jitter = np.random.default_rng(seed).normal(0, 0.01, start.shape)
    start = 1e-4 * (start / start[:, 0].std() + jitter)
    perplexity = min(LAYOUT.perplexity, (len(distinct) - 1) / 4)
    return embed(distinct, start, perplexity)[copies.ravel()]


def among_neighbours(vectors: Array, placed_vectors: Array, places: Array) -> Array:
    """Places for new unit vectors. The mean of two far-apart neighbours would be near neither."""
    count = min(LAYOUT.neighbours, len(places))
    nearest = np.argpartition(-vectors @ placed_vectors.T, count - 1, axis=1)[:, :count]
    return np.asarray(np.median(places[nearest], axis=1))
