"""In words, what sets a group or a cluster of groups apart, and what two groups have in common."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy import sparse

from lookalike.analyses.bags import Bags
from lookalike.analyses.groups.features import Features
from lookalike.analyses.groups.names import usage
from lookalike.analyses.groups.profiles import Profiles
from lookalike.analyses.groups.results import Trait
from lookalike.analyses.params import DESCRIBING
from lookalike.engine.arrays import Array, Sparse

_CANDIDATE_TRAITS = 5 * DESCRIBING.traits


class Describer:
    """Its tables are groups × the features that have names."""

    def __init__(self, profiles: Profiles, bags: Bags | None, members: Sparse) -> None:
        groups = profiles.groups
        self._columns: list[tuple[Features, int]] = []
        counts, means, coordinates = ([np.zeros((groups, 0))] for _ in range(3))
        for part in profiles.parts:
            features = part.features
            if features.names:
                self._columns += [(features, column) for column in range(len(features.names))]
                counts.append(np.tile(features.counts[:groups, None], len(features.names)))
                means.append(features.means[:groups])
                coordinates.append(part.coordinates[:groups])
        self._counts = np.hstack(counts)
        self._values = np.where(self._counts > 0, np.hstack(means), np.nan)
        self._averages = np.nanmean(self._values, axis=0)
        points = np.hstack(coordinates)
        self._gaps = (points - points.mean(axis=0)) * (self._counts > 0)

        self._spellings = bags.spellings if bags else []
        self._usage = usage(bags, members) if bags else sparse.csr_array((groups, 0))
        # "00pm" is a scrap of "5:00pm".
        self._is_readable = np.array([not word[0].isdigit() for word in self._spellings], bool)
        self._usual_roots = np.sqrt(self._usage.mean(axis=0))
        self._headings = cache(lambda group: dict(self._traits(np.array([group]))))

    def features(self, group: int) -> dict[str, float]:
        """Without those of categories in which it has no document."""
        values = zip(self._columns, self._values[group].round(4).tolist(), strict=True)
        return {
            features.names[column]: value
            for (features, column), value in values
            if not math.isnan(value)
        }

    def traits(self, groups: Array) -> list[Trait]:
        """The features that carry these groups farthest from the average."""
        return [trait for _, trait in self._traits(groups)][: DESCRIBING.traits]

    def shared_traits(self, group: int, other: int) -> list[str]:
        """Such as "high price"."""
        shared = [heading for heading in self._headings(group) if heading in self._headings(other)]
        return shared[: DESCRIBING.traits]

    def _traits(self, groups: Array) -> Iterator[tuple[str, Trait]]:
        """Each with its heading."""
        order = np.argsort(-np.abs(self._gaps[groups].mean(axis=0)), kind="stable")
        for number in order[:_CANDIDATE_TRAITS].tolist():
            if not self._is_beyond_chance(number, groups):
                continue
            features, column = self._columns[number]
            value = float(np.nanmean(self._values[groups, number]))
            average = float(self._averages[number])
            least = DESCRIBING.least_share_difference if features.is_share else 0
            if abs(value - average) <= max(DESCRIBING.least_difference * average, least):
                continue
            heading = f"{'high' if value > average else 'low'} {features.phrases[column]}"
            ours, usual = (_figure(each, features.is_share) for each in (value, average))
            trait = Trait(
                feature=features.names[column],
                value=round(value, 4),
                average=round(average, 4),
                description=f"{heading} ({ours} against {usual})",
            )
            yield heading, trait

    def _is_beyond_chance(self, number: int, groups: Array) -> bool:
        """Judged document by document, as one of them can be a small group's whole mean."""
        features, column = self._columns[number]
        counts = self._counts[:, number]
        ours, total = counts[groups].sum(), counts.sum()
        if min(ours, total - ours) < DESCRIBING.fewest_documents:
            return False
        means = features.means[: len(counts), column]
        gap = np.average(means[groups], weights=counts[groups]) - np.average(means, weights=counts)
        error = math.sqrt(features.variances[column] * (1 / ours - 1 / total))
        return bool(abs(gap) >= DESCRIBING.least_errors * error)

    def words(self, groups: Array) -> list[str]:
        """Averaging the roots favours words that all of the groups use."""
        return self._most_above_usual(self._roots(groups).mean(axis=0), DESCRIBING.words)

    def shared_words(self, group: int, other: int) -> list[str]:
        """Those that both use more than the average group does."""
        roots = self._roots(np.array([group, other])).toarray().min(axis=0)
        return self._most_above_usual(roots, DESCRIBING.shared_words)

    def _roots(self, groups: Array) -> Sparse:
        """A gap between the roots of two shares favours neither rare words nor common ones."""
        return self._usage[groups].sqrt()

    def _most_above_usual(self, roots: Array, most: int) -> list[str]:
        gaps = (roots - self._usual_roots) * self._is_readable
        return [self._spellings[word] for word in _falling(gaps)[:most]]


def reason_of(traits: list[str], words: list[str]) -> str:
    """Why two groups are alike, as a sentence."""
    clauses = [f"have {' and '.join(traits)}"] if traits else []
    clauses += [f"often say {', '.join(words)}"] if words else []
    if not clauses:
        return "They share nothing that sets them apart from the rest."
    return f"Both {', and '.join(clauses)}."


def _falling(gaps: Array) -> Array:
    above = np.flatnonzero(gaps > 1e-3)
    return above[np.argsort(-gaps[above], kind="stable")]


def _figure(number: float, is_share: bool) -> str:
    if is_share:
        return f"{number:.0%}"
    return f"{number:,.0f}" if number >= 20 else f"{number:.1f}"
