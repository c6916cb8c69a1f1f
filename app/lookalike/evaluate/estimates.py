"""Means with 95% confidence intervals, for observations that come in groups.

One user's views, or one company's ads, tend to fare alike. Counting them as independent would make
an interval too narrow, so the variance is taken between groups.
"""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field
from scipy.special import betaincinv, stdtrit

from lookalike.engine.arrays import Array

RISK = 0.05
_DECIMALS = 6


class Estimate(BaseModel):
    value: float
    low: float = Field(description="Of the 95% confidence interval")
    high: float

    @classmethod
    def of(cls, value: float, low: float, high: float) -> "Estimate":
        value, low, high = (round(float(each), _DECIMALS) for each in (value, low, high))
        return cls(value=value, low=low, high=high)


class _Spread(NamedTuple):
    variance: float  # of the mean
    groups: float  # how many of equal size would tell as much


def mean_share(shares: Array, groups: Sequence[Hashable]) -> Estimate:
    """Of scores from 0 to 1, by Clopper and Pearson's interval at the effective sample size."""
    mean, spread = float(shares.mean()), _spread(shares, groups)
    size = spread.groups
    if spread.variance > 1e-12:
        widening = (critical_value(spread.groups - 1) / critical_value(math.inf)) ** 2
        size = mean * (1 - mean) / spread.variance / widening
    right, wrong = size * mean, size * (1 - mean)
    low = betaincinv(right, wrong + 1, RISK / 2) if right else 0
    high = betaincinv(right + 1, wrong, 1 - RISK / 2) if wrong else 1
    return Estimate.of(mean, low, high)


def mean_difference(differences: Array, groups: Sequence[Hashable]) -> Estimate:
    """Of two methods' scores for the same seeds, by Student's interval."""
    mean, spread = float(differences.mean()), _spread(differences, groups)
    if spread.groups < 2:
        return Estimate.of(mean, -1, 1)
    margin = critical_value(spread.groups - 1) * math.sqrt(spread.variance)
    return Estimate.of(mean, max(mean - margin, -1), min(mean + margin, 1))


def critical_value(freedom: float, risk: float = RISK) -> float:
    """How many standard errors reach the end of an interval."""
    return float(stdtrit(min(max(freedom, 1), 1e6), 1 - risk / 2))


def effective_count(sizes: Array) -> float:
    """Kish's: how many groups of equal size would tell as much as these."""
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def _spread(values: Array, groups: Sequence[Hashable]) -> _Spread:
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    codes = np.array([numbers[group] for group in groups])
    residuals = np.bincount(codes, values - values.mean())
    variance = (residuals**2).sum() / len(values) ** 2 * len(numbers) / max(len(numbers) - 1, 1)
    return _Spread(float(variance), effective_count(np.bincount(codes)))
