"""The space in which documents are compared: a dense vector to find candidates, top terms to rescore them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from lookalike.documents import Document
from lookalike.engine.arrays import Array, Sparse, map_chunks, row_chunks, unit_rows
from lookalike.engine.corpus import Corpus, TermCounts
from lookalike.engine.employers import Sample
from lookalike.engine.names import name_terms
from lookalike.engine.settings import Settings
from lookalike.engine.weights import SMALL_COLLECTION, Weights, learn_weights
from lookalike.text.tokens import KIND_BITS, TITLE

DIMENSIONS = 128
SMALL_DIMENSIONS = 64
SAMPLE_ROWS = 15_000
POWER_ROUNDS = 3
BLUR_DOCUMENTS = 32
RARE_SHARE = 1 / 300  # of the documents
RARE_SAMPLE_ROWS = 200_000
RARE_PULL = 0.16  # against about 0.5 for the projected length of a usual document
RARE_CAPTURED = 0.25  # a term that projects to this length needs no pull
TOP_TERMS = 64
TERM_SHARE = (
    0.1  # more barely helps relevance, and lets the best hits lie outside the rescored pool
)

# Whole numbers take a quarter of the memory, and equal documents get exactly equal scores.
VECTOR_UNIT = 127
WEIGHT_UNIT = 255


@dataclass(frozen=True)
class Embedding:
    """One row per document."""

    vectors: Array  # int8, of length VECTOR_UNIT
    features: (
        Array  # the heaviest features, heaviest first; padded with a number past the last feature
    )
    weights: Array  # uint8, of length WEIGHT_UNIT

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.vectors for part in parts]),
            np.concatenate([part.features for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    def take(self, rows: Array) -> Self:
        return type(self)(
            self.vectors.take(rows, 0), self.features.take(rows, 0), self.weights.take(rows, 0)
        )


@dataclass(frozen=True)
class Space:
    weights: Weights
    projection: Array  # features × dimensions
    top_terms: int
    term_share: (
        float  # of a score, the part that comes from the top terms; the vectors give the rest
    )

    def vectors(self, words: TermCounts) -> Array:
        return quantise(self.weights.apply(words) @ self.projection)

    def embed(self, words: TermCounts) -> Embedding:
        rows = self.weights.apply(words)
        return Embedding(quantise(rows @ self.projection), *_heaviest(rows, self.top_terms))


def quantise(vectors: Array) -> Array:
    return np.asarray(np.rint(unit_rows(vectors) * VECTOR_UNIT), np.int8)


def learn_space(corpus: Corpus, settings: Settings, examples: Sequence[Document] = ()) -> Space:
    """`examples` are some of the corpus's documents, from which the names in titles are learnt."""
    sample = Sample.of(corpus, SAMPLE_ROWS)
    names = name_terms(examples, settings)
    weights = learn_weights(corpus, settings, sample, names)
    rows = weights.apply(sample.words)
    small = len(corpus) < SMALL_COLLECTION
    voiced = sparse.diags_array(np.sqrt(sample.voices)) @ rows
    projection = _main_axes(voiced, SMALL_DIMENSIONS if small else DIMENSIONS)
    boilerplate = rows[:0]
    if settings.weighting != "plain" and rows.nnz:
        names_work = (weights.terms & KIND_BITS == TITLE) & ~np.isin(weights.terms, names)
        boilerplate = sample.boilerplate(rows, names_work)
    projection = _blind_to(boilerplate, projection)
    if small:
        # A projection of so few documents finds likeness where there is none, so it only serves the clusters.
        return Space(weights, _blurred(projection, rows), 4 * TOP_TERMS, 1.0)
    space = Space(weights, projection, TOP_TERMS, TERM_SHARE)
    return replace(space, projection=_blind_to(boilerplate, _with_rare_terms(space, corpus)))


def _with_rare_terms(space: Space, corpus: Corpus) -> Array:
    """The main axes all but miss a rare trade, whose ads would then match whatever the noise points at.

    So each rare term gets a pull of its own: partly towards its documents, which keeps them in one cluster,
    and partly in a random direction, which sets them apart within it.
    """
    words = corpus.words.take(slice(RARE_SAMPLE_ROWS))
    users = words.matrix[:, np.searchsorted(words.terms, space.weights.terms)].sign()
    rare = np.flatnonzero(
        np.bincount(users.indices, minlength=users.shape[1]) < RARE_SHARE * users.shape[0]
    )
    vectors = np.concatenate(map_chunks(space.vectors, map(words.take, row_chunks(users.shape[0]))))
    towards = unit_rows(users[:, rare].T.astype(np.float32) @ vectors.astype(np.float32))
    apart = unit_rows(np.random.default_rng(0).standard_normal(towards.shape, np.float32))
    missed = np.maximum(
        1 - np.linalg.norm(space.projection[rare], axis=1, keepdims=True) / RARE_CAPTURED, 0
    )
    projection = space.projection.copy()
    projection[rare] += RARE_PULL * missed * (towards + apart)
    return projection


def _main_axes(rows: Sparse, dimensions: int) -> Array:
    """The leading right singular vectors, by subspace iteration from a random start (Halko et al., 2011)."""
    if not rows.nnz:
        return np.zeros((rows.shape[1], 1), np.float32)
    columns = rows.T.tocsr()
    shape = (rows.shape[0], min(dimensions + 16, rows.shape[0]))
    basis = np.random.default_rng(0).standard_normal(shape, np.float32)
    for _ in range(POWER_ROUNDS):
        basis = _orthonormal(rows @ (columns @ basis))
    return np.ascontiguousarray(_orthonormal(columns @ basis)[:, :dimensions])


def _orthonormal(tall: Array) -> Array:
    """Left singular vectors, strongest first. The small Gram matrix is far quicker than a QR."""
    squares, turns = np.linalg.eigh((tall.T @ tall).astype(np.float64))
    kept = np.flatnonzero(squares > 1e-6 * squares[-1])[::-1]
    return np.asarray(tall @ (turns[:, kept] / np.sqrt(squares[kept])).astype(np.float32))


def _blurred(projection: Array, rows: Sparse) -> Array:
    """Stress the axes that documents share, the more so the fewer they are.

    Among a dozen ads, two of one trade may share no word, and are alike only through a third.
    """
    strengths = np.linalg.norm(rows @ projection, axis=0)
    return np.asarray(projection * strengths ** min(BLUR_DOCUMENTS / rows.shape[0], 3), np.float32)


def _blind_to(directions: Sparse, projection: Array) -> Array:
    """The projection that sends these directions to zero, and is otherwise as near as can be to the given one."""
    if not directions.nnz:
        return projection
    overlaps = (directions @ directions.T).toarray()
    amounts = np.linalg.lstsq(overlaps, directions @ projection, rcond=1e-4)[0]
    return np.asarray(projection - directions.T @ amounts, np.float32)


def _heaviest(rows: Sparse, most: int) -> tuple[Array, Array]:
    count, features = rows.shape
    sizes = np.diff(rows.indptr)
    owners = np.repeat(np.arange(count), sizes)
    # One sort of packed integers orders every row's features by falling weight.
    packed = (
        owners << 40
        | ((1 - np.minimum(rows.data, 1)) * 0xFFFFF).astype(np.int64) << 20
        | rows.indices
    )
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
