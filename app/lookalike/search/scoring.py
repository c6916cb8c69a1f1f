"""Stages 1 to 3 for one seed: rows in the order of their scores, as far as they are asked for.

The order never depends on how many rows are taken, so pages have neither gaps nor repeats.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.search import kernels, places
from lookalike.search.candidates import candidates
from lookalike.search.likeness import compare, shares_for, similarities
from lookalike.search.parts import Part
from lookalike.search.plan import Plan
from lookalike.search.relatedness import Relatedness
from lookalike.search.seeds import Seed

Scored = tuple[float, float, int]  # a score, a similarity and a row

_MOST_ROUNDS = 5
_DECIMALS = 6


class _Pool(NamedTuple):
    """The related candidates of one round."""

    scores: Array
    similarities: Array
    rows: Array
    is_whole: bool  # whether no more are to be found


class Scorer:
    def __init__(self, plan: Plan, seed: Seed, dislikes: Sequence[Seed] = ()) -> None:
        if plan.origin is not None:
            seed = replace(seed, points=[plan.origin], is_remote=False)
        self.plan, self.seed, self.dislikes = plan, seed, dislikes
        self.shares = shares_for(seed, plan.params.likeness, plan.signal_weights)
        self.tables = [tables.table(seed) for tables in plan.tables]
        self.passing = self._passing()
        self.relatedness = Relatedness(plan, seed, self.shares)

    def best_first(self, barred_companies: Collection[int] = ()) -> Iterator[Scored]:
        """A row may come twice. Companies barred meanwhile are passed over in later rounds."""
        params = self.plan.params.candidates
        passing = self.passing
        for round_number in range(_MOST_ROUNDS):
            reach = params.growth**round_number
            pool = self._pool(passing, reach)
            trusted = reach * params.trusted
            # A pool that is mostly unrelated has reached the end of the related rows.
            is_last = pool.is_whole or len(pool.rows) < trusted
            yield from self._in_order(pool, len(pool.rows) if is_last else trusted)
            if is_last:
                return
            if barred_companies:
                barred = np.array(list(barred_companies), np.uint64)
                passing = self.passing & ~np.isin(self.plan.index.mark("company"), barred)

    def _pool(self, passing: Array, reach: int) -> _Pool:
        numbers = range(len(self.plan.index.parts))
        pools = [self._pool_of_part(number, passing, reach) for number in numbers]
        if len(pools) == 1:
            return pools[0]
        *columns, wholes = zip(*pools, strict=True)
        scores, likeness, rows = map(np.concatenate, columns)
        return _Pool(scores, likeness, rows, all(wholes))

    def _pool_of_part(self, number: int, passing: Array, reach: int) -> _Pool:
        plan, seed, params = self.plan, self.seed, self.plan.params.candidates
        part, start = plan.index.parts[number], plan.index.starts[number]
        passing = passing[start : start + part.size]
        preferences = plan.tables[number].classes, self.tables[number]
        least = self.relatedness.lowest * params.least_estimate

        rows = candidates(part, seed, self.shares, passing, *preferences, least, reach, params)
        is_whole = len(rows) < reach * params.pool or len(rows) == part.size

        likeness, shared = compare(part, rows, seed, self.shares)
        likeness = likeness.round(_DECIMALS)
        related = self.relatedness.holds(part, rows, likeness, shared).nonzero()[0]
        rows, likeness = rows[related], likeness[related]

        scores = likeness * kernels.factors_at(rows, *preferences)
        if self.dislikes:
            scores *= self.dislike_factors(part, rows)
        return _Pool(scores.round(_DECIMALS), likeness, rows + start if start else rows, is_whole)

    def dislike_factors(self, part: Part, rows: Array) -> Array:
        return 1 - self.plan.strengths.dislike * aversion(self.plan, self.dislikes, part, rows)

    def _in_order(self, pool: _Pool, most: int) -> Iterator[Scored]:
        """About `most` of the best: a tie is never cut."""
        order = pool.scores.argsort()[::-1]
        scores = pool.scores[order].tolist()
        start = 0
        while start < most:
            end = start + 1
            while end < len(scores) and scores[end] == scores[start]:
                end += 1
            tied = [order.item(start)] if end == start + 1 else order[start:end].tolist()
            if len(tied) > 1:
                tied.sort(key=lambda position: self._tie_break(pool.rows.item(position)))
            for position in tied:
                yield scores[start], pool.similarities.item(position), pool.rows.item(position)
            start = end

    def _tie_break(self, row: int) -> tuple[float, bytes]:
        """The newer first, and then by id."""
        part, row = self.plan.index.locate(row)
        posted = part.mark("posted_at").item(row)
        return math.inf if math.isnan(posted) else -posted, part.corpus.ids[row]

    def _passing(self) -> Array:
        plan, options = self.plan, self.plan.options
        passing = plan.passing
        if options.scope == "cluster":
            passing = passing & (plan.index.clusters == self.seed.cluster)
        if options.radius_km is not None and options.near is None and self.seed.points:
            passing = passing & places.within(plan.index, self.seed.points, options.radius_km)
        return passing


def aversion(plan: Plan, dislikes: Sequence[Seed], part: Part, rows: Array) -> Array:
    """From 0 to 1: how like the nearest dislike each row is."""
    strongest = np.zeros(len(rows))
    for seed in dislikes:
        shares = shares_for(seed, plan.params.likeness, plan.signal_weights)
        strongest = np.maximum(strongest, seed.weight * similarities(part, rows, seed, shares))
    return strongest
