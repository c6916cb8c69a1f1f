"""Array types and the few operations that the whole model shares."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from mmap import mmap
from typing import IO, Any, Self, TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from lookalike.compiled import join_runs
from lookalike.paging import release

Array = NDArray[Any]
Sparse = Any  # a SciPy CSR array; SciPy ships no types

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

CHUNK_ROWS = 5000
_ALIGNMENT = 64
_WRITTEN_BYTES = 1 << 25  # at a time


def unit_rows(matrix: Array) -> Array:
    """Rows of length 1; a row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("...i,...i->...", matrix, matrix))[..., None]
    return np.asarray(matrix / np.maximum(lengths, 1e-12))


def find(wanted: Array, within: Array) -> Array:
    """The position of each wanted value in a sorted array, or -1."""
    if not len(within):
        return np.full(len(wanted), -1)
    positions = np.minimum(np.searchsorted(within, wanted), len(within) - 1)
    return np.where(within[positions] == wanted, positions, -1)


def find_sorted(wanted: Array, within: Array) -> Array:
    """As `find`, for two sorted sets, of which the shorter is looked up in the longer."""
    if len(wanted) <= len(within):
        return find(wanted, within).astype(np.int32)
    positions, backwards = np.full(len(wanted), -1, np.int32), find(within, wanted)
    positions[backwards[backwards >= 0]] = np.flatnonzero(backwards >= 0)
    return positions


def turns_of(groups: Array) -> Array:
    """For each entry, how many earlier entries are of the same group."""
    order = np.argsort(groups, kind="stable")
    turns = np.empty(len(groups), int)
    turns[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return turns


def spans(starts: Array, sizes: Array) -> Array:
    """The ranges of these starts and sizes, one after the other."""
    shifts = starts - (np.cumsum(sizes) - sizes)
    return np.asarray(np.repeat(shifts, sizes) + np.arange(sizes.sum()))


def join_rows(parts: Sequence[Array], rows: Array) -> Array:
    """The chosen rows of the parts, as if these were stacked."""
    shape = parts[0].shape[1:]
    bounds = [np.arange(len(part) + 1) * math.prod(shape) for part in parts]
    joined, _ = join_runs((part.reshape(-1) for part in parts), bounds, rows, parts[0].dtype)
    return joined.reshape(len(rows), *shape)


def write_arrays(file: IO[bytes], arrays: Iterable[Array]) -> None:
    """Their bytes alone, with which the file must end."""
    for array in arrays:
        file.write(bytes(-file.tell() % _ALIGNMENT))
        raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        for start in range(0, len(raw), _WRITTEN_BYTES):
            file.write(raw[start : start + _WRITTEN_BYTES].data)
            release(array)
    file.write(bytes(-file.tell() % _ALIGNMENT))


def view_arrays(
    content: bytes | mmap, shapes: Sequence[tuple[np.dtype[Any], tuple[int, ...]]]
) -> list[Array]:
    """The arrays that `write_arrays` put in a file, given their types and shapes."""
    arrays, end = [], len(content)
    for dtype, shape in reversed(shapes):
        size = dtype.itemsize * math.prod(shape)
        end -= size + -size % _ALIGNMENT
        arrays.append(np.ndarray(shape, dtype, content, end))
    return arrays[::-1]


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

    @classmethod
    def join(cls, parts: Sequence[Self], rows: Array) -> Self:
        """The chosen rows of the parts, as if these were stacked."""
        offsets = [part.offsets for part in parts]
        return cls(*join_runs((part.buffer for part in parts), offsets, rows, np.uint8))

    @classmethod
    def blank(cls, rows: int) -> Self:
        return cls(np.zeros(0, np.uint8), np.zeros(rows + 1, np.int64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> bytes:
        buffer, offsets = self._views
        return bytes(buffer[offsets[row] : offsets[row + 1]])

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        """Indexing these is twice as quick as indexing arrays."""
        return self.buffer.data, self.offsets.data

    def __getstate__(self) -> dict[str, Array]:
        return {"buffer": self.buffer, "offsets": self.offsets}

    def order(self) -> Array:
        """The rows, sorted by their strings."""
        return np.array(sorted(range(len(self)), key=self.unpack().__getitem__), np.int32)

    def unpack(self) -> list[bytes]:
        buffer, offsets = self.buffer.tobytes(), self.offsets.tolist()
        return [buffer[start:end] for start, end in pairwise(offsets)]


def commonest(uses: Array, eligible: Array, most: int) -> Array:
    """The columns of the most used among the eligible words, in rising order."""
    columns = np.flatnonzero(eligible)
    return np.sort(columns[np.argsort(-uses[columns], kind="stable")[:most]])
