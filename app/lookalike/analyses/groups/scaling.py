"""Features of different units made into coordinates in which distance means something."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lookalike.analyses.groups.features import Features
from lookalike.analyses.params import PROFILING
from lookalike.engine.arrays import Array


class Scaled(NamedTuple):
    features: Features
    coordinates: Array  # profiles × features
    factors: Array  # what each of the means was multiplied by


def by_maximum(block: Sequence[Features], groups: int) -> list[Scaled]:
    """The paper's way. Axes of a projection have no zero of their own, and share one maximum."""
    scaled = []
    for features in block:
        maxima = np.abs(features.means[:groups]).max(axis=0 if features.names else None)
        factors = np.broadcast_to(1 / maxima, features.means.shape)
        scaled.append(Scaled(features, features.means * factors, factors))
    return scaled


def as_block(block: Sequence[Features], groups: int) -> list[Scaled]:
    """Centred, with a total variance of the block's weight squared, less what chance explains.

    The unit is the spread of single documents, so a feature counts by how it tells groups apart.
    """
    parts, trusts, variances = [], [], []
    for features in block:
        trust = reliability(features, groups)
        spread = max(features.variances.sum(), 1e-12)
        factors = np.sqrt(trust * features.weight / spread)[:, None]
        coordinates = _gaps(features, groups) * factors
        parts.append(Scaled(features, coordinates, factors))
        trusts.append(trust[:groups])
        variances.append((coordinates[:groups] ** 2).sum(axis=1) / groups)
    real_share = np.average(trusts, weights=variances)
    weight = PROFILING.text_weight if block[0].block == "text" else 1
    scale = weight * np.sqrt(real_share / np.sum(variances))
    return [Scaled(part.features, part.coordinates * scale, part.factors * scale) for part in parts]


def _gaps(features: Features, groups: int) -> Array:
    """From the average group. A profile that has none of the documents is taken to be average."""
    is_present = features.counts > 0
    average = features.means[:groups][is_present[:groups]].mean(axis=0)
    return np.asarray((features.means - average) * is_present[:, None])


def reliability(features: Features, groups: int) -> Array:
    """For each profile, the share of its variance that is real, by a one-way analysis of variance.

    A mean of n documents varies by signal + noise / n, so little of it is real in a small group.
    """
    counts, means = features.counts[:groups], features.means[:groups]
    documents = counts.sum()
    present = np.count_nonzero(counts)
    overall = counts @ means / documents
    between = counts @ ((means - overall) ** 2).sum(axis=1)
    within = max(features.variances.sum() * documents - between, 0)
    noise = within / max(documents - present, 1)
    # Among hundreds of features some differ by luck: chance is granted two standard errors more.
    freedom = present - 1
    chance = noise * (freedom + 2 * np.sqrt(2 * freedom / means.shape[1]))
    beyond_chance = max(between - chance, PROFILING.least_signal * between)
    signal = beyond_chance / (documents - counts @ counts / documents)
    return np.asarray(signal * features.counts / (signal * features.counts + noise + 1e-30))
