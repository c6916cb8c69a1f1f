"""The stored fields of documents as two sorted tables, so that a filter is a binary search."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, count
from typing import Any, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from lookalike.documents import Document, name_of, to_number, to_timestamp
from lookalike.engine.arrays import Array, spans
from lookalike.facts.location import LONGEST_TEXT
from lookalike.facts.place import fold_name, place_names
from lookalike.text.markup import normalised

TEXT, NUMBER, DATE = KINDS = ("text", "number", "date")
PLACE_FIELDS = ("city", "location")
LONGEST_NAME = 200  # of a field that can be filtered on, with the names of the objects around it
_KEPT_AS_WRITTEN = re.compile(r"-?\d{1,40}$|0\d")  # an integer, or a code such as "007.5"


def fold(text: str) -> str:
    return normalised(text).strip().casefold()


def value_key(field: str, value: str | float) -> int:
    """Equal for what a filter takes as equal: any case, 65000 as "65000.0", but not 7 as "007"."""
    text = fold(value) if isinstance(value, str) else str(value).lower()
    number = to_number(text) if field != "id" and text[:1] in "-0123456789" else None
    if number is not None and not _KEPT_AS_WRITTEN.match(text):
        text = str(int(number) if number.is_integer() else number)
    return xxh3_64_intdigest(f"{field}\0{text}".encode(errors="replace"))


def measure(value: str | float) -> tuple[str, float]:
    """Whether a value is a number, a date or mere text, and its amount on that scale."""
    if not isinstance(value, str):
        return (TEXT, 0) if isinstance(value, bool) else (NUMBER, value)
    text = value.strip()
    if text[:1] in "+-.0123456789":
        if (timestamp := to_timestamp(text)) is not None:
            return DATE, timestamp
        if (number := to_number(text)) is not None:
            return NUMBER, number
    return TEXT, 0


def filter_keys(field: str, value: str) -> set[int]:
    """The keys that a filter's value finds. A place is found with or without its accents."""
    spellings = {value, fold_name(value)} if _names_places(field) else {value}
    return {value_key(field, spelling) for spelling in spellings if spelling}


def _names_places(field: str) -> bool:
    return field in PLACE_FIELDS or field == "facts.places.name"


def _scale_key(field: str, kind: str) -> int:
    return xxh3_64_intdigest(f"{field}\0{kind}".encode(errors="replace"))


@dataclass(frozen=True)
class Fields:
    names: list[str]  # of every field that some row has, sorted
    keys: Array  # `value_key` of every value, sorted
    key_rows: Array
    scales: Array  # the field and kind of every value; sorted by this, then by `amounts`
    amounts: Array  # 0 for a text
    amount_rows: Array

    @classmethod
    def of(cls, documents: Iterable[Document]) -> Self:
        """A list gives a value per member, and an object fields such as `address.city`."""
        columns = _columns(documents)
        # The first three have an entry for each distinct value of each field.
        keys: list[Collection[int]] = []
        scales: list[int] = []
        amounts: list[float] = []
        rows: list[int] = []
        entries: list[int] = []  # which of those each of `rows` holds
        for field, (own_rows, values) in columns.items():
            distinct, numbers = _numbered(values, first=len(keys))
            own_scales, own_amounts = _measures(field, distinct)
            keys += _keys(field, distinct)
            scales += own_scales
            amounts += own_amounts
            rows += own_rows
            entries += numbers

        amount_rows, chosen = np.array(rows, np.int32), np.array(entries, int)
        counts = np.fromiter(map(len, keys), int)
        chosen_keys = spans((np.cumsum(counts) - counts)[chosen], counts[chosen])
        return cls(
            sorted(columns),
            np.fromiter(chain.from_iterable(keys), np.uint64)[chosen_keys],
            np.repeat(amount_rows, counts[chosen]),
            np.array(scales, np.uint64)[chosen],
            np.array(amounts, np.float64)[chosen],
            amount_rows,
        )._sorted()

    @classmethod
    def join(cls, parts: Sequence[Self], new_rows: Sequence[Array]) -> Self:
        """One table from several. `new_rows` renumbers each part's rows; -1 drops a row."""
        pairs = list(zip(parts, new_rows, strict=True))
        key_rows = np.concatenate([rows[part.key_rows] for part, rows in pairs])
        amount_rows = np.concatenate([rows[part.amount_rows] for part, rows in pairs])
        kept_keys, kept_amounts = key_rows >= 0, amount_rows >= 0
        joined = cls(
            sorted({name for part in parts for name in part.names}),
            np.concatenate([part.keys for part in parts])[kept_keys],
            key_rows[kept_keys],
            np.concatenate([part.scales for part in parts])[kept_amounts],
            np.concatenate([part.amounts for part in parts])[kept_amounts],
            amount_rows[kept_amounts],
        )
        joined = joined if len(parts) == 1 else joined._sorted()
        if kept_amounts.all():
            return joined
        return replace(joined, names=list(filter(joined._is_held, joined.names)))

    def _sorted(self) -> Self:
        by_key = np.argsort(self.keys, kind="stable")
        by_amount = np.lexsort((self.amounts, self.scales))
        return replace(
            self,
            keys=self.keys[by_key],
            key_rows=self.key_rows[by_key],
            scales=self.scales[by_amount],
            amounts=self.amounts[by_amount],
            amount_rows=self.amount_rows[by_amount],
        )

    def _is_held(self, field: str) -> bool:
        return any(len(self.between(field, kind)[0]) for kind in KINDS)

    def rows_equal(self, key: int) -> Array:
        return self.key_rows[_span(self.keys, np.uint64(key), np.uint64(key))]

    def between(
        self, field: str, kind: str, low: float = -math.inf, high: float = math.inf
    ) -> tuple[Array, Array]:
        """The rows with a value from `low` to `high`, and those values in rising order."""
        key = np.uint64(_scale_key(field, kind))
        scale = _span(self.scales, key, key)
        span = _span(self.amounts[scale], low, high)
        return self.amount_rows[scale][span], self.amounts[scale][span]


def _numbered(values: list[Any], first: int) -> tuple[list[Any], Iterable[int]]:
    """The distinct values, and the number of each given one. True is not 1 here."""
    is_text = set(map(type, values)) == {str}
    typed = values if is_text else list(zip(values, map(type, values), strict=True))
    numbers = dict(zip(dict.fromkeys(typed), count(first)))
    distinct = list(numbers) if is_text else [value for value, _ in numbers]
    return distinct, map(numbers.__getitem__, typed)


def _measures(field: str, values: list[Any]) -> tuple[Iterable[int], Iterable[float]]:
    """The scale and the amount of each value."""
    measures = [(TEXT, 0.0)] * len(values) if field == "id" else map(measure, values)
    kinds, amounts = zip(*measures, strict=True)
    scales = {kind: _scale_key(field, kind) for kind in KINDS}
    return map(scales.__getitem__, kinds), amounts


def _keys(field: str, values: list[Any]) -> list[Collection[int]]:
    if _names_places(field):
        return [_place_keys(field, value) for value in values]
    return [(value_key(field, value),) for value in values]


def _place_keys(field: str, value: str | float) -> frozenset[int]:
    """Of the value, and of the names under which a place is found."""
    named = _name_keys(field, value[:LONGEST_TEXT]) if isinstance(value, str) else frozenset()
    return named | {value_key(field, value)}


@lru_cache(32_768)
def _name_keys(field: str, place: str) -> frozenset[int]:
    return frozenset([value_key(field, name) for name in {fold_name(place), *place_names(place)}])


def _columns(documents: Iterable[Document]) -> dict[str, tuple[list[int], list[Any]]]:
    """For each field but the text, its values and their rows."""
    columns: defaultdict[str, tuple[list[int], list[Any]]] = defaultdict(lambda: ([], []))

    def note(field: str, value: Any, row: int) -> None:
        if len(field) > LONGEST_NAME or value is None or value == "":
            return
        if isinstance(value, dict):
            for name, member in value.items():
                note(f"{field}.{name}", member, row)
            if field in ("company", *PLACE_FIELDS):
                note(field, name_of(value), row)
        elif isinstance(value, list):
            for member in value:
                note(field, member, row)
        else:
            rows, values = columns[field]
            rows.append(row)
            values.append(value)

    for row, document in enumerate(documents):
        for field, value in document.items():
            if field == "text":
                continue
            if type(value) is str and value and field in columns:  # as most are
                rows, values = columns[field]
                rows.append(row)
                values.append(value)
            else:
                note(field, value, row)
        cities = document.get("cities")
        if isinstance(cities, list):  # An ad in several places is found under each.
            note("city", [city for city in cities if city != document.get("city")], row)
    return columns


def _span(values: Array, low: Any, high: Any) -> slice:
    return slice(values.searchsorted(low), values.searchsorted(high, "right"))
