"""Array types and the few operations that the whole model shares."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

Array = NDArray[Any]
Sparse = Any  # a SciPy CSR array; SciPy ships no types

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

CHUNK_ROWS = 5000


def unit_rows(matrix: Array) -> Array:
    """Rows of length 1; a row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("...i,...i->...", matrix, matrix))[..., None]
    return np.asarray(matrix / np.maximum(lengths, 1e-12))


def find(wanted: Array, within: Array) -> Array:
    """The place of each wanted value in a sorted array, or -1."""
    if not len(within):
        return np.full(len(wanted), -1)
    places = np.minimum(np.searchsorted(within, wanted), len(within) - 1)
    return np.where(within[places] == wanted, places, -1)


def find_sorted(wanted: Array, within: Array) -> Array:
    """As `find`, where both are sorted and without repeats, so that the shorter can be looked up in the longer."""
    if len(wanted) <= len(within):
        return find(wanted, within).astype(np.int32)
    places, backwards = np.full(len(wanted), -1, np.int32), find(within, wanted)
    places[backwards[backwards >= 0]] = np.flatnonzero(backwards >= 0)
    return places


def turns_of(groups: Array) -> Array:
    """For each entry, how many earlier entries are of the same group."""
    order = np.argsort(groups, kind="stable")
    turns = np.empty(len(groups), int)
    turns[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return turns


def row_chunks(rows: int) -> list[slice]:
    return [
        slice(start, min(start + CHUNK_ROWS, rows)) for start in range(0, max(rows, 1), CHUNK_ROWS)
    ]


def map_chunks(work: Callable[[Chunk], Result], chunks: Iterable[Chunk]) -> list[Result]:
    """One after the other, unless the caller has chosen a joblib backend: threads, or Dask."""
    results: list[Result] = Parallel(batch_size=1)(delayed(work)(chunk) for chunk in chunks)
    return results


@dataclass(frozen=True)
class Strings:
    """Byte strings in one buffer, which can be memory-mapped and shared."""

    buffer: Array
    offsets: Array

    @classmethod
    def pack(cls, strings: Sequence[bytes]) -> Self:
        return cls(np.frombuffer(b"".join(strings), np.uint8), np.cumsum([0, *map(len, strings)]))

    def __getitem__(self, row: int) -> bytes:
        return self.buffer[self.offsets.item(row) : self.offsets.item(row + 1)].tobytes()

    def unpack(self) -> list[bytes]:
        buffer, offsets = self.buffer.tobytes(), self.offsets.tolist()
        return [buffer[start:end] for start, end in pairwise(offsets)]


def commonest(uses: Array, eligible: Array, most: int) -> Array:
    """The columns of the most used among the eligible words, in rising order."""
    columns = np.flatnonzero(eligible)
    return np.sort(columns[np.argsort(-uses[columns], kind="stable")[:most]])
