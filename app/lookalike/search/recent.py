"""A list for a user of whom nothing is known: recent documents from across the clusters."""

from collections.abc import Iterator, Sequence

import numpy as np

from lookalike.engine.arrays import Array, turns_of
from lookalike.search import places
from lookalike.search.index import Index
from lookalike.search.picking import Pool
from lookalike.search.plan import Plan
from lookalike.search.scoring import aversion
from lookalike.search.seeds import Seed

_BATCH_ROWS = 2000
_TOO_DISLIKED = 0.3


def recent_pools(plan: Plan, dislikes: Sequence[Seed]) -> Iterator[Pool]:
    """The newest row of each cluster, then the second newest, and so on.

    Rows near the origin come first, and disliked kinds last. Scores only give the order.
    """
    index = plan.index
    order = index.memo.get("newest first", lambda: _newest_first(index))
    if plan.origin is not None:
        is_near = places.within(index, [plan.origin], plan.strengths.distance_km)[order]
        order = np.append(order[is_near], order[~is_near])
    for start in range(0, len(order), _BATCH_ROWS):
        rows = order[start : start + _BATCH_ROWS]
        turns = np.zeros(len(rows), int)
        if plan.origin is not None:
            turns += (np.arange(start, start + len(rows)) >= is_near.sum()) * len(rows)
        rows, turns = rows[plan.passing[rows]], turns[plan.passing[rows]]
        turns += turns_of(index.clusters[rows])
        for part, first in zip(index.parts, index.starts, strict=False) if dislikes else ():
            inside = np.flatnonzero((rows >= first) & (rows < first + part.size))
            disliked = aversion(plan, dislikes, part, (rows[inside] - first).astype(np.uint32))
            turns[inside[disliked >= _TOO_DISLIKED]] += 2 * _BATCH_ROWS
        rows = rows[np.argsort(turns, kind="stable")].astype(np.uint32)
        scores = np.round(1 / (np.arange(len(rows)) + start + 2), 6)
        yield Pool(scores, np.zeros(len(rows)), rows, len(rows))


def _newest_first(index: Index) -> Array:
    """By `posted_at`; then those without one, the latest added first."""
    posted = np.nan_to_num(index.mark("posted_at"), nan=-np.inf)
    return np.lexsort((index.mark("id"), -index.mark("added"), -posted))
