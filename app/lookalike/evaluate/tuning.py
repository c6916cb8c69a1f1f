"""Searching for better weights on half of the trials, and judging them on the other half.

The search only reorders a pool of candidates that it has gathered once for each seed. The verdict
comes from the real search, on trials that had no part in the choice.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from lookalike.engine.arrays import Array
from lookalike.engine.settings import RankingWeights
from lookalike.errors import InvalidInput
from lookalike.evaluate.bench import Bench, Progress, reported, silent
from lookalike.evaluate.estimates import Estimate, mean_difference, mean_share
from lookalike.evaluate.metrics import LIST_LENGTH
from lookalike.evaluate.truths import Trial
from lookalike.search import kernels
from lookalike.search.likeness import shares_for, similarities
from lookalike.search.seeds import Seed

Weights = dict[str, float]

DEFAULT_SEEDS = 1500
_FEWEST_GROUPS = 10
_ROUNDS = 2
_POOL = 50
# A step must add this share of the score, so that noise alone leaves a weight where it was.
_LEAST_STEP = 0.005
# No signal is switched off, since typed searches and short ads lean on each.
_MULTIPLES = (0.25, 0.5, 1, 2, 4)
# No preference is absolute, or any nearby ad would beat the same job elsewhere.
_STRENGTHS = (0, 0.15, 0.3, 0.5, 0.7, 0.9)
_SCALES: dict[str, dict[str, Sequence[float]]] = {
    "place": {"distance_km": (5, 10, 25, 50, 100, 250)},
    "fresh": {"age_days": (3, 10, 30, 90)},
}


class Tuning(BaseModel):
    label: str | None
    metric: Literal["precision", "hit_rate"]
    before: Estimate = Field(description="With the present weights, on the held-out seeds")
    after: Estimate
    gain: Estimate
    better: bool = Field(description="Whether the whole interval of the gain lies above zero")
    applied: bool = False
    weights: Weights = Field(description="The best that were found, as the setting `weights`")
    verdict: str
    training_seeds: int
    held_out_seeds: int
    notes: list[str]


def tune(bench: Bench, seeds: int = DEFAULT_SEEDS, progress: Progress = silent) -> Tuning:
    """`seeds` is the most for each half."""
    training, held_out = bench.truth.split(seeds)
    groups = [trial.group for trial in held_out]
    if not training or len(set(groups)) < _FEWEST_GROUPS:
        raise InvalidInput(
            f"There is too little to tune on: the half that is held out needs at least "
            f"{_FEWEST_GROUPS} users or companies, and has {len(set(groups))}",
            "nothing_to_evaluate",
        )
    choices = _choices(bench)
    best = _search(_Pools(bench, training, choices, progress), choices, progress)

    weights = RankingWeights(**best)
    present_lists, tuned_lists = [], []
    for trial in reported(held_out, progress, 0.9, 1, "Judging on held-out seeds"):
        present_lists.append(bench.hits(trial, bench.weights))
        # A longer list gains even from hits at random, so only the places of the present one count.
        tuned_lists.append(bench.hits(trial, weights)[: len(present_lists[-1])])
    before, after = bench.scores(held_out, present_lists), bench.scores(held_out, tuned_lists)
    gain = mean_difference(after - before, groups)
    return Tuning(
        label=bench.truth.label,
        metric=bench.truth.metric,
        before=mean_share(before, groups),
        after=mean_share(after, groups),
        gain=gain,
        better=gain.low > 0,
        weights=best,
        verdict=_verdict(gain, weights == bench.weights),
        training_seeds=len(training),
        held_out_seeds=len(held_out),
        notes=bench.truth.notes,
    )


def _choices(bench: Bench) -> dict[str, Sequence[float]]:
    """The values to try of each weight that has an effect here."""
    choices: dict[str, Sequence[float]] = {}
    for preference in bench.plan(bench.weights).preferences:
        if preference.name == "cluster" or bench.truth.tunes_preferences:
            choices[preference.name] = _STRENGTHS
            choices |= _SCALES.get(preference.name, {})
    choices |= dict.fromkeys(_signals(bench), _MULTIPLES)
    fixed = bench.options.weights.model_dump() if bench.options.weights else {}
    settable = RankingWeights.model_fields.keys() - fixed.keys()
    return {name: values for name, values in choices.items() if name in settable}


def _signals(bench: Bench) -> list[str]:
    encodings = bench.index.model.segment.encodings
    return [*encodings.dense, *encodings.sparse]


class _Pools:
    """For each trial, the rows that any weights might list. Arrays are trials × rows, padded."""

    def __init__(
        self,
        bench: Bench,
        trials: list[Trial],
        choices: dict[str, Sequence[float]],
        progress: Progress,
    ) -> None:
        self.present: Weights = bench.weights.model_dump()
        self._bench, self._signals = bench, set(_signals(bench))
        self._part = bench.index.parts[0]
        strengths = [name for name, values in choices.items() if values is _STRENGTHS]
        extremes = [dict.fromkeys(strengths, end) for end in (_STRENGTHS[0], _STRENGTHS[-1])]
        plans = [bench.plan(RankingWeights(**self.present | each)) for each in ({}, *extremes)]

        self._pools: list[tuple[Seed, Array]] = []
        self._relevant = np.zeros((len(trials), _POOL * len(plans)), bool)
        for trial in reported(trials, progress, 0, 0.3, "Gathering candidates"):
            scorers = [bench.scorer(trial, plan) for plan in plans]
            rows = sorted({row for each in scorers for row in bench.rows(trial, each, _POOL)})
            relevant = [bench.index.id_at(row) in trial.relevant for row in rows]
            if any(relevant):
                self._relevant[len(self._pools), : len(rows)] = relevant
                self._pools.append((scorers[0].seed, np.array(rows, np.uint32)))
        self._known: dict[bool, tuple[Weights, Array]] = {}

    def quality(self, weights: Weights) -> float:
        """Relevant hits, counted for less around the end of a list so that small moves show."""
        scores = self._half(weights, True) * self._half(weights, False)
        order = np.argsort(-scores, axis=1, kind="stable")[:, : 2 * LIST_LENGTH]
        worth = 1 / (1 + (np.arange(order.shape[1]) / LIST_LENGTH) ** 4)
        return float((np.take_along_axis(self._relevant, order, axis=1) @ worth).sum())

    def _half(self, weights: Weights, of_signals: bool) -> Array:
        """The similarities, or else the factors. A step changes only one of the two."""
        own = {name: weights[name] for name in weights if (name in self._signals) == of_signals}
        if of_signals in self._known and self._known[of_signals][0] == own:
            return self._known[of_signals][1]
        plan = self._bench.plan(RankingWeights(**own))
        tables = plan.tables[0]
        values = np.zeros(self._relevant.shape)
        for number, (seed, rows) in enumerate(self._pools):
            if of_signals:
                shares = shares_for(seed, plan.params.likeness, plan.signal_weights)
                found = similarities(self._part, rows, seed, shares)
            else:
                found = kernels.factors_at(rows, tables.classes, tables.for_seed(seed))
            values[number, : len(rows)] = found
        self._known[of_signals] = own, values
        return values


def _search(pools: _Pools, choices: dict[str, Sequence[float]], progress: Progress) -> Weights:
    """Coordinate ascent: each weight in turn takes its best value."""
    best, quality = pools.present, pools.quality(pools.present)
    for name in reported([*choices] * _ROUNDS, progress, 0.3, 0.9, "Searching weights"):
        tried = {value: pools.quality(best | {name: value}) for value in choices[name]}
        value = max(tried, key=tried.__getitem__)
        if tried[value] > quality * (1 + _LEAST_STEP):
            best, quality = best | {name: value}, tried[value]
    return best


def _verdict(gain: Estimate, is_unchanged: bool) -> str:
    if is_unchanged:
        return "No weights did better than the present ones."
    margin = f"{gain.value:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})"
    if gain.low > 0:
        return f"These weights are better on the held-out seeds: {margin}."
    return f"These weights are not clearly better on the held-out seeds: {margin}."
