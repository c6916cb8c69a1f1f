"""What sets a group, or a cluster of groups, apart, in words."""

import numpy as np

from app.groups.names import usage
from app.groups.profiles import Profiles
from app.groups.results import Trait
from app.model.arrays import Array, Sparse
from app.model.bags import Bags

TRAITS = 4
WORDS = 8
_LEAST_GAP = 0.15  # of the usual distance from a group to the average, for a feature to be worth a mention


class Describer:
    def __init__(self, profiles: Profiles, words: Bags | None, members: Sparse) -> None:
        groups = profiles.groups
        self._names, self._phrases, self._is_share = list[str](), list[str](), list[bool]()
        values, scaled = [np.zeros((groups, 0))], [np.zeros((groups, 0))]
        for part, coordinates in zip(profiles.features, profiles.scaled, strict=True):
            if part.names:
                self._names += part.names
                self._phrases += part.phrases
                self._is_share += [part.is_share] * len(part.names)
                values.append(np.where(part.counts[:groups, None] > 0, part.means[:groups], np.nan))
                scaled.append(coordinates[:groups] - coordinates[:groups].mean(axis=0))
        self._values, self._gaps = np.hstack(values), np.hstack(scaled)
        self._averages = np.nanmean(self._values, axis=0)
        self._least_gap = _LEAST_GAP * np.sqrt(profiles.points()[:groups].var(axis=0).sum())
        self._spellings = words.spellings if words else []
        self._usage = usage(words, members[:groups]) if words else None
        self._usual = np.zeros(0) if self._usage is None else self._usage.mean(axis=0)

    def features(self, group: int) -> dict[str, float]:
        """Without those of categories in which it has no post."""
        values = zip(self._names, self._values[group].round(4).tolist(), strict=True)
        return {name: value for name, value in values if not np.isnan(value)}

    def traits(self, groups: Array) -> list[Trait]:
        """The features that carry these groups farthest from the average."""
        measured = ~np.isnan(self._values[groups])
        gaps = np.abs((self._gaps[groups] * measured).mean(axis=0))
        best = [
            column for column in np.argsort(-gaps, kind="stable")[:TRAITS] if gaps[column] > self._least_gap
        ]
        return [self._trait(column, float(np.nanmean(self._values[groups, column]))) for column in best]

    def _trait(self, column: int, value: float) -> Trait:
        average = float(self._averages[column])
        ours, usual = (
            f"{number:.0%}" if self._is_share[column] else f"{number:,.{0 if number >= 20 else 1}f}"
            for number in (value, average)
        )
        description = (
            f"{'high' if value > average else 'low'} {self._phrases[column]} ({ours} against {usual})"
        )
        return Trait(
            feature=self._names[column],
            value=round(value, 4),
            average=round(average, 4),
            description=description,
        )

    def words(self, groups: Array) -> list[str]:
        """By the gap between the roots of two shares of posts, which favours neither rare words nor common."""
        if self._usage is None:
            return []
        # Averaging the roots favours words that all of the groups use.
        gaps = self._usage[groups].sqrt().mean(axis=0) - np.sqrt(self._usual)
        above = np.flatnonzero(gaps > 1e-3)
        return [self._spellings[word] for word in above[np.argsort(-gaps[above], kind="stable")[:WORDS]]]
