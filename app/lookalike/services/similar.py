"""Similar documents: to one, to a text, to several liked ones, or to a user's taste."""

import time
from collections.abc import Sequence
from typing import Any

import orjson
from pydantic import Field

from lookalike.documents import Document
from lookalike.engine.corpus import CARD_FIELDS, TermCounts, tokenise
from lookalike.engine.space import VECTOR_UNIT
from lookalike.errors import InvalidInput
from lookalike.runtime.live import Snapshot
from lookalike.runtime.service import Service
from lookalike.search import taste
from lookalike.search.index import Index, Marks
from lookalike.search.probes import Probe, dot
from lookalike.search.ranking import Options, Query, Ranking, rank
from lookalike.search.reasons import spell, weighted_terms
from lookalike.services.clusters import label_of, place_document, with_current
from lookalike.services.feedback import DocumentId, UserName, history

SHARED_TERMS = 8
MAX_TEXT_CHARACTERS = 200_000
_LONGEST_HEADLINE = 100
_FITTING_HEADLINE = 0.2  # the likeness of its vector to that of the rest
_MOST_REREADS = 3
_NOTHING = b'{"cluster":null,"widened":false,"items":[],"missing":%b}'


class Examples(Options):
    text: str | None = Field(
        None, max_length=MAX_TEXT_CHARACTERS, description="A pasted CV, ad or search"
    )
    like: list[DocumentId] = Field([], max_length=200)
    unlike: list[DocumentId] = Field([], max_length=200)
    user: UserName | None = Field(None, description="Add this user's feedback")


def needs_sql(snapshot: Snapshot, options: Options) -> bool:
    return options.explain or options.fields is not None or not snapshot.complete


def to_document(service: Service, snapshot: Snapshot, document_id: str, options: Options) -> bytes:
    """The reply as JSON. Unless `needs_sql`, it takes a fraction of a millisecond and never blocks."""
    index, row = place_document(service, snapshot, document_id)
    query = Query([Probe.at(index, row)], [index.marks_at(row)])
    seeds = service.read(snapshot.collection.id, [document_id]) if options.explain else None
    return _reply(service, snapshot, index, query, options, seeds) + b"}"


def to_examples(service: Service, snapshot: Snapshot, examples: Examples) -> bytes:
    text = (examples.text or "").strip()
    if not (text or examples.like or examples.unlike or examples.user):
        raise InvalidInput("Give at least one of text, like, unlike and user")
    asked = list(dict.fromkeys(examples.like + examples.unlike))
    if (index := snapshot.index) is None:
        return _NOTHING % orjson.dumps(asked)

    events = history(service, snapshot.collection.id, examples.user) if examples.user else []
    likes, dislikes = taste.weigh(events, time.time())
    top_weight = taste.KIND_WEIGHTS["apply"]
    likes = {key: weight for key, weight in likes.items() if key not in examples.unlike}
    likes |= dict.fromkeys(examples.like, top_weight)
    dislikes = dict.fromkeys(examples.unlike, 1.0) | {
        key: dislikes[key] for key in dislikes if key not in likes
    }

    if not snapshot.complete:
        index = with_current(
            service, snapshot, index, [*{*asked, *list(likes)[: taste.MOST_LIKES]}]
        )
    rows = {key: row for key in [*likes, *dislikes] if (row := index.row_of(key)) is not None}
    liked = _probes(index, likes, rows, taste.MOST_LIKES)
    disliked = _probes(index, dislikes, rows, taste.MOST_DISLIKES)
    if text and (pasted := _text_probe(index, text)):
        pasted.weight = top_weight
        liked.append(pasted)

    missing = orjson.dumps([key for key in asked if key not in rows])
    if not liked and (text or examples.like or not (examples.user or disliked)):
        return _NOTHING % missing
    seen: list[Marks] = [index.marks_at(row) for row in rows.values()]
    is_open = not (text or examples.like or examples.min_score)
    query = Query(taste.interests(liked, disliked), seen, disliked, or_else_recent=is_open)
    seeds = [{"text": text}] if text and not likes else None
    return _reply(service, snapshot, index, query, examples, seeds) + b',"missing":%b}' % missing


def _probes(
    index: Index, weights: dict[str, float], rows: dict[str, int], most: int
) -> list[Probe]:
    probes = []
    for key in sorted((key for key in weights if key in rows), key=lambda key: -weights[key])[
        :most
    ]:
        probes.append(Probe.at(index, rows[key]))
        probes[-1].weight = weights[key]
    return probes


def _text_probe(index: Index, text: str) -> Probe | None:
    """A short first line is the title if it stands alone or fits the rest; atop a CV it is a person's name."""
    headline, _, rest = text.partition("\n")
    if len(headline) > _LONGEST_HEADLINE:
        headline, rest = "", text
    readings = [{"title": headline, "text": rest}, {"text": rest}, {"title": headline}]
    embedding = index.model.space.embed(
        TermCounts.of(tokenise(readings, index.model.settings), 3, index.model.settings)
    )
    fit = dot(embedding.vectors[1:2], embedding.vectors[2])[0] / VECTOR_UNIT**2
    reading = 0 if fit >= _FITTING_HEADLINE or not embedding.weights[1].any() else 1
    return Probe.of(index, embedding, reading) if embedding.weights[reading].any() else None


def _current_ranking(
    service: Service, snapshot: Snapshot, index: Index, query: Query, options: Options
) -> tuple[Index, Ranking]:
    """During a bulk load, hits that have changed are read again, so that none is deleted or fails a filter."""
    ranking = rank(index, query, options)
    tries = 0
    while not snapshot.complete and any(map(index.is_outdated, ranking.rows)):
        if (tries := tries + 1) > _MOST_REREADS:
            index = index.without_outdated()
        else:
            more = rank(
                index,
                query,
                options.model_copy(
                    update={"offset": 0, "limit": (options.offset + options.limit) * 2}
                ),
            )
            index = with_current(service, snapshot, index, list(map(index.id_at, more.rows)))
        ranking = rank(index, query, options)
    return index, ranking


def _reply(
    service: Service,
    snapshot: Snapshot,
    index: Index,
    query: Query,
    options: Options,
    seeds: Sequence[Document] | None,
) -> bytes:
    """A JSON object that is left open for more members."""
    index, ranking = _current_ranking(service, snapshot, index, query, options)
    if options.explain or options.fields is not None:
        items = orjson.dumps(_detailed_hits(service, snapshot, index, ranking, options, seeds))
    else:
        items = b"[%b]" % b",".join(
            [
                b'{%b,"score":%.6f,"cluster":%d}'
                % (index.card_at(row), score, index.cluster_at(row))
                for row, score in zip(ranking.rows, ranking.scores, strict=True)
            ]
        )
    cluster = None
    if query.probes:
        place = query.probes[0].place
        cluster = {"id": index.cluster_ids[place], "label": label_of(snapshot, index, place)}
    widened = b"true" if ranking.widened else b"false"
    return b'{"cluster":%b,"widened":%b,"items":%b' % (orjson.dumps(cluster), widened, items)


def _detailed_hits(
    service: Service,
    snapshot: Snapshot,
    index: Index,
    ranking: Ranking,
    options: Options,
    seeds: Sequence[Document] | None,
) -> list[dict[str, Any]]:
    names = CARD_FIELDS if options.fields is None else options.fields
    documents = [index.card_of(row) for row in ranking.rows]
    if not set(names) <= {"id", *CARD_FIELDS} or (options.explain and seeds is None):
        stored = {
            each["id"]: each
            for each in service.read(snapshot.collection.id, [each["id"] for each in documents])
        }
        documents = [stored.get(card["id"], card) for card in documents]
    hits = [
        {"id": document["id"], **{name: document.get(name) for name in names}, "score": score}
        | {"cluster": index.cluster_at(row)}
        for document, row, score in zip(documents, ranking.rows, ranking.scores, strict=True)
    ]
    if options.explain:
        shared = [
            _shared_terms(index, row, probe)
            for row, probe in zip(ranking.rows, ranking.probes, strict=True)
        ]
        spellings = spell(
            index.model, (term for terms in shared for term in terms), seeds or documents
        )
        for hit, terms in zip(hits, shared, strict=True):
            hit["shared_terms"] = [spellings[term] for term in terms if term in spellings][
                :SHARED_TERMS
            ]
    return hits


def _shared_terms(index: Index, row: int, probe: Probe | None) -> dict[int, float]:
    if probe is None:
        return {}
    features, weights = index.top_terms_at(row)
    return weighted_terms(
        index.model, features, probe.term_weights.take(features) * weights.astype(float)
    )
