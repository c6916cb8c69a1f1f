"""Stages 1 to 3 for one seed: rows in the order of their scores, as far as they are asked for.

The order never depends on how many rows are taken, so pages have neither gaps nor repeats.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.search import kernels, places
from lookalike.search.candidates import candidates
from lookalike.search.likeness import shares_for, similarities
from lookalike.search.parts import Part
from lookalike.search.plan import Plan
from lookalike.search.seeds import Seed

Scored = tuple[float, float, int]  # a score, a similarity and a row

_MOST_ROUNDS = 5
_LEAST_SIMILARITY = 1e-4
_DECIMALS = 6


class Scorer:
    def __init__(self, plan: Plan, seed: Seed, dislikes: Sequence[Seed] = ()) -> None:
        if plan.origin is not None:
            seed = replace(seed, points=[plan.origin], is_remote=False)
        self.plan, self.seed, self.dislikes = plan, seed, dislikes
        self.shares = shares_for(seed, plan.params.likeness, plan.signal_weights)
        self.tables = [tables.table(seed) for tables in plan.tables]
        self.passing = self._passing()
        self.least = self._least_similarity()

    def best_first(self, barred_companies: Collection[int] = ()) -> Iterator[Scored]:
        """A row may come twice. Companies barred meanwhile are passed over in later rounds."""
        params = self.plan.params.candidates
        passing = self.passing
        for round_number in range(_MOST_ROUNDS):
            reach = params.growth**round_number
            scores, likeness, rows, is_last = self._round(passing, reach)
            yield from self._in_order(
                scores, likeness, rows, None if is_last else reach * params.trusted
            )
            if is_last:
                return
            if barred_companies:
                barred = np.array(list(barred_companies), np.uint64)
                passing = self.passing & ~np.isin(self.plan.index.mark("company"), barred)

    def _round(self, passing: Array, reach: int) -> tuple[Array, Array, Array, bool]:
        """The scores, similarities and rows of the related candidates, and whether that is all."""
        plan, params = self.plan, self.plan.params.candidates
        found, is_last = [], True
        for number, part in enumerate(plan.index.parts):
            start, classes, table = (
                plan.index.starts[number],
                plan.tables[number].classes,
                self.tables[number],
            )
            rows = candidates(
                part,
                self.seed,
                self.shares,
                passing[start : start + part.size],
                classes,
                table,
                self.least * params.least_estimate,
                reach,
                params,
            )
            is_last = is_last and (len(rows) < reach * params.pool or len(rows) == part.size)
            likeness = similarities(part, rows, self.seed, self.shares).round(_DECIMALS)
            related = (likeness >= self.least).nonzero()[0]
            rows, likeness = rows[related], likeness[related]
            scores = likeness * kernels.factors_at(rows, classes, table)
            if self.dislikes:
                scores *= self.dislike_factors(part, rows)
            found.append((scores.round(_DECIMALS), likeness, rows + start))
        scores, likeness, rows = (
            found[0] if len(found) == 1 else map(np.concatenate, zip(*found, strict=True))
        )
        # A pool that is mostly unrelated has reached the end of the related rows.
        return scores, likeness, rows, is_last or len(rows) < reach * params.trusted

    def dislike_factors(self, part: Part, rows: Array) -> Array:
        return 1 - self.plan.strengths.dislike * aversion(self.plan, self.dislikes, part, rows)

    def _in_order(
        self, scores: Array, likeness: Array, rows: Array, most: int | None
    ) -> list[Scored]:
        """About `most` of them: a tie is never cut, and is ordered by id."""
        order = (-scores).argsort()
        falling = scores[order]
        if most is not None and most < len(order):
            order = order[: np.count_nonzero(falling >= falling[most - 1])]
        listed = falling[: len(order)].tolist()
        scored = list(zip(listed, likeness[order].tolist(), rows[order].tolist(), strict=True))
        if len(set(listed)) < len(listed):
            tied = {
                score for score, after in zip(listed, listed[1:], strict=False) if score == after
            }
            id_at = self.plan.index.id_at
            scored.sort(key=lambda each: (-each[0], id_at(each[2]) if each[0] in tied else ""))
        return scored

    def _passing(self) -> Array:
        plan, options = self.plan, self.plan.options
        passing = plan.passing
        if options.scope == "cluster":
            passing = passing & (plan.index.clusters == self.seed.cluster)
        if options.radius_km is not None and options.near is None and self.seed.points:
            passing = passing & places.within(plan.index, self.seed.points, options.radius_km)
        return passing

    def _least_similarity(self) -> float:
        options, params = self.plan.options, self.plan.params.likeness
        if options.min_score is not None:
            return max(options.min_score, _LEAST_SIMILARITY)
        return params.related if options.since is None else params.related_for_alerts


def aversion(plan: Plan, dislikes: Sequence[Seed], part: Part, rows: Array) -> Array:
    """From 0 to 1: how like the nearest dislike each row is."""
    likeness = [
        seed.weight
        * similarities(
            part, rows, seed, shares_for(seed, plan.params.likeness, plan.signal_weights)
        )
        for seed in dislikes
    ]
    return np.asarray(np.max(likeness, axis=0))
