"""A collection's topics, a document's mixture of them, and a topic's documents."""

import operator
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import orjson
from pydantic import BaseModel, ConfigDict, Field
from xxhash import xxh3_64_intdigest

from lookalike.analyses.collocations import Collocations
from lookalike.analyses.groups.options import Seed
from lookalike.analyses.lda import TopicModel, usual_topic_count
from lookalike.analyses.params import LDA
from lookalike.analyses.topics import Topics, learn_topics
from lookalike.documents import Document
from lookalike.engine import modelfile
from lookalike.engine.analyser import Analyser
from lookalike.engine.arrays import Array, find, map_chunks
from lookalike.engine.corpus import CARD_FIELDS
from lookalike.engine.fit import Caller
from lookalike.engine.marks import key_of
from lookalike.engine.settings import Settings
from lookalike.errors import NotFound
from lookalike.runtime.queue import RunningTask
from lookalike.runtime.service import Service
from lookalike.runtime.snapshot import Snapshot
from lookalike.search.index import Index
from lookalike.search.listing import Criteria
from lookalike.services import analyses, documents
from lookalike.store import analyses as queries
from lookalike.store import collections
from lookalike.store.collections import Collection
from lookalike.store.documents import changed_ids
from lookalike.store.tasks import Task

_BATCH_ROWS = 2000


class TopicOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    k: int | None = Field(
        None, ge=2, le=100, description="How many topics; by default up to 30, by size"
    )
    seed: Seed = 0


class TopicListing(Criteria):
    limit: int = Field(20, ge=1, le=100)
    offset: int = Field(0, ge=0, le=100_000_000)


@dataclass(frozen=True)
class _Mixtures:
    keys: Array  # of the documents' ids, sorted
    weights: Array  # documents × topics

    @classmethod
    def of(cls, keys: Array, weights: Sequence[Array]) -> Self:
        """The first row of each key counts."""
        ordered, rows = np.unique(keys, return_index=True)
        return cls(ordered, np.vstack(weights)[rows])

    def listed(self, topic: int) -> tuple[Array, Array]:
        """The keys and weights of the topic's documents."""
        weights = self.weights[:, topic].astype(np.float32)
        rows = np.flatnonzero((weights >= self._bars) & (weights > 0))
        return self.keys[rows], weights[rows]

    @cached_property
    def _bars(self) -> Array:
        heaviest = self.weights.max(axis=1).astype(np.float32)
        return np.asarray(np.minimum(heaviest, LDA.listed_weight))


@dataclass
class _Later:
    known: tuple[int, _Mixtures] | None = None  # up to this revision


class _Opened(NamedTuple):
    result: dict[str, Any]
    topics: Topics
    mixtures: _Mixtures  # of the documents that the task found
    later: _Later

    @property
    def analyser(self) -> Analyser:
        """As the task had it."""
        analyser = Settings(**self.result["settings"]).analyser
        return replace(analyser, language=self.result["language"])


def start(service: Service, collection: str, options: TopicOptions) -> Task:
    return analyses.start(service, collection, queries.TOPICS, options)


def run(running: RunningTask) -> dict[str, Any]:
    service, collection = running.service, running.collection
    options = TopicOptions(**analyses.options_of(running.task))
    running.progress(0.05, "Reading documents")
    # The same seed gives the same order, however the documents arrived.
    ids = sorted(_ids(running), key=lambda key: xxh3_64_intdigest(key.encode(), options.seed))
    first = service.read(collection.id, ids[:_BATCH_ROWS])
    analyser = Settings(**collection.settings).analyser.for_documents(first)
    learnt = learn_topics(
        _batches(service, collection, ids[: LDA.sample_documents]),
        analyser,
        options.k or usual_topic_count(collection.documents),
        options.seed,
        lambda done: running.progress(0.3 + 0.5 * done, "Learning topics"),
    )
    result = analyses.basis(collection) | {"seed": options.seed, "language": analyser.language}
    if learnt is None:
        return result | {"items": [], "witnesses": []}

    running.progress(0.8, "Finding each topic's documents")
    with analyses.spreading(len(ids)) as call:
        mixtures = _mixtures_of(_batches(service, collection, ids), learnt.topics, analyser, call)
    content = {"topics": learnt.topics, "mixtures": mixtures}
    checksum = modelfile.save(content, _path(service, running.task))
    return result | {"items": learnt.described, "witnesses": learnt.witnesses, "checksum": checksum}


def _ids(running: RunningTask) -> Iterator[str]:
    page = [""]
    while page:
        with running.service.db.read() as connection:
            page = queries.ids_after(connection, running.collection.id, page[-1])
        yield from page


def _batches(
    service: Service, collection: Collection, ids: Sequence[str]
) -> Iterator[list[Document]]:
    for first in range(0, len(ids), _BATCH_ROWS):
        yield service.read(collection.id, ids[first : first + _BATCH_ROWS])


def _mixtures_of(
    batches: Iterator[list[Document]],
    topics: Topics,
    analyser: Analyser,
    call: Caller = operator.call,
) -> _Mixtures:
    keys: list[int] = []
    weights = [np.zeros((0, len(topics.shown)), np.float16)]
    for own_keys, own_weights in map_chunks(partial(call, _mix_batch, topics, analyser), batches):
        keys += own_keys
        weights.append(own_weights)
    return _Mixtures.of(np.array(keys, np.uint64), weights)


def _mix_batch(
    topics: Topics, analyser: Analyser, batch: list[Document]
) -> tuple[list[int], Array]:
    keys = [key_of(document["id"]) for document in batch]
    return keys, topics.mixtures_of(batch, analyser).astype(np.float16)


def listing(service: Service, name: str, stale_will_do: bool = False) -> dict[str, Any] | Task:
    """The topics, or the task that is making them."""
    collection = service.collection(name)
    opened = _open(service, collection, stale_will_do)
    if isinstance(opened, Task):
        return opened
    if opened is None:
        return {"items": [], "documents": collection.documents, "seed": 0}
    return {key: opened.result[key] for key in ("items", "documents", "seed")}


def mixture(
    service: Service, name: str, document_id: str, stale_will_do: bool = False
) -> dict[str, Any] | Task:
    """Of the document as it is now, heaviest first."""
    with service.db.read() as connection:
        collection = collections.get(connection, name)
        document = orjson.loads(documents.body_of(connection, collection, document_id))
    opened = _open(service, collection, stale_will_do)
    if isinstance(opened, Task):
        return opened
    if opened is None:
        return {"items": []}
    (weights,) = opened.topics.mixtures_of([document], opened.analyser)
    heaviest = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    items = [
        _named(opened, topic) | {"weight": round(weights.item(topic), 6)}
        for topic in heaviest.tolist()
    ]
    return {"items": items}


def documents_of(
    service: Service,
    snapshot: Snapshot,
    topic: int,
    query: TopicListing,
    stale_will_do: bool = False,
) -> dict[str, Any] | Task:
    """A page of a topic's documents, heaviest first. The snapshot must be complete."""
    opened = _open(service, snapshot.collection, stale_will_do)
    if isinstance(opened, Task):
        return opened
    index = snapshot.index
    if opened is None or index is None or topic >= len(opened.topics.shown):
        raise NotFound(f"There is no topic {topic}", "topic_not_found")

    keys, weights = opened.mixtures.listed(topic)
    later = _later_mixtures(service, snapshot.collection, opened)
    is_current = find(keys, later.keys) < 0
    later_keys, later_weights = later.listed(topic)
    keys = np.append(keys[is_current], later_keys)
    weights = np.append(weights[is_current], later_weights)

    rows = _passing_rows(index, keys, query.passing(index))
    order = np.flatnonzero(rows >= 0)
    order = order[np.lexsort((keys[order], -weights[order]))]
    items = []
    for at in order[query.offset :][: query.limit].tolist():
        card = index.card_at(rows.item(at))
        fields = {name: card.get(name) for name in ("id", *CARD_FIELDS)}
        items.append(fields | {"weight": round(weights.item(at), 3)})
    page = {"total": len(order), "limit": query.limit, "offset": query.offset}
    return {"topic": _named(opened, topic), "items": items} | page


def _passing_rows(index: Index, keys: Array, passing: Array) -> Array:
    """The row of each id's hash, or -1."""
    rows = np.full(len(keys), -1)
    for part, start in zip(index.parts, index.starts, strict=False):
        own = part.segment.rows_of(keys)
        rows = np.where((own >= 0) & passing[start:].take(own), start + own, rows)
    return rows


def _later_mixtures(service: Service, collection: Collection, opened: _Opened) -> _Mixtures:
    """Of the documents written since the task. Each write is worked out once."""
    revision, known = opened.later.known or (opened.result["revision"], None)
    with service.db.read() as connection:
        written = changed_ids(connection, collection, revision)
    later = _mixtures_of(_batches(service, collection, written), opened.topics, opened.analyser)
    if known is not None:
        later = _Mixtures.of(np.append(later.keys, known.keys), [later.weights, known.weights])
    opened.later.known = max(revision, collection.revision), later
    return later


def _named(opened: _Opened, topic: int) -> dict[str, Any]:
    return {"id": topic, "label": opened.result["items"][topic]["label"]}


def _open(service: Service, collection: Collection, stale_will_do: bool) -> _Opened | Task | None:
    """None if there are no topics. New ones are learnt with the options of the last."""
    if not collection.documents:
        return None
    with service.db.read() as connection:
        stored = analyses.latest(connection, collection, queries.TOPICS)
    if stored and (result := stored.usable(collection, stale_will_do)):
        if not result["items"]:
            return None
        with suppress(modelfile.UnusableModel):
            return _Opened(result, *_load(_path(service, stored.task), result["checksum"]))
    options = TopicOptions(**analyses.options_of(stored.task)) if stored else TopicOptions()
    return analyses.renew(service, collection, queries.TOPICS, options)


@lru_cache(8)
def _load(path: Path, checksum: str) -> tuple[Topics, _Mixtures, _Later]:
    # A copy, as an open memory map would keep a pruned file on disk.
    plain = deepcopy(modelfile.load_plain(path, checksum))
    parts = plain["topics"]
    collocations = Collocations(**parts["collocations"])
    topics = Topics(collocations, TopicModel(**parts["model"]), parts["shown"])
    return topics, _Mixtures(**plain["mixtures"]), _Later()


def _path(service: Service, task: Task) -> Path:
    return service.results_dir / f"{task.id}.joblib"
