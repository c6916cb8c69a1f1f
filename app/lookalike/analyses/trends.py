"""Cluster sizes over time, and which clusters are gaining or losing share."""

from typing import Literal, NamedTuple

import numpy as np

from lookalike.engine.arrays import Array

Interval = Literal["day", "week", "month"]
Direction = Literal["rising", "falling", "steady"]

MAX_PERIODS = 1000
_SIGNIFICANT = 2.0  # standard errors
_NOTABLE = 0.1  # of the cluster's own share
# A period is thin with under this share of the usual one's documents, within these bounds.
_THIN_SHARE = 0.1
_THIN_RANGE = (5, 30)
_THURSDAY = 3  # 1970 began on one


class Timeline(NamedTuple):
    periods: list[str]  # the first day of each
    counts: Array  # clusters × periods
    earlier: int  # documents before the first period
    later: int


class Trend(NamedTuple):
    direction: Direction
    change: float  # of share along the fitted line, over the periods that are not thin


def count_by_period(
    timestamps: Array, assignments: Array, clusters: int, interval: Interval, most: int, now: float
) -> Timeline:
    """The latest periods, in UTC, with weeks from Monday."""
    if not len(timestamps):
        return Timeline([], np.zeros((clusters, 0), int), 0, 0)
    periods = _periods_of(timestamps, interval)
    last = _last_period(periods, _periods_of(np.array([now]), interval).item())
    first = periods[periods > last - most].min()
    span = np.arange(first, last + 1)

    is_shown = (periods >= first) & (periods <= last)
    cells = assignments[is_shown].astype(np.int64) * len(span) + periods[is_shown] - first
    counts = np.bincount(cells, minlength=clusters * len(span)).reshape(clusters, len(span))
    earlier, later = np.count_nonzero(periods < first), np.count_nonzero(periods > last)
    return Timeline(_first_days(span, interval), counts, int(earlier), int(later))


def are_thin(totals: Array) -> Array:
    """Which periods have too few documents for their shares to mean anything."""
    if not totals.any():
        return np.ones(len(totals), bool)
    usual = np.average(totals, weights=totals)  # the size of a document's period
    return np.asarray(totals < np.clip(_THIN_SHARE * usual, *_THIN_RANGE))


def trend(counts: Array, totals: Array) -> Trend:
    """The Cochran-Armitage test of a cluster's share against time, without the thin periods."""
    times = np.flatnonzero(~are_thin(totals))
    counts, totals = counts[times], totals[times]
    if len(times) < 2 or counts.sum() in (0, totals.sum()):
        return Trend("steady", 0.0)
    share = counts.sum() / totals.sum()
    slope, _ = _slope(counts, totals, times)
    change = float(np.clip(slope * (times[-1] - times[0]), -1, 1))

    # Tested by the documents' ranks in time, a few that lie far from the rest have no leverage.
    rank_slope, spread = _slope(counts, totals, np.cumsum(totals) - totals / 2)
    standard_error = np.sqrt(share * (1 - share) / spread)
    is_clear = rank_slope * np.sign(change) >= _SIGNIFICANT * standard_error
    if not is_clear or abs(change) < _NOTABLE * share:
        return Trend("steady", change)
    return Trend("rising" if change > 0 else "falling", change)


def _slope(counts: Array, totals: Array, times: Array) -> tuple[float, float]:
    """Of the share against the times, and the documents' sum of squares in time."""
    centred = times - np.average(times, weights=totals)
    spread = totals @ centred**2
    return float(counts @ centred / spread), float(spread)


def _periods_of(timestamps: Array, interval: Interval) -> Array:
    """Numbered from 1970."""
    days = np.floor(timestamps / 86_400).astype(np.int64)
    if interval == "day":
        return days
    if interval == "week":
        return np.asarray((days + _THURSDAY) // 7)
    # Converting the calendar's days once is far quicker than converting every document's.
    calendar = np.arange(days.min(), days.max() + 1).astype("M8[D]")
    months = calendar.astype("M8[M]").astype(np.int64)
    return np.asarray(months[days - days.min()])


def _first_days(periods: Array, interval: Interval) -> list[str]:
    if interval == "month":
        periods = periods.astype("M8[M]")
    elif interval == "week":
        periods = periods * 7 - _THURSDAY
    days: list[str] = np.datetime_as_string(periods.astype("M8[D]")).tolist()
    return days


def _last_period(periods: Array, current: int) -> int:
    """A thin period in the future is a mistyped date, and must not push the others out."""
    distinct, totals = np.unique(periods, return_counts=True)
    credible = distinct[(distinct <= current) | ~are_thin(totals)]
    return int(credible[-1] if len(credible) else distinct[-1])
