"""Clusters cut into cells of like rows, so that a query scans only the nearest."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lookalike.engine import kmeans
from lookalike.engine.arrays import Array, unit_rows
from lookalike.engine.encodings import Encodings, quantise
from lookalike.paging import release

_TRAINING_ROWS_PER_CELL = 50
_ROUNDS = 8


@dataclass(frozen=True)
class Cells:
    row_starts: Array  # cell c holds the rows from row_starts[c] up to row_starts[c + 1]
    centres: dict[str, Array]  # for each dense signal

    @classmethod
    def of(cls, encodings: Encodings, row_starts: Array) -> Self:
        def centres(vectors: Array) -> Array:
            # `np.add.reduceat` would first copy all the vectors in the wider type.
            sums = [
                cell.sum(axis=0, dtype=np.int32) for cell in np.split(vectors, row_starts[1:-1])
            ]
            release(vectors)
            return quantise(np.array(sums, np.float32))

        return cls(row_starts, {name: centres(each) for name, each in encodings.dense.items()})


def arrange(vectors: Array, clusters: Array, cell_rows: int) -> tuple[Array, Array]:
    """The order that puts rows by cluster and then by cell, and where each cell starts in it.

    The rows should come in random order.
    """
    cells, count = np.zeros(len(clusters), np.intp), 0
    for cluster in np.unique(clusters).tolist():
        members = np.flatnonzero(clusters == cluster)
        wanted = max(len(members) // cell_rows, 1)
        cells[members] = count
        if wanted > 1:
            points = unit_rows(vectors[members].astype(np.float32))
            training = points[: wanted * _TRAINING_ROWS_PER_CELL]
            centres = kmeans.refine(training, points[:wanted], _ROUNDS)
            cells[members] += kmeans.nearest(points, centres)
        count += wanted
    sizes = np.bincount(cells)
    return np.argsort(cells, kind="stable"), np.cumsum(np.append(0, sizes[sizes > 0]))
