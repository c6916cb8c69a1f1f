"""Stage 3: what moves a related document up or down the list.

A preference sorts rows into classes, and gives each class a factor for a seed. That form lets the
candidates be chosen with the preferences too. To add one, write its class and list it in
PREFERENCES.
"""

import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.engine.params import Preferences as Strengths
from lookalike.engine.sites import EARTH_RADIUS_KM, NOWHERE, Point, Sites
from lookalike.facts.level import LEVELS
from lookalike.search import kernels
from lookalike.search.filters import condition_mask
from lookalike.search.index import Index
from lookalike.search.likeness import tightness
from lookalike.search.options import Options
from lookalike.search.parts import Part, narrow_type
from lookalike.search.seeds import Seed

_DAY = 86_400
_SAME_PLACE_KM = 1  # Sites are rounded.
_OLDEST_DAYS = 3650
_UNKNOWN = 0.5  # a document that does not say lies midway between the best and the worst


@dataclass(frozen=True)
class Preference:
    name: ClassVar[str]
    field: ClassVar[str] = "id"  # what its factor tells of a hit

    index: Index
    options: Options
    strengths: Strengths
    currency: str | None

    def applies(self) -> bool:
        return self.name in self.options.prefer

    def key(self) -> Hashable:
        """Preferences with the same key give a part the same classes."""
        return self.name

    def classes(self, part: Part) -> Array:
        """Each row's class."""
        raise NotImplementedError

    def concern(self, seed: Seed) -> Hashable:
        """All that the factors depend on of the seed."""
        return None

    def factors(self, part: Part, concern: Any) -> Array:
        raise NotImplementedError


class SameCluster(Preference):
    name = "cluster"

    def applies(self) -> bool:
        return self.options.scope == "auto"

    def classes(self, part: Part) -> Array:
        return part.segment.clusters

    def concern(self, seed: Seed) -> tuple[int, float]:
        return seed.cluster, seed.brevity

    def factors(self, part: Part, concern: Any) -> Array:
        cluster, brevity = concern
        strength = self.strengths.cluster * (1 - tightness(self.index))
        strength *= 1 - brevity * (1 - self.strengths.cluster_for_titles)
        return _scaled(np.arange(len(self.index.cluster_ids)) == cluster, strength)


class Near(Preference):
    """Nearness is 1 / (1 + (km / distance_km)²). A remote job is near everywhere."""

    name = "place"
    field = "facts.places"

    def applies(self) -> bool:
        return super().applies() or self.options.near is not None

    def classes(self, part: Part) -> Array:
        return part.segment.sites.codes

    def concern(self, seed: Seed) -> tuple[tuple[Point, ...], float]:
        return () if seed.is_remote else tuple(seed.points), seed.brevity * self._bare_share

    @cached_property
    def _bare_share(self) -> float:
        """Of the fitted documents, those that have no text."""
        part = self.index.parts[0]
        share = part.memo.get("bare", lambda: np.mean(part.mark("text_words") == 0))
        return round(float(share), 1)

    def factors(self, part: Part, concern: Any) -> Array:
        origins, brevity = concern
        sites = part.segment.sites
        nearness = np.ones(len(sites.site_starts) + 2, np.float32)
        if not origins or not len(sites.site_starts):
            return nearness
        points, owners = part.memo.get("site points", lambda: _firsts_ahead(sites))
        kernels.fill_nearness(
            nearness[2:],
            np.array(origins, np.float32),
            points,
            owners,
            self.strengths.distance_km / EARTH_RADIUS_KM,
            _SAME_PLACE_KM / EARTH_RADIUS_KM,
        )
        nearness[NOWHERE] = self.strengths.unknown_place_fit
        kept = (1 - self.strengths.place) ** (1 + brevity * self.strengths.place_for_titles)
        return _scaled(nearness, 1 - kept)


class LikeLevel(Preference):
    name = "level"
    field = "facts.level"

    def classes(self, part: Part) -> Array:
        return part.corpus.facts["level"].codes

    def concern(self, seed: Seed) -> str | None:
        return seed.level

    def factors(self, part: Part, concern: Any) -> Array:
        levels = part.corpus.facts["level"].decoded
        if concern not in LEVELS:
            return np.ones(len(levels))
        fits = [self._fit(LEVELS.index(concern), level) for level in levels]
        return _scaled(np.array(fits), self.strengths.level)

    def _fit(self, wanted: int, level: str | None) -> float:
        if level not in LEVELS:
            return self.strengths.unknown_level_fit
        gap = abs(LEVELS.index(level) - wanted)
        return (1.0, self.strengths.next_level_fit)[gap] if gap < 2 else 0.0


class Fresh(Preference):
    """Freshness is 1 / (1 + age / age_days), with ages counted from the newest document."""

    name = "fresh"
    field = "posted_at"

    def applies(self) -> bool:
        return super().applies() and any(len(_days(part)[1]) for part in self.index.parts)

    def classes(self, part: Part) -> Array:
        return _days(part)[0]

    def concern(self, seed: Seed) -> float:
        return self._today

    @cached_property
    def _today(self) -> float:
        newest = max([days[-1] for part in self.index.parts if len(days := _days(part)[1])])
        return min(float(newest), time.time() // _DAY)

    def factors(self, part: Part, concern: Any) -> Array:
        ages = np.maximum(np.array(concern) - _days(part)[1], 0)
        freshness = 1 / (1 + ages / self.strengths.age_days)
        return _scaled(np.append(freshness, _UNKNOWN), self.strengths.fresh)


class Boosts(Preference):
    """A row's class has a bit for each boost whose filter it passes."""

    name = "boost"

    def applies(self) -> bool:
        return bool(self.options.boosts)

    def key(self) -> Hashable:
        return (self.name, self.currency, *self.options.boost)

    def classes(self, part: Part) -> Array:
        alone = Index(self.index.model, (part,), np.ones(part.size, bool), None, 0)
        codes = np.zeros(part.size, np.uint32)
        for bit, boost in enumerate(self.options.boosts):
            codes[condition_mask(alone, boost.condition, self.currency)] |= 1 << bit
        return codes

    def factors(self, part: Part, concern: Any) -> Array:
        factors = np.ones(1)
        for boost in self.options.boosts:
            factors = np.append(factors, factors * boost.factor)
        return factors


PREFERENCES: list[type[Preference]] = [SameCluster, Near, LikeLevel, Fresh, Boosts]


class Tables:
    """The preferences for one part, as the kernels read them.

    A row's factor for preference p is `for_seed(seed)[p][classes[row, p]]`. Those that do not apply
    are made up for with a factor of 1, since the kernels are compiled for one number of them.
    """

    def __init__(self, part: Part, preferences: Sequence[Preference]) -> None:
        self._part = part
        # Plans with the same strengths share their factors.
        self._keyed = [(each, hash((each.key(), each.strengths))) for each in preferences]
        self._unused = [np.ones(1, np.float32)] * (len(PREFERENCES) - len(preferences))
        self.classes = part.memo.get(tuple(each.key() for each in preferences), self._classes)

    def for_seed(self, seed: Seed) -> tuple[Array, ...]:
        memo, tables = self._part.small_memo, []
        for preference, key in self._keyed:
            concern = preference.concern(seed)
            if (factors := memo.find((key, concern))) is None:
                factors = memo.get((key, concern), partial(self._factors, preference, concern))
            tables.append(factors)
        return (*tables, *self._unused)

    def _factors(self, preference: Preference, concern: Any) -> Array:
        return preference.factors(self._part, concern).astype(np.float32, copy=False)

    def _classes(self) -> Array:
        columns = [preference.classes(self._part) for preference, _ in self._keyed]
        largest = max([int(codes.max()) for codes in columns], default=0)
        classes = np.zeros((self._part.size, len(PREFERENCES)), narrow_type(largest))
        for column, codes in enumerate(columns):
            classes[:, column] = codes
        return classes


def _scaled(fit: Array, strength: float) -> Array:
    """From a fit between 0 and 1, a factor between 1 - strength and 1."""
    return np.asarray(1 - strength * (1 - fit))


def _firsts_ahead(sites: Sites) -> tuple[Array, Array]:
    """The sites' points as `kernels.fill_nearness` takes them."""
    others = np.delete(np.arange(sites.site_points.shape[1]), sites.site_starts)
    points = sites.site_points.take(np.append(sites.site_starts, others), axis=1)
    return points, (np.searchsorted(sites.site_starts, others) - 1).astype(np.uint32)


def _days(part: Part) -> tuple[Array, Array]:
    """Each row's position among the distinct days of posting, or one past them; and those days."""

    def numbered() -> tuple[Array, Array]:
        posted = part.mark("posted_at") // _DAY
        days = np.unique(posted[~np.isnan(posted)])[-_OLDEST_DAYS:]
        return np.searchsorted(days, posted), days

    return part.memo.get("days", numbered)
