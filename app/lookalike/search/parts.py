"""A segment with the tables that only some queries need, each made on first use."""

from bisect import bisect_left
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import orjson

from lookalike.compiled import read_only
from lookalike.engine.analyser import values_at
from lookalike.engine.arrays import Array, row_chunks
from lookalike.engine.columns import Column
from lookalike.engine.fields import NUMBER, TEXT, Fields
from lookalike.engine.marks import MARKS
from lookalike.engine.segment import Segment
from lookalike.engine.sites import Point, Sites
from lookalike.search.kernels import Lookups
from lookalike.search.picking import Stored

Value = TypeVar("Value")

# What each of the facts holds, whether or not a document has it.
FACT_KINDS = {
    **{f"facts.{name}": TEXT for name in ("level", "remote", "language")},
    **{f"facts.places.{name}": TEXT for name in ("name", "region", "country")},
    **{f"facts.places.{name}": NUMBER for name in ("lat", "lon")},
    **{f"facts.pay.{name}": TEXT for name in ("currency", "period")},
    **{f"facts.pay.{name}": NUMBER for name in ("min", "max", "yearly")},
}


def narrow_type(largest: int) -> np.dtype[Any]:
    """Two bytes nearly always do, and the kernels are compiled again for each type."""
    return np.promote_types(np.uint16, np.min_scalar_type(largest))


class Memo:
    """Keeps the latest results by key. Threads may share it: at worst one is made twice."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._results: dict[Hashable, Any] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._results

    def find(self, key: Hashable) -> Any:
        return self._results.get(key)

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        result: Value | None = self._results.get(key)
        if result is None:
            if len(self._results) >= self._most:
                self._results = dict(list(self._results.items())[self._most // 2 :])
            result = self._results[key] = make()
        return result


class _Points(dict[int, tuple[Point, ...]]):
    def __init__(self, sites: Sites) -> None:
        self._sites = sites

    def __missing__(self, code: int) -> tuple[Point, ...]:
        start, end = self._sites.point_starts[code : code + 2].tolist()
        points = tuple(map(tuple, self._sites.points[start:end].tolist()))
        if len(self) < 20_000:
            self[code] = points
        return points


@dataclass(frozen=True, slots=True)
class Rows:
    """What a query reads of single rows. Indexing a view is several times as quick as an array."""

    text_words: memoryview
    cluster: memoryview
    site: memoryview
    level: memoryview  # the codes of the facts
    places: memoryview
    _id_keys: memoryview
    _id_key_rows: memoryview

    @classmethod
    def of(cls, part: "Part") -> Self:
        facts = part.corpus.facts
        return cls(
            text_words=part.mark("text_words").data,
            cluster=part.segment.clusters.data,
            site=part.segment.sites.codes.data,
            level=facts["level"].codes.data,
            places=facts["places"].codes.data,
            _id_keys=part.segment.id_keys.data,
            _id_key_rows=part.segment.id_key_rows.data,
        )

    def of_id_key(self, key: int) -> int | None:
        position = bisect_left(self._id_keys, key)
        is_found = position < len(self._id_keys) and self._id_keys[position] == key
        return self._id_key_rows[position] if is_found else None


class Part:
    """Every index that holds the segment shares this."""

    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self.corpus = segment.corpus
        self.size = len(segment)
        self.memo = Memo(32)  # of arrays with an entry per row
        self.small_memo = Memo(1024)

    def mark(self, name: str) -> Array:
        """One of the corpus's marks, laid out for scanning."""
        return self.memo.get(name, lambda: np.ascontiguousarray(self.corpus.marks[name]))

    def mask(self, field: str, find: Callable[[Fields], Array]) -> Array:
        """True for the rows that the function finds in the table that holds this field."""
        fields, codes = self._table_of(field)
        mask = np.zeros(self.size, bool)
        mask[find(fields)] = True
        return mask if codes is None else mask.take(codes)

    def amounts(self, field: str, kind: str) -> Array:
        """A field's number or date for each row: the largest of a list, NaN where there is none."""
        fields, codes = self._table_of(field)
        rows, values = fields.between(field, kind)
        amounts = np.full(self.size, np.nan)
        amounts[rows] = values
        return amounts if codes is None else amounts.take(codes)

    def values(self, field: str) -> Column:
        """For each row, the list of what it holds in a field. Long values are not at hand."""
        return self.memo.get(("values", field), lambda: self._read_values(field))

    @cached_property
    def lookups(self) -> Lookups:
        cells, postings = self.segment.cells, self.segment.postings.values()
        sizes = np.diff(cells.row_starts)
        return Lookups(
            centres=tuple(read_only(centres, np.int8) for centres in cells.centres.values()),
            cell_starts=read_only(cells.row_starts, np.int64),
            cells=np.repeat(np.arange(len(sizes), dtype=narrow_type(len(sizes))), sizes),
            posted=tuple(read_only(each.features, np.uint32) for each in postings),
            starts=tuple(read_only(each.starts, np.int64) for each in postings),
            entries=tuple(read_only(each.entries, np.uint32) for each in postings),
            estimates=np.zeros(self.size, np.float32),
            listed=np.zeros(self.size + 1, np.uint32),
            scores=np.zeros(self.size + 1, np.float32),
        )

    @cached_property
    def stored(self) -> Stored:
        corpus, sites = self.corpus, self.segment.sites
        return Stored(
            marks=read_only(corpus.marks, MARKS),
            clusters=read_only(self.segment.clusters, np.int32),
            places=read_only(corpus.facts["places"].codes, np.int32),
            point_starts=read_only(sites.point_starts, np.int64),
            points=read_only(sites.points, np.float64),
            ids=read_only(corpus.ids.buffer, np.uint8),
            id_offsets=read_only(corpus.ids.offsets, np.int64),
            cards=read_only(corpus.cards.buffer, np.uint8),
            card_offsets=read_only(corpus.cards.offsets, np.int64),
        )

    @cached_property
    def rows(self) -> Rows:
        return Rows.of(self)

    @cached_property
    def points(self) -> dict[int, tuple[Point, ...]]:
        """For each code of the corpus's places."""
        return _Points(self.segment.sites)

    def rows_marked(self, name: str, value: int) -> Array:
        """The rows that have this hash as their mark of that name."""

        def by_value() -> tuple[Array, Array]:
            order = np.argsort(self.mark(name)).astype(np.int32)
            return self.mark(name)[order], order

        values, rows = self.memo.get(("by value", name), by_value)
        wanted = np.uint64(value)
        return rows[values.searchsorted(wanted) : values.searchsorted(wanted, "right")]

    def _table_of(self, field: str) -> tuple[Fields, Array | None]:
        """A fact's table has a row for each distinct value, so it comes with each row's code."""
        if field not in FACT_KINDS:
            return self.corpus.fields, None
        column = self.values(field)
        table = self.memo.get(
            ("facts", field), lambda: Fields.of({field: held} for held in column.decoded)
        )
        return table, column.codes

    def _read_values(self, field: str) -> Column:
        if field in FACT_KINDS:
            _, name, *inner = field.split(".")
            column = self.corpus.facts[name]
            return column.map(lambda fact: _listed(orjson.loads(fact), ".".join(inner)))
        cards = self.corpus.cards
        found: list[bytes] = []
        for chunk in row_chunks(self.size):
            rows = range(chunk.start, chunk.stop)
            found += [_listed(orjson.loads(cards[row]), field) for row in rows]
        return Column.of(found, bytes)


def _listed(value: Any, path: str) -> bytes:
    return orjson.dumps(values_at(value, path))
