"""Where an ad is: its location's text and coordinates as towns."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from lookalike.facts.gazetteer import Entry, Kind, entry_at, kilometres, name_of, nearest_town
from lookalike.facts.location import LONGEST_TEXT, Location, Point, location_of
from lookalike.facts.mentions import fold_name, mentions_in, place_names
from lookalike.facts.namesakes import Weights, choose_towns, no_weights
from lookalike.facts.remote import is_remote

__all__ = [
    "Geography",
    "Location",
    "Place",
    "country_of",
    "find_place",
    "fold_name",
    "is_remote",
    "locate",
    "location_of",
    "place_names",
]

_NAMING_KM = 30  # Coordinates take the name of a town that is this near.
_LARGE_AREA = 500_000
_MOST_LEARNED = 3000  # The commonest locations show where a collection is.


class Place(NamedTuple):
    """Coordinates far from any town have no name, region or country."""

    name: str | None
    region: str | None
    country: str | None
    lat: float
    lon: float


@dataclass(frozen=True)
class Geography:
    """Where a collection's ads are: a weight for each country ("US") and region ("US/Maine")."""

    areas: tuple[tuple[str, float], ...] = ()

    def __post_init__(self) -> None:
        # JSON brings the pairs back as lists.
        object.__setattr__(self, "areas", tuple((name, weight) for name, weight in self.areas))

    @classmethod
    def learn(cls, counts: Mapping[Location, int]) -> Self:
        """Count the places that are beyond doubt, then settle each location by all the others."""
        said: Counter[tuple[str, ...]] = Counter()
        for location, count in counts.items():
            if location.texts:
                said[location.texts] += count
        commonest = sorted(said, key=lambda texts: (-said[texts], texts))[:_MOST_LEARNED]
        # The square root keeps one wrong town with many ads from deciding the rest.
        votes = {texts: math.isqrt(said[texts]) for texts in commonest}
        first = {texts: _votes_of(texts, votes[texts], no_weights) for texts in votes}
        totals: Counter[int] = Counter()
        for own in first.values():
            totals.update(own)

        # The world keeps a share, so that "Paris" on a board in Texas is still in France.
        world = 2 + 0.04 * sum(votes.values())
        settled: Counter[int] = Counter()
        for texts, own in first.items():

            def of_others(row: int, own: dict[int, int] = own) -> float:
                return (totals.get(row, 0) - own.get(row, 0)) / world

            settled.update(_votes_of(texts, votes[texts], of_others))
        areas = [(_area_name(row), round(total / world, 4)) for row, total in settled.items()]
        return cls(tuple(sorted(areas)))

    @cached_property
    def _by_name(self) -> dict[str, float]:
        return dict(self.areas)

    def weight_of(self, row: int) -> float:
        return self._by_name.get(_area_name(row), 0)


def locate(location: Location, geography: Geography) -> tuple[Place, ...]:
    """The ad's places. Its own coordinates win, and a bare region or country gives none."""
    towns = [choice.town for choice in choose_towns(location.texts, geography.weight_of)]
    if not location.points:
        return tuple(_place(town, town.lat, town.lon, digits=4) for town in towns)
    places = [_place_at(point, location.texts) for point in location.points]
    if len(towns) > len(places):
        # One position beside several towns is that of one of them.
        names = {place.name for place in places}
        far = [town for town in towns if name_of(town.row) not in names]
        if len(far) < len(towns):
            places += [_place(town, town.lat, town.lon, digits=4) for town in far]
    return tuple(places)


def find_place(text: str, geography: Geography) -> Place | None:
    """The town that a user means by `near=Leeds`."""
    places = locate(Location((text[:LONGEST_TEXT],)), geography)
    return places[0] if places else None


@lru_cache(maxsize=8192)
def country_of(location: Location) -> str | None:
    """The one country that a location is in, by its text or position alone."""
    countries = {place.country for place in locate(location, Geography())}
    if not countries:
        mentions = [mention for text in location.texts for mention in mentions_in(text)]
        largest = [max(mention.entries, key=lambda e: e.population) for mention in mentions]
        countries = {name_of(entry.country) for entry in largest if entry.population > _LARGE_AREA}
    return countries.pop() if len(countries) == 1 else None


def _votes_of(texts: tuple[str, ...], votes: int, weights: Weights) -> dict[int, int]:
    towns = [choice.town for choice in choose_towns(texts, weights) if choice.sure]
    return {area: votes for town in towns for area in (town.country, town.region) if area}


@lru_cache(maxsize=8192)
def _area_name(row: int) -> str:
    country = entry_at(row).country
    return name_of(row) if country == row else f"{name_of(country)}/{name_of(row)}"


def _place(town: Entry, lat: float, lon: float, digits: int = 7) -> Place:
    names = (name_of(town.row), name_of(town.region) or None, name_of(town.country))
    return Place(*names, round(lat, digits), round(lon, digits))


def _place_at(point: Point, texts: Iterable[str]) -> Place:
    """The position, under the name of the town that the text gives or else of the nearest."""
    named = [
        entry
        for text in texts
        for mention in mentions_in(text)
        for entry in mention.entries
        if entry.kind == Kind.TOWN and kilometres(*point, entry.lat, entry.lon) < _NAMING_KM
    ]
    town = named[0] if named else _nearest_town(round(point[0], 2), round(point[1], 2))
    return _place(town, *point) if town else Place(None, None, None, *point)


@lru_cache(maxsize=8192)
def _nearest_town(lat: float, lon: float) -> Entry | None:
    return nearest_town(lat, lon, _NAMING_KM)
