"""Group analyses, topics and the map. They speak of every field, so all need an admin."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Body, Path, Query, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from lookalike.analyses.groups.results import Analysis
from lookalike.api import schemas
from lookalike.api.access import GrantDep, needs
from lookalike.api.common import (
    CollectionName,
    InCollection,
    PathId,
    ServiceDep,
    SnapshotsDep,
    UnneededCollection,
    json_reply,
)
from lookalike.errors import Unavailable
from lookalike.runtime import queue
from lookalike.runtime.service import DEFAULT_COLLECTION, Service
from lookalike.services import groups, maps, topics
from lookalike.store.tasks import Task

router = APIRouter(tags=["Analysis"])

WAIT_SECONDS = 8
_POLL_SECONDS = 0.1
_OR_TASK: dict[int | str, dict[str, Any]] = {
    202: {"model": schemas.TaskState, "description": "A task is still making it; ask again"}
}


class GroupAnalysis(Analysis):
    id: str
    status: str
    title: str
    options: groups.GroupRequest


class GroupTask(schemas.TaskState):
    title: str = Field(description="Its name, or else its options in words")
    options: groups.GroupRequest


class GroupTasks(schemas.Items[GroupTask]):
    total: int


class Topic(BaseModel):
    id: int
    label: str
    share: float = Field(description="Of the words that belong to any listed topic")
    top_terms: list[schemas.Term]


class Topics(schemas.Items[Topic]):
    documents: int = Field(description="In the collection when the topics were learnt")
    seed: int


class TopicName(BaseModel):
    id: int
    label: str


class TopicWeight(TopicName):
    weight: float


class TopicDocument(BaseModel):
    id: str
    title: str | None
    company: Any
    city: Any
    url: Any
    weight: float = Field(description="The topic's share of the document")


class TopicDocuments(schemas.Items[TopicDocument]):
    topic: TopicName
    total: int
    limit: int
    offset: int


class TopicQuery(InCollection, topics.TopicListing):
    pass


class Point(BaseModel):
    id: str
    title: str | None
    x: float
    y: float
    cluster: int


class Map(schemas.Items[Point]):
    method: maps.Method
    documents: int = Field(description="All that have not expired, shown or not")
    sampled: bool
    clusters: list[schemas.ClusterName]


@router.post(
    "/group-analyses",
    status_code=202,
    summary="Compare and cluster groups, such as cities",
    response_model=schemas.TaskState,
)
async def start_group_analysis(
    snapshots: SnapshotsDep,
    request: Annotated[
        groups.GroupRequest | None, Body(examples=[{"by": "city", "k": "auto", "min_documents": 1}])
    ] = None,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Any:
    """The result is at GET /group-analyses/{id} once the task has succeeded."""
    request = request or groups.GroupRequest()
    snapshot = await snapshots.whole(collection) if request.needs_index else None
    task = await run_in_threadpool(groups.start, snapshots.service, collection, request, snapshot)
    return queue.describe(task)


@router.get(
    "/group-analyses", summary="List group analyses, newest first", response_model=GroupTasks
)
def list_group_analyses(
    service: ServiceDep,
    collection: CollectionName = DEFAULT_COLLECTION,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    offset: Annotated[int, Query(ge=0, le=100_000)] = 0,
) -> Any:
    return groups.page(service, collection, limit, offset)


@router.get(
    "/group-analyses/{id}",
    summary="Get a group analysis",
    response_model=GroupAnalysis,
    responses=_OR_TASK,
)
@needs("admin", finds_collection=True)
def get_group_analysis(
    id: Annotated[str, Path(description="From POST /group-analyses")],
    service: ServiceDep,
    grant: GrantDep,
    collection: UnneededCollection = None,
) -> Response:
    """One that quotes documents which have all been deleted since is made again, under its id."""
    task = groups.task_of(service, id)
    grant.require("admin", groups.collection_of(service, task))
    answer = groups.result(service, task)
    return _accepted(answer) if isinstance(answer, Task) else json_reply(orjson.dumps(answer))


@router.get(
    "/topics",
    summary="List the LDA topics, largest first",
    response_model=Topics,
    responses=_OR_TASK,
)
async def list_topics(
    service: ServiceDep, collection: CollectionName = DEFAULT_COLLECTION
) -> Response:
    """They are learnt on first use, and again once a tenth of the collection has changed."""
    return await _result_or_task(
        service, lambda stale: run_in_threadpool(topics.listing, service, collection, stale)
    )


@router.post(
    "/topics", status_code=202, summary="Learn the topics now", response_model=schemas.TaskState
)
def start_topics(
    service: ServiceDep,
    options: Annotated[topics.TopicOptions | None, Body(examples=[{"k": 10, "seed": 0}])] = None,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Any:
    """They replace the collection's topics, and later ones are learnt with the same options."""
    return queue.describe(topics.start(service, collection, options or topics.TopicOptions()))


@router.get(
    "/topics/{id}/documents",
    summary="List a topic's documents, heaviest first",
    response_model=TopicDocuments,
    responses=_OR_TASK,
)
async def list_topic_documents(
    id: Annotated[int, Path(ge=0, openapi_examples={"The largest topic": {"value": 0}})],
    snapshots: SnapshotsDep,
    query: Annotated[TopicQuery, Query()],
) -> Response:
    """Those of which it is the heaviest topic, or at least a fifth."""
    service = snapshots.service

    async def ask(stale: bool) -> dict[str, Any] | Task:
        snapshot = await snapshots.whole(query.collection)
        return await run_in_threadpool(topics.documents_of, service, snapshot, id, query, stale)

    return await _result_or_task(service, ask)


@router.get(
    "/documents/{id}/topics",
    summary="Get a document's mixture of topics",
    response_model=schemas.Items[TopicWeight],
    responses=_OR_TASK,
)
async def get_document_topics(
    id: PathId, service: ServiceDep, collection: CollectionName = DEFAULT_COLLECTION
) -> Response:
    """Heaviest first; the weights sum to 1. It is empty if the topics know none of its words."""
    return await _result_or_task(
        service, lambda stale: run_in_threadpool(topics.mixture, service, collection, id, stale)
    )


@router.get(
    "/map", summary="Get 2-D coordinates of the documents", response_model=Map, responses=_OR_TASK
)
async def get_map(
    snapshots: SnapshotsDep,
    collection: CollectionName = DEFAULT_COLLECTION,
    method: maps.Method = "tsne",
) -> Response:
    """A sample, if there are many. It is laid out on first use, and once a tenth has changed."""

    async def ask(stale: bool) -> dict[str, Any] | Task:
        return await run_in_threadpool(
            maps.points, snapshots.service, await snapshots.usable(collection), method, stale
        )

    return await _result_or_task(snapshots.service, ask)


@router.post(
    "/map", status_code=202, summary="Lay out the map now", response_model=schemas.TaskState
)
def start_map(
    service: ServiceDep,
    options: Annotated[
        maps.MapOptions | None, Body(examples=[{"method": "tsne", "seed": 0}])
    ] = None,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Any:
    """It replaces the collection's map of the same method."""
    return queue.describe(maps.start(service, collection, options or maps.MapOptions()))


async def _result_or_task(
    service: Service, ask: Callable[[bool], Awaitable[dict[str, Any] | Task]]
) -> Response:
    """`ask` is told whether a stale result will do, as it must once a task has just made it."""
    answer = await ask(False)
    deadline = time.monotonic() + WAIT_SECONDS
    while isinstance(answer, Task):
        if answer.error:
            raise Unavailable(f"The task failed: {answer.error['detail']}", answer.error["code"])
        if time.monotonic() > deadline and not answer.finished:
            return _accepted(answer)
        if answer.finished:
            answer = await ask(True)
        else:
            await asyncio.sleep(_POLL_SECONDS)
            answer = await run_in_threadpool(queue.get, service, answer.id)
    return json_reply(orjson.dumps(answer))


def _accepted(task: Task) -> Response:
    reply = json_reply(orjson.dumps(queue.describe(task)), 202)
    reply.headers["Retry-After"] = "2"
    return reply
