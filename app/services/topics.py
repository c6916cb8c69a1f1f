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

from app.documents import Document
from app.groups.options import Seed
from app.model import bundle
from app.model.bags import Bags
from app.model.settings import Settings
from app.model.topics import Topics, fit_topics, topical_words, usual_topic_count
from app.services import analyses, documents
from app.services.analyses import Stored
from app.services.jobs import Job
from app.services.service import Service
from app.store import analyses as queries
from app.store import collections
from app.store.collections import Collection
from app.store.tasks import Task

KIND = "topics"
SAMPLE_DOCUMENTS = 20_000
LEAST_WEIGHT = 0.02
_LABEL_TERMS = 3
_BATCH_ROWS = 2000


class TopicOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    k: int | None = Field(None, ge=2, le=100, description="How many topics; by default up to 30, by size")
    seed: Seed = 0


def start(service: Service, collection: str, options: TopicOptions) -> Task:
    return analyses.start(service, collection, KIND, options.model_dump())


def run(job: Job) -> dict[str, Any]:
    options, collection = TopicOptions(**job.task.params), job.collection
    result = analyses.basis(collection) | {"seed": options.seed, "items": []}
    bags = topical_words(Bags.of(_sample(job, options.seed), Settings(**collection.settings)))
    if not len(bags.terms):
        return result
    k = options.k or usual_topic_count(collection.documents)
    topics = fit_topics(bags, k, options.seed, lambda done: job.progress(0.2 + 0.8 * done, "Learning topics"))
    items = [
        {
            "id": number,
            "label": ", ".join(each["term"] for each in top[:_LABEL_TERMS]),
            "share": share,
            "top_terms": top,
        }
        for number, (share, top) in enumerate(zip(topics.shares.round(4).tolist(), topics.top_terms, strict=True))
    ]
    return result | {"items": items, "checksum": bundle.save(topics, _path(job.service, job.task))}


def _sample(job: Job, seed: int) -> Iterator[list[Document]]:
    """The same seed draws the same documents, however they arrived."""
    draw = partial(xxh3_64_intdigest, seed=seed)
    ids = heapq.nsmallest(SAMPLE_DOCUMENTS, _ids(job), key=lambda document_id: draw(document_id.encode()))
    for first in range(0, max(len(ids), 1), _BATCH_ROWS):
        job.progress(0.2 * first / SAMPLE_DOCUMENTS, "Reading documents")
        yield job.service.read(job.collection.id, ids[first : first + _BATCH_ROWS])


def _ids(job: Job) -> Iterator[str]:
    page = [""]
    while page:
        with job.service.db.read() as connection:
            page = queries.ids_after(connection, job.collection.id, page[-1])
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


def mixture(service: Service, name: str, document_id: str, stale_will_do: bool = False) -> dict[str, Any] | Task:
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
    return analyses.renew(service, collection, KIND, found.task.params if found else TopicOptions().model_dump())


def _open(service: Service, found: Stored) -> Topics | None:
    """None if there are no topics, or their file is lost or damaged."""
    try:
        return _load(_path(service, found.task), found.result["checksum"]) if found.result["items"] else None
    except bundle.UnusableModel:
        return None


@lru_cache(16)
def _load(path: Path, checksum: str) -> Topics:
    plain = bundle.load_plain(path, checksum)
    # Copies, as an open memory map would keep a pruned file on disk.
    return Topics(
        np.array(plain["terms"]), np.array(plain["probabilities"]), np.array(plain["shares"]), plain["top_terms"]
    )


def _path(service: Service, task: Task) -> Path:
    return service.results_dir / f"{task.id}.joblib"
