"""Soft membership: a mixture of spherical Gaussians on the centres, with one shared variance.

In so many dimensions, the variance of greatest likelihood makes every probability 0 or 1. It is
set instead so that the typical document is fairly sure of its cluster.
"""

import numpy as np

from lookalike.engine.arrays import Array, unit_rows

_SAMPLE_ROWS = 2000
_SHARPNESS_RANGE = (1.0, 64.0)
_BISECTIONS = 8
_OWN_LEAD = 1e-4


def memberships(vectors: Array, centres: Array, sharpness: float, assignments: Array) -> Array:
    """Rows of probabilities that sum to 1, in which a document's own cluster is never outdone."""
    likeness = unit_rows(vectors.astype(np.float64)) @ centres.T
    best = likeness.max(axis=1)
    likeness[np.arange(len(assignments)), assignments] = best + _OWN_LEAD
    odds = np.exp(sharpness * (likeness - best[:, None]))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def fit_sharpness(vectors: Array, centres: Array, assignments: Array, typical: float) -> float:
    """The sharpness at which the median document has this membership of its own cluster."""
    vectors, assignments = vectors[:_SAMPLE_ROWS], assignments[:_SAMPLE_ROWS]
    low, high = _SHARPNESS_RANGE
    for _ in range(_BISECTIONS):
        middle = (low * high) ** 0.5
        own = memberships(vectors, centres, middle, assignments).max(axis=1)
        if np.median(own) < typical:
            low = middle
        else:
            high = middle
    return high
