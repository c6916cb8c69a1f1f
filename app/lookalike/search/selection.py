"""Stage 4: from scored rows to a list that a board can show.

It has no reposts, no company filling it, and something for each interest.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lookalike.documents import Document
from lookalike.engine.arrays import Array
from lookalike.engine.fields import fold
from lookalike.engine.marks import MARKS
from lookalike.search import picking
from lookalike.search.picking import PICK, Pool, Rules
from lookalike.search.plan import Plan
from lookalike.search.recent import recent_pools
from lookalike.search.reposts import reposts_an_earlier
from lookalike.search.scoring import Scorer
from lookalike.search.seeds import Identity, Seed
from lookalike.search.values import as_text, values_of

_NO_DRAFTS = np.zeros(0, MARKS)
_NO_POINTS = np.zeros((0, 3))


@dataclass(slots=True)
class Query:
    seeds: Sequence[Seed]
    dislikes: Sequence[Seed] = ()
    given: Sequence[int] = ()  # rows that are no hits; nor are their reposts, under `collapse`
    excluded: Sequence[int] = ()  # rows that are no hits, nor are their reposts
    drafts: Sequence[Identity] = ()  # of given documents that have no row
    wording: Document | int | None = None  # the only seed, or its row, to spell terms as it does
    or_else_recent: bool = False  # if the seeds find nothing
    missing: list[str] = field(default_factory=list)  # ids that were given and not found


class Picks(NamedTuple):
    found: Array  # of `PICK`, in the order of the list
    scorers: list[Scorer | None]  # for each, that of the seed that found it

    def between(self, start: int, end: int | None = None) -> "Picks":
        return Picks(self.found[start:end], self.scorers[start:end])


_Round = tuple[Pool, Array, int]  # a pool, its order by rising score, and the company cap for it


@dataclass(slots=True)
class _Stream:
    """The rows that one seed offers."""

    scorer: Scorer | None
    rounds: Iterator[_Round]
    cluster: int  # the seed's, or -1
    origins: Array  # to give distances from
    round: _Round | None = None
    left: int = 0  # of its pool's rows


class Selection:
    def __init__(self, plan: Plan, query: Query) -> None:
        self._plan, self._query = plan, query
        collapse = plan.options.collapse
        self._rules = Rules(
            np.array([*query.given, *query.excluded], np.int64),
            0 if collapse else len(query.given),
            np.concatenate(query.drafts) if query.drafts and collapse else _NO_DRAFTS,
            collapse,
        )
        self._has_vetoes = bool(plan.options.distinct) or (plan.earlier is not None and collapse)
        self._shown_values: set[tuple[str, ...]] = set()
        self._scorers: list[Scorer | None] = []  # one for each pick so far

    def first(self, count: int, scorers: Sequence[Scorer]) -> Picks:
        found = np.empty(count, PICK)
        streams = [self._stream(scorer, found) for scorer in scorers]
        if len(streams) == 1:
            self._fill(found, count, streams[0])
        else:
            self._share_seats(found, streams, [scorer.seed.weight for scorer in scorers])
        if not self._scorers and self._query.or_else_recent:
            rounds = self._rounds(lambda _: recent_pools(self._plan, self._query.dislikes), found)
            self._fill(found, count, _Stream(None, rounds, -1, _NO_POINTS))
        return Picks(found[: len(self._scorers)], self._scorers)

    def _stream(self, scorer: Scorer, found: Array) -> _Stream:
        seed = scorer.seed
        origins = np.array(seed.points) if seed.points and self._plan.shows_distance else _NO_POINTS
        return _Stream(scorer, self._rounds(scorer.pools, found), seed.cluster, origins)

    def _rounds(
        self, pools: Callable[[Callable[[], Collection[int]]], Iterator[Pool]], found: Array
    ) -> Iterator[_Round]:
        """Companies that have had their share come again only when nobody else is left."""
        cap = self._plan.options.per_company

        def full_companies() -> list[int]:
            hits = Counter(found["company"][: len(self._scorers)].tolist())
            return [company for company in hits if company and 0 < cap <= hits[company]]

        for pool in pools(full_companies):
            yield pool, pool.scores.argsort(), cap
        if full_companies():
            for pool in pools(list):
                yield pool, pool.scores.argsort(), 0

    def _share_seats(self, found: Array, streams: list[_Stream], weights: list[float]) -> None:
        """Seeds share the list by their weights, as parties share seats by Sainte-Laguë's rule."""
        seats = dict.fromkeys(range(len(streams)), 0)
        while seats and (count := len(self._scorers)) < len(found):
            turn = max(seats, key=lambda stream: weights[stream] / (2 * seats[stream] + 1))
            seats[turn] += 1
            self._fill(found, count + 1, streams[turn])
            if len(self._scorers) == count:
                del seats[turn]

    def _fill(self, found: Array, wanted: int, stream: _Stream) -> None:
        """Until this many are picked, or the stream runs dry."""
        while (count := len(self._scorers)) < wanted:
            if not stream.left:
                stream.round = next(stream.rounds, None)
                stream.left = len(stream.round[0].rows) if stream.round else 0
            if stream.round is None:
                return
            pool, order, cap = stream.round
            stream.left, reached = picking.pick(
                self._plan.index.stored,
                pool,
                order,
                stream.left,
                found,
                count,
                count + 1 if self._has_vetoes else wanted,
                self._rules,
                cap,
                stream.cluster,
                stream.origins,
            )
            if self._has_vetoes and reached > count and self._vetoes(found["row"].item(count)):
                continue
            self._scorers += [stream.scorer] * (reached - count)

    def _vetoes(self, row: int) -> bool:
        """By the rules that need more of a document than its marks."""
        plan = self._plan
        if plan.earlier is not None and plan.options.collapse:
            if row not in plan.old_news:
                plan.old_news[row] = reposts_an_earlier(plan.index, row, plan.earlier)
            if plan.old_news[row]:
                return True
        return bool(plan.options.distinct) and not self._is_distinct(row)

    def _is_distinct(self, row: int) -> bool:
        """A row with none of the fields is like no other."""
        held = values_of(self._plan.index, row, self._plan.options.distinct)
        values = tuple(fold(" ".join(map(as_text, each))) for each in held)
        if values in self._shown_values:
            return False
        if any(values):
            self._shown_values.add(values)
        return True
