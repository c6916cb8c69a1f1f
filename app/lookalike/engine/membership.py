"""Soft membership: a mixture of spherical Gaussians on the k-means centres, with one shared variance.

The variance of greatest likelihood makes every probability 0 or 1 in so many dimensions. It is set instead so
that the typical document is fairly sure of its cluster, which leaves room for an ad between two trades.
"""

import numpy as np

from lookalike.engine.arrays import Array, unit_rows

TYPICAL_CERTAINTY = 0.9
_SAMPLE_ROWS = 2000


def memberships(vectors: Array, centres: Array, sharpness: float, labels: Array) -> Array:
    """Rows of probabilities that sum to 1, in which a document's own cluster is never outdone."""
    likeness = unit_rows(vectors.astype(np.float64)) @ centres.T
    best = likeness.max(axis=1)
    likeness[np.arange(len(labels)), labels] = best + 1e-4
    odds = np.exp(sharpness * (likeness - best[:, None]))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def fit_sharpness(vectors: Array, centres: Array, labels: Array) -> float:
    low, high = 1.0, 64.0
    for _ in range(8):
        middle = (low * high) ** 0.5
        sure = memberships(vectors[:_SAMPLE_ROWS], centres, middle, labels[:_SAMPLE_ROWS]).max(
            axis=1
        )
        low, high = (middle, high) if np.median(sure) < TYPICAL_CERTAINTY else (low, middle)
    return high
