"""Cluster sizes over time, and which clusters are gaining or losing share."""

from typing import Literal, NamedTuple

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.errors import InvalidInput

Interval = Literal["day", "week", "month"]
Direction = Literal["rising", "falling", "steady"]

MAX_PERIODS = 1000
_SIGNIFICANT = 2.0  # standard errors
_NOTABLE = 0.1  # of the cluster's own share


class Trend(NamedTuple):
    direction: Direction
    change: float  # of share, from the first period to the last, along the fitted line


def count_by_period(
    timestamps: Array, labels: Array, clusters: int, interval: Interval, most: int
) -> tuple[list[str], Array]:
    """The first days (UTC, weeks from Monday) of the latest periods, and counts as clusters × periods."""
    if not 1 <= most <= MAX_PERIODS:
        raise InvalidInput(f"periods must lie between 1 and {MAX_PERIODS}")
    if not len(timestamps):
        return [], np.zeros((clusters, 0), int)
    days = np.floor(timestamps / 86_400).astype(np.int64)
    if interval == "month":
        # Converting the calendar's days once is far quicker than converting every document's.
        calendar = (
            np.arange(days.min(), days.max() + 1).astype("M8[D]").astype("M8[M]").astype(np.int64)
        )
        periods = calendar[days - days.min()]
    else:
        periods = (days + 3) // 7 if interval == "week" else days
    first = periods[periods > periods.max() - most].min()
    span = np.arange(first, periods.max() + 1)
    starts = (
        span.astype("M8[M]")
        if interval == "month"
        else span * 7 - 3
        if interval == "week"
        else span
    )
    shown = periods >= first
    cells = labels[shown].astype(np.int64) * len(span) + periods[shown] - first
    counts = np.bincount(cells, minlength=clusters * len(span)).reshape(clusters, len(span))
    return np.datetime_as_string(starts.astype("M8[D]")).tolist(), counts


def trend(counts: Array, totals: Array) -> Trend:
    """The Cochran-Armitage test of a cluster's share against time, in which a thin period counts for little."""
    if np.count_nonzero(totals) < 2 or counts.sum() in (0, totals.sum()):
        return Trend("steady", 0.0)
    times = np.arange(len(totals)) - np.average(np.arange(len(totals)), weights=totals)
    spread, share = totals @ times**2, counts.sum() / totals.sum()
    slope = counts @ times / spread
    change = float(np.clip(slope * (len(totals) - 1), -1, 1))
    if (
        abs(slope) < _SIGNIFICANT * np.sqrt(share * (1 - share) / spread)
        or abs(change) < _NOTABLE * share
    ):
        return Trend("steady", change)
    return Trend("rising" if slope > 0 else "falling", change)
