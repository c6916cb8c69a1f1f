"""Choosing and ordering documents, for lists, exports, trends and bulk deletes."""

from bisect import bisect_left
from typing import Any, Self

import numpy as np
import orjson
from pydantic import Field, model_validator

from lookalike.engine.arrays import Array
from lookalike.engine.corpus import CARD_FIELDS
from lookalike.engine.fields import DATE, NUMBER, TEXT, fold
from lookalike.errors import InvalidInput
from lookalike.search.access import UNRESTRICTED, Access
from lookalike.search.conditions import Condition
from lookalike.search.filters import PAY_AMOUNTS, Filters, check_condition, in_currency, kinds_of
from lookalike.search.index import Index
from lookalike.search.values import as_text


class Criteria(Filters):
    cluster: list[int] = Field([], max_length=500, description="Only documents of these clusters")
    q: str | None = Field(
        None, max_length=1000, description="Words that the title or text must all hold"
    )

    @model_validator(mode="after")
    def _whole_circle(self) -> Self:
        if (self.near is None) != (self.radius_km is None):
            raise ValueError("near and radius_km go together, as in near=Leeds&radius_km=25")
        return self

    @property
    def narrows(self) -> bool:
        return super().narrows or bool(self.cluster) or bool(self.q and self.q.strip())

    def passing(
        self, index: Index, access: Access = UNRESTRICTED, warnings: list[str] | None = None
    ) -> Array:
        """A mask over the index's rows. Where no warning can be given, its cause is an error."""
        self.require(access)
        searches = [Condition("q", "text", words=(self.q,))] if self.q and self.q.strip() else []
        for condition in (*self.conditions, *searches):
            check_condition(index, condition, access)
        notes = [] if warnings is None else warnings
        currency = self.main_currency(
            index, [each.field for each in self.conditions], access, notes
        )
        if currency and warnings is None:
            raise InvalidInput(
                "Pay cannot be compared across currencies; "
                f"choose one with a filter such as facts.pay.currency={currency}",
                "mixed_currencies",
            )
        mask = self.mask(index, access, currency)
        if self.cluster:
            if unknown := sorted(set(self.cluster) - set(index.cluster_ids)):
                raise InvalidInput(f"There is no cluster {unknown[0]}", "unknown_cluster")
            mask = mask & np.isin(index.cluster_ids, self.cluster).take(index.clusters)
        for search in searches:
            mask = mask & search.mask(index)
        return mask

    def first(
        self, index: Index, mask: Array, sort: str, count: int, access: Access, warnings: list[str]
    ) -> list[str]:
        """The first ids by a field: its numbers or dates, then its texts, then those without."""
        field, sign = sort.removeprefix("-").strip(), -1 if sort.startswith("-") else 1
        if field == "id":
            return first_by_id(index, mask, count if sign > 0 else len(mask))[::sign][:count]
        access.require([field])
        kinds = kinds_of(index, field, access)
        orders = []
        if field not in CARD_FIELDS and (DATE in kinds or NUMBER in kinds):
            kind = DATE if DATE in kinds else NUMBER
            orders.append(index.column(lambda part: part.amounts(field, kind)))
        if field in PAY_AMOUNTS and (main := self.main_currency(index, [field], access, warnings)):
            orders[0] = np.where(in_currency(index, main), orders[0], np.nan)
        if TEXT in kinds or field in CARD_FIELDS:
            orders.append(_text_ranks(index, field))
        ids: list[str] = []
        for values in orders:
            ids += _first_by_value(index, mask & ~np.isnan(values), sign * values, count - len(ids))
            mask = mask & np.isnan(values)
        return ids + first_by_id(index, mask, count - len(ids))


def first_by_id(index: Index, mask: Array, count: int) -> list[str]:
    """The ids of the first `count` passing rows."""
    ids: list[str] = []
    for part, start in zip(index.parts, index.starts, strict=False):
        by_id = part.segment.rows_by_id
        rows = by_id[mask[start:].take(by_id)][:count]
        ids += [part.corpus.ids[row].decode() for row in rows.tolist()]
    return sorted(ids)[:count]


def _first_by_value(index: Index, mask: Array, values: Array, count: int) -> list[str]:
    """By rising value and then by id."""
    passing = values[mask]
    if not len(passing) or not count:
        return []
    last = min(count, len(passing)) - 1
    bar = np.partition(passing, last)[last]
    rows = np.flatnonzero(mask & (values < bar))
    ahead = sorted(zip(values[rows].tolist(), map(index.id_at, rows.tolist()), strict=True))
    tied = first_by_id(index, mask & (values == bar), count - len(ahead))
    return [document_id for _, document_id in ahead] + tied


def _text_ranks(index: Index, field: str) -> Array:
    """Numbers that put the rows in the order of their texts; NaN for none."""
    first = index.parts[0]

    def sort_texts(values: list[Any]) -> list[str]:
        return [fold(" ".join(map(as_text, held)))[:200] for held in values]

    def fitted() -> tuple[list[str], Array]:
        column = first.values(field)
        texts = sort_texts(list(map(orjson.loads, column.values.unpack())))
        ordered = sorted(set(texts) - {""})
        rank_of = dict(zip(ordered, range(len(ordered)), strict=True))
        return ordered, np.array([rank_of.get(text, np.nan) for text in texts])[column.codes]

    ordered, ranks = first.memo.get(("ranks", field), fitted)
    later = [(sort_texts(part.values(field).decoded), part) for part in index.parts[1:]]
    # A later text that the fitted ones lack lies between two of their ranks.
    distinct = sorted({text for texts, _ in later for text in texts} - {""})
    rank_of = {"": np.nan}
    for number, text in enumerate(distinct, 1):
        rank = bisect_left(ordered, text)
        is_known = ordered[rank : rank + 1] == [text]
        rank_of[text] = rank if is_known else rank - 1 + number / (len(distinct) + 1)
    others = [
        np.array([rank_of[text] for text in texts])[part.values(field).codes]
        for texts, part in later
    ]
    return np.concatenate([ranks, *others])
