"""Clusters and their trends."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query
from fastapi.concurrency import run_in_threadpool

from lookalike.api.access import GrantDep, needs
from lookalike.api.cluster_schemas import ClusterDetail, ClusterList, Trends
from lookalike.api.common import CollectionName, InCollection, SnapshotsDep, example
from lookalike.api.schemas import Deleted
from lookalike.runtime.service import DEFAULT_COLLECTION
from lookalike.services import clusters, trends

router = APIRouter(tags=["Clusters"])

ClusterId = Annotated[int, Path(openapi_examples={"A cluster": {"value": 0}})]


class TrendQuery(trends.TrendOptions, InCollection):
    pass


@router.get("/clusters", summary="List the clusters, largest first", response_model=ClusterList)
@needs("read")
async def list_clusters(
    snapshots: SnapshotsDep, grant: GrantDep, collection: CollectionName = DEFAULT_COLLECTION
) -> Any:
    return clusters.overview(await snapshots.whole(collection), grant.access)


@router.get(
    "/clusters/{id}",
    summary="Get a cluster with its typical documents and neighbours",
    response_model=ClusterDetail,
)
@needs("read")
async def get_cluster(
    id: ClusterId,
    snapshots: SnapshotsDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Any:
    snapshot = await snapshots.usable(collection)
    return await run_in_threadpool(clusters.cluster_detail, snapshot, id, grant.access)


@router.patch(
    "/clusters/{id}", summary="Name a cluster; null undoes it", response_model=ClusterDetail
)
async def name_cluster(
    id: ClusterId,
    body: Annotated[clusters.NewLabel, example({"label": "Software"})],
    snapshots: SnapshotsDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Any:
    """The name follows this kind of job through refits, and waits while no cluster fits it."""
    await run_in_threadpool(
        clusters.set_label, snapshots.service, await snapshots.usable(collection), id, body.label
    )
    return await get_cluster(id, snapshots, grant, collection)


@router.delete("/waiting-names", summary="Delete a name that no cluster fits")
async def delete_waiting_name(
    label: Annotated[str, Query(max_length=200, openapi_examples={"A name": {"value": "Care"}})],
    snapshots: SnapshotsDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Deleted:
    snapshot = await snapshots.whole(collection)
    count = await run_in_threadpool(
        clusters.delete_waiting_name, snapshots.service, snapshot, label
    )
    return Deleted(deleted=count)


@router.get("/trends", summary="Get cluster sizes and shares over time", response_model=Trends)
async def get_trends(snapshots: SnapshotsDep, query: Annotated[TrendQuery, Query()]) -> Any:
    """By `posted_at`. The clusters that gain most share come first."""
    return await run_in_threadpool(
        trends.cluster_trends, await snapshots.whole(query.collection), query
    )
