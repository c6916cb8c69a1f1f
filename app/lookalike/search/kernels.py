"""The inner loops of a query, compiled by Numba. They know arrays, and nothing of ads.

`estimates` has an entry per row of a part, and is all zeros between queries. `rows` lists the
`count` rows whose entry is not zero, so that only those need to be read and cleared.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from lookalike.compiled import Loop, compiled
from lookalike.engine.arrays import Array

_TOUCHED = 1e-9
_ROW_MASK = (1 << 24) - 1
_READS_PER_PASSING_POSTING = 16
_BINS = 512
_CHUNK = 256
_SLOT_BITS = 12
_LINE_BYTES = 64
_ROWS_AHEAD = 4

_inlined = njit(inline="always")


def _compiled(loop: Loop) -> Loop:
    """They keep the interpreter's lock: winning it back would take longer than they do."""
    return compiled(loop, fastmath=True, nogil=False)


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    """Ask for a line of memory. Rows lie far apart, and waiting for each is most of the cost."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, whole = cgutils.voidptr_t, ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, whole, whole, whole])
        declare: Any = cgutils.get_or_insert_function
        prefetch = declare(builder.module, kind, "llvm.prefetch.p0")
        builder.call(prefetch, [builder.inttoptr(arguments[0], pointer), *map(whole, (0, 3, 1))])

    return types.void(types.uintp), build


@_inlined
def _prefetch_row(matrix: Array, row: int) -> None:
    start = np.uintp(matrix.ctypes.data) + np.uintp(row) * np.uintp(matrix.strides[0])
    for offset in range(0, matrix.strides[0], _LINE_BYTES):
        _prefetch(start + np.uintp(offset))  # type: ignore[call-arg]  # Numba adds the first.


@_inlined
def _dot(vectors: Array, row: int, vector: Array) -> Any:
    """Both are of length 127, so the product fits in 16 bits, which doubles the speed."""
    total = np.int16(0)
    for axis in range(len(vector)):
        total = np.int16(total + np.int16(vectors[row, axis]) * np.int16(vector[axis]))
    return total


@_inlined
def _fill_factors(factors: Array, rows: Array, classes: Array, table: Array) -> None:
    """The rows are the inner loop, since a short one over the preferences is slower."""
    factors[:] = 1
    for preference in range(classes.shape[1]):
        for position in range(len(rows)):
            factors[position] *= table[classes[rows[position], preference]]


@_compiled
def add_dots(totals: Array, vectors: Array, vector: Array, scale: float) -> None:
    """To each total, the scaled product of its row with the vector."""
    for row in range(len(totals)):
        totals[row] += scale * _dot(vectors, row, vector)


@_compiled
def touch_nearest_cells(
    estimates: Array,
    rows: Array,
    cell_likeness: Array,
    cell_starts: Array,
    passing: Array,
    budget: int,
) -> int:
    """List the passing rows of the likest cells, until `budget` are in. Returns the count."""
    # A counting sort, by likeness from 1 down to -1.
    bins = np.empty(len(cell_likeness), np.uint32)
    ends = np.zeros(_BINS + 1, np.uint32)
    for cell, likeness in enumerate(cell_likeness):
        bins[cell] = min(max(int((1 - likeness) * _BINS / 2), 0), _BINS - 1)
        ends[bins[cell] + 1] += 1
    for position in range(_BINS):
        ends[position + 1] += ends[position]
    order = np.empty(len(cell_likeness), np.uint32)
    for index, own in enumerate(bins):
        order[ends[own]] = index
        ends[own] += 1

    count = np.uint64(0)
    for likest in order:
        for row in range(np.uint64(cell_starts[likest]), np.uint64(cell_starts[likest + 1])):
            if passing[row]:
                estimates[row] = _TOUCHED
                rows[count] = row
                count += np.uint64(1)
        if count >= np.uint64(budget):
            break
    return int(np.int64(count))


@_compiled
def add_postings(
    estimates: Array,
    rows: Array,
    count: int,
    features: Array,
    weights: Array,
    posted: Array,
    starts: Array,
    entries: Array,
    passing: Array,
    scale: float,
    budget: int,
) -> int:
    """Add the products of a seed's weights with the heaviest entries of its features' postings.

    Each feature gets a share of the budget by its squared weight, and passes on what it leaves.
    """
    found = np.searchsorted(posted, features)
    unspent_weight = 0.0
    for weight in weights:
        unspent_weight += float(weight) ** 2
    listed = np.uint64(count)
    for position in range(len(features) - 1, -1, -1):
        weight, at = float(weights[position]), found[position]
        allowance = int(budget * weight**2 / max(unspent_weight, 1))
        unspent_weight -= weight**2
        if not allowance or at == len(posted) or posted[at] != features[position]:
            continue
        end = min(starts[at + 1], starts[at] + allowance * _READS_PER_PASSING_POSTING)
        step, spent = np.float32(scale * weight), 0
        for entry in entries[starts[at] : end]:
            row = np.uint32(entry & _ROW_MASK)
            if passing[row]:
                rows[listed] = row
                listed += np.uint64(estimates[row] == 0)
                estimates[row] += step * np.float32(255 - (entry >> 24))
                spent += 1
                if spent == allowance:
                    break
        budget -= spent
    return int(np.int64(listed))


@_compiled
def take_best(
    estimates: Array,
    rows: Array,
    count: int,
    matrices: tuple[Array, ...],
    vectors: Array,
    scales: Array,
    headroom: float,
    classes: Array,
    table: Array,
    least: float,
    most: int,
) -> Array:
    """About `most` rows with the best estimates, vectors included, times their factors.

    `vectors` holds the seed's vector for each matrix, one after the other. A row's vectors are
    only read if adding `headroom` would put it among the best so far. Clears the estimates.
    """
    histogram = np.zeros(_BINS, np.int32)
    kept_rows, kept_bins = np.empty(count + 1, np.uint32), np.empty(count + 1, np.uint32)
    kept, bar, above_bar = 0, 1, 0
    chunk_rows = np.empty(_CHUNK + 1, np.uint32)
    sums, factors = np.empty(_CHUNK + 1, np.float32), np.empty(_CHUNK + 1, np.float32)
    for start in range(0, count, _CHUNK):
        needed = np.float32(0.2 * (bar - 1) / (_BINS - bar))  # the least score of the bar's bin
        hopeful = np.uint64(0)
        chunk = rows[start : min(start + _CHUNK, count)]
        _fill_factors(factors, chunk, classes, table)
        for position, row in enumerate(chunk):
            estimate, factor = estimates[row], factors[position]
            estimates[row] = 0
            chunk_rows[hopeful], sums[hopeful], factors[hopeful] = row, estimate, factor
            hopeful += np.uint64(factor * (estimate + np.float32(headroom)) >= needed)

        offset = 0
        for number in range(len(scales)):
            matrix, scale = matrices[number], np.float32(scales[number])
            vector = vectors[offset : offset + matrix.shape[1]]
            offset += len(vector)
            for row in chunk_rows[:hopeful]:
                _prefetch_row(matrix, row)
            for position in range(hopeful):
                product = _dot(matrix, chunk_rows[position], vector)
                sums[position] += scale * np.float32(max(product, 0))

        for position in range(hopeful):
            score = sums[position] * factors[position]
            if score >= needed and sums[position] > least:
                found = min(int(score / (score + 0.2) * (_BINS - 1)) + 1, _BINS - 1)
                kept_rows[kept], kept_bins[kept] = chunk_rows[position], found
                kept += 1
                histogram[found] += 1
                above_bar += found >= bar
        while bar < _BINS - 1 and above_bar - histogram[bar] >= most:
            above_bar -= histogram[bar]
            bar += 1
    return kept_rows[:kept][kept_bins[:kept] >= bar]


@_compiled
def add_vector_likeness(
    sums: Array, rows: Array, vectors: Array, vector: Array, share: float, unit: float
) -> None:
    """Add share × cosine to the first row of `sums`, and the share to the second."""
    for position, row in enumerate(rows):
        product = _dot(vectors, row, vector)
        if product != 0 or vectors[row].any():
            sums[0, position] += share * max(product, 0) / unit
            sums[1, position] += share


@_inlined
def _slot(feature: Any, multiplier: Any) -> Any:
    return np.uint32(np.uint32(feature * multiplier) >> np.uint32(32 - _SLOT_BITS))


@_compiled
def _lay_out(features: Array, weights: Array) -> tuple[Array, Any]:
    """A hash table of features with their weights in the lowest byte, and its multiplier.

    Multipliers are tried until no two features share a slot, so that a look-up has no branch.
    """
    multiplier = np.uint32(0x9E3779B1)
    for _ in range(200):
        slots, clashes = np.zeros(1 << _SLOT_BITS, np.uint32), 0
        multiplier = np.uint32(multiplier * np.uint32(0x2C9277B5))
        for position in range(len(features) - 1, -1, -1):
            feature = features[position]
            if weights[position]:
                slot = _slot(feature, multiplier)
                # A feature may stand twice, and then its heavier entry holds.
                clashes += slots[slot] != 0 and not (features[position + 1 :] == feature).any()
                slots[slot] = feature >> 8 << 8 | weights[position]
        if not clashes:
            break
    return slots, multiplier


@_compiled
def add_feature_likeness(
    sums: Array,
    rows: Array,
    features: Array,
    weights: Array,
    seed_features: Array,
    seed_weights: Array,
    kind_bits: int,
    share: float,
    unit: float,
) -> Array:
    """As `add_vector_likeness`, for top features.

    Returns, in two rows, how many features each shares, and how many of them have no `kind_bits`.
    """
    slots, multiplier = _lay_out(seed_features, seed_weights)
    shared = np.zeros((2, len(rows)), np.uint32)
    for position, row in enumerate(rows):
        ahead = rows[min(position + _ROWS_AHEAD, len(rows) - 1)]
        _prefetch_row(features, ahead)
        _prefetch_row(weights, ahead)
        product, matches = np.uint32(0), np.uint32(0)
        for column in range(features.shape[1]):
            feature = features[row, column]
            entry = slots[_slot(feature, multiplier)]
            is_match = np.uint32(np.uint32(entry ^ feature) < np.uint32(256))
            added = np.uint32(is_match * np.uint32(entry & 255) * np.uint32(weights[row, column]))
            product = np.uint32(product + added)
            # Both counts share a number, one in each half.
            counts = np.uint32(0x10001 if feature & np.uint32(kind_bits) == 0 else 1)
            matches = np.uint32(matches + np.uint32(added != 0) * counts)
        shared[0, position], shared[1, position] = matches & 0xFFFF, matches >> 16
        if weights[row, 0]:
            sums[0, position] += share * product / unit
            sums[1, position] += share
    return shared


@_compiled
def mean_likeness(sums: Array) -> Array:
    """At most 1, which rounding could pass."""
    means = np.empty(sums.shape[1])
    for position in range(len(means)):
        means[position] = min(sums[0, position] / max(sums[1, position], 1e-9), 1.0)
    return means


@_compiled
def factors_at(rows: Array, classes: Array, table: Array) -> Array:
    """The product of the preferences' factors for each row."""
    factors = np.empty(len(rows), np.float32)
    _fill_factors(factors, rows, classes, table)
    return factors.astype(np.float64)
