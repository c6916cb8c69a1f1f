"""What many k-means runs agree on."""

import numpy as np

from lookalike.analyses.groups.clustering import k_means
from lookalike.analyses.params import COMPARING
from lookalike.engine.arrays import Array

_MOST_OVERLAPPING = 100


def together(points: Array, k: int, runs: int, random: np.random.Generator) -> Array:
    """For each pair, the share of the runs that put it in one cluster."""
    counts = np.zeros((len(points), len(points)), np.int32)
    for _ in range(runs):
        assignments = k_means(points, k, random, COMPARING.starts)
        counts += assignments == assignments[:, None]
    return counts / runs


def pseudo_clusters(shares: Array) -> list[list[int]]:
    """Full sets in which every pair is together in more than half of the runs.

    There can be exponentially many such sets. These cover every group that has a partner, and then,
    up to a limit, every such pair.
    """
    linked = shares > 0.5
    np.fill_diagonal(linked, False)
    open_pairs = np.where(linked, shares, 0)
    lonely = np.asarray(linked.any(axis=1))
    found: list[list[int]] = []
    while lonely.any() or (open_pairs.any() and len(found) < _MOST_OVERLAPPING):
        choices = open_pairs * lonely[:, None] if lonely.any() else open_pairs
        members = _grow(list(divmod(int(choices.argmax()), len(shares))), linked, shares)
        open_pairs[np.ix_(members, members)] = 0
        lonely[members] = False
        found.append(sorted(members))
    return sorted(found, key=lambda members: (-len(members), members))


def _grow(members: list[int], linked: Array, shares: Array) -> list[int]:
    """Add the group that is most often with the members, while one is linked to them all."""
    candidates, pull = linked[members].all(axis=0), shares[members].sum(axis=0)
    while candidates.any():
        members.append(int((pull * candidates).argmax()))
        candidates &= linked[members[-1]]
        pull += shares[members[-1]]
    return members
