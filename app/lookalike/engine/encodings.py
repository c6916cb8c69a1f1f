"""The two forms in which a signal describes documents: a short vector, or its heaviest features.

Both are whole numbers, which take a quarter of the memory and give equal documents equal scores.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from lookalike.compiled import read_only
from lookalike.engine.arrays import Array, unit_rows

VECTOR_UNIT = 127
WEIGHT_UNIT = 255
_RANK_BITS = 16


def quantise(vectors: Array) -> Array:
    """Rows of length VECTOR_UNIT, or of zeros."""
    return np.asarray(np.rint(unit_rows(vectors) * VECTOR_UNIT), np.int8)


@dataclass(frozen=True)
class TopFeatures:
    features: Array  # 32-bit hashes, heaviest first; padded with zeros
    weights: Array  # rows of length WEIGHT_UNIT, or of zeros

    @classmethod
    def of(cls, features: Array, values: Array, row_starts: Array, most: int) -> Self:
        """The heaviest of each row of a CSR matrix of up to 32,768 rows."""
        count, sizes = len(row_starts) - 1, np.diff(row_starts)
        rows = np.repeat(np.arange(count), sizes)
        largest = (1 << _RANK_BITS) - 1
        lightness = (largest * (1 - values / values.max(initial=1))).astype(np.int64)
        # One sort of packed integers orders every row's features by falling weight.
        packed = rows << 32 + _RANK_BITS | lightness << 32 | features
        packed.sort()
        ranks = np.arange(len(packed)) - np.repeat(row_starts[:-1], sizes)
        kept = np.flatnonzero(ranks < most)
        packed, cells = packed[kept], rows[kept] * most + ranks[kept]

        top, weights = np.zeros(count * most, np.uint32), np.zeros(count * most, np.float32)
        top[cells] = packed & 0xFFFFFFFF
        weights[cells] = largest - (packed >> 32 & largest)
        scaled = np.rint(unit_rows(weights.reshape(count, most)) * WEIGHT_UNIT)
        return cls(top.reshape(count, most), scaled.astype(np.uint8))

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        features = np.concatenate([part.features for part in parts])
        return cls(features, np.concatenate([part.weights for part in parts]))


class Signals(NamedTuple):
    """`Encodings` as compiled loops take them: an array for each dense or each sparse signal."""

    vectors: tuple[Array, ...]
    features: tuple[Array, ...]
    weights: tuple[Array, ...]


@dataclass(frozen=True)
class Encodings:
    """A row per document for each signal, by the signal's name."""

    dense: dict[str, Array]
    sparse: dict[str, TopFeatures]

    @property
    def vectors(self) -> Array:
        """Those of the words, on which clusters, cells and maps are made."""
        return self.dense["vector"]

    def __or__(self, other: Self) -> Self:
        """With more signals of the same documents."""
        return type(self)(self.dense | other.dense, self.sparse | other.sparse)

    @cached_property
    def signals(self) -> Signals:
        return Signals(
            tuple(read_only(vectors, np.int8) for vectors in self.dense.values()),
            tuple(read_only(top.features, np.uint32) for top in self.sparse.values()),
            tuple(read_only(top.weights, np.uint8) for top in self.sparse.values()),
        )

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        """Without its views, which cannot be pickled."""
        return type(self), (self.dense, self.sparse)

    def held_by(self, row: int) -> tuple[bool, ...]:
        """For each dense and then each sparse signal, whether the row has it."""
        return tuple([any(cells[row * width : (row + 1) * width]) for cells, width in self._cells])

    @cached_property
    def _cells(self) -> list[tuple[memoryview, int]]:
        """A query reads these several times as quickly as arrays."""
        matrices = (*self.signals.vectors, *self.signals.weights)
        return [(matrix.reshape(-1).data, matrix.shape[1]) for matrix in matrices]

    @classmethod
    def of(cls, encoded: dict[str, Array | TopFeatures]) -> Self:
        dense = {name: each for name, each in encoded.items() if isinstance(each, np.ndarray)}
        sparse = {name: each for name, each in encoded.items() if isinstance(each, TopFeatures)}
        return cls(dense, sparse)

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        first = parts[0]
        if len(parts) == 1:
            return first
        return cls(
            {name: np.concatenate([part.dense[name] for part in parts]) for name in first.dense},
            {
                name: TopFeatures.stack([part.sparse[name] for part in parts])
                for name in first.sparse
            },
        )
