"""The inner loops of a query, compiled by Numba. They know arrays, and nothing of ads.

`estimates` has an entry per row of a segment, and is all zeros between queries. `rows` lists the
`count` rows whose entry is not zero, so that only those need to be read and cleared.
"""

import numpy as np
from numba import njit

from lookalike.engine.arrays import Array

_TOUCHED = 1e-9
_SLOTS = 2048  # of the hash table of a seed's features
_ROW_MASK = (1 << 24) - 1
_READS_PER_PASSING_POSTING = 16

compiled = njit(cache=True, fastmath=True, error_model="numpy")
inlined = njit(inline="always")


@inlined
def _dot(vectors: Array, row: int, vector: Array) -> int:
    total = np.int32(0)
    for axis in range(len(vector)):
        total = np.int32(total + np.int32(vectors[row, axis]) * np.int32(vector[axis]))
    return total  # type: ignore[return-value]


@inlined
def _factor(classes: Array, row: int, table: Array) -> float:
    factor = np.float32(1)
    for preference in range(classes.shape[1]):
        factor *= table[classes[row, preference]]
    return factor  # type: ignore[return-value]


@compiled
def add_dots(totals: Array, vectors: Array, vector: Array, scale: float) -> None:
    """To each total, the scaled product of its row with the vector."""
    for row in range(len(totals)):
        totals[row] += scale * _dot(vectors, row, vector)


@compiled
def touch_nearest_cells(
    estimates: Array,
    rows: Array,
    count: int,
    cell_likeness: Array,
    cell_starts: Array,
    passing: Array,
    budget: int,
) -> int:
    """Take in the passing rows of the likest cells, until `budget` are in. Returns the count."""
    taken = 0
    for _ in range(len(cell_likeness)):
        if taken >= budget:
            break
        cell = cell_likeness.argmax()
        cell_likeness[cell] = -1e30
        for row in range(np.uint64(cell_starts[cell]), np.uint64(cell_starts[cell + 1])):
            if passing[row]:
                taken += 1
                if estimates[row] == 0:
                    estimates[row] = _TOUCHED
                    rows[count] = row
                    count += 1
    return count


@compiled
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

    Each feature gets a share of the budget by its squared weight; what one leaves goes to the rest.
    """
    unspent_weight = 0.0
    for weight in weights:
        unspent_weight += float(weight) ** 2
    for position in range(len(features) - 1, -1, -1):
        weight = float(weights[position])
        if weight == 0:
            continue
        allowance = int(budget * weight**2 / unspent_weight)
        unspent_weight -= weight**2
        found = np.searchsorted(posted, features[position])
        if found == len(posted) or posted[found] != features[position]:
            continue
        start = starts[found]
        end = min(starts[found + 1], start + allowance * _READS_PER_PASSING_POSTING)
        spent = 0
        for entry in entries[start:end]:
            row = np.uint32(entry & _ROW_MASK)
            if passing[row]:
                rows[count] = row
                count += estimates[row] == 0
                estimates[row] += scale * weight * (255 - (entry >> 24))
                spent += 1
                if spent == allowance:
                    break
        budget -= spent
    return count


@compiled
def add_dots_at(
    estimates: Array, rows: Array, count: int, vectors: Array, vector: Array, scale: float
) -> None:
    for row in rows[:count]:
        estimates[row] += scale * max(_dot(vectors, row, vector), 0)


@compiled
def take_best(
    estimates: Array, rows: Array, count: int, classes: Array, table: Array, least: float, most: int
) -> Array:
    """The rows with the best estimates times their preferences' factors. Clears the estimates."""
    bins = 1024
    histogram = np.zeros(bins, np.int32)
    ranks = np.empty(count, np.int32)
    for position in range(count):
        row = rows[position]
        estimate = estimates[row]
        estimates[row] = 0
        score = estimate * _factor(classes, row, table)
        rank = int(score / (score + 0.2) * (bins - 1)) + 1 if estimate > least else 0
        ranks[position] = min(rank, bins - 1)
        histogram[ranks[position]] += 1
    bar, total = bins, 0
    while bar > 1 and total < most:
        bar -= 1
        total += histogram[bar]
    best = np.empty(total + 1, np.uint32)
    total = 0
    for position in range(count):
        best[total] = rows[position]
        total += ranks[position] >= bar
    return best[:total]


@compiled
def add_vector_likeness(
    sums: Array, rows: Array, vectors: Array, vector: Array, share: float, unit: float
) -> None:
    """Add share × cosine to the first row of `sums`, and the share to the second."""
    for position, row in enumerate(rows):
        product = _dot(vectors, row, vector)
        if product != 0 or vectors[row].any():
            sums[0, position] += share * max(product, 0) / unit
            sums[1, position] += share


@compiled
def add_feature_likeness(
    sums: Array,
    rows: Array,
    features: Array,
    weights: Array,
    seed_features: Array,
    seed_weights: Array,
    share: float,
    unit: float,
) -> Array:
    """As `add_vector_likeness`, for top features. Returns how many each row shares."""
    shared = np.zeros(len(rows), np.int32)
    slot_features = np.zeros(_SLOTS, np.uint32)
    slot_weights = np.zeros(_SLOTS, np.uint8)
    for position, feature in enumerate(seed_features):
        if seed_weights[position]:
            slot = np.uint32(feature >> 21)
            while slot_weights[slot] and slot_features[slot] != feature:
                slot = np.uint32((slot + 1) & (_SLOTS - 1))
            slot_features[slot] = feature
            slot_weights[slot] = seed_weights[position]
    for position, row in enumerate(rows):
        product = 0
        for column in range(features.shape[1]):
            feature = features[row, column]
            slot = np.uint32(feature >> 21)
            while slot_weights[slot]:
                if slot_features[slot] == feature:
                    product += np.int64(slot_weights[slot]) * np.int64(weights[row, column])
                    shared[position] += 1
                    break
                slot = np.uint32((slot + 1) & (_SLOTS - 1))
        if weights[row, 0]:
            sums[0, position] += share * product / unit
            sums[1, position] += share
    return shared


@compiled
def mean_likeness(sums: Array) -> Array:
    """At most 1, which rounding could pass."""
    means = np.empty(sums.shape[1])
    for position in range(len(means)):
        mean = sums[0, position] / max(sums[1, position], 1e-9)
        means[position] = min(mean, 1.0)
    return means


@compiled
def factors_at(rows: Array, classes: Array, table: Array) -> Array:
    """The product of the preferences' factors for each row."""
    factors = np.empty(len(rows))
    for position, row in enumerate(rows):
        factors[position] = _factor(classes, row, table)
    return factors
