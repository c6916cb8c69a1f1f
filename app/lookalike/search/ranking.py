"""A search, from top to bottom."""

import math
from collections.abc import Sequence

import orjson

from lookalike.documents import Document
from lookalike.engine.analyser import values_at
from lookalike.engine.clusters import Reader
from lookalike.search import alerts, places, reasons
from lookalike.search.hits import Hit, Hits
from lookalike.search.index import Index
from lookalike.search.options import Options
from lookalike.search.plan import Context, Plan
from lookalike.search.scoring import Scorer
from lookalike.search.selection import Pick, Query, Selection
from lookalike.search.summary import summarise

_STEP = 1e-6


def search(index: Index, query: Query, options: Options, context: Context, read: Reader) -> Hits:
    """`read` fetches whole documents, and is called only if `reads_documents`."""
    plan = Plan.of(index, options, context)

    def pick(plan: Plan, count: int) -> list[Pick]:
        # Each scorer runs candidates, likeness and preferences for one seed.
        scorers[:] = [Scorer(plan, seed, query.dislikes) for seed in query.seeds]
        return Selection(plan, query).first(count, scorers)

    scorers: list[Scorer] = []
    if options.since is None:
        picks = pick(plan, options.offset + options.limit)
    else:
        plan, picks = alerts.earliest(plan, pick)

    found = _hits(plan, picks)
    hits = Hits(found[options.offset :])
    hits.cursor = plan.cursor
    hits.warnings = _warnings(plan, scorers) or None
    if scorers:
        hits.cluster = index.cluster_ids[scorers[0].seed.cluster]
        hits.widened = options.scope == "auto" and any(
            scorer and hit.cluster != index.cluster_ids[scorer.seed.cluster]
            for hit, (_, scorer) in zip(found, picks, strict=True)
        )
    if options.summary:
        close = pick(plan, plan.params.likeness.summary_neighbours)
        hits.summary = summarise(plan, close)
    if _needs_long_fields(index, options):
        documents = {each["id"]: each for each in read([hit.id for hit in hits])}
        for hit in hits:
            document = documents.get(hit.id) or index.card_at(hit.row)
            hit.fields = _chosen_fields(plan, hit.row, document)
    if options.explain:
        reasons.explain(plan, hits, picks[options.offset :], _wording(query, hits, read))
    return hits


def reads_documents(index: Index, options: Options) -> bool:
    return options.explain or _needs_long_fields(index, options)


def _needs_long_fields(index: Index, options: Options) -> bool:
    if options.fields is None:
        return False
    names = [name.partition(".")[0] for name in options.fields]
    return any(name in part.corpus.long_fields for name in names for part in index.parts)


def _wording(query: Query, hits: Hits, read: Reader) -> list[Document]:
    """The documents whose spelling the shared terms take."""
    if isinstance(query.wording, dict):
        return [query.wording]
    return read([query.wording] if query.wording else [hit.id for hit in hits])


def _hits(plan: Plan, picks: Sequence[Pick]) -> list[Hit]:
    index, hits = plan.index, list[Hit]()
    locate, cluster_ids = index.locate, index.cluster_ids
    earned, shown = math.inf, math.inf
    for (score, similarity, row), scorer in picks:
        # A hit that had to wait its turn scores just under the one before, so scores never rise.
        if score != earned:
            earned = score
            shown = score if score < shown else max(round(shown - _STEP, 6), _STEP)
        part, inner = locate(row)
        card = orjson.loads(part.corpus.cards[inner])
        cluster = cluster_ids[part.rows.cluster[inner]]
        distance = None
        if scorer is not None and scorer.seed.points and plan.shows_distance:
            distance = places.distance_km(scorer.seed.points, part.points[part.rows.places[inner]])
        fields = _chosen_fields(plan, row, card)
        hits.append(Hit(card["id"], similarity, shown, cluster, distance, fields, row))
    return hits


def _chosen_fields(plan: Plan, row: int, document: Document) -> Document:
    if not plan.reaches_inside:
        chosen = {name: document.get(name) for name in plan.fields}
        is_flat = plan.access.fields is None or {dict, list}.isdisjoint(map(type, chosen.values()))
        return chosen if is_flat else plan.access.visible(chosen)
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
