"""Counting the fields of some rows, and the values of one field."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from lookalike.documents import name_of
from lookalike.engine.analyser import values_at
from lookalike.engine.arrays import Array
from lookalike.engine.fields import KINDS, Fields, fold
from lookalike.search.index import Index
from lookalike.search.parts import FACT_KINDS


def field_counts(index: Index, mask: Array) -> dict[str, int]:
    """How many of these rows have each field or fact, for those that any has."""

    def count(field: str) -> int:
        def holders(table: Fields) -> Array:
            return np.concatenate([table.between(field, kind)[0] for kind in KINDS])

        return int(np.count_nonzero(mask & index.column(lambda part: part.mask(field, holders))))

    counts = {field: count(field) for field in (*index.field_names(), *FACT_KINDS)}
    return {field: rows for field, rows in counts.items() if rows}


def value_counts(index: Index, field: str, mask: Array) -> Counter[str]:
    """How many of these rows have each value, in its commonest spelling."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for part, start in zip(index.parts, index.starts, strict=False):
        column = part.values(field)
        counts = np.bincount(column.codes[mask[start : start + part.size]])
        for code in np.flatnonzero(counts).tolist():
            for text in dict.fromkeys(filter(None, map(as_text, column.decoded[code]))):
                spellings[fold(text)][text] += counts.item(code)
    return Counter(
        {max(sorted(each), key=each.__getitem__): each.total() for each in spellings.values()}
    )


def as_text(value: Any) -> str:
    """A field's value as a filter would name it."""
    if isinstance(value, dict):
        return name_of(value) or ""
    return str(value).lower() if isinstance(value, bool) else str(value).strip()


def values_of(index: Index, row: int, fields: Sequence[str]) -> list[list[Any]]:
    """What a row holds in each of these fields or facts."""
    document = index.card_at(row)
    if any(field.startswith("facts") for field in fields):
        document["facts"] = index.facts_at(row)
    return [values_at(document, field) for field in fields]
