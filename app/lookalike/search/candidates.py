"""Stage 1: the rows of a part that are worth scoring in full.

They come from the cells nearest to the seed's vector and from the postings of its features, and
are chosen by a rough similarity times their preferences' factors.
"""

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.engine.params import Candidates
from lookalike.search import kernels
from lookalike.search.likeness import VECTOR_SQUARE, WEIGHT_SQUARE, Shares
from lookalike.search.parts import Part
from lookalike.search.seeds import Seed


def candidates(
    part: Part,
    seed: Seed,
    shares: Shares,
    passing: Array,
    classes: Array,
    table: Array,
    least: float,
    reach: int,
    params: Candidates,
) -> Array:
    """About `reach` × `params.pool` rows; fewer only if no more are to be found."""
    pool = reach * params.pool
    if part.size <= pool:
        return np.flatnonzero(passing).astype(np.uint32)
    segment = part.segment
    estimates, rows = _borrow_scratch(part)
    breadth = reach * max(part.size / params.usual_rows, 1) ** 0.5

    cell_likeness = np.zeros(len(segment.cells.row_starts) - 1, np.float32)
    scales = [shares.get(name, 0) / VECTOR_SQUARE for name in seed.vectors]
    for (name, vector), scale in zip(seed.vectors.items(), scales, strict=True):
        kernels.add_dots(cell_likeness, segment.cells.centres[name], vector, scale)
    budget = int(breadth * params.scanned_rows)
    budget *= params.scan_for_encoder if "encoder" in shares else 1
    count = kernels.touch_nearest_cells(
        estimates, rows, cell_likeness, segment.cells.row_starts, passing, budget
    )

    for name, (features, weights) in seed.features.items():
        if share := shares.get(name):
            posted = segment.postings[name]
            count = kernels.add_postings(
                estimates,
                rows,
                count,
                features,
                weights,
                posted.features,
                posted.starts,
                posted.entries,
                passing,
                share / WEIGHT_SQUARE,
                int(breadth * params.postings * share),
            )

    best: Array = kernels.take_best(
        estimates,
        rows,
        count,
        tuple([segment.encodings.dense[name] for name in seed.vectors]),
        np.concatenate(list(seed.vectors.values())),
        np.array(scales),
        sum(scales) * VECTOR_SQUARE * params.likely_cosine,
        classes,
        table,
        least,
        pool,
    )
    part.scratch.append((estimates, rows))
    return best


def _borrow_scratch(part: Part) -> tuple[Array, Array]:
    """Clearing a new one would cost as much as the search. Each thread takes its own."""
    try:
        return part.scratch.pop()
    except IndexError:
        return np.zeros(part.size, np.float32), np.zeros(part.size + 1, np.uint32)
