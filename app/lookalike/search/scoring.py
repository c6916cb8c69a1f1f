"""Stages 1 to 3 for one seed: pools of scored rows, as far as they are asked for.

They never depend on how many rows are taken, so pages have neither gaps nor repeats.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.search import kernels, places
from lookalike.search.candidates import budgets
from lookalike.search.index import Index
from lookalike.search.kernels import Arrays
from lookalike.search.likeness import shares_for, similarities
from lookalike.search.parts import Part
from lookalike.search.picking import Pool
from lookalike.search.plan import Plan
from lookalike.search.relatedness import SearchRules, is_search, least_similarity
from lookalike.search.seeds import Seed

_Related = tuple[Array, Array, Array]  # scores, similarities and rows

_REACHES = 5
_DECIMALS = 6


class _Mix:
    """What a plan means for every seed with the same signals and brevity."""

    def __init__(self, plan: Plan, seed: Seed) -> None:
        params = plan.params.candidates
        self.shares = shares_for(seed, plan.params.likeness, plan.signal_weights)
        self.share_array = np.array(list(self.shares.values()))
        self.least = least_similarity(plan, seed, self.shares)
        self.is_search = is_search(plan, seed)
        # A few words make rough scores poor guides, so a search starts further out.
        self.first_reach = params.growth if self.is_search else 1
        reaches = [params.growth**number for number in range(_REACHES)]
        has_encoder = bool(self.shares.get("encoder"))
        self.budgets = {each: budgets(plan, each, has_encoder) for each in reaches}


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

    def pools(self, full_companies: Callable[[], Collection[int]]) -> Iterator[Pool]:
        """One for each round, so a row may come twice. Later rounds pass over full companies."""
        params, passing, reach = self.plan.params.candidates, self.passing, self._mix.first_reach
        passed_over: Collection[int] = ()
        while reach in self._mix.budgets:
            (scores, likeness, rows), is_cut = self._related(passing, reach, self.tables)
            enough = reach * params.fewest_related
            if len(rows) < enough or not is_cut:
                yield Pool(scores, likeness, rows, len(rows))
                if is_cut and self.plan.preferences:
                    yield self._likest(passing, reach)
                return
            yield Pool(scores, likeness, rows, max(params.trusted, enough))
            companies = full_companies()
            # Without the first companies that filled the pool, the same reach finds new rows.
            if passed_over or not companies:
                reach *= params.growth
            if len(companies) > len(passed_over):
                passed_over = companies
                passing = _without_companies(self.plan.index, self.passing, companies)

    def _likest(self, passing: Array, reach: int) -> Pool:
        """Chosen without the preferences, by which unrelated rows may have crowded these out."""
        neutral = [tuple(map(np.ones_like, tables)) for tables in self.tables]
        (scores, likeness, rows), _ = self._related(passing, reach, neutral)
        for number, (start, end) in enumerate(pairwise(self.plan.index.starts)):
            inside = (rows >= start) & (rows < end)
            classes = self.plan.tables[number].classes
            scores[inside] *= kernels.factors_at(rows[inside] - start, classes, self.tables[number])
        return Pool(scores.round(_DECIMALS), likeness, rows, len(rows))

    def _related(self, passing: Array, reach: int, tables: list[Arrays]) -> tuple[_Related, bool]:
        """Also whether the budget left candidates out."""
        # A later part's rows must make the cuts that the earlier ones have set.
        cuts = np.zeros(2, np.float32)
        if len(tables) == 1:
            return self._related_in_part(0, passing, reach, tables[0], cuts), any(cuts.data)
        found = []
        for number, (start, end) in enumerate(pairwise(self.plan.index.starts)):
            own = passing[start:end]
            scores, likeness, rows = self._related_in_part(number, own, reach, tables[number], cuts)
            found.append((scores, likeness, rows + start if start else rows))
        scores, likeness, rows = map(np.concatenate, zip(*found, strict=True))
        return (scores, likeness, rows), any(cuts.data)

    def _related_in_part(
        self, number: int, passing: Array, reach: int, tables: Arrays, cuts: Array
    ) -> _Related:
        seed, mix, rules = self.seed, self._mix, self._rules
        part = self.plan.index.parts[number]
        scores, likeness, rows = kernels.related_rows(
            part.segment.encodings.signals,
            part.lookups,
            seed.encodings.signals,
            seed.row,
            mix.share_array,
            passing,
            self.plan.tables[number].classes,
            tables,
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

    def _passing(self) -> Array:
        plan, options = self.plan, self.plan.options
        passing = plan.passing
        if options.scope == "cluster":
            passing = passing & (plan.index.clusters == self.seed.cluster)
        if options.radius_km is not None and options.near is None and self.seed.points:
            passing = passing & places.within(plan.index, self.seed.points, options.radius_km)
        return passing


def _without_companies(index: Index, passing: Array, companies: Collection[int]) -> Array:
    left = passing.copy()
    for company in companies:
        left[index.rows_marked("company", company)] = False
    return left


def aversion(plan: Plan, dislikes: Sequence[Seed], part: Part, rows: Array) -> Array:
    """From 0 to 1: how like the nearest dislike each row is."""
    strongest = np.zeros(len(rows))
    for seed in dislikes:
        shares = shares_for(seed, plan.params.likeness, plan.signal_weights)
        strongest = np.maximum(strongest, seed.weight * similarities(part, rows, seed, shares))
    return strongest
