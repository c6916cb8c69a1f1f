"""Spherical k-means and its elbow. Points are float32 rows of length 1; so are centres."""

import numpy as np
from scipy import sparse

from app.model.arrays import Array, unit_rows

ELBOW_ROWS = 4000
STARTS = 3


def nearest(points: Array, centres: Array) -> Array:
    return np.asarray((points @ centres.T).argmax(axis=1))


def member_sums(points: Array, labels: Array, k: int) -> Array:
    members = sparse.csc_array(
        (np.ones(len(labels), np.float32), labels, np.arange(len(labels) + 1)), (k, len(labels))
    )
    return np.asarray(members @ points)


def refine(points: Array, centres: Array, rounds: int = 30) -> Array:
    """Lloyd's rounds. A centre that loses all its members stays where it is."""
    labels = np.full(len(points), -1)
    for _ in range(rounds):
        previous, labels = labels, nearest(points, centres)
        sums = member_sums(points, labels, len(centres))
        centres = np.where(sums.any(axis=1, keepdims=True), unit_rows(sums), centres)
        if np.count_nonzero(labels != previous) <= len(points) // 1000:
            break
    return centres


def inertia(points: Array, centres: Array) -> float:
    """The mean squared distance to the nearest centre."""
    return max(float(2 - 2 * (points @ centres.T).max(axis=1).mean()), 0.0)


def find_centres(points: Array, k: int, starts: int = STARTS) -> Array:
    """The best of several k-means++ starts. Too few distinct points give centres that attract none."""
    from sklearn.cluster import kmeans_plusplus

    k = min(k, len(points))
    tries = [refine(points, kmeans_plusplus(points, k, random_state=seed)[0]) for seed in range(starts)]
    return min(tries, key=lambda centres: inertia(points, centres))


def elbow(points: Array, documents: int) -> tuple[int, list[tuple[int, float]]]:
    """The k for a collection of this many documents, and the curve of inertia against k behind it."""
    points = points[:ELBOW_ROWS]
    most = int(max(1, min(len(points) // 2, 2 * documents**0.5, 120)))
    ks = np.unique(np.geomspace(1, most, 12).round().astype(int))
    curve = np.array([inertia(points, find_centres(points, k, 1)) for k in ks])
    chord = np.interp(ks, ks[[0, -1]], curve[[0, -1]])
    return int(ks[np.argmax(chord - curve)]), list(zip(ks.tolist(), curve.tolist(), strict=True))
