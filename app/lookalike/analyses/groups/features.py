"""The features of a profile. Each is a mean over some documents, and knows how noisy that is."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from lookalike.analyses.groups.measures import Measures
from lookalike.analyses.groups.options import Block
from lookalike.analyses.groups.prices import Unit
from lookalike.analyses.params import PROFILING
from lookalike.engine.arrays import Array, Sparse, row_chunks
from lookalike.engine.kmeans import membership_matrix

_SHAPE = {
    "text_length": "text length",
    "title_length": "title length",
    "images": "number of images",
}


@dataclass(frozen=True)
class Features:
    """Features that are measured on the same documents and in the same unit."""

    block: Block
    names: list[str]  # none for the axes of a projection, which mean nothing to a reader
    phrases: list[str]  # the same in words
    means: Array  # profiles × features; a profile without such documents has the mean of all
    counts: Array  # the documents behind each row
    variances: Array  # of single documents, for each feature
    weight: float  # the share of all documents that these features speak of
    is_share: bool

    @classmethod
    def of(
        cls,
        block: Block,
        named: dict[str, str],
        members: Sparse,
        values: Sparse,
        weight: float = 1.0,
        is_share: bool = False,
    ) -> Self:
        """`members` is profiles × documents; `values`, which may be dense, documents × features."""
        documents, width = values.shape
        sums = np.zeros((members.shape[0], width))
        total, squares = np.zeros((2, width))
        for rows in row_chunks(documents):
            chunk = values[rows].toarray() if sparse.issparse(values) else values[rows]
            chunk = chunk.astype(np.float64)
            sums += members[:, rows] @ chunk
            total += chunk.sum(axis=0)
            squares += (chunk**2).sum(axis=0)
        counts = members.sum(axis=1)
        mean = total / documents
        means = np.where(counts[:, None] > 0, sums / np.maximum(counts, 1)[:, None], mean)
        variances = np.maximum(squares / documents - mean**2, 0)
        phrases = list(named.values())
        return cls(block, list(named), phrases, means, counts, variances, weight, is_share)

    def varying(self, groups: int) -> Self | None:
        """Without the features that all the groups, which are the first profiles, have alike."""
        means = self.means[:groups][self.counts[:groups] > 0]
        if len(means) < 2:
            return None
        kept = np.flatnonzero(np.ptp(means, axis=0) > 1e-6 * np.abs(means).max())
        if not len(kept):
            return None
        named: list[int] = kept.tolist() if self.names else []
        return replace(
            self,
            names=[self.names[column] for column in named],
            phrases=[self.phrases[column] for column in named],
            means=self.means[:, kept],
            variances=self.variances[kept],
        )


def shape_features(measures: Measures, members: Sparse) -> Iterator[Features]:
    for column, (name, phrase) in enumerate(_SHAPE.items()):
        yield Features.of("shape", {name: phrase}, members, measures.shape[:, [column]])


def share_features(measures: Measures, members: Sparse) -> Iterator[Features]:
    """Each category's share of the documents, and the share of it that has no price."""
    names = measures.category_names
    one_hot = membership_matrix(measures.categories, len(names)).T
    shares = {f"share:{name}": f"share of {name} ads" for name in names}
    yield Features.of("categories", shares, members, one_hot, is_share=True)

    is_unpriced = np.array([price is None for price in measures.prices])
    for category, name in enumerate(names):
        rows = np.flatnonzero(measures.categories == category)
        kind = "ads" if len(names) == 1 else f"{name} ads"
        named = {f"no_price:{name}": f"share of {kind} without a price or pay"}
        weight = len(rows) / len(is_unpriced)
        values = is_unpriced[rows, None]
        yield Features.of("categories", named, members[:, rows], values, weight, is_share=True)


@dataclass(frozen=True)
class PriceList:
    """The prices of one category in one unit."""

    unit: Unit
    category: int
    rows: Array  # of the documents
    amounts: Array
    members: Sparse  # profiles × these documents, without the absurd prices

    def features(self, measures: Measures) -> Features:
        names = measures.category_names
        name = names[self.category]
        phrase = self.unit.phrase if len(names) == 1 else f"{self.unit.phrase} of {name} ads"
        used = np.unique(self.members.indices)
        return Features.of(
            "categories",
            {self.unit.feature(name): phrase},
            self.members[:, used],
            self.amounts[used, None],
            weight=len(self.rows) / len(measures.prices),
        )


def price_lists(measures: Measures, members: Sparse) -> Iterator[PriceList]:
    sizes = Counter(price.unit for price in measures.prices if price)
    amounts = np.array([price.amount if price else np.nan for price in measures.prices])
    common = [unit for unit in sizes if sizes[unit] >= PROFILING.unit_share * sizes.total()]
    for unit in sorted(common, key=lambda unit: (-sizes[unit], unit)):
        has_unit = np.array([price is not None and price.unit == unit for price in measures.prices])
        for category in np.unique(measures.categories[has_unit]).tolist():
            rows = np.flatnonzero(has_unit & (measures.categories == category))
            believed = _believable(amounts[rows], members[:, rows])
            if believed.nnz:
                yield PriceList(unit, category, rows, amounts[rows], believed)


def _believable(prices: Array, members: Sparse) -> Sparse:
    """The members without absurd prices. A dear city is judged by its own median, so stays dear."""
    logs = np.log(prices)
    overall = np.median(logs)
    believed = members.copy()
    for profile in np.flatnonzero(np.diff(members.indptr)):
        cells = slice(members.indptr[profile], members.indptr[profile + 1])
        own = logs[members.indices[cells]]
        usual = np.median(own) if len(own) >= PROFILING.fewest_for_median else overall
        believed.data[cells] = np.abs(own - usual) <= np.log(PROFILING.absurd_price)
    believed.eliminate_zeros()
    return believed
