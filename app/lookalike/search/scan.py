"""Rows in the order of their likeness to a probe, worked out only as far as they are asked for.

The order never depends on how many rows are taken, so pages have neither gaps nor repeats.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from lookalike.engine.arrays import Array, turns_of
from lookalike.search.index import Index
from lookalike.search.probes import Probe, aversion, dot

Scored = tuple[int, int]  # a score in millionths, and a row
SCORE_UNIT = 1_000_000

POOL = 160  # rows rescored at first
_TRUSTED_SHARE = 5  # of a pool, the best one in this many is safe from rows outside it
CLUSTER_SCAN_ROWS = 14_000
COLLECTION_SCAN_ROWS = 20_000
_RECENT_ROWS = 2000
_TOO_DISLIKED = 0.4


def nearest_rows(
    index: Index, probe: Probe, mask: Array, whole: bool, full_companies: Collection[int]
) -> Iterator[Scored]:
    """From the probe's cluster, or the whole collection. A row may come twice.

    `full_companies` may grow meanwhile; their rows are then passed over in bulk.
    """
    term_share = index.model.space.term_share
    for rows, likeness in _batches(
        index, probe.search_vector(), mask, None if whole else probe.place
    ):
        pool = POOL
        if term_share == 1:  # the vectors have no say, so every row is a candidate
            likeness, pool = mask[rows].astype(float), len(rows)
        while True:
            bar = np.partition(likeness, -pool)[-pool] if pool < len(rows) else 0
            candidates = rows[(likeness >= bar if bar > 0 else likeness > 0).nonzero()[0]]
            scores = probe.scores(index.take(candidates), term_share)
            yield from _best_first(
                index, scores, candidates, pool // _TRUSTED_SHARE if bar > 0 else len(rows)
            )
            if bar <= 0:
                break
            pool *= 4
            if full_companies:
                likeness *= ~_of_companies(index, full_companies)[rows]


def recent_rows(index: Index, mask: Array, dislikes: Sequence[Probe]) -> Iterator[Scored]:
    """The newest row of each cluster, then the second newest of each, and so on; disliked kinds last."""
    for start in range(0, len(mask), _RECENT_ROWS):
        rows = index.newest_first[start : start + _RECENT_ROWS]
        rows = rows[mask[rows]]
        turns = turns_of(index.labels[rows])
        if dislikes and len(rows):
            rising = np.argsort(rows)
            disliked = aversion(dislikes, index.take(rows[rising]), index.model.space.term_share)
            turns[rising[disliked >= _TOO_DISLIKED]] += len(rows)
        for place, row in enumerate(rows[np.argsort(turns, kind="stable")].tolist(), start):
            yield max(SCORE_UNIT // (place + 2), 1), row


def _of_companies(index: Index, companies: Collection[int]) -> Array:
    return index.mask(
        lambda part: np.concatenate([part.fields.rows_equal(company) for company in companies])
    )


def _best_first(index: Index, scores: Array, rows: Array, most: int) -> Iterator[Scored]:
    """About `most` rows: a tie is never cut."""
    whole_scores = np.minimum(scores * SCORE_UNIT, SCORE_UNIT).astype(int)
    order = whole_scores.argsort()[::-1]
    for score, group in groupby(
        zip(whole_scores[order].tolist(), rows[order].tolist(), strict=True), itemgetter(0)
    ):
        if most <= 0 or score <= 0:
            return
        tied = list(group)
        if len(tied) > 1:
            tied.sort(key=lambda scored: index.id_at(scored[1]))
        most -= len(tied)
        yield from tied


def _batches(
    index: Index, vector: Array, mask: Array, place: int | None
) -> Iterator[tuple[Array, Array]]:
    """Rows and the likeness of their vectors, 0 where masked: the nearest cells first, with the tail."""
    if place is None:
        tail = (np.arange(index.fitted, len(mask)), index.tail.vectors) if index.tail_rows else None
    else:
        tail = index.tail_clusters.get(place)
    for rows, likeness in _fitted_batches(index, vector, mask, place):
        if tail is not None:
            tail_likeness = dot(tail[1], vector) * mask.take(tail[0])
            rows, likeness = (
                np.concatenate((rows, tail[0])),
                np.concatenate((likeness, tail_likeness)),
            )
            tail = None
        yield rows, likeness


def _fitted_batches(
    index: Index, vector: Array, mask: Array, place: int | None
) -> Iterator[tuple[Array, Array]]:
    cells, vectors = index.model.cells, index.model.embedding.vectors
    if place is None:
        first, last, budget = 0, len(cells.centres), max(COLLECTION_SCAN_ROWS, index.fitted // 25)
    else:
        first, last = cells.cluster_starts[place : place + 2].tolist()
        budget = CLUSTER_SCAN_ROWS
    start, end = cells.row_starts.item(first), cells.row_starts.item(last)
    passing = np.count_nonzero(mask[start:end])

    def scan(start: int, end: int) -> tuple[Array, Array]:
        likeness = dot(vectors[start:end], vector)
        if not everything_passes:
            likeness *= mask[start:end]
        return np.arange(start, end), likeness

    everything_passes = passing == end - start
    if passing <= budget and passing * 5 < end - start:
        rows = mask[start:end].nonzero()[0] + start
        yield rows, dot(vectors.take(rows, 0), vector)
    elif passing <= budget:
        yield scan(start, end)
    else:
        order = first + dot(cells.centres[first:last], vector).argsort(kind="stable")[::-1]
        starts, ends = cells.row_starts[order], cells.row_starts[order + 1]
        totals = (ends - starts).cumsum()
        done, reach = 0, budget * (end - start) // passing
        while done < len(order):
            upto = max(totals.searchsorted(reach) + 1, done + 1)
            found_rows, found = zip(
                *map(scan, starts[done:upto].tolist(), ends[done:upto].tolist()), strict=True
            )
            yield np.concatenate(found_rows), np.concatenate(found)
            done, reach = upto, reach * 4
