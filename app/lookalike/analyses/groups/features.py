"""The features of a profile. Each is a mean over some of its posts, and knows how noisy such a mean is."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from lookalike.analyses.groups.options import Block
from lookalike.analyses.groups.posts import Posts
from lookalike.engine.arrays import Array, Sparse, row_chunks

ABSURD_PRICE = 5  # times more, or less, than the median of the same group and category
_FEWEST_FOR_MEDIAN = 3


@dataclass(frozen=True)
class Features:
    """Features that are measured on the same posts and in the same unit."""

    block: Block
    names: list[str]  # none for the axes of a projection, which mean nothing to a reader
    phrases: list[str]  # the same in words
    means: (
        Array  # profiles × features; the mean of all the posts for a profile that has none of them
    )
    counts: Array  # the posts behind each row
    variance: float  # of single posts, summed over the features
    weight: float  # the share of all posts that these features speak of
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
        """`members` is profiles × posts, and `values`, which may be dense, posts × features."""
        posts, width = values.shape
        sums, total, squares = np.zeros((members.shape[0], width)), np.zeros(width), 0.0
        for rows in row_chunks(posts):
            chunk = (values[rows].toarray() if sparse.issparse(values) else values[rows]).astype(
                np.float64
            )
            sums += members[:, rows] @ chunk
            total += chunk.sum(axis=0)
            squares += float((chunk**2).sum())
        counts, mean = members.sum(axis=1), total / posts
        means = np.where(counts[:, None] > 0, sums / np.maximum(counts, 1)[:, None], mean)
        variance = max(squares / posts - float(mean @ mean), 0.0)
        return cls(
            block, list(named), list(named.values()), means, counts, variance, weight, is_share
        )

    def varying(self, groups: int) -> Self | None:
        """Without the features that are the same in all the groups, which are the first profiles."""
        means = self.means[:groups][self.counts[:groups] > 0]
        if len(means) < 2:
            return None
        kept = np.flatnonzero(np.ptp(means, axis=0) > 1e-6 * np.abs(means).max())
        if not len(kept):
            return None
        names, phrases = (
            [texts[place] for place in kept if texts] for texts in (self.names, self.phrases)
        )
        return type(self)(
            self.block,
            names,
            phrases,
            self.means[:, kept],
            self.counts,
            self.variance,
            self.weight,
            self.is_share,
        )


def shape_features(posts: Posts, members: Sparse) -> Iterator[Features]:
    named = {
        "text_length": "text length",
        "title_length": "title length",
        "images": "number of images",
    }
    for column, (name, phrase) in enumerate(named.items()):
        yield Features.of("shape", {name: phrase}, members, posts.shape[:, [column]])


def category_features(posts: Posts, members: Sparse) -> Iterator[Features]:
    count, names = len(posts.categories), posts.category_names
    one_hot = sparse.csr_array((np.ones(count), posts.categories, np.arange(count + 1)))
    shares = {f"share:{name}": f"share of {name} posts" for name in names}
    yield Features.of("categories", shares, members, one_hot, is_share=True)

    for category, name in enumerate(names):
        rows = np.flatnonzero(posts.categories == category)
        prices, inside, weight = posts.prices[rows], members[:, rows], len(rows) / count
        kind = "posts" if len(names) == 1 else f"{name} posts"
        unpriced = np.isnan(prices)
        named = {f"no_price:{name}": f"share of {kind} without a price"}
        yield Features.of("categories", named, inside, unpriced[:, None], weight, is_share=True)
        if not unpriced.all():
            believed = _believable(prices[~unpriced], inside[:, ~unpriced])
            used = np.unique(believed.indices)
            if len(used):
                named = {f"price:{name}": "price" if len(names) == 1 else f"price of {kind}"}
                yield Features.of(
                    "categories", named, believed[:, used], prices[~unpriced][used, None], weight
                )


def _believable(prices: Array, members: Sparse) -> Sparse:
    """The members without absurd prices. A dear city is judged by its own median, and so stays dear."""
    logs, believed = np.log(prices), members.copy()
    overall = np.median(logs)
    for profile in np.flatnonzero(np.diff(members.indptr)):
        cells = slice(members.indptr[profile], members.indptr[profile + 1])
        own = logs[members.indices[cells]]
        usual = np.median(own) if len(own) >= _FEWEST_FOR_MEDIAN else overall
        believed.data[cells] = np.abs(own - usual) <= np.log(ABSURD_PRICE)
    believed.eliminate_zeros()
    return believed
