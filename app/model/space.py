"""The space in which documents are compared: a dense vector to find candidates, top terms to rescore them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from app.model.arrays import Array, Sparse, unit_rows
from app.model.corpus import Corpus, TermCounts
from app.model.settings import Settings
from app.model.weights import SMALL_COLLECTION, Weights, learn_weights

DIMENSIONS = 128
PROJECTION_ROWS = 15_000
TOP_TERMS = 64
TERM_SHARE = 0.3

# Whole numbers take a quarter of the memory, and equal documents get exactly equal scores.
VECTOR_UNIT = 127
WEIGHT_UNIT = 255


@dataclass(frozen=True)
class Embedding:
    """One row per document."""

    vectors: Array  # int8, of length VECTOR_UNIT
    features: Array  # the heaviest features, heaviest first; padded with a number past the last feature
    weights: Array  # uint8, of length WEIGHT_UNIT

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.vectors for part in parts]),
            np.concatenate([part.features for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    def take(self, rows: Array) -> Self:
        return type(self)(self.vectors.take(rows, 0), self.features.take(rows, 0), self.weights.take(rows, 0))


@dataclass(frozen=True)
class Space:
    weights: Weights
    projection: Array  # features × dimensions
    top_terms: int
    term_share: float  # of a score, the part that comes from the top terms; the vectors give the rest

    def embed(self, words: TermCounts) -> Embedding:
        rows = self.weights.apply(words)
        return Embedding(quantise(rows @ self.projection), *_heaviest(rows, self.top_terms))


def quantise(vectors: Array) -> Array:
    return np.asarray(np.rint(unit_rows(vectors) * VECTOR_UNIT), np.int8)


def learn_space(corpus: Corpus, settings: Settings) -> Space:
    """The corpus's rows are in random order, so its first rows are a sample."""
    weights = learn_weights(corpus, settings)
    sample = weights.apply(corpus.words.take(slice(PROJECTION_ROWS)))
    if len(corpus) < SMALL_COLLECTION:
        # A projection of so few documents finds likeness where there is none, so it only serves the clusters.
        return Space(weights, _projection(sample, DIMENSIONS // 2), 4 * TOP_TERMS, 1.0)
    return Space(weights, _projection(sample, DIMENSIONS), TOP_TERMS, TERM_SHARE)


def _projection(sample: Sparse, dimensions: int) -> Array:
    from sklearn.utils.extmath import randomized_svd

    if not sample.nnz:
        return np.zeros((sample.shape[1], 1), np.float32)
    _, strengths, axes = randomized_svd(sample, min(dimensions, *sample.shape), n_iter=2, random_state=0)
    return np.ascontiguousarray(axes[strengths > 1e-3].T, np.float32)


def _heaviest(rows: Sparse, most: int) -> tuple[Array, Array]:
    count, features = rows.shape
    sizes = np.diff(rows.indptr)
    owners = np.repeat(np.arange(count), sizes)
    # One sort of packed integers orders every row's features by falling weight.
    packed = owners << 40 | ((1 - np.minimum(rows.data, 1)) * 0xFFFFF).astype(np.int64) << 20 | rows.indices
    packed.sort()
    ranks = np.arange(len(packed)) - np.repeat(rows.indptr[:-1], sizes)
    kept = np.flatnonzero(ranks < most)
    packed, cells = packed[kept], owners[kept] * most + ranks[kept]

    top = np.full(count * most, features, np.min_scalar_type(features))
    weights = np.zeros(count * most, np.float32)
    top[cells] = packed & 0xFFFFF
    weights[cells] = 0xFFFFF - (packed >> 20 & 0xFFFFF)
    scaled = np.rint(unit_rows(weights.reshape(count, most)) * WEIGHT_UNIT).astype(np.uint8)
    return top.reshape(count, most), scaled
