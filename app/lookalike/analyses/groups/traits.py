"""What sets a group, or a cluster of groups, apart, in words."""

import math
from itertools import islice

import numpy as np

from lookalike.analyses.bags import Bags
from lookalike.analyses.groups.names import usage
from lookalike.analyses.groups.profiles import Profiles
from lookalike.analyses.groups.results import Trait
from lookalike.engine.arrays import Array, Sparse

TRAITS = 4
WORDS = 8
# To be worth a mention, a feature differs from the average by a tenth, and by two standard errors.
_LEAST_DIFFERENCE = 0.1
_LEAST_SHARE_DIFFERENCE = 0.02
_LEAST_ERRORS = 2
_FEWEST_POSTS = 10  # on each side of the comparison


class Describer:
    def __init__(self, profiles: Profiles, words: Bags | None, members: Sparse) -> None:
        groups = profiles.groups
        named = [
            (part, scaled)
            for part, scaled in zip(profiles.features, profiles.scaled, strict=True)
            if part.names
        ]
        self._columns = [(part, place) for part, _ in named for place in range(len(part.names))]
        none = np.zeros((groups, 0))
        self._counts = np.column_stack([none, *(part.counts[:groups] for part, _ in self._columns)])
        means = np.hstack([none, *(part.means[:groups] for part, _ in named)])
        self._values = np.where(self._counts > 0, means, np.nan)
        self._averages = np.nanmean(self._values, axis=0)
        scaled = np.hstack([none, *(scaled[:groups] for _, scaled in named)])
        self._gaps = (scaled - scaled.mean(axis=0)) * (self._counts > 0)
        self._spellings = words.spellings if words else []
        self._usage = usage(words, members[:groups]) if words else None
        self._usual = np.zeros(0) if self._usage is None else self._usage.mean(axis=0)

    def features(self, group: int) -> dict[str, float]:
        """Without those of categories in which it has no post."""
        values = zip(self._columns, self._values[group].round(4).tolist(), strict=True)
        return {
            part.names[place]: value for (part, place), value in values if not math.isnan(value)
        }

    def traits(self, groups: Array) -> list[Trait]:
        """The features that carry these groups farthest from the average."""
        order = np.argsort(-np.abs(self._gaps[groups].mean(axis=0)), kind="stable")[: 5 * TRAITS]
        return list(
            islice(filter(None, (self._trait(column, groups) for column in order.tolist())), TRAITS)
        )

    def _trait(self, column: int, groups: Array) -> Trait | None:
        posts = self._counts[groups, column].sum()
        if min(posts, self._counts[:, column].sum() - posts) < _FEWEST_POSTS:
            return None
        part, place = self._columns[column]
        value, average = (
            float(np.nanmean(self._values[groups, column])),
            float(self._averages[column]),
        )
        # Chance is judged post by post, as one post can be a small group's whole mean.
        means, counts = part.means[: len(self._counts), place], self._counts[:, column]
        gap = np.average(means[groups], weights=counts[groups]) - np.average(means, weights=counts)
        error = math.sqrt(part.variance / len(part.names) * (1 / posts - 1 / counts.sum()))
        least = max(_LEAST_DIFFERENCE * average, _LEAST_SHARE_DIFFERENCE * part.is_share)
        if abs(value - average) <= least or abs(gap) < _LEAST_ERRORS * error:
            return None
        ours, usual = (
            f"{number:.0%}" if part.is_share else f"{number:,.{0 if number >= 20 else 1}f}"
            for number in (value, average)
        )
        return Trait(
            feature=part.names[place],
            value=round(value, 4),
            average=round(average, 4),
            description=f"{'high' if value > average else 'low'} {part.phrases[place]} ({ours} against {usual})",
        )

    def words(self, groups: Array) -> list[str]:
        """By the gap between the roots of two shares of posts, which favours neither rare words nor common."""
        if self._usage is None:
            return []
        # Averaging the roots favours words that all of the groups use.
        gaps = self._usage[groups].sqrt().mean(axis=0) - np.sqrt(self._usual)
        above = np.flatnonzero(gaps > 1e-3)
        return [
            self._spellings[word] for word in above[np.argsort(-gaps[above], kind="stable")[:WORDS]]
        ]
