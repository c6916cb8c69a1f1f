"""Products of sparse rows in CSR form. They sum in SciPy's order, in less time."""

import numpy as np

from lookalike.compiled import compiled, read_only
from lookalike.engine.arrays import Array, Sparse


def times(rows: Sparse, dense: Array) -> Array:
    """`rows @ dense` in float32."""
    product = np.zeros((rows.shape[0], dense.shape[1]), np.float32)
    _add_rows(*_arrays_of(rows), read_only(dense, np.float32), product)
    return product


def squared_lengths(rows: Sparse, other: Sparse) -> Array:
    """Of each row of `rows @ other`, which is never held whole."""
    squares, sums = np.zeros(rows.shape[0]), np.zeros(other.shape[1], np.float32)
    _add_squares(_arrays_of(rows), _arrays_of(other), sums, squares)
    return squares


def _arrays_of(rows: Sparse) -> tuple[Array, Array, Array]:
    columns = read_only(rows.indices, np.int32).view(np.uint32)
    return read_only(rows.indptr, np.int64), columns, read_only(rows.data, np.float32)


@compiled
def _add_squares(
    rows: tuple[Array, Array, Array], other: tuple[Array, Array, Array], sums: Array, squares: Array
) -> None:
    starts, columns, values = rows
    other_starts, other_columns, other_values = other
    for row in range(len(squares)):
        for at in range(starts[row], starts[row + 1]):
            for entry in range(other_starts[columns[at]], other_starts[columns[at] + 1]):
                sums[other_columns[entry]] += values[at] * other_values[entry]
        # The same walk again finds each sum, and clears it for the next row.
        for at in range(starts[row], starts[row + 1]):
            for entry in range(other_starts[columns[at]], other_starts[columns[at] + 1]):
                squares[row] += sums[other_columns[entry]] * sums[other_columns[entry]]
                sums[other_columns[entry]] = 0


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
