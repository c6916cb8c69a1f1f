"""Clusters and their trends."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, StringConstraints

from lookalike.api import schemas
from lookalike.api.access import GrantDep, needs
from lookalike.api.common import CollectionName, InCollection, SnapshotsDep, example
from lookalike.runtime.service import DEFAULT_COLLECTION
from lookalike.services import clusters

router = APIRouter(tags=["Clusters"])

ClusterId = Annotated[int, Path(openapi_examples={"A cluster": {"value": 0}})]


class NewLabel(BaseModel):
    model_config = ConfigDict(extra="forbid")

    label: (
        Annotated[
            str,
            StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[^\x00-\x1f]+$"),
        ]
        | None
    )


class TrendQuery(clusters.TrendOptions, InCollection):
    pass


@router.get(
    "/clusters",
    summary="List the clusters, largest first",
    response_model=schemas.Items[schemas.Cluster],
)
@needs("read")
async def list_clusters(
    snapshots: SnapshotsDep, grant: GrantDep, collection: CollectionName = DEFAULT_COLLECTION
) -> Any:
    return {"items": clusters.list_clusters(await snapshots.whole(collection), grant.access)}


@router.get(
    "/clusters/{id}",
    summary="Get a cluster with its typical documents and neighbours",
    response_model=schemas.ClusterDetail,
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
    "/clusters/{id}", summary="Name a cluster; null undoes it", response_model=schemas.ClusterDetail
)
async def name_cluster(
    id: ClusterId,
    body: Annotated[NewLabel, example({"label": "Software"})],
    snapshots: SnapshotsDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Any:
    """The label outlives refits."""
    await run_in_threadpool(
        clusters.set_label, snapshots.service, await snapshots.usable(collection), id, body.label
    )
    return await get_cluster(id, snapshots, grant, collection)


@router.get(
    "/trends", summary="Get cluster sizes and shares over time", response_model=schemas.Trends
)
async def get_trends(snapshots: SnapshotsDep, query: Annotated[TrendQuery, Query()]) -> Any:
    """By `posted_at`. The clusters that gain most share come first."""
    return await run_in_threadpool(
        clusters.cluster_trends, await snapshots.whole(query.collection), query
    )
