"""Counting the fields of some rows, and the values of one field."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lookalike.documents import name_of
from lookalike.engine.analyser import values_at
from lookalike.engine.arrays import Array
from lookalike.engine.columns import Column
from lookalike.engine.fields import KINDS, Fields, fold
from lookalike.engine.marks import key_of
from lookalike.search.index import Index
from lookalike.search.parts import FACT_KINDS, Part


class ValueCounts(NamedTuple):
    commonest: dict[str, int]  # each in its commonest spelling, with its number of rows
    total: int  # of the values


class _Spellings(NamedTuple):
    """An entry for each text in each of a column's distinct values."""

    codes: Array
    texts: Array
    folded: list[str]
    keys: Array  # the hashes of `folded`


def field_counts(index: Index, mask: Array) -> dict[str, int]:
    """How many of these rows have each field or fact, for those that any has."""
    counts = dict.fromkeys((*index.field_names(), *FACT_KINDS), 0)
    for part, start in zip(index.parts, index.starts, strict=False):
        chosen = np.packbits(mask[start : start + part.size])
        for field in counts:
            holders = part.small_memo.get(("holders", field), partial(_holders, part, field))
            counts[field] += int(np.bitwise_count(holders & chosen).sum())
    return {field: rows for field, rows in counts.items() if rows}


def _holders(part: Part, field: str) -> Array:
    """A bit for each row."""
    if field in FACT_KINDS:
        # With coordinates, every ad has places of its own, and parsing them all takes seconds.
        _, name, *inner = field.split(".")
        key = f'"{inner[0]}":' if inner else "^"
        is_stated = re.compile(f'{key}(?!null|"")'.encode()).search
        column = part.corpus.facts[name]
        holds = np.array([bool(is_stated(fact)) for fact in column.values.unpack()])
        return np.packbits(holds.take(column.codes))

    def rows_in(table: Fields) -> Array:
        return np.concatenate([table.between(field, kind)[0] for kind in KINDS])

    return np.packbits(part.mask(field, rows_in))


def value_counts(
    index: Index, field: str, mask: Array, limit: int | None = None, containing: str = ""
) -> ValueCounts:
    """How many of these rows have each value, of those values that contain a text."""
    wanted, found = fold(containing), []
    for part, start in zip(index.parts, index.starts, strict=False):
        column = part.values(field)
        table = part.memo.get(("spellings", field), partial(_spellings, column))
        codes = column.codes[mask[start : start + part.size]]
        own = np.bincount(codes, minlength=len(column.values)).take(table.codes)
        if wanted:
            own *= np.array([wanted in text for text in table.folded], bool)
        found.append((own, table.keys, table.texts))
    counts, keys, texts = map(np.concatenate, zip(*found, strict=True))

    used = np.flatnonzero(counts)
    values = np.unique(keys[used], return_inverse=True)[1]
    totals = np.bincount(values, counts[used])
    best = np.argsort(-totals, kind="stable")[:limit]
    spellings = {value: Counter[str]() for value in best.tolist()}
    is_shown = np.isin(values, best)
    for value, entry in zip(values[is_shown].tolist(), used[is_shown].tolist(), strict=True):
        spellings[value][texts[entry]] += counts.item(entry)
    named = [(max(sorted(each), key=each.__getitem__), each.total()) for each in spellings.values()]
    return ValueCounts(dict(sorted(named, key=lambda pair: (-pair[1], pair[0]))), len(totals))


def _spellings(column: Column) -> _Spellings:
    codes, texts = [], []
    for code, held in enumerate(column.decoded):
        for text in dict.fromkeys(filter(None, map(as_text, held))):
            codes.append(code)
            texts.append(text)
    folded = list(map(fold, texts))
    keys = np.fromiter(map(key_of, folded), np.uint64, len(folded))
    return _Spellings(np.array(codes, np.intp), np.array(texts, object), folded, keys)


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
