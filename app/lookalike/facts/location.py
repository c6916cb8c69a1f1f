"""What an ad says of its place, gathered from its fields and not yet looked up."""

from typing import Any, NamedTuple, Self

import orjson

from lookalike.documents import Document, to_number

MOST_PLACES = 50
LONGEST_TEXT = 300

_PLACE_FIELDS = ("city", "location", "cities", "locations", "all_locations", "jobLocation")
# Each row is one part of an address, under the names that feeds give it.
_TOWN_KEYS = ("city", "addressLocality", "locality", "town", "display_name", "name", "label")
_AREA_KEYS = (
    ("region", "state", "province", "addressRegion"),
    ("country", "country_code", "countryCode", "addressCountry"),
)
_POINT_KEYS = (("lat", "lon"), ("latitude", "longitude"), ("lat", "lng"))
_INNER_KEYS = ("address", "postalAddress", "geo", "coordinates", "location")
_RARE_KEYS = frozenset(_PLACE_FIELDS[2:]).union(*_AREA_KEYS, *_POINT_KEYS)

Point = tuple[float, float]


class Location(NamedTuple):
    texts: tuple[str, ...] = ()
    points: tuple[Point, ...] = ()

    def to_bytes(self) -> bytes:
        return orjson.dumps((self.texts, self.points))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        texts, points = orjson.loads(data)
        return cls(tuple(texts), tuple((lat, lon) for lat, lon in points))


def location_of(document: Document) -> Location:
    said = document.get("location") or document.get("city")
    one_field = "city" not in document or "location" not in document
    if one_field and isinstance(said, str) and _RARE_KEYS.isdisjoint(document):
        return Location((said[:LONGEST_TEXT],))  # Most ads are this plain.

    texts: list[str] = []
    points: list[Point] = []
    for name in _PLACE_FIELDS:
        _gather(document.get(name), texts, points)
    if point := _point_of(document):
        points = [point]
    texts = _without_repeats(texts[:MOST_PLACES])
    if areas := _areas_of(document):
        # One country beside several places may be that of the first alone, so it stands apart.
        texts = [f"{texts[0]}, {areas}"] if len(texts) == 1 else [*texts, areas]
    return Location(tuple(text[:LONGEST_TEXT] for text in texts), tuple(points[:MOST_PLACES]))


def _gather(value: Any, texts: list[str], points: list[Point]) -> None:
    if isinstance(value, str):
        texts.append(value[:LONGEST_TEXT])
    elif isinstance(value, list):
        for member in value[:MOST_PLACES]:
            _gather(member, texts, points)
    elif isinstance(value, dict):
        if point := _point_of(value):
            points.append(point)
        inner: list[str] = []
        for key in _INNER_KEYS:
            _gather(value.get(key), inner, points)
        town = _first_name(value, _TOWN_KEYS)
        if inner and not town:
            town = inner.pop(0)
        texts += [", ".join(filter(None, (town, _areas_of(value)))), *inner]


def _first_name(fields: dict[str, Any], keys: tuple[str, ...]) -> str:
    for key in keys:
        value = fields.get(key)
        if isinstance(value, dict):
            value = value.get("name")
        if isinstance(value, str) and value.strip():
            return value[:LONGEST_TEXT]
    return ""


def _areas_of(fields: dict[str, Any]) -> str:
    return ", ".join(filter(None, [_first_name(fields, keys) for keys in _AREA_KEYS]))


def _without_repeats(texts: list[str]) -> list[str]:
    """A `city` of "Portland" adds nothing to a `location` of "Portland, ME"."""
    distinct = list(dict.fromkeys(filter(None, map(str.strip, texts))))
    towns = {text.partition(",")[0] for text in distinct if "," in text}
    return [text for text in distinct if text not in towns]


def _point_of(fields: dict[str, Any]) -> Point | None:
    for lat_key, lon_key in _POINT_KEYS:
        lat = _degrees(fields.get(lat_key), 90)
        lon = _degrees(fields.get(lon_key), 180)
        # Feeds write 0, 0 for a position that they do not know.
        if lat is not None and lon is not None and (lat or lon):
            return lat, lon
    return None


def _degrees(value: Any, largest: float) -> float | None:
    number = to_number(value) if isinstance(value, str) else value
    if isinstance(number, bool) or not isinstance(number, int | float):
        return None
    return float(number) if abs(number) <= largest else None
