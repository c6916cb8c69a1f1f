"""Filters, distance and words: which rows of an index pass."""

import math
import re
from difflib import get_close_matches
from functools import lru_cache
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from lookalike.documents import DATE_FIELDS, NUMBER_FIELDS, to_number
from lookalike.engine.arrays import Array, find
from lookalike.engine.corpus import CARD_FIELDS, Corpus
from lookalike.engine.fields import DATE, NUMBER, TEXT, measure, value_key
from lookalike.errors import InvalidInput
from lookalike.search.index import Index
from lookalike.text.tokens import MUTED, STOP, WORD, with_kind

MAX_FILTERS = 32
MAX_ALTERNATIVES = 500
MAX_QUERY_WORDS = 32
EARTH_RADIUS_KM = 6371.0
_DAY = 86_400
_FORM = (
    "Write a field, one of = != < <= > >=, and a value: "
    "city=Leeds, city=Leeds|York, company!=Acme, price>=50000, posted_at>2027-01-01"
)
_CONDITION = re.compile(r"([^=!<>]+)(!=|>=|<=|=|>|<)(?![=<>])(.+)", re.DOTALL)
_ALTERNATIVE = re.compile(r"(?:^|\|)((?:\\[|\\]|[^|])*)")
# These are known even while no document has them.
_STANDARD_KINDS = {
    **dict.fromkeys(("id", "category", *CARD_FIELDS), TEXT),
    **dict.fromkeys(NUMBER_FIELDS, NUMBER),
    **dict.fromkeys(DATE_FIELDS, DATE),
}


class Condition(NamedTuple):
    text: str
    field: str
    negated: bool
    keys: tuple[int, ...]  # values to equal
    ranges: tuple[tuple[str, float, float], ...]  # numbers or dates to lie between

    def rows_in(self, part: Corpus) -> Array:
        rows = [part.fields.rows_equal(key) for key in self.keys]
        rows += [part.fields.between(self.field, *span)[0] for span in self.ranges]
        return rows[0] if len(rows) == 1 else np.concatenate(rows)


@lru_cache(256)
def parse_filter(text: str) -> Condition:
    def malformed(reason: str) -> InvalidInput:
        return InvalidInput(f"The filter {text!r} {reason}. {_FORM}", "invalid_filter")

    if not (match := _CONDITION.fullmatch(text)):
        raise malformed("is malformed")
    name, operator = match[1].strip(), match[2]
    values = [
        re.sub(r"\\([|\\])", r"\1", value).strip() for value in _ALTERNATIVE.findall(match[3])
    ]
    if not all(values):
        raise malformed("has an empty value")
    if len(values) > MAX_ALTERNATIVES:
        raise InvalidInput(
            f"A filter takes at most {MAX_ALTERNATIVES} alternatives", "invalid_filter"
        )
    measures = [measure(value) for value in values]

    if operator in ("=", "!="):
        wanted = _STANDARD_KINDS.get(name, TEXT)
        if wanted != TEXT and any(kind != wanted for kind, _ in measures):
            raise malformed(f"needs a {wanted}")
        days = [
            (DATE, at, _last_moment(value, at))
            for value, (kind, at) in zip(values, measures, strict=True)
            if kind == DATE
        ]
        return Condition(
            text, name, operator == "!=", tuple(value_key(name, v) for v in values), tuple(days)
        )

    kind, bound = measures[0]
    if kind == TEXT or len(values) > 1:
        raise malformed(f"needs one number or ISO 8601 date after {operator}")
    if kind == DATE and operator == "<=":
        bound = _last_moment(values[0], bound)
    side = math.inf if operator[0] == ">" else -math.inf
    bound = bound if operator.endswith("=") else math.nextafter(bound, side)
    return Condition(text, name, False, (), ((kind, min(bound, side), max(bound, side)),))


def _last_moment(date: str, first_moment: float) -> float:
    """A date without a time stands for that whole day."""
    return (
        math.nextafter(first_moment + _DAY, -math.inf)
        if len(date) == len("2027-01-01")
        else first_moment
    )


class Filters(BaseModel):
    """The ways to narrow a collection that lists of hits and of documents have in common."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    filter: list[Annotated[str, StringConstraints(max_length=20_000)]] = Field(
        [],
        max_length=MAX_FILTERS,
        description="All must hold: `city=Leeds`, `city=Leeds|York`, `company!=Acme`, `price>=50000`",
    )
    near: str | None = Field(
        None, description="Latitude and longitude, as `53.8,-1.55`; needs `radius_km`"
    )
    radius_km: float | None = Field(None, gt=0)
    include_expired: bool = False

    @field_validator("filter", mode="before")
    @classmethod
    def _one_or_several(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @field_validator("near", mode="before")
    @classmethod
    def _text_or_pair(cls, value: object) -> object:
        return ",".join(map(str, value)) if isinstance(value, list) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.near is None) != (self.radius_km is None):
            raise ValueError("near and radius_km go together, as in near=53.8,-1.55&radius_km=25")
        if self.near is not None:
            _point(self.near)
        for text in self.filter:
            parse_filter(text)
        return self

    @property
    def narrows(self) -> bool:
        return bool(self.filter) or self.near is not None

    def passing(self, index: Index) -> Array:
        """A mask over the index's rows. It may be shared: do not change it."""
        mask = index.alive if self.include_expired else index.current()
        for text in self.filter:
            condition = parse_filter(text)
            _check_condition(index, condition)
            matches = index.mask(condition.rows_in)
            mask = mask & (~matches if condition.negated else matches)
        if self.near is not None and self.radius_km is not None:
            mask = mask & _within(index, *_point(self.near), self.radius_km)
        return mask


def kinds_of(index: Index, name: str) -> list[str]:
    """The kinds of value that a field holds. Raises if no document has the field."""
    if name == "text":
        raise InvalidInput(
            "The text is searched with q=WORDS, not filtered or sorted", "unknown_field"
        )
    if name in _STANDARD_KINDS and not index.field_kinds.get(name):
        return [] if _STANDARD_KINDS[name] == TEXT else [_STANDARD_KINDS[name]]
    if name not in index.field_kinds:
        known = sorted(index.field_kinds)
        hint = "".join(
            f" Did you mean {close!r}?"
            for close in get_close_matches(name[:50].lower(), known[:1000], 1)
        )
        raise InvalidInput(
            f"No document has the field {name!r}.{hint} The fields are: {', '.join(known[:50])}",
            "unknown_field",
        )
    return index.field_kinds[name]


def with_words(index: Index, words: str) -> Array:
    """The rows whose title or text holds all of these words, in any inflection."""
    tokens = index.model.settings.tokeniser([words])
    terms = np.unique(tokens.terms[tokens.kinds != STOP])
    if not 0 < len(terms) <= MAX_QUERY_WORDS:
        raise InvalidInput(
            f"q needs 1 to {MAX_QUERY_WORDS} words beside function words such as 'the'; {words!r} has {len(terms)}"
        )
    mask = index.alive
    for forms in np.stack([with_kind(terms, WORD), with_kind(terms, MUTED)], axis=1):

        def rows_in(part: Corpus, forms: Array = forms) -> Array:
            columns = [column for column in find(forms, part.words.terms).tolist() if column >= 0]
            return np.concatenate([np.zeros(0, int), *map(part.words.rows_using, columns)])

        mask = mask & index.mask(rows_in)
    return mask


def _check_condition(index: Index, condition: Condition) -> None:
    kinds = kinds_of(index, condition.field)
    if kinds and not condition.keys and (kind := condition.ranges[0][0]) not in kinds:
        raise InvalidInput(
            f"The filter {condition.text!r} compares with a {kind}, but {condition.field!r} holds only "
            f"{' and '.join(kinds)} values. {_FORM}",
            "invalid_filter",
        )


def _point(text: str) -> tuple[float, float]:
    numbers = [to_number(part.strip()) for part in text.split(",")]
    if len(numbers) == 2:
        lat, lon = numbers
        if lat is not None and lon is not None and abs(lat) <= 90 and abs(lon) <= 180:
            return lat, lon
    raise ValueError("near must be a latitude and a longitude in degrees, as in 53.8,-1.55")


def _within(index: Index, lat: float, lon: float, radius_km: float) -> Array:
    """By the haversine formula, on the band of latitudes that can be near enough."""
    angle = min(radius_km / EARTH_RADIUS_KM, math.pi)
    rows, lats = index.between("lat", NUMBER, lat - math.degrees(angle), lat + math.degrees(angle))
    north = np.radians(lats - lat).astype(np.float32)
    east = np.radians(index.longitudes[rows] - lon).astype(np.float32)
    widths = math.cos(math.radians(lat)) * np.cos(north + math.radians(lat))
    mask = np.zeros(len(index.alive), bool)
    mask[
        rows[np.sin(north / 2) ** 2 + widths * np.sin(east / 2) ** 2 <= math.sin(angle / 2) ** 2]
    ] = True
    return mask
