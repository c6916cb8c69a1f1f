"""A model that has not seen the truth, and the lists that it makes for trials."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.engine.settings import RankingWeights
from lookalike.errors import InvalidInput
from lookalike.evaluate.baselines import FixedScorer, Tfidf
from lookalike.evaluate.metrics import LIST_LENGTH
from lookalike.evaluate.truths import Trial, Truth
from lookalike.recommender import Recommender
from lookalike.search import queries
from lookalike.search.options import Options
from lookalike.search.plan import Context, Plan
from lookalike.search.scoring import Scorer
from lookalike.search.selection import Selection

Item = TypeVar("Item")
Progress = Callable[[float, str], None]

_OF_ONE_REQUEST = ("since", "exclude_seen_by", "seed_collection")
_OF_THE_PAGE = {"profile", "limit", "offset", "fields", "explain", "summary"}


def silent(fraction: float, message: str) -> None:
    """The progress of work that nobody watches."""


def reported(
    items: Sequence[Item], progress: Progress, start: float, end: float, message: str
) -> Iterator[Item]:
    for done, item in enumerate(items):
        progress(start + (end - start) * done / len(items), message)
        yield item


def ranking_options(asked: Options, profiles: dict[str, dict[str, Any]]) -> Options:
    """With their profile applied, and without those that only shape the page."""
    options = asked.with_profile(profiles)
    for name in _OF_ONE_REQUEST:
        if getattr(options, name) is not None:
            raise InvalidInput(f"{name} belongs to one request, so it cannot be evaluated")
    return Options.checked(options.model_dump(exclude_unset=True, exclude=_OF_THE_PAGE))


class Bench:
    def __init__(self, truth: Truth, recommender: Recommender, **options: Any) -> None:
        """The recommender must be fitted on `truth.documents`. The keywords are its options."""
        self.truth, self.index = truth, recommender.index
        self.weights = recommender.settings.weights
        asked = ranking_options(Options.checked(options), recommender.settings.profiles)
        self.options = truth.options(asked)

    @classmethod
    def fit(cls, truth: Truth, options: Mapping[str, Any] | None = None, **settings: Any) -> Self:
        """The keywords are those of `Recommender.fit`."""
        return cls(truth, Recommender.fit(truth.documents, **settings), **(options or {}))

    def plan(self, weights: RankingWeights) -> Plan:
        return Plan.of(self.index, self.options, Context(weights=weights))

    def scorer(self, trial: Trial, plan: Plan) -> Scorer:
        query = queries.for_row(self.index, self._row_of(trial.seed), self.options)
        return Scorer(plan, query.seeds[0])

    def rows(self, trial: Trial, scorer: Scorer, count: int = LIST_LENGTH) -> list[int]:
        """The search of `GET /similar/{id}`, among the ads that the trial allows."""
        query = queries.for_row(self.index, self._row_of(trial.seed), self.options)
        scorer.passing = scorer.passing & self._allowed(trial)
        picks = Selection(scorer.plan, query).first(count, [scorer])
        return list(picks.found["row"].tolist())

    def hits(self, trial: Trial, weights: RankingWeights) -> list[str]:
        scorer = self.scorer(trial, self.plan(weights))
        return list(map(self.index.id_at, self.rows(trial, scorer)))

    def baseline_hits(self, trial: Trial) -> list[str]:
        own = self.scorer(trial, self.plan(self.weights))
        scorer = FixedScorer(own.plan, own.seed, self._tfidf.cosines(self._row_of(trial.seed)))
        return list(map(self.index.id_at, self.rows(trial, scorer)))

    def scores(self, trials: Sequence[Trial], lists: Sequence[Sequence[str]]) -> Array:
        pairs = zip(trials, lists, strict=True)
        return np.array([self.truth.score(hits, trial.relevant) for trial, hits in pairs])

    @cached_property
    def _tfidf(self) -> Tfidf:
        return Tfidf(self.index)

    def _allowed(self, trial: Trial) -> Array:
        allowed = self.index.alive
        if trial.other_companies:
            companies = self.index.mark("company")
            allowed = allowed & (companies != companies[self._row_of(trial.seed)])
        if trial.wanted is not None and trial.at is not None:
            is_later = self.index.mark("posted_at") > trial.at
            # If the ad was opened before its own date, the dates have been renewed since.
            if not is_later[self._row_of(trial.wanted)]:
                allowed = allowed & ~is_later
        return allowed

    def _row_of(self, document_id: str) -> int:
        if (row := self.index.row_of(document_id)) is None:
            raise InvalidInput(f"The recommender lacks the document {document_id!r}")
        return row
