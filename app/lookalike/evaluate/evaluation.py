"""Scoring a collection's lists beside the baseline's."""

from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from lookalike.evaluate.baselines import Tfidf
from lookalike.evaluate.bench import Bench, Progress, reported, silent
from lookalike.evaluate.estimates import Estimate, mean_difference, mean_share
from lookalike.evaluate.truths import Trial

DEFAULT_SEEDS = 1000
_WORST_LISTS = 10


def _is_none(value: object) -> bool:
    return value is None


class ListScore(BaseModel):
    precision: float | None = Field(
        None, exclude_if=_is_none, description="The share of ten hits with the seed's label"
    )
    hit_rate: float | None = Field(
        None, exclude_if=_is_none, description="How often the next ad opened is among ten hits"
    )
    interval: list[float] = Field(description="The ends of its 95% confidence interval")


class BaselineScore(ListScore):
    name: str = Tfidf.name


class JudgedAd(BaseModel):
    id: str
    title: str | None = None
    label: str | None = None


class JudgedHit(JudgedAd):
    relevant: bool


class JudgedList(BaseModel):
    seed: JudgedAd
    wanted: JudgedAd | None = Field(description="The ad that was opened next")
    hits: list[JudgedHit]

    @property
    def ads(self) -> list[JudgedAd]:
        return [self.seed, *([self.wanted] if self.wanted else ()), *self.hits]


class Evaluation(ListScore):
    label: str | None
    metric: Literal["precision", "hit_rate"]
    baseline: BaselineScore
    difference: Estimate = Field(description="Lookalike's score less the baseline's")
    verdict: str
    seeds: int
    documents: int
    options: dict[str, Any]
    notes: list[str]
    worst: list[JudgedList]


def evaluate(bench: Bench, seeds: int = DEFAULT_SEEDS, progress: Progress = silent) -> Evaluation:
    truth = bench.truth
    trials = truth.sample(seeds)
    lists, baseline_lists = [], []
    for trial in reported(trials, progress, 0, 1, "Scoring lists"):
        lists.append(bench.hits(trial, bench.weights))
        baseline_lists.append(bench.baseline_hits(trial))
    scores, baseline_scores = bench.scores(trials, lists), bench.scores(trials, baseline_lists)

    groups = [trial.group for trial in trials]
    difference = mean_difference(scores - baseline_scores, groups)
    # Of equally bad lists, those that the baseline got right have the most to teach.
    worst = np.lexsort((-baseline_scores, scores))[:_WORST_LISTS]
    return Evaluation(
        label=truth.label,
        metric=truth.metric,
        **_score(truth.metric, mean_share(scores, groups)),
        baseline=BaselineScore(**_score(truth.metric, mean_share(baseline_scores, groups))),
        difference=difference,
        verdict=_verdict(difference),
        seeds=len(trials),
        documents=len(truth.documents),
        options=bench.options.model_dump(mode="json", exclude_unset=True),
        notes=[*truth.notes, *bench.plan(bench.weights).warnings],
        worst=[_judged(trials[at], lists[at]) for at in worst if scores[at] < 1],
    )


def _score(metric: str, estimate: Estimate) -> dict[str, Any]:
    return {metric: estimate.value, "interval": [estimate.low, estimate.high]}


def _verdict(difference: Estimate) -> str:
    margin = f"{difference.value:+.3f} ({difference.low:+.3f} to {difference.high:+.3f})"
    if difference.low > 0:
        return f"Lookalike is better than {Tfidf.name}: {margin}."
    if difference.high < 0:
        return f"Lookalike is worse than {Tfidf.name}: {margin}."
    return f"No clear difference from {Tfidf.name}: {margin}."


def _judged(trial: Trial, hits: list[str]) -> JudgedList:
    return JudgedList(
        seed=JudgedAd(id=trial.seed),
        wanted=None if trial.wanted is None else JudgedAd(id=trial.wanted),
        hits=[JudgedHit(id=hit, relevant=hit in trial.relevant) for hit in hits],
    )
