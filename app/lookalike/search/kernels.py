"""The inner loops of a query, compiled by Numba. They know arrays, and nothing of ads.

They share one file because Numba's cache notices a change only in a loop's own file. A seed is a
row of some `Signals`, and `shares` has an entry for each dense signal and then each sparse one.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lookalike.compiled import inlined_loop, inner_loop, query_loop
from lookalike.engine.arrays import Array
from lookalike.engine.encodings import VECTOR_UNIT, WEIGHT_UNIT, Signals

Arrays = tuple[Array, ...]

_VECTOR_SQUARE = float(VECTOR_UNIT**2)
_WEIGHT_SQUARE = float(WEIGHT_UNIT**2)
_MILLIONTHS = 1e6
_ROW_MASK = (1 << 24) - 1
_READS_PER_PASSING_POSTING = 16
_BINS = 512
_INFINITY_BITS = 0x7F800000
_SLOT_BITS = 12
_LINE_BYTES = 64
_ROWS_AHEAD = 16
_FEATURES_AHEAD = 4


class Lookups(NamedTuple):
    """What finds a part's rows without reading them all."""

    centres: Arrays  # of the cells, for each dense signal
    cell_starts: Array
    cells: Array  # of each row
    posted: Arrays  # the `Postings` of each sparse signal
    starts: Arrays
    entries: Arrays
    # Clearing new ones would cost as much as a search. The interpreter's lock guards them.
    estimates: Array  # of each row, and all zeros between queries
    listed: Array  # room for every row and one more
    scores: Array  # as much, for the rough scores of those


class Budget(NamedTuple):
    """How far one round looks. `Candidates` explains the numbers."""

    scanned_rows: int
    postings: int
    posted_rows: int
    shortlist: int
    pool: int
    vector_stress: float
    least_estimate: float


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


@inlined_loop
def _prefetch_row(matrix: Array, row: int) -> None:
    start = np.uintp(matrix.ctypes.data) + np.uintp(row) * np.uintp(matrix.strides[0])
    for offset in range(0, matrix.strides[0], _LINE_BYTES):
        _prefetch(start + np.uintp(offset))  # type: ignore[call-arg]  # Numba adds the first.


@inlined_loop
def _dot(vectors: Array, row: int, vector: Array) -> Any:
    """Both are of length 127, so the product fits in 16 bits, which doubles the speed."""
    total = np.int16(0)
    for axis in range(len(vector)):
        total = np.int16(total + np.int16(vectors[row, axis]) * np.int16(vector[axis]))
    return total


@inlined_loop
def _factor(classes: Array, row: int, tables: Arrays) -> Any:
    factor = np.float32(1)
    for preference in range(len(tables)):
        factor *= tables[preference][classes[row, preference]]
    return factor


@query_loop
def related_rows(
    signals: Signals,
    lookups: Lookups,
    seed: Signals,
    seed_row: int,
    shares: Array,
    passing: Array,
    classes: Array,
    tables: Arrays,
    budget: Budget,
    least: float,
    cuts: Array,
) -> tuple[Array, Array, Array]:
    """The scores, similarities and rows of the best candidates that are at least this alike.

    `cuts` has the least rough scores of the shortlist and of the pool. They are raised if more
    rows reach them than the budget allows.
    """
    if len(passing) <= budget.pool:
        count = 0
        for row in range(len(passing)):
            lookups.listed[count] = row
            count += passing[row]
        rows = lookups.listed[:count]
    else:
        rows = _candidates(
            signals, lookups, seed, seed_row, shares, passing, classes, tables, budget, least, cuts
        )
    likeness = _similarities(signals, rows, seed, seed_row, shares)
    scores, related, count = np.empty(len(rows)), np.empty(len(rows), np.uint32), 0
    for position, row in enumerate(rows):
        similarity = np.rint(likeness[position] * _MILLIONTHS) / _MILLIONTHS
        score = np.rint(similarity * _factor(classes, row, tables) * _MILLIONTHS) / _MILLIONTHS
        scores[count], likeness[count], related[count] = score, similarity, row
        count += similarity >= least
    return scores[:count], likeness[:count], related[:count]


@inner_loop
def _candidates(
    signals: Signals,
    lookups: Lookups,
    seed: Signals,
    seed_row: int,
    shares: Array,
    passing: Array,
    classes: Array,
    tables: Arrays,
    budget: Budget,
    least: float,
    cuts: Array,
) -> Array:
    """Rows of the seed's postings and nearest cells, sifted twice by a rough score.

    The first takes a row's vectors to be its cell's, and so spares reading most of them.
    """
    dense, count = len(signals.vectors), 0
    for number in range(len(signals.features)):
        share = shares[dense + number]
        features, weights = seed.features[number][seed_row], seed.weights[number][seed_row]
        count = _add_postings(
            lookups, number, count, features, weights, passing, share, int(budget.postings * share)
        )
    cell_likeness = np.zeros(len(lookups.cell_starts) - 1, np.float32)
    for number in range(dense):
        vector, scale = seed.vectors[number][seed_row], shares[number] / _VECTOR_SQUARE
        centres = lookups.centres[number]
        for cell in range(len(cell_likeness)):
            cell_likeness[cell] += np.float32(scale) * np.float32(_dot(centres, cell, vector))

    posted, estimates, scores = lookups.listed[:count].copy(), lookups.estimates, lookups.scores
    count = _first_scores(lookups, posted, cell_likeness, passing, classes, tables, budget)
    rows = _sifted(lookups.listed[:count], scores, budget.shortlist, cuts[:1])

    for position, row in enumerate(rows):
        scores[position] = estimates[row]
    for row in posted:
        estimates[row] = 0
    hopeless = np.float32(least * budget.least_estimate)
    for number in range(dense):
        vectors, vector = signals.vectors[number], seed.vectors[number][seed_row]
        scale = np.float32(budget.vector_stress * shares[number] / _VECTOR_SQUARE)
        for position, row in enumerate(rows):
            _prefetch_row(vectors, rows[min(position + _ROWS_AHEAD, len(rows) - 1)])
            scores[position] += scale * np.float32(max(_dot(vectors, row, vector), 0))
    for position, row in enumerate(rows):
        score = scores[position] * _factor(classes, row, tables)
        scores[position] = score if scores[position] > hopeless else np.float32(-1)
    return _sifted(rows, scores, budget.pool, cuts[1:])


@inner_loop
def _first_scores(
    lookups: Lookups,
    posted: Array,
    cell_likeness: Array,
    passing: Array,
    classes: Array,
    tables: Arrays,
    budget: Budget,
) -> int:
    """List and score the passing rows of the likest cells, and then the likest other `posted`."""
    estimates, cells, starts = lookups.estimates, lookups.cells, lookups.cell_starts
    rows, scores, listed = lookups.listed, lookups.scores, np.uint64(0)
    is_scanned = np.zeros(len(cell_likeness), np.bool_)
    for cell in _likest_first(cell_likeness):
        likeness = cell_likeness[cell] = max(cell_likeness[cell], np.float32(0))
        if listed >= np.uint64(budget.scanned_rows):
            continue
        is_scanned[cell] = True
        for row in range(np.uint64(starts[cell]), np.uint64(starts[cell + 1])):
            if passing[row]:
                rows[listed] = row
                scores[listed] = _factor(classes, row, tables) * (estimates[row] + likeness)
                listed += np.uint64(1)

    # The others lie far apart, which makes their factors dear, so they are sifted without first.
    others, scores, found = rows[listed:], scores[listed:], np.uint64(0)
    for row in posted:
        cell = cells[row]
        others[found], scores[found] = row, estimates[row] + cell_likeness[cell]
        found += np.uint64(not is_scanned[cell])
    others = _sifted(others[:found], scores, budget.posted_rows, np.zeros(1, np.float32))
    for position, row in enumerate(others):
        _prefetch_row(classes, others[min(position + _ROWS_AHEAD, len(others) - 1)])
        likeness = cell_likeness[cells[row]]
        scores[position] = _factor(classes, row, tables) * (estimates[row] + likeness)
    return int(np.int64(listed)) + len(others)


@inner_loop
def _add_postings(
    lookups: Lookups,
    number: int,
    count: int,
    features: Array,
    weights: Array,
    passing: Array,
    share: float,
    budget: int,
) -> int:
    """Add the products of a seed's weights with the heaviest entries of its features' postings.

    Each feature gets a share of the budget by its squared weight, and passes on what it leaves.
    The rows join the `count` that are listed, and the new count comes back.
    """
    posted, starts = lookups.posted[number], lookups.starts[number]
    entries, estimates, rows = lookups.entries[number], lookups.estimates, lookups.listed
    if not len(posted):
        return count
    # The binary searches go in step, so that they wait for memory together.
    found, span = np.zeros(len(features), np.uint32), len(posted)
    while span > 1:
        half = np.uint32(span // 2)
        for position, feature in enumerate(features):
            found[position] += half * np.uint32(posted[found[position] + half] <= feature)
        span -= span // 2
    unspent_weight = 0.0
    for position, at in enumerate(found):
        unspent_weight += float(weights[position]) ** 2
        _prefetch_row(entries, starts[at])

    listed = np.uint64(count)
    for position in range(len(features) - 1, -1, -1):
        weight, at = float(weights[position]), found[position]
        allowance = int(budget * weight**2 / max(unspent_weight, 1))
        unspent_weight -= weight**2
        if not allowance or posted[at] != features[position]:
            continue
        end = min(starts[at + 1], starts[at] + allowance * _READS_PER_PASSING_POSTING)
        step, spent = np.float32(share * weight / _WEIGHT_SQUARE), 0
        for place in range(np.uint64(starts[at]), np.uint64(end)):
            entry = entries[place]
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


@inner_loop
def _likest_first(cell_likeness: Array) -> Array:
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
    return order


@inner_loop
def _sifted(rows: Array, scores: Array, most: int, cut: Array) -> Array:
    """The rows whose scores reach `cut[0]`, which first rises until `most` or a few more do.

    Counting is so quick that bisection beats selecting. Positive floats order as their bits do.
    """
    bits, cut_bits = scores.view(np.int32), cut.view(np.int32)
    middle, low, high = np.int64(cut_bits[0]), np.int64(cut_bits[0]), np.int64(_INFINITY_BITS)
    while high - low > 1:
        reaching, bar = np.int32(0), np.int32(middle)
        for position in range(len(rows)):
            reaching = np.int32(reaching + np.int32(bits[position] >= bar))
        if reaching < most:
            high = middle
        else:
            low = middle
            if reaching <= most + most // 16:
                break
        middle = (low + high) // 2
    cut_bits[0], kept = low, np.uint64(0)
    for position in range(len(rows)):
        rows[kept] = rows[position]
        kept += np.uint64(bits[position] >= low)
    return rows[:kept]


@query_loop
def similarities(
    signals: Signals, rows: Array, seed: Signals, seed_row: int, shares: Array
) -> Array:
    return _similarities(signals, rows, seed, seed_row, shares)


@inner_loop
def _similarities(
    signals: Signals, rows: Array, seed: Signals, seed_row: int, shares: Array
) -> Array:
    """The weighted means of the cosines. A signal that a row lacks leaves its share to the rest."""
    sums, held = np.zeros(len(rows)), np.zeros(len(rows))
    dense = len(signals.vectors)
    for number in range(dense):
        vectors, vector = signals.vectors[number], seed.vectors[number][seed_row]
        for position, row in enumerate(rows):
            product = _dot(vectors, row, vector)
            if product != 0 or _dot(vectors, row, vectors[row]) != 0:
                sums[position] += shares[number] * max(product, 0) / _VECTOR_SQUARE
                held[position] += shares[number]
    for number in range(len(signals.features)):
        features, weights = signals.features[number], signals.weights[number]
        share = shares[dense + number]
        products = _feature_products(
            features, weights, rows, seed.features[number][seed_row], seed.weights[number][seed_row]
        )
        for position, row in enumerate(rows):
            if weights[row, 0]:
                sums[position] += share * products[position] / _WEIGHT_SQUARE
                held[position] += share
    for position in range(len(rows)):
        sums[position] = min(
            sums[position] / max(held[position], 1e-9), 1.0
        )  # Rounding can pass 1.
    return sums


@inlined_loop
def _slot(feature: Any, multiplier: Any) -> Any:
    return np.uint32(np.uint32(feature * multiplier) >> np.uint32(32 - _SLOT_BITS))


@inner_loop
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
                clashes += slots[slot] != 0 and slots[slot] >> 8 != feature >> 8
                slots[slot] = feature >> 8 << 8 | weights[position]
        if not clashes:
            break
    return slots, multiplier


@inner_loop
def _feature_products(
    features: Array, weights: Array, rows: Array, seed_features: Array, seed_weights: Array
) -> Array:
    """For each row, the sum over the features that it shares with the seed of weight × weight."""
    slots, multiplier = _lay_out(seed_features, seed_weights)
    products = np.empty(len(rows), np.uint32)
    for position, row in enumerate(rows):
        ahead = rows[min(position + _FEATURES_AHEAD, len(rows) - 1)]
        _prefetch_row(features, ahead)
        _prefetch_row(weights, ahead)
        product = np.uint32(0)
        for column in range(features.shape[1]):
            feature = features[row, column]
            entry = slots[_slot(feature, multiplier)]
            is_match = np.uint32(np.uint32(entry ^ feature) < np.uint32(256))
            added = np.uint32(is_match * np.uint32(entry & 255) * np.uint32(weights[row, column]))
            product = np.uint32(product + added)
        products[position] = product
    return products


@query_loop
def factors_at(rows: Array, classes: Array, tables: Arrays) -> Array:
    """The product of the preferences' factors for each row."""
    factors = np.empty(len(rows))
    for position, row in enumerate(rows):
        factors[position] = _factor(classes, row, tables)
    return factors


@query_loop
def fill_nearness(
    nearness: Array, origins: Array, points: Array, owners: Array, half: float, least: float
) -> None:
    """For each site, 1 / (1 + (d / half)²), with d between the nearest origin and point.

    `points` is axes × points: the first of each site in order, and then the others, whose sites
    are the `owners`. A distance under `least` counts as none.
    """
    squares = np.full(points.shape[1], np.inf, np.float32)
    xs, ys, zs = points[0], points[1], points[2]
    for origin in origins:
        x, y, z = origin[0], origin[1], origin[2]
        for at in range(len(squares)):
            across, along, up = xs[at] - x, ys[at] - y, zs[at] - z
            square = across * across + along * along + up * up
            squares[at] = square if square < squares[at] else squares[at]
    firsts, others = squares[: len(squares) - len(owners)], squares[len(squares) - len(owners) :]
    for at, owner in enumerate(owners):
        firsts[owner] = others[at] if others[at] < firsts[owner] else firsts[owner]
    scale, bar, one = np.float32(1 / half**2), np.float32(least**2), np.float32(1)
    for site in range(len(firsts)):
        nearness[site] = one / (one + scale * firsts[site]) if firsts[site] >= bar else one
