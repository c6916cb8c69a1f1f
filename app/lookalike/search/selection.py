"""Stage 4: from scored rows to a list that a board can show.

It has no reposts, no company filling it, and something for each interest.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from lookalike.documents import Document
from lookalike.engine.arrays import Array
from lookalike.engine.fields import fold
from lookalike.search.plan import Plan
from lookalike.search.recent import recent_rows
from lookalike.search.reposts import identity_at, reposts_an_earlier
from lookalike.search.scoring import Scored, Scorer
from lookalike.search.seeds import Identity, Seed
from lookalike.search.values import as_text, values_of
from lookalike.text.fingerprints import same_text

Pick = tuple[Scored, Scorer | None]  # with the scorer of the seed that found it


@dataclass(slots=True)
class Query:
    seeds: Sequence[Seed]
    dislikes: Sequence[Seed] = ()
    given: Sequence[int] = ()  # rows that are no hits; nor are their reposts, under `collapse`
    excluded: Sequence[int] = ()  # rows that are no hits, nor are their reposts
    drafts: Sequence[Identity] = ()  # of given documents that have no row
    wording: Document | str | None = None  # the only seed, or its id, to spell terms as it does
    or_else_recent: bool = False  # if the seeds find nothing
    missing: list[str] = field(default_factory=list)  # ids that were given and not found


class Selection:
    def __init__(self, plan: Plan, query: Query) -> None:
        self._plan, self._query = plan, query
        index, options = plan.index, plan.options
        self._settled = {*query.given, *query.excluded}
        # The fingerprints of the documents whose reposts are left out, by their `job` mark.
        self._originals: dict[int, list[bytes]] = {}
        originals = [identity_at(index, row) for row in query.excluded]
        if options.collapse:
            originals += [*query.drafts, *(identity_at(index, row) for row in query.given)]
        for job, fingerprint in originals:
            self._originals.setdefault(job, []).append(fingerprint)
        self._company_hits: dict[int, int] = {}
        self._full_companies: set[int] = set()
        self._shown_values: set[tuple[str, ...]] = set()

    def first(self, count: int, scorers: Sequence[Scorer]) -> list[Pick]:
        streams = [self._capped(scorer.best_first, scorer) for scorer in scorers]
        if len(streams) == 1:
            picks = list(islice(streams[0], count))
        else:
            picks = _share_seats(streams, [scorer.seed.weight for scorer in scorers], count)
        if not picks and self._query.or_else_recent:
            recent = self._capped(lambda _: recent_rows(self._plan, self._query.dislikes), None)
            picks = list(islice(recent, count))
        return picks

    def _capped(
        self, scored: Callable[[Collection[int]], Iterator[Scored]], scorer: Scorer | None
    ) -> Iterator[Pick]:
        """Companies that have had their share come again only when nobody else is left."""
        locate, settled = self._plan.index.locate, self._settled
        # The set of full companies grows while the first pass is read.
        for barred in (self._full_companies, ()):
            for each in scored(barred):
                row = each[2]
                part, inner = locate(row)
                company = part.rows.company[inner]
                if company not in barred and row not in settled:
                    settled.add(row)
                    if self._take(row, company, part.rows.job[inner], part.rows.fingerprint(inner)):
                        yield each, scorer
            if not self._full_companies:
                return

    def _take(self, row: int, company: int, job: int, fingerprint: bytes) -> bool:
        """Whether the row may be the next hit. If so, it counts against those after it."""
        plan, options = self._plan, self._plan.options
        for original in self._originals.get(job, ()):
            if same_text(fingerprint, original):
                return False
        if plan.earlier is not None and options.collapse and self._is_old_news(row, plan.earlier):
            return False
        if options.distinct and not self._is_distinct(row):
            return False
        if options.collapse:
            self._originals.setdefault(job, []).append(fingerprint)
        if company and options.per_company:
            hits = self._company_hits[company] = self._company_hits.get(company, 0) + 1
            if hits == options.per_company:
                self._full_companies.add(company)
        return True

    def _is_old_news(self, row: int, earlier: Array) -> bool:
        known = self._plan.old_news
        if row not in known:
            known[row] = reposts_an_earlier(self._plan.index, row, earlier)
        return known[row]

    def _is_distinct(self, row: int) -> bool:
        """A row with none of the fields is like no other."""
        held = values_of(self._plan.index, row, self._plan.options.distinct)
        values = tuple(fold(" ".join(map(as_text, each))) for each in held)
        if values in self._shown_values:
            return False
        if any(values):
            self._shown_values.add(values)
        return True


def _share_seats(streams: list[Iterator[Pick]], weights: list[float], count: int) -> list[Pick]:
    """Seeds share the list by their weights, as parties share seats by the Sainte-Laguë method."""
    seats = dict.fromkeys(range(len(streams)), 0)
    picks: list[Pick] = []
    while seats and len(picks) < count:
        turn = max(seats, key=lambda stream: weights[stream] / (2 * seats[stream] + 1))
        seats[turn] += 1
        if (pick := next(streams[turn], None)) is None:
            del seats[turn]
        else:
            picks.append(pick)
    return picks
