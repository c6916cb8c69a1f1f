"""Large clusters cut into cells of like rows, so that a query scans only the nearest."""

from dataclasses import dataclass

import numpy as np

from lookalike.engine import kmeans
from lookalike.engine.arrays import Array, unit_rows
from lookalike.engine.space import quantise

CELL_ROWS = 500
_TEACHING_ROWS_PER_CELL = 50


@dataclass(frozen=True)
class Cells:
    centres: Array
    row_starts: Array  # cell c holds the rows from row_starts[c] up to row_starts[c + 1]
    cluster_starts: (
        Array  # cluster c holds the cells from cluster_starts[c] up to cluster_starts[c + 1]
    )


def arrange(vectors: Array, labels: Array) -> tuple[Array, Cells]:
    """The order that puts rows by cluster and then by cell. Rows must come in random order."""
    order, centres, sizes, counts = [], [], [], []
    for members in np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1]):
        points = unit_rows(vectors[members].astype(np.float32))
        count = max(len(members) // CELL_ROWS, 1)
        found = kmeans.refine(points[: count * _TEACHING_ROWS_PER_CELL], points[:count], 8)
        used, cells = np.unique(kmeans.nearest(points, found), return_inverse=True)
        order.append(members[np.argsort(cells, kind="stable")])
        centres.append(kmeans.member_sums(points, cells, len(used)))
        sizes.append(np.bincount(cells))
        counts.append(len(used))
    starts = np.cumsum(np.concatenate([[0], *sizes]))
    return np.concatenate(order), Cells(
        quantise(np.vstack(centres)), starts, np.cumsum([0, *counts])
    )
