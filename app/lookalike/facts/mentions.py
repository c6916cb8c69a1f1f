"""The towns and areas that a location's text may name, each with all of its namesakes."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lookalike.facts.gazetteer import Entry, Kind, entries_named
from lookalike.facts.location import LONGEST_TEXT
from lookalike.facts.words import word_set, words_of
from lookalike.text.markup import plain_text

_LONGEST_NAME = 5  # words
# An area that holds no such town rules the name out, unless it is that of a city this large.
_WELL_KNOWN = 500_000
_LARGE = 100_000

_BETWEEN_PLACES = re.compile(r"[;|/&+\n•·、；]| (?:or|and|und|oder|et|ou|lub|oraz) ")
_BETWEEN_PARTS = re.compile(r"[,()\[\]:，（）]| [-–—]|[-–—] ")
_POSTCODE = re.compile(r"\d")
_COUNTRY_CODES = {("us",), ("usa",), ("uk",), ("uae",)}
_HAN = re.compile("[\u4e00-\u9fff]{3}")

# Some town bears each of these names, yet alone in a location they are ordinary words.
_ORDINARY = word_set(
    """a academy africa agency airport all along an and any anywhere area asia at avenue bank bar
    base bay beach best bridge broadway by campus canal capital castle center central centre
    centrum church city clinic coast college commerce community court cross de del des district
    downtown du early east eastern el elsewhere en enterprise eu europe field flexible for forest
    from general global grand green grove hall harbor health hill home hope hospital house hybrid
    imie in independence industry international island la lake le liberty local long main male man
    marine market metro mission mobile more most much multiple na national near new no none normal
    north northern not of office ok on only onsite open or other others pacific park part pest
    plaza point police port post pro pup queen remote river royal rural sale sales san security
    service site south southern st station street the time to town trust union unit united
    university valley van various victory village virtual visa ward west western work world
    worldwide"""
)
_REAL_TOWNS_TOO = word_set("mobile normal independence mission sale police la enterprise liberty")
# "London Road" and "ul. Warszawska" are not in the town that they name.
_STREET_AFTER = word_set(
    """av ave avenue blvd boulevard building close court cres crescent dr drive hall highway house
    hwy lane ln parkway pkwy pl place plaza rd road row sq square st str strasse street terrace
    tower unit ward way wing county state time timezone"""
)
_STREET_BEFORE = word_set("al aleja avenida calle os plac rua rue st ul ulica via")
# These may surround a town's name and leave it just as plain.
_PADDING = word_set(
    """area based central centre center city downtown greater hq hybrid in metro metropolitan near
    office on only onsite or remote site woj wojewodztwo"""
)


class Mention(NamedTuple):
    name: str
    entries: tuple[Entry, ...]
    group: int  # The parts of one address share this number.
    plain: bool  # The name stands alone, and not among other words.
    qualified: bool = False  # A region or country follows it.
    said_to_be_in: frozenset[int] = frozenset()  # The countries of an area that has no such town.

    @property
    def stands_out(self) -> bool:
        return self.plain or self.qualified


class _Span(NamedTuple):
    words: tuple[str, ...]
    entries: tuple[Entry, ...]
    plain: bool
    follows: bool  # No unknown word lies between it and the span before it.


def fold_name(text: str) -> str:
    """A place's name without case, accents or punctuation."""
    return " ".join(words_of(text[:LONGEST_TEXT]))


def place_names(text: str) -> set[str]:
    """The folded names under which an equality filter finds a `city` or `location`."""
    text = text[:LONGEST_TEXT]
    places = _BETWEEN_PLACES.split(plain_text(text))
    first_parts = [_BETWEEN_PARTS.split(place, maxsplit=1)[0] for place in places]
    names = set(map(fold_name, {text, *places, *first_parts}))
    for mention in mentions_in(text):
        if mention.plain and any(entry.kind == Kind.TOWN for entry in mention.entries):
            names.add(mention.name)
    return names - {""}


@lru_cache(maxsize=32_768)
def mentions_in(text: str) -> tuple[Mention, ...]:
    mentions: list[Mention] = []
    text = plain_text(text)
    words = tuple(words_of(text))
    if "," not in text and len(words) > 1 and words[0] != "greater" and entries_named(words):
        # The whole is one name, as "Frankfurt (Oder)" and "Trinidad and Tobago" are.
        whole = _Span(words, entries_named(words), plain=True, follows=True)
        return tuple(_join_areas_to_towns([whole], group=0))
    for group, place in enumerate(_BETWEEN_PLACES.split(text)):
        spans = [span for part in _BETWEEN_PARTS.split(place) for span in _spans_in(part)]
        mentions += _join_areas_to_towns(spans, group)
    return tuple(mentions)


@lru_cache(maxsize=8192)
def _spans_in(part: str) -> tuple[_Span, ...]:
    """The longest names, from left to right, in text that has no commas."""
    words = tuple(_words_in(part))
    found = []
    # After a house number comes a street: "233 Broadway" is not the town of Broadway.
    strays = bool(words) and words[0].isdigit() and len(words[0]) < 4 and len(words) > 1
    start = last_end = 0
    while start < len(words):
        end, entries = _longest_name(words, start)
        if not entries or _in_street_name(words, start, end):
            if words[start] in _PADDING or _POSTCODE.search(words[start]):
                last_end += last_end == start
            else:
                strays = True
        else:
            found.append((words[start:end], entries, last_end == start))
            last_end = end
        start = end
    # "Austin TX" is plain, but "Roseberry Park" is likelier one unknown name than two towns.
    named = [entries for name, entries, _ in found if name[0] not in _PADDING or len(name) > 1]
    plain = not strays and all(map(_may_be_area, named[1:]))
    return tuple(_Span(name, entries, plain, follows) for name, entries, follows in found)


def _may_be_area(entries: tuple[Entry, ...]) -> bool:
    return any(entry.kind != Kind.TOWN and entry.population > _LARGE for entry in entries)


def _words_in(part: str) -> Iterator[str]:
    for word in words_of(part):
        if _HAN.match(word):
            # Chinese runs the parts of an address together: 广东省深圳市南山区.
            city = word.partition("市")[0].rpartition("省")[2]
            names = (city, city[2:], city[3:], city[:2], city[:3])
            yield next((name for name in names if entries_named((name,))), word)
        else:
            yield word


def _longest_name(words: tuple[str, ...], start: int) -> tuple[int, tuple[Entry, ...]]:
    word = words[start]
    in_initials = start > 0 and len(word) == len(words[start - 1]) == 1
    is_street = word in _STREET_AFTER and word != "st" and len(words) > 1
    if not (word.isdigit() or word == "greater" or in_initials or is_street):
        for end in range(min(len(words), start + _LONGEST_NAME), start, -1):
            if entries := entries_named(words[start:end]):
                return end, entries
    return start + 1, ()


def _in_street_name(words: tuple[str, ...], start: int, end: int) -> bool:
    if end < len(words) and words[end] in _STREET_AFTER:
        return True
    return start == 1 and words[0] in _STREET_BEFORE


def _join_areas_to_towns(spans: list[_Span], group: int) -> list[Mention]:
    """Each area narrows the name before it: "Portland, ME" is one mention."""
    mentions: list[Mention] = []
    for span in spans:
        areas = {entry.row for entry in span.entries if entry.kind != Kind.TOWN}
        if areas and mentions:
            last = mentions[-1]
            if last.name == " ".join(span.words):
                # "Oxford, Oxford" is not the one in Oxford County.
                mentions[-1] = last._replace(plain=last.plain or span.plain)
                continue
            if inside := _narrowed(last, span, areas):
                mentions[-1] = last._replace(entries=inside, qualified=span.follows)
                continue
            if _contradicts(span, last):
                countries = frozenset(e.country for e in span.entries if e.kind < Kind.COUNTY)
                mentions[-1] = last._replace(said_to_be_in=countries)
                if _is_code(span.words):
                    continue  # "Galway, NY" is not in New York City either.
        if entries := _meanings_alone(span.words):
            mentions.append(Mention(" ".join(span.words), entries, group, span.plain))
    return [mention for mention in mentions if not _is_ordinary(mention)]


@lru_cache(maxsize=8192)
def _meanings_alone(words: tuple[str, ...]) -> tuple[Entry, ...]:
    entries = entries_named(words)
    countries = {entry.row for entry in entries if entry.kind == Kind.COUNTRY}
    if countries:
        # "Singapore" is a city too, but "Mexico" is not Mexico City, nor "US" a French village.
        entries = tuple(entry for entry in entries if _rivals_country(entry, countries))
    # A town that is much of the area of its name is what the name means: "New York", "Berlin".
    towns = [entry for entry in entries if entry.kind == Kind.TOWN and entry.population > _LARGE]
    entries = tuple(entry for entry in entries if not any(_fills(town, entry) for town in towns))
    if _is_code(words) and words not in _COUNTRY_CODES:
        # A code such as "IN" or "CA" means an area only after a town.
        entries = tuple(entry for entry in entries if entry.kind == Kind.TOWN or not entry.alias)
    return entries


def _fills(town: Entry, area: Entry) -> bool:
    is_inside = area.row in (town.country, town.region, town.county)
    return is_inside and 4 * town.population > area.population


def _rivals_country(entry: Entry, countries: set[int]) -> bool:
    if entry.kind != Kind.TOWN:
        return True
    return not entry.alias if entry.country in countries else entry.population > _LARGE


def _is_code(words: tuple[str, ...]) -> bool:
    return len("".join(words)) <= 3


def _narrowed(mention: Mention, span: _Span, areas: set[int]) -> tuple[Entry, ...]:
    if not span.plain and len(span.words) == 1 and span.words[0] in _ORDINARY:
        return ()
    inside = tuple(
        entry
        for entry in mention.entries
        if entry.row not in areas
        and not areas.isdisjoint((entry.country, entry.region, entry.county))
    )
    if any(entry.kind == Kind.TOWN and entry.region in areas for entry in inside):
        inside = tuple(entry for entry in inside if entry.kind == Kind.TOWN)  # "Ontario, CA"
    # "Amsterdam, New York" lists two cities far more often than it means the small town.
    famous = _largest_town(mention.entries) > max(_WELL_KNOWN, 30 * _largest_town(inside))
    is_city = _largest_town(span.entries) > _WELL_KNOWN and not _is_code(span.words)
    return () if famous and is_city else inside


def _contradicts(span: _Span, mention: Mention) -> bool:
    """Whether the span is surely a region or country, so that the town is one that we lack."""
    wide = max([e.population for e in span.entries if e.kind < Kind.COUNTY], default=0)
    is_area = wide > (1 if _is_code(span.words) else 20) * _largest_town(span.entries)
    sure = is_area and span.plain and span.follows and mention.plain
    return sure and not mention.qualified and _largest_town(mention.entries) < _WELL_KNOWN


def _largest_town(entries: tuple[Entry, ...]) -> int:
    return max([entry.population for entry in entries if entry.kind == Kind.TOWN], default=0)


def _is_ordinary(mention: Mention) -> bool:
    if mention.plain and (mention.qualified or mention.name in _REAL_TOWNS_TOO):
        return mention.name == "remote"
    if mention.plain and " " in mention.name:
        return False  # "Long Beach"
    return _ORDINARY.issuperset(mention.name.split())
