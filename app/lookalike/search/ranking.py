"""A search, from top to bottom."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from operator import itemgetter

import orjson

from lookalike.documents import Document
from lookalike.engine.analyser import values_at
from lookalike.engine.clusters import Reader
from lookalike.search import alerts, picking, reasons
from lookalike.search.hits import Hit, Hits
from lookalike.search.index import Index
from lookalike.search.options import Options
from lookalike.search.plan import Context, Plan
from lookalike.search.scoring import Scorer
from lookalike.search.selection import Picks, Query, Selection
from lookalike.search.summary import summarise


def search(index: Index, query: Query, options: Options, context: Context, read: Reader) -> Hits:
    """`read` fetches whole documents, and is called only if `reads_documents`."""
    plan = Plan.of(index, options, context)

    def pick(plan: Plan, count: int) -> Picks:
        # Each scorer runs candidates, likeness and preferences for one seed.
        scorers[:] = [Scorer(plan, seed, query.dislikes) for seed in query.seeds]
        return Selection(plan, query).first(count, scorers)

    scorers: list[Scorer] = []
    if options.since is None:
        picks = pick(plan, options.offset + options.limit)
    else:
        plan, picks = alerts.earliest(plan, pick)

    shown = picks.between(options.offset) if options.offset else picks
    hits = _hits(plan, shown)
    hits.cursor = plan.cursor
    hits.warnings = _warnings(plan, scorers) or None
    if scorers:
        hits.cluster = index.cluster_ids[scorers[0].seed.cluster]
        hits.widened = options.scope == "auto" and any(picks.found["is_outside"].tolist())
    if options.summary:
        close = pick(plan, plan.params.likeness.summary_neighbours)
        hits.summary = summarise(plan, close)
    if _needs_long_fields(index, options):
        stored = {each["id"]: each for each in read([hit.id for hit in hits])}
        documents = [stored.get(hit.id) or index.card_at(hit.row) for hit in hits]
        chosen = _chosen_fields(plan, [hit.row for hit in hits], documents)
        for hit, fields in zip(hits, chosen, strict=True):
            hit.fields = fields
    if options.explain:
        reasons.explain(plan, hits, shown, _wording(index, query, hits, read))
    return hits


def reads_documents(index: Index, options: Options) -> bool:
    return options.explain or _needs_long_fields(index, options)


def _needs_long_fields(index: Index, options: Options) -> bool:
    if options.fields is None:
        return False
    names = [name.partition(".")[0] for name in options.fields]
    return any(name in part.corpus.long_fields for name in names for part in index.parts)


def _wording(index: Index, query: Query, hits: Hits, read: Reader) -> list[Document]:
    """The documents whose spelling the shared terms take."""
    if isinstance(query.wording, dict):
        return [query.wording]
    return read([hit.id for hit in hits] if query.wording is None else [index.id_at(query.wording)])


def _hits(plan: Plan, picks: Picks) -> Hits:
    if not picks.scorers:
        return Hits()
    cards = orjson.loads(picking.cards_of(plan.index.stored, picks.found).data)
    columns = zip(*picks.found.tolist(), strict=True)
    rows, similarities, _, scores, clusters, _, distances, _ = columns
    hits = map(
        Hit,
        map(itemgetter("id"), cards),
        similarities,
        scores,
        map(plan.index.cluster_ids.__getitem__, clusters),
        [km if km >= 0 else None for km in distances],
        _chosen_fields(plan, rows, cards),
        rows,
    )
    return Hits(hits)


def _chosen_fields(plan: Plan, rows: Sequence[int], documents: list[Document]) -> list[Document]:
    if plan.reaches_inside:
        return list(map(partial(_fields_by_path, plan), rows, documents))
    names = plan.fields
    chosen = [dict(zip(names, map(each.get, names))) for each in documents]  # noqa: B905
    if plan.access.fields is None:
        return chosen
    kinds = map(type, chain.from_iterable(map(dict.values, chosen)))
    return chosen if {dict, list}.isdisjoint(kinds) else list(map(plan.access.visible, chosen))


def _fields_by_path(plan: Plan, row: int, document: Document) -> Document:
    document = plan.access.visible(document | {"facts": plan.index.facts_at(row)})
    return {name: document.get(name, _inner_value(document, name)) for name in plan.fields}


def _inner_value(document: Document, path: str) -> object:
    """A path through a list, such as `facts.places.name`, gives a list."""
    value: object = document
    names = path.split(".")
    for position, name in enumerate(names):
        if isinstance(value, list):
            return values_at(value, ".".join(names[position:]))
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _warnings(plan: Plan, scorers: Sequence[Scorer]) -> list[str]:
    if plan.options.radius_km is None or (scorers and scorers[0].seed.points) or plan.origin:
        return plan.warnings
    return [*plan.warnings, "The seed's place is not known, so radius_km was not applied."]
