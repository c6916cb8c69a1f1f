"""t-SNE (van der Maaten and Hinton, 2008), with the exact gradient.

Up to a map's 10,000 points, a processor sums all pairs several times sooner than it walks a tree.
"""

from functools import partial

import numpy as np
from scipy import sparse

from lookalike.analyses.params import LAYOUT
from lookalike.compiled import compiled
from lookalike.engine.arrays import Array, Sparse

_BLOCK_ROWS = 500
_NEIGHBOURS_PER_PERPLEXITY = 3  # Those farther off have next to no affinity.
_HALVINGS = 30
_MOMENTUM = 0.8
_LONGEST_STEP = 5


def embed(points: Array, start: Array, perplexity: float) -> Array:
    """A place for each of these distinct points, from the places in `start`."""
    affinities = _affinities(points, perplexity)
    starts, neighbours = affinities.indptr.astype(np.uint32), affinities.indices.astype(np.uint32)
    places = np.ascontiguousarray(start.T, np.float32)
    for exaggeration, rounds in (
        (LAYOUT.exaggeration, LAYOUT.early_rounds),
        (1, LAYOUT.late_rounds),
    ):
        pulls = (exaggeration * affinities.data).astype(np.float32)
        step, gains = np.zeros_like(places), np.ones_like(places)
        for _ in range(rounds):
            xs, ys = places
            gradient = _attraction(xs, ys, starts, neighbours, pulls) - _repulsion(xs, ys)
            # A point that keeps going the same way gathers speed.
            gains = np.where(gradient * step < 0, gains + 0.2, gains * 0.8 + 0.01)
            step = _MOMENTUM * step - len(points) / exaggeration * gains * gradient
            step /= np.maximum(np.hypot(*step) / _LONGEST_STEP, 1)
            places += step
    return np.asarray(places.T - places.mean(axis=1), np.float64)


def _affinities(points: Array, perplexity: float) -> Sparse:
    """Symmetric, with a sum of 1. Each point's bell curve covers `perplexity` of its neighbours."""
    count = min(int(_NEIGHBOURS_PER_PERPLEXITY * perplexity), len(points) - 1)
    neighbours, squares = _nearest(points, count)
    squares -= squares.min(axis=1, keepdims=True)
    squares /= np.maximum(squares.max(axis=1, keepdims=True), 1e-300)
    log_sharpness, stride = np.zeros((len(points), 1)), 16.0
    for _ in range(_HALVINGS):
        exponents = -np.exp(log_sharpness) * squares
        weights = np.exp(exponents)
        sums = weights.sum(axis=1, keepdims=True)
        entropies = np.log(sums) - (weights * exponents).sum(axis=1, keepdims=True) / sums
        log_sharpness += np.where(entropies > np.log(perplexity), stride, -stride)
        stride /= 2
    rows = ((weights / sums).ravel(), neighbours.ravel(), count * np.arange(len(points) + 1))
    own = sparse.csr_array(rows, shape=(len(points), len(points)))
    return (own + own.T) / (2 * len(points))


def _nearest(points: Array, count: int) -> tuple[Array, Array]:
    """Each point's neighbours, and its squared distances from them."""
    lengths = (points**2).sum(axis=1)
    neighbours, squares = np.zeros((len(points), count), int), np.zeros((len(points), count))
    for first in range(0, len(points), _BLOCK_ROWS):
        rows = slice(first, first + _BLOCK_ROWS)
        distances = lengths[rows, None] - 2 * points[rows] @ points.T + lengths
        np.fill_diagonal(distances[:, rows], np.inf)
        neighbours[rows] = np.argpartition(distances, count - 1, axis=1)[:, :count]
        squares[rows] = np.take_along_axis(distances, neighbours[rows], axis=1)
    return neighbours, squares


@partial(compiled, fastmath=True)
def _attraction(xs: Array, ys: Array, starts: Array, neighbours: Array, pulls: Array) -> Array:
    """For each point i, the sum over its neighbours of pull × (i - j) / (1 + distance²)."""
    forces = np.zeros((2, len(xs)), np.float32)
    for point in range(len(xs)):
        along_x = along_y = np.float32(0)
        for pair in range(starts[point], starts[point + 1]):
            x, y = xs[point] - xs[neighbours[pair]], ys[point] - ys[neighbours[pair]]
            pull = pulls[pair] / (np.float32(1) + x * x + y * y)
            along_x += pull * x
            along_y += pull * y
        forces[0, point], forces[1, point] = along_x, along_y
    return forces


@partial(compiled, fastmath=True)
def _repulsion(xs: Array, ys: Array) -> Array:
    """For each point i, Σ q² × (i - j) over the sum of all q, where q = 1 / (1 + distance²)."""
    forces = np.zeros((2, len(xs)), np.float32)
    total = 0.0
    for point in range(len(xs)):
        along_x = along_y = closeness = np.float32(0)
        own_x, own_y = xs[point], ys[point]
        for other in range(point):
            x, y = own_x - xs[other], own_y - ys[other]
            q = np.float32(1) / (np.float32(1) + x * x + y * y)
            x, y = q * q * x, q * q * y
            closeness += q
            along_x += x
            along_y += y
            forces[0, other] -= x
            forces[1, other] -= y
        forces[0, point], forces[1, point] = along_x, along_y
        total += 2 * float(closeness)
    return forces / np.float32(total)
