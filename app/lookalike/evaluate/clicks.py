"""Rates of clicks and applications, and whether two profiles differ, from counts alone.

Clicks come in bursts: a visitor opens several hits of a list. So the variance of a count is its
mean times a *dispersion*, which is 1 only for independent clicks. Given a week of days, it is
measured from how the days scatter. Until then it is the most that one list's clicks could cause.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field
from scipy.special import gammaincinv

from lookalike.engine.arrays import Array
from lookalike.evaluate.estimates import RISK, Estimate, critical_value, effective_count

Kind = Literal["shown", "click", "apply"]
Metric = Literal["clicks_per_list", "applies_per_list"]
NO_POSITION = 0

_KINDS: dict[Metric, Kind] = {"clicks_per_list": "click", "applies_per_list": "apply"}
_NOUNS = {"click": "clicks", "apply": "applications"}
# A full week of ordinary traffic counts for this many equal days, since weekends are quieter.
_FEWEST_DAYS = 6
# Below this many independent clicks expected of each profile, the normal approximation fails.
_FEWEST_EXPECTED = 5
_MOST_COMPARED = 6


class Count(NamedTuple):
    day: date
    profile: str
    kind: str
    position: int
    events: int


class EventTotals(BaseModel):
    shown: int = Field(description="Hits that came into view")
    clicks: int
    applies: int


class DayOfLists(EventTotals):
    day: date
    lists: int
    clicks_per_list: Estimate | None


class PositionInLists(EventTotals):
    position: int | None
    click_rate: Estimate | None


class ProfileOfLists(EventTotals):
    profile: str
    lists: int = Field(description="Each day, how often the most seen position was shown")
    click_rate: Estimate | None = Field(description="Clicks for each hit shown")
    clicks_per_list: Estimate | None
    applies_per_list: Estimate | None
    days: list[DayOfLists]
    positions: list[PositionInLists]


class ProfileComparison(BaseModel):
    profiles: list[str]
    metric: Metric
    difference: Estimate | None = Field(description="The first's rate less the second's")
    better: str | None = Field(description="Null unless the difference is more than chance")
    verdict: str


class ListReport(BaseModel):
    start: date
    end: date
    verdict: str
    items: list[ProfileOfLists]
    comparisons: list[ProfileComparison]


class _Traffic:
    """One profile's counts: for each kind, an array of days × positions."""

    def __init__(self, profile: str, counts: list[Count]) -> None:
        self.profile = profile
        self.days = sorted({count.day for count in counts})
        self.positions = sorted({count.position for count in counts})
        rows = {day: row for row, day in enumerate(self.days)}
        columns = {position: column for column, position in enumerate(self.positions)}
        self.of = {kind: np.zeros((len(rows), len(columns))) for kind in ("shown", *_NOUNS)}
        for count in counts:
            self.of[count.kind][rows[count.day], columns[count.position]] += count.events
        self.lists = self.of["shown"].max(axis=1)

    def totals(self, where: tuple[int | slice, ...] = ()) -> dict[str, int]:
        names = {"shown": "shown", "clicks": "click", "applies": "apply"}
        return {name: int(self.of[kind][where].sum()) for name, kind in names.items()}

    def on(self, days: list[date], kind: Kind) -> tuple[Array, Array]:
        """The lists of each of these days, and its events by position."""
        rows = [self.days.index(day) for day in days]
        return self.lists[rows], self.of[kind][rows]


def report(counts: Iterable[Count], start: date, end: date) -> ListReport:
    by_profile = defaultdict(list)
    for count in counts:
        by_profile[count.profile].append(count)
    profiles = [_Traffic(*each) for each in sorted(by_profile.items())]
    profiles.sort(key=lambda traffic: -traffic.lists.sum())

    pairs = list(combinations([each for each in profiles if each.lists.any()][:_MOST_COMPARED], 2))
    tests = [
        (first, second, metric)
        for first, second in pairs
        for metric, kind in _KINDS.items()
        if kind == "click" or first.of[kind].any() or second.of[kind].any()
    ]
    # Each further comparison is another chance of a false alarm, so they share the risk.
    comparisons = [_compare(*test, RISK / len(tests)) for test in tests]
    return ListReport(
        start=start,
        end=end,
        verdict=_verdict(profiles, comparisons),
        items=list(map(_describe, profiles)),
        comparisons=comparisons,
    )


def _describe(traffic: _Traffic) -> ProfileOfLists:
    shown, clicks, lists = traffic.of["shown"], traffic.of["click"], traffic.lists
    days = [
        DayOfLists(
            day=day,
            lists=int(lists[row]),
            clicks_per_list=_rate(clicks[[row]], lists[[row]]),
            **traffic.totals((row,)),
        )
        for row, day in enumerate(traffic.days)
    ]
    positions = [
        PositionInLists(
            position=None if position == NO_POSITION else position,
            click_rate=_share(clicks[:, [column]], shown[:, column]),
            **traffic.totals((slice(None), column)),
        )
        for column, position in enumerate(traffic.positions)
    ]
    return ProfileOfLists(
        profile=traffic.profile,
        lists=int(lists.sum()),
        click_rate=_share(clicks, shown.sum(axis=1)),
        clicks_per_list=_rate(clicks, lists),
        applies_per_list=_rate(traffic.of["apply"], lists),
        days=days,
        positions=positions,
        **traffic.totals(),
    )


def _rate(events: Array, chances: Array) -> Estimate | None:
    """`events` is days × positions. The interval is Poisson's, for the events over dispersion."""
    if not (total := chances.sum()):
        return None
    count, seen = events.sum(), chances > 0
    expected = chances[seen] * count / total
    dispersion, freedom = _dispersion(events, events.sum(axis=1)[seen] - expected, expected)
    dispersion *= (critical_value(freedom) / critical_value(math.inf)) ** 2
    low = gammaincinv(count / dispersion, RISK / 2) if count else 0
    high = gammaincinv(count / dispersion + 1, 1 - RISK / 2)
    return Estimate.of(count / total, low * dispersion / total, high * dispersion / total)


def _share(clicks: Array, shown: Array) -> Estimate | None:
    """A rate whose interval ends at a click for each hit, unless more were counted."""
    rate = _rate(clicks, shown)
    return rate and Estimate.of(rate.value, rate.low, min(rate.high, max(rate.value, 1)))


def _dispersion(events: Array, residuals: Array, variances: Array) -> tuple[float, float]:
    """With its degrees of freedom. `variances` are the days', if events were independent."""
    if not events.any():
        return 1, math.inf
    if variances.any() and (days := effective_count(variances)) >= _FEWEST_DAYS:
        return max((residuals**2).sum() / variances.sum() * days / (days - 1), 1), days - 1
    # The deviation of a sum is at most the sum of its parts' deviations.
    by_position = events.sum(axis=0)
    return np.sqrt(by_position).sum() ** 2 / by_position.sum(), math.inf


def _compare(first: _Traffic, second: _Traffic, metric: Metric, risk: float) -> ProfileComparison:
    kind = _KINDS[metric]
    noun, names = _NOUNS[kind], [first.profile, second.profile]
    shown_on = [{*np.array(each.days)[each.lists > 0]} for each in (first, second)]
    days = sorted(shown_on[0] & shown_on[1])
    difference = _difference(first.on(days, kind), second.on(days, kind), risk) if days else None

    both, better = " and ".join(names), None
    if not days:
        verdict = f"{both} were never shown on the same day, so they cannot be compared."
    elif difference is None:
        verdict = f"There are too few {noun} yet to compare {both}."
    elif difference.low <= 0 <= difference.high:
        verdict = (
            f"No clear difference in {noun} between {both}: {names[0]} gets from "
            f"{100 * difference.low:+.1f} to {100 * difference.high:+.1f} for every 100 lists."
        )
    else:
        better, worse = names if difference.low > 0 else names[::-1]
        least, most = sorted([abs(100 * difference.low), abs(100 * difference.high)])
        verdict = (
            f"{better} gets more {noun} than {worse}: "
            f"{least:.1f} to {most:.1f} more for every 100 lists."
        )
    return ProfileComparison(
        profiles=names, metric=metric, difference=difference, better=better, verdict=verdict
    )


def _difference(
    first: tuple[Array, Array], second: tuple[Array, Array], risk: float
) -> Estimate | None:
    """Mantel and Haenszel's, day by day, so that a busy day or a changed split favours neither."""
    (first_lists, first_events), (second_lists, second_events) = first, second
    shares = first_lists / (first_lists + second_lists)
    totals = first_events.sum(axis=1) + second_events.sum(axis=1)
    surplus = first_events.sum(axis=1) - shares * totals
    variances = totals * shares * (1 - shares)
    weights = shares * second_lists
    value = surplus.sum() / weights.sum()

    residuals = surplus - value * weights
    dispersion, freedom = max(
        _dispersion(events, residuals, variances) for events in (first_events, second_events)
    )
    if min(totals @ shares, totals @ (1 - shares)) < _FEWEST_EXPECTED * dispersion:
        return None
    margin = critical_value(freedom, risk) * math.sqrt(dispersion * variances.sum()) / weights.sum()
    return Estimate.of(value, value - margin, value + margin)


def _verdict(profiles: list[_Traffic], comparisons: list[ProfileComparison]) -> str:
    if not any(each.lists.any() for each in profiles):
        return "No lists were shown on these days."
    if not comparisons:
        return f"Only {profiles[0].profile} was shown, so there is nothing to compare it with."
    if clear := [each.verdict for each in comparisons if each.better]:
        return " ".join(clear)
    if len({tuple(each.profiles) for each in comparisons}) == 1:
        return comparisons[0].verdict
    return "No two profiles differ by more than chance would explain."
