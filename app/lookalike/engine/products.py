"""Sparse rows times a dense matrix. It sums in SciPy's order, in about two thirds of its time."""

import numpy as np

from lookalike.compiled import compiled, read_only
from lookalike.engine.arrays import Array, Sparse


def times(rows: Sparse, dense: Array) -> Array:
    """`rows @ dense` in float32, for rows in CSR form."""
    product = np.zeros((rows.shape[0], dense.shape[1]), np.float32)
    starts, columns = read_only(rows.indptr, np.int64), read_only(rows.indices, np.int32)
    values, dense = read_only(rows.data, np.float32), read_only(dense, np.float32)
    _add_rows(starts, columns.view(np.uint32), values, dense, product)
    return product


@compiled
def _add_rows(starts: Array, columns: Array, values: Array, dense: Array, product: Array) -> None:
    for row in range(len(product)):
        rest = starts[row + 1] - (starts[row + 1] - starts[row]) % 4
        # The time goes in waiting for memory, so four dense rows are fetched side by side.
        for at in range(starts[row], rest, 4):
            a, b, c, d = values[at], values[at + 1], values[at + 2], values[at + 3]
            p, q, r, s = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
            for i in range(dense.shape[1]):
                two = product[row, i] + a * dense[p, i] + b * dense[q, i]
                product[row, i] = two + c * dense[r, i] + d * dense[s, i]
        for at in range(rest, starts[row + 1]):
            a, p = values[at], columns[at]
            for i in range(dense.shape[1]):
                product[row, i] += a * dense[p, i]
