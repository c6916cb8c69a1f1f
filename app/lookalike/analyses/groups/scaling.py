"""Features of different units made into coordinates in which distance means something."""

from collections.abc import Sequence

import numpy as np

from lookalike.analyses.groups.features import Features
from lookalike.analyses.groups.options import Block
from lookalike.engine.arrays import Array

# Text gets as much variance as the other two blocks together.
BLOCK_WEIGHTS: dict[Block, float] = {"shape": 1, "categories": 1, "text": 2**0.5}
_LEAST_SIGNAL = 0.02  # of the observed variance, so that even a handful of posts gives some order


def by_maximum(block: Sequence[Features], groups: int) -> list[Array]:
    """The paper's way. Axes of a projection have no zero of their own, and share one maximum."""
    return [
        part.means / np.abs(part.means[:groups]).max(axis=0 if part.names else None)
        for part in block
    ]


def as_block(block: Sequence[Features], groups: int) -> list[Array]:
    """Centred, with a total variance over the groups of the block's weight squared, less what chance explains.

    Within the block, the unit is the spread of single posts, so a feature counts by how well it tells groups apart.
    """
    gaps = [
        _gaps(part, groups) * np.sqrt(part.weight / max(part.variance, 1e-12)) for part in block
    ]
    trusts = [reliability(part, groups) for part in block]
    kept = [gap * np.sqrt(trust)[:, None] for gap, trust in zip(gaps, trusts, strict=True)]
    variances = np.concatenate([(gap[:groups] ** 2).sum(axis=1) for gap in kept]) / groups
    real_share = np.average(np.concatenate([trust[:groups] for trust in trusts]), weights=variances)
    return [
        gap * BLOCK_WEIGHTS[block[0].block] * np.sqrt(real_share / variances.sum()) for gap in kept
    ]


def _gaps(part: Features, groups: int) -> Array:
    """From the average group. A profile that has none of the posts is taken to be average."""
    present = part.counts > 0
    return np.asarray(
        (part.means - part.means[:groups][present[:groups]].mean(axis=0)) * present[:, None]
    )


def reliability(part: Features, groups: int) -> Array:
    """For each profile, the share of its variance that is real, by a one-way analysis of variance.

    A mean of n posts varies by signal + noise / n: little of it is real in a small group, or where groups are alike.
    """
    counts, means = part.counts[:groups], part.means[:groups]
    posts, present = counts.sum(), np.count_nonzero(counts)
    between = counts @ ((means - counts @ means / posts) ** 2).sum(axis=1)
    noise = max(part.variance * posts - between, 0) / max(posts - present, 1)
    # Among hundreds of features some differ by luck, so only what exceeds chance by two standard errors counts.
    chance = noise * (present - 1 + 2 * np.sqrt(2 * (present - 1) / means.shape[1]))
    signal = max(between - chance, _LEAST_SIGNAL * between) / (posts - counts @ counts / posts)
    return np.asarray(signal * part.counts / (signal * part.counts + noise + 1e-30))
