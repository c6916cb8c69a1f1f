"""A collection's LDA topics, and a document's mixture of them."""

import heapq
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from pydantic import BaseModel, ConfigDict, Field
from xxhash import xxh3_64_intdigest

from lookalike.analyses.bags import Bags
from lookalike.analyses.groups.options import Seed
from lookalike.analyses.topics import Topics, fit_topics, topical_words, usual_topic_count
from lookalike.documents import Document
from lookalike.engine import modelfile
from lookalike.engine.settings import Settings
from lookalike.runtime.queue import RunningTask
from lookalike.runtime.service import Service
from lookalike.services import analyses, documents
from lookalike.services.analyses import Stored
from lookalike.store import analyses as queries
from lookalike.store import collections
from lookalike.store.collections import Collection
from lookalike.store.tasks import Task

KIND = "topics"
SAMPLE_DOCUMENTS = 20_000
LEAST_WEIGHT = 0.02
_LABEL_TERMS = 3
_BATCH_ROWS = 2000


class TopicOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    k: int | None = Field(
        None, ge=2, le=100, description="How many topics; by default up to 30, by size"
    )
    seed: Seed = 0


def start(service: Service, collection: str, options: TopicOptions) -> Task:
    return analyses.start(service, collection, KIND, options.model_dump())


def run(running: RunningTask) -> dict[str, Any]:
    options, collection = TopicOptions(**running.task.params), running.collection
    result = analyses.basis(collection) | {"seed": options.seed, "items": []}
    bags = topical_words(Bags.of(_sample(running, options.seed), Settings(**collection.settings)))
    if not len(bags.terms):
        return result
    k = options.k or usual_topic_count(collection.documents)
    topics = fit_topics(
        bags, k, options.seed, lambda done: running.progress(0.2 + 0.8 * done, "Learning topics")
    )
    items = [
        {
            "id": number,
            "label": ", ".join(each["term"] for each in top[:_LABEL_TERMS]),
            "share": share,
            "top_terms": top,
        }
        for number, (share, top) in enumerate(
            zip(topics.shares.round(4).tolist(), topics.top_terms, strict=True)
        )
    ]
    return result | {
        "items": items,
        "checksum": modelfile.save(topics, _path(running.service, running.task)),
    }


def _sample(running: RunningTask, seed: int) -> Iterator[list[Document]]:
    """The same seed draws the same documents, however they arrived."""
    draw = partial(xxh3_64_intdigest, seed=seed)
    ids = heapq.nsmallest(
        SAMPLE_DOCUMENTS, _ids(running), key=lambda document_id: draw(document_id.encode())
    )
    for first in range(0, max(len(ids), 1), _BATCH_ROWS):
        running.progress(0.2 * first / SAMPLE_DOCUMENTS, "Reading documents")
        yield running.service.read(running.collection.id, ids[first : first + _BATCH_ROWS])


def _ids(running: RunningTask) -> Iterator[str]:
    page = [""]
    while page:
        with running.service.db.read() as connection:
            page = queries.ids_after(connection, running.collection.id, page[-1])
        yield from page


def listing(service: Service, name: str, stale_will_do: bool = False) -> dict[str, Any] | Task:
    """The topics, or the task that is making them."""
    with service.db.read() as connection:
        collection = collections.get(connection, name)
        stored = analyses.latest(connection, collection, KIND)
    found = _usable(service, collection, stored, stale_will_do)
    if isinstance(found, Task):
        return found
    shown = found.result if found else {"items": [], "documents": 0, "seed": 0}
    return {key: shown[key] for key in ("items", "documents", "seed")}


def mixture(
    service: Service, name: str, document_id: str, stale_will_do: bool = False
) -> dict[str, Any] | Task:
    """Worked out from the document as it is now. Slight topics are left out, and the rest sum to 1."""
    with service.db.read() as connection:
        collection = collections.get(connection, name)
        document = orjson.loads(documents.body_of(connection, collection, document_id))
        stored = analyses.latest(connection, collection, KIND)
    found = _usable(service, collection, stored, stale_will_do)
    if isinstance(found, Task):
        return found
    topics = _open(service, found) if found else None
    if not found or not topics:
        return {"items": []}
    weights = topics.mixture_of(document, Settings(**found.result["settings"]))
    if weights is None:
        return {"items": []}
    kept = np.flatnonzero(weights >= min(LEAST_WEIGHT, weights.max()))
    kept = kept[np.argsort(-weights[kept], kind="stable")]
    shares = (weights[kept].astype(float) / weights[kept].sum()).round(6).tolist()
    described = found.result["items"]
    return {
        "items": [
            {"id": topic, "label": described[topic]["label"], "weight": share}
            for topic, share in zip(kept.tolist(), shares, strict=True)
        ]
    }


def _usable(
    service: Service, collection: Collection, found: Stored | None, stale_will_do: bool
) -> Stored | Task | None:
    """None for an empty collection. New topics are made with the options of the last."""
    if not collection.documents:
        return None
    if (
        found
        and (stale_will_do or found.is_current(collection))
        and (not found.result["items"] or _open(service, found))
    ):
        return found
    return analyses.renew(
        service, collection, KIND, found.task.params if found else TopicOptions().model_dump()
    )


def _open(service: Service, found: Stored) -> Topics | None:
    """None if there are no topics, or their file is lost or damaged."""
    try:
        return (
            _load(_path(service, found.task), found.result["checksum"])
            if found.result["items"]
            else None
        )
    except modelfile.UnusableModel:
        return None


@lru_cache(16)
def _load(path: Path, checksum: str) -> Topics:
    plain = modelfile.load_plain(path, checksum)
    # Copies, as an open memory map would keep a pruned file on disk.
    return Topics(
        np.array(plain["terms"]),
        np.array(plain["probabilities"]),
        np.array(plain["shares"]),
        plain["top_terms"],
    )


def _path(service: Service, task: Task) -> Path:
    return service.results_dir / f"{task.id}.joblib"
