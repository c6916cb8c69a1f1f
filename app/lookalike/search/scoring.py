"""Stages 1 to 3 for one seed: rows in the order of their scores, as far as they are asked for.

The order never depends on how many rows are taken, so pages have neither gaps nor repeats.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.search import kernels, places
from lookalike.search.candidates import budgets
from lookalike.search.likeness import shares_for, similarities
from lookalike.search.parts import Part
from lookalike.search.plan import Plan
from lookalike.search.relatedness import SearchRules, is_search, least_similarity
from lookalike.search.seeds import Seed

Scored = tuple[float, float, int]  # a score, a similarity and a row
_Pool = tuple[Array, Array, Array]  # the same for each related candidate of one round

_MOST_ROUNDS = 5
_DECIMALS = 6


class _Mix:
    """What a plan means for every seed with the same signals and brevity."""

    def __init__(self, plan: Plan, seed: Seed) -> None:
        params = plan.params.candidates
        self.shares = shares_for(seed, plan.params.likeness, plan.signal_weights)
        self.share_array = np.array(list(self.shares.values()))
        self.least = least_similarity(plan, seed, self.shares)
        self.is_search = is_search(plan, seed)
        self.reaches = [params.growth**number for number in range(_MOST_ROUNDS)]
        has_encoder = bool(self.shares.get("encoder"))
        self.budgets = {
            each: budgets(plan.index, params, each, has_encoder) for each in self.reaches
        }


class Scorer:
    def __init__(self, plan: Plan, seed: Seed, dislikes: Sequence[Seed] = ()) -> None:
        if plan.origin is not None:
            seed = replace(seed, points=(plan.origin,), is_remote=False)
        self.plan, self.seed, self.dislikes = plan, seed, dislikes
        self.tables = [tables.for_seed(seed) for tables in plan.tables]
        self.passing = self._passing()
        kind = seed.brevity, seed.held
        mix: _Mix = plan.mixes.get(kind) or plan.mixes.setdefault(kind, _Mix(plan, seed))
        self._mix = mix
        self._rules = SearchRules(plan, seed, mix.shares, mix.least) if mix.is_search else None

    def best_first(self, barred_companies: Collection[int] = ()) -> Iterator[Scored]:
        """A row may come twice. Companies barred meanwhile are passed over in later rounds."""
        params, passing = self.plan.params.candidates, self.passing
        for reach in self._mix.reaches:
            pool, is_whole = self._pool(passing, reach)
            size = len(pool[0])
            is_last = is_whole or size < reach * params.fewest_related
            yield from self._in_order(pool, size if is_last else min(size, reach * params.trusted))
            if is_last:
                return
            if barred_companies:
                passing = self.passing & ~_of_companies(self.plan, barred_companies)

    def _pool(self, passing: Array, reach: int) -> tuple[_Pool, bool]:
        """Also whether no more are to be found."""
        # A later part's rows must make the cuts that the earlier ones have set.
        cuts = np.zeros(2, np.float32)
        parts = len(self.tables)
        if parts == 1:
            pool = self._pool_of_part(0, passing, reach, cuts)
        else:
            pools = []
            for number, start in enumerate(self.plan.index.starts[:parts]):
                own = passing[start : self.plan.index.starts[number + 1]]
                scores, likeness, rows = self._pool_of_part(number, own, reach, cuts)
                pools.append((scores, likeness, rows + start))
            scores, likeness, rows = map(np.concatenate, zip(*pools, strict=True))
            pool = scores, likeness, rows
        return pool, not any(cuts.data)

    def _pool_of_part(self, number: int, passing: Array, reach: int, cuts: Array) -> _Pool:
        seed, mix, rules = self.seed, self._mix, self._rules
        tables = self.plan.tables[number]
        part = tables.part
        scores, likeness, rows = kernels.related_rows(
            part.segment.encodings.signals,
            part.lookups,
            seed.encodings.signals,
            seed.row,
            mix.share_array,
            passing,
            tables.classes,
            self.tables[number],
            mix.budgets[reach][number],
            mix.least if rules is None else rules.lowest,
            cuts,
        )
        if rules is not None:
            related = rules.hold(part, rows, likeness)
            scores, likeness, rows = scores[related], likeness[related], rows[related]
        if self.dislikes:
            scores = (scores * self.dislike_factors(part, rows)).round(_DECIMALS)
        return scores, likeness, rows

    def dislike_factors(self, part: Part, rows: Array) -> Array:
        return 1 - self.plan.strengths.dislike * aversion(self.plan, self.dislikes, part, rows)

    def _in_order(self, pool: _Pool, most: int) -> Iterator[Scored]:
        """About `most` of the best: a tie is never cut."""
        order = pool[0].argsort().data[::-1]
        scores, likeness, rows = pool[0].data, pool[1].data, pool[2].data
        start, size = 0, len(order)
        while start < most:
            first, end = order[start], start + 1
            score = scores[first]
            while end < size and scores[order[end]] == score:
                end += 1
            if end == start + 1:
                yield score, likeness[first], rows[first]
            else:
                for tied in sorted(order[start:end], key=lambda at: self._tie_break(rows[at])):
                    yield score, likeness[tied], rows[tied]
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


def _of_companies(plan: Plan, companies: Collection[int]) -> Array:
    return np.isin(plan.index.mark("company"), np.array(list(companies), np.uint64))


def aversion(plan: Plan, dislikes: Sequence[Seed], part: Part, rows: Array) -> Array:
    """From 0 to 1: how like the nearest dislike each row is."""
    strongest = np.zeros(len(rows))
    for seed in dislikes:
        shares = shares_for(seed, plan.params.likeness, plan.signal_weights)
        strongest = np.maximum(strongest, seed.weight * similarities(part, rows, seed, shares))
    return strongest
