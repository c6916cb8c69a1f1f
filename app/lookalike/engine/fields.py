"""The stored fields of documents as two sorted tables, so that a filter is a binary search."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from lookalike.documents import Document, to_number, to_timestamp
from lookalike.engine.arrays import Array
from lookalike.text.markup import normalised

TEXT, NUMBER, DATE = "text", "number", "date"
LONGEST_NAME = 200  # of a field that can be filtered on, with the names of the objects around it
_INTEGER = re.compile(r"-?\d{1,40}", re.ASCII)
_LEADING_ZERO = re.compile(r"0\d|\+")


def fold(text: str) -> str:
    return normalised(text).strip().casefold()


def value_key(field: str, value: str | float) -> int:
    """Equal for values that a filter takes as equal: any case, and 65000 as "65000.0", but not 7 as "007"."""
    text = fold(value) if isinstance(value, str) else str(value).lower()
    if field != "id" and text[:1] in "-0123456789" and not _INTEGER.fullmatch(text):
        number = None if _LEADING_ZERO.match(text) else to_number(text)
        if number is not None:
            text = str(int(number) if number.is_integer() else number)
    return xxh3_64_intdigest(f"{field}\0{text}".encode(errors="replace"))


def measure(value: str | float) -> tuple[str, float]:
    """Whether a value is a number, a date or mere text, and its place on that scale."""
    if not isinstance(value, str):
        return (TEXT, 0) if isinstance(value, bool) else (NUMBER, value)
    text = value.strip()
    if text[:1] in "+-.0123456789":
        if (timestamp := to_timestamp(text)) is not None:
            return DATE, timestamp
        if (number := to_number(text)) is not None:
            return NUMBER, number
    return TEXT, 0


def _scale_key(field: str, kind: str) -> int:
    return xxh3_64_intdigest(f"{field}\0{kind}".encode())


@dataclass(frozen=True)
class Fields:
    kinds: dict[str, list[str]]  # for each field name, the kinds of value seen in it
    keys: Array  # `value_key` of every value, sorted
    key_rows: Array
    scales: Array  # field and kind of every number and date; sorted by this, then by `amounts`
    amounts: Array
    amount_rows: Array

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        """Lists give a value per member, and objects fields such as `address.city`. The text is left out."""
        columns: defaultdict[str, tuple[list[int], list[Any]]] = defaultdict(lambda: ([], []))

        def note(field: str, value: Any, row: int) -> None:
            if len(field) > LONGEST_NAME:
                return
            if isinstance(value, dict):
                for name, member in value.items():
                    note(f"{field}.{name}", member, row)
                return
            rows, values = columns[field]
            if isinstance(value, list):
                for member in value:
                    note(field, member, row)
            elif value is not None and value != "":
                rows.append(row)
                values.append(value)

        for row, document in enumerate(documents):
            for field, value in document.items():
                if field != "text":
                    note(field, value, row)

        kinds: dict[str, list[str]] = {}
        keys: list[int] = []
        key_rows: list[int] = []
        measured: list[tuple[int, float, int]] = []
        for field, (rows, values) in columns.items():
            keys += [value_key(field, value) for value in values]
            key_rows += rows
            measures = [(TEXT, 0.0)] * len(rows) if field == "id" else list(map(measure, values))
            kinds[field] = sorted({kind for kind, _ in measures})
            scale = {kind: _scale_key(field, kind) for kind in kinds[field]}
            measured += [
                (scale[kind], amount, row)
                for (kind, amount), row in zip(measures, rows, strict=True)
                if kind != TEXT
            ]
        table = np.array(measured, [("scale", "u8"), ("amount", "f8"), ("row", "i4")])
        return cls._sorted(
            kinds,
            np.array(keys, np.uint64),
            np.array(key_rows, np.int32),
            table["scale"],
            table["amount"],
            table["row"],
        )

    @classmethod
    def join(cls, parts: Sequence[Self], new_rows: Sequence[Array]) -> Self:
        """One table from several. `new_rows` gives each part's rows their new numbers; -1 drops a row."""
        key_rows = np.concatenate(
            [rows[part.key_rows] for part, rows in zip(parts, new_rows, strict=True)]
        )
        amount_rows = np.concatenate(
            [rows[p.amount_rows] for p, rows in zip(parts, new_rows, strict=True)]
        )
        kept_keys, kept_amounts = key_rows >= 0, amount_rows >= 0
        return cls._sorted(
            merge_kinds([part.kinds for part in parts]),
            np.concatenate([part.keys for part in parts])[kept_keys],
            key_rows[kept_keys],
            np.concatenate([part.scales for part in parts])[kept_amounts],
            np.concatenate([part.amounts for part in parts])[kept_amounts],
            amount_rows[kept_amounts],
        )

    @classmethod
    def _sorted(
        cls,
        kinds: dict[str, list[str]],
        keys: Array,
        key_rows: Array,
        scales: Array,
        amounts: Array,
        rows: Array,
    ) -> Self:
        by_key, by_amount = np.argsort(keys, kind="stable"), np.lexsort((amounts, scales))
        return cls(
            kinds,
            keys[by_key],
            key_rows[by_key],
            scales[by_amount],
            amounts[by_amount],
            rows[by_amount],
        )

    def rows_equal(self, key: int) -> Array:
        return self.key_rows[_span(self.keys, np.uint64(key), np.uint64(key))]

    def between(self, field: str, kind: str, low: float, high: float) -> tuple[Array, Array]:
        """The rows with a value from `low` to `high`, both included, and those values in rising order."""
        key = np.uint64(_scale_key(field, kind))
        scale = _span(self.scales, key, key)
        span = _span(self.amounts[scale], low, high)
        return self.amount_rows[scale][span], self.amounts[scale][span]


def merge_kinds(parts: Sequence[dict[str, list[str]]]) -> dict[str, list[str]]:
    merged: defaultdict[str, set[str]] = defaultdict(set)
    for part in parts:
        for field, kinds in part.items():
            merged[field].update(kinds)
    return {field: sorted(kinds) for field, kinds in merged.items()}


def _span(values: Array, low: Any, high: Any) -> slice:
    return slice(values.searchsorted(low), values.searchsorted(high, "right"))
