"""Choosing and ordering documents, for lists, exports, trends and bulk deletes."""

import numpy as np
from pydantic import Field

from lookalike.engine.arrays import Array
from lookalike.errors import InvalidInput
from lookalike.search.filters import Filters, with_words
from lookalike.search.index import Index


class Criteria(Filters):
    cluster: list[int] = Field([], max_length=500, description="Only documents of these clusters")
    q: str | None = Field(
        None, max_length=1000, description="Words that the title or text must all hold"
    )

    @property
    def narrows(self) -> bool:
        return super().narrows or bool(self.cluster) or bool(self.q and self.q.strip())

    def passing(self, index: Index) -> Array:
        mask = super().passing(index)
        if self.cluster:
            if unknown := sorted(set(self.cluster) - set(index.cluster_ids)):
                raise InvalidInput(
                    f"There is no cluster {unknown[0]}; GET /clusters lists them", "unknown_cluster"
                )
            mask = mask & np.array([cluster in self.cluster for cluster in index.cluster_ids]).take(
                index.labels
            )
        if self.q and self.q.strip():
            mask = mask & with_words(index, self.q)
        return mask


def first_by_id(index: Index, mask: Array, count: int) -> list[str]:
    """The ids of the first `count` passing rows."""
    by_id = index.model.rows_by_id
    rows = np.append(
        by_id[mask.take(by_id)][:count], np.flatnonzero(mask[index.fitted :]) + index.fitted
    )
    return sorted(map(index.id_at, rows.tolist()))[:count]


def first_by_value(index: Index, mask: Array, values: Array, count: int) -> list[str]:
    """By rising value and then by id."""
    passing = values[mask]
    if not len(passing):
        return []
    last = min(count, len(passing)) - 1
    bar = np.partition(passing, last)[last]
    rows = np.flatnonzero(mask & (values < bar))
    ahead = sorted(zip(values[rows].tolist(), map(index.id_at, rows.tolist()), strict=True))
    return [document_id for _, document_id in ahead] + first_by_id(
        index, mask & (values == bar), count - len(ahead)
    )
