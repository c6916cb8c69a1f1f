"""From probes to a list that a job board can show: no reposts, no company filling it, every interest served."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from lookalike.search.filters import Filters
from lookalike.search.index import Index, Marks
from lookalike.search.probes import Probe
from lookalike.search.scan import SCORE_UNIT, Scored, nearest_rows, recent_rows
from lookalike.text.fingerprints import same_text

MAX_LIMIT = 100
MAX_OFFSET = 1000


class Options(Filters):
    limit: int = Field(10, ge=1, le=MAX_LIMIT)
    offset: int = Field(0, ge=0, le=MAX_OFFSET)
    scope: Literal["auto", "cluster", "all"] = Field(
        "auto",
        description="`auto`: the seed's cluster, topped up from others if a filter leaves the list short or "
        "the seed is alone. `cluster`: never topped up. `all`: the whole collection.",
    )
    collapse: bool = Field(
        True, description="Leave out reposts of the seed; show reposts of a hit once"
    )
    per_company: int = Field(
        3, ge=0, description="Most hits from one company while others can fill the list; 0: any"
    )
    min_score: float | None = Field(None, ge=0, le=1)
    explain: bool = Field(False, description="Add the terms that each hit shares with the seed")
    fields: list[Annotated[str, StringConstraints(max_length=1000)]] | None = Field(
        None,
        max_length=200,
        description="The stored fields of each hit, instead of title, company, city and url",
    )

    @field_validator("fields", mode="before")
    @classmethod
    def _split_on_commas(cls, value: object) -> object:
        names = [value] if isinstance(value, str) else value
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            return [part.strip() for name in names for part in name.split(",") if part.strip()]
        return names


@dataclass(slots=True)
class Query:
    """With no probes, it asks for recent documents from across the clusters."""

    probes: Sequence[Probe]
    seeds: Sequence[Marks]  # never hits, and nor are their reposts
    dislikes: Sequence[Probe] = ()
    or_else_recent: bool = False  # also if the probes find nothing


@dataclass(slots=True)
class Ranking:
    rows: list[int] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    probes: list[Probe | None] = field(default_factory=list)  # the one that found each row
    widened: bool = False


_Hit = tuple[
    int, int, Probe | None, bool
]  # score, row, the probe that found it, whether by widening


def rank(index: Index, query: Query, options: Options) -> Ranking:
    ranking = Ranking()
    least = options.min_score or 0
    found, shown = 0, SCORE_UNIT + 1
    hits = islice(_Selection(index, query, options).hits(), options.offset + options.limit)
    for place, (score, row, probe, widened) in enumerate(hits):
        # A hit that had to wait its turn scores just under the one before, so that scores always fall.
        if score != found:
            found, shown = score, max(min(score, shown - 1), 1)
        ranking.widened |= widened
        if place >= options.offset:
            ranking.rows.append(row)
            ranking.scores.append(max(shown / SCORE_UNIT, least))
            ranking.probes.append(probe)
    return ranking


class _Selection:
    def __init__(self, index: Index, query: Query, options: Options) -> None:
        self._index, self._query, self._options = index, query, options
        self._mask = options.passing(index)
        self._least = round((options.min_score or 0) * SCORE_UNIT)
        self._cap = options.per_company
        self._seed_ids = {marks[0] for marks in query.seeds}
        self._settled: set[int] = set()
        self._texts: dict[
            int, list[int]
        ] = {}  # for a title, the fingerprints of the seeds and hits that bear it
        self._company_hits: dict[int, int] = {}
        self._full_companies: set[int] = set()
        for _, _, title, text in query.seeds:
            self._texts.setdefault(title, []).append(int.from_bytes(text))

    def hits(self) -> Iterator[_Hit]:
        is_empty = True
        for hit in self._interleaved():
            is_empty = False
            yield hit
        if is_empty and (self._query.or_else_recent or not self._query.probes):
            yield from self._capped_first(
                lambda _: recent_rows(self._index, self._mask, self._query.dislikes), None
            )

    def _interleaved(self) -> Iterator[_Hit]:
        """Probes share the list by their weights, as parties share seats by the Sainte-Laguë method."""
        probes = self._query.probes
        if len(probes) == 1:
            yield from self._hits_of(probes[0])
        else:
            streams = {place: self._hits_of(probe) for place, probe in enumerate(probes)}
            seats = [0] * len(probes)
            while streams:
                place = max(
                    streams, key=lambda place: probes[place].weight / (2 * seats[place] + 1)
                )
                seats[place] += 1
                if (hit := next(streams[place], None)) is None:
                    del streams[place]
                else:
                    yield hit

    def _hits_of(self, probe: Probe) -> Iterator[_Hit]:
        search, scope = partial(nearest_rows, self._index, probe, self._mask), self._options.scope
        is_alone = True
        for hit in self._capped_first(partial(search, scope == "all"), probe):
            is_alone = False
            yield hit
        if scope == "auto" and (self._options.narrows or is_alone):
            yield from self._capped_first(partial(search, True), probe, widened=True)

    def _capped_first(
        self,
        search: Callable[[set[int]], Iterator[Scored]],
        probe: Probe | None,
        widened: bool = False,
    ) -> Iterator[_Hit]:
        """Companies that have had their share come again only when nobody else is left."""
        yield from self._admitted(search, self._full_companies, probe, widened)
        if self._full_companies:
            yield from self._admitted(search, set(), probe, widened)

    def _admitted(
        self,
        search: Callable[[set[int]], Iterator[Scored]],
        barred: set[int],
        probe: Probe | None,
        widened: bool,
    ) -> Iterator[_Hit]:
        settled, collapse = self._settled, self._options.collapse
        for score, row in search(barred):
            if row in settled:
                continue
            if score < self._least:
                return
            document, company, title, text = self._index.marks_at(row)
            if company in barred:
                continue
            settled.add(row)
            if document in self._seed_ids or (
                collapse and self._is_repost(title, int.from_bytes(text))
            ):
                continue
            if company and self._cap:
                self._company_hits[company] = self._company_hits.get(company, 0) + 1
                if self._company_hits[company] == self._cap:
                    self._full_companies.add(company)
            yield score, row, probe, widened

    def _is_repost(self, title: int, text: int) -> bool:
        others = self._texts.setdefault(title, [])
        for other in others:
            if same_text(text, other):
                return True
        others.append(text)
        return False
