"""Which town each mention means, given where the collection's ads are."""

import math
import operator
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import compress, pairwise
from typing import NamedTuple

from lookalike.facts.gazetteer import Entry, Kind, kilometres, population_of
from lookalike.facts.location import MOST_PLACES
from lookalike.facts.mentions import Mention, mentions_in

# The weight of a collection's ads in an area, by the area's row, against the world's weight of 1.
Weights = Callable[[int], float]

_WORLD_POPULATION = 4e9  # in towns
_REGION_SHARE = 0.6  # of an ad's weight; the rest goes to its country
_ALIAS_ODDS = 0.1
# "Ontario" is the province and "Washington" the city: an area must be far larger to be meant.
_AREA_ODDS = 0.08
_NAMED_AREA_ODDS = 1000
_NEIGHBOUR_ODDS = 100
_NEAR_KM = 50
_DISTRICT_KM = 20
_MOST_COMPARED = 12  # Each mention is compared with each other one.
_SURE = 0.9
_CITY = 100_000
_LARGE_TOWN = 20_000
_TOWN = 10_000
# How many times likelier than by population alone a town must be, to count as local.
_LOCAL = 5


class Choice(NamedTuple):
    town: Entry
    sure: bool  # No namesake comes close.


def no_weights(row: int) -> float:
    return 0


def choose_towns(texts: Iterable[str], weights: Weights) -> list[Choice]:
    mentions = [mention for text in texts for mention in mentions_in(text)][: 2 * MOST_PLACES]
    context = _Context([], set())
    if 1 < len(mentions) <= _MOST_COMPARED:
        context = _context_of(mentions, weights)

    plain: dict[int, Choice] = {}
    embedded: dict[int, Choice] = {}
    for mention in mentions:
        choice = _choose(mention, weights, context)
        town = choice.town
        if town.kind != Kind.TOWN or not _is_credible(mention, town, weights, context):
            continue
        if mention.stands_out:
            plain.setdefault(town.row, choice)
        elif choice.sure or town.population >= 5 * _CITY:
            # A name among other words is a last resort, and no evidence of where the ads are.
            embedded.setdefault(town.row, Choice(town, sure=False))
    return _without_districts(list((plain or embedded).values())[:MOST_PLACES], mentions)


def _without_districts(choices: list[Choice], mentions: list[Mention]) -> list[Choice]:
    """An address such as "Headingley, Leeds" is one place: the town that comes last."""
    if len(choices) < 2 or any(mention.group for mention in mentions):
        return choices
    districts = [
        first
        for first, second in pairwise(choices)
        if second.town.population > 5 * first.town.population
        and _are_near(first.town, second.town, _DISTRICT_KM)
    ]
    return [choice for choice in choices if choice not in districts]


class _Context(NamedTuple):
    """What the rest of a location says: its other towns, and areas that it names apart."""

    towns: list[tuple[Mention, Entry]]
    areas: set[int]


def _context_of(mentions: list[Mention], weights: Weights) -> _Context:
    context = _Context([], set())
    for mention in mentions:
        if mention.stands_out:
            best = _choose(mention, weights, _Context([], set())).town
            if best.kind == Kind.TOWN:
                context.towns.append((mention, best))
            else:
                context.areas.add(best.row)
    return context


def _choose(mention: Mention, weights: Weights, context: _Context) -> Choice:
    if len(mention.entries) == 1:
        return Choice(mention.entries[0], sure=True)
    entries, odds = _contenders(mention.entries, weights)
    if context.towns or context.areas:
        support = [_support(mention, entry, context) for entry in entries]
        odds = tuple(map(operator.mul, odds, support))
    best = max(odds)
    return Choice(entries[odds.index(best)], sure=best > _SURE * sum(odds))


@lru_cache(maxsize=4096)
def _contenders(
    entries: tuple[Entry, ...], weights: Weights
) -> tuple[tuple[Entry, ...], tuple[float, ...]]:
    """The namesakes that the rest of a location could make the likeliest, with their odds."""
    odds = [_odds(entry, weights) for entry in entries]
    least = max(odds) / _NAMED_AREA_ODDS
    in_reach = [chance >= least for chance in odds]
    return tuple(compress(entries, in_reach)), tuple(compress(odds, in_reach))


def _odds(entry: Entry, weights: Weights) -> float:
    # Ads crowd into large towns, so size counts for more than its share.
    size = entry.population * (1 if entry.kind == Kind.TOWN else _AREA_ODDS)
    odds = size * math.sqrt(size) * _lift(entry, weights)
    return odds * _ALIAS_ODDS if entry.alias and entry.kind == Kind.TOWN else odds


def _lift(entry: Entry, weights: Weights) -> float:
    """How many times more ads a person here has than one in a place that the collection lacks."""
    density = 0.0
    for area, share in ((entry.country, 1 - _REGION_SHARE), (entry.region, _REGION_SHARE)):
        if weight := weights(area):
            density += share * weight / population_of(area)
    return 1 + density * _WORLD_POPULATION


def _support(mention: Mention, entry: Entry, context: _Context) -> float:
    if entry.kind != Kind.TOWN:
        return 1
    if not context.areas.isdisjoint((entry.country, entry.region, entry.county)):
        # "London or Canada" still means the famous one.
        famous = max(other.population for other in mention.entries) > 10 * entry.population
        return _NEIGHBOUR_ODDS / 2 if famous else _NAMED_AREA_ODDS
    for other, town in context.towns:
        if other.name != mention.name and _are_near(entry, town):
            return _NEIGHBOUR_ODDS
    return 1


def _are_near(entry: Entry, other: Entry, reach: float = _NEAR_KM) -> bool:
    return kilometres(entry.lat, entry.lon, other.lat, other.lon) < reach


def _is_credible(mention: Mention, town: Entry, weights: Weights, context: _Context) -> bool:
    """Many a word is some village's name, so a small or far town needs more than its name."""
    if mention.qualified:
        return True
    if mention.said_to_be_in:
        # On an Italian board, "Modena, MO" has a province's code and not Missouri's.
        return bool(weights(town.country)) and not any(map(weights, mention.said_to_be_in))
    if not context.areas.isdisjoint((town.country, town.region)) and town.population >= _TOWN:
        return True
    others = [other for said, other in context.towns if other.row != town.row]
    if any(_are_near(town, other) for other in others):
        return True
    if not mention.plain:
        if weights(town.region) and _lift(town, weights) >= _LOCAL:
            return town.population >= (_CITY if town.alias else _TOWN)
        return town.population >= _CITY * (10 if town.alias else 2) and len(mention.name) > 1
    if town.population >= _LARGE_TOWN:
        return True
    in_address = any(
        said.group == mention.group and said is not mention for said, _ in context.towns
    )
    return not in_address
