"""The model, its settings, tasks and collections."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query

from lookalike.api import schemas
from lookalike.api.access import GrantDep, needs
from lookalike.api.common import (
    CollectionName,
    ServiceDep,
    SnapshotsDep,
    UnneededCollection,
    example,
)
from lookalike.engine.settings import Settings
from lookalike.runtime import queue
from lookalike.runtime.service import COLLECTION_PATTERN, DEFAULT_COLLECTION, Service
from lookalike.services import analyses, models
from lookalike.services.grants import Need
from lookalike.store import collections, tasks

router = APIRouter(tags=["Model"])


@router.get("/model", summary="Get the state of the model", response_model=schemas.ModelState)
async def get_model(
    snapshots: SnapshotsDep, collection: CollectionName = DEFAULT_COLLECTION
) -> Any:
    return models.describe_model((await snapshots.current(collection)).collection)


@router.post(
    "/model/refit", status_code=202, summary="Fit a model now", response_model=schemas.TaskState
)
def refit_model(
    service: ServiceDep,
    collection: CollectionName = DEFAULT_COLLECTION,
    full: Annotated[
        bool, Query(description="Learn the vocabulary and weights again, however little changed")
    ] = False,
) -> Any:
    """The task covers every write made before this call. Refits also start by themselves."""
    return queue.describe(models.refit(service, collection, full))


@router.get(
    "/tasks",
    summary="List the newest tasks, without results",
    response_model=schemas.Items[schemas.TaskState],
)
def list_tasks(
    service: ServiceDep,
    collection: CollectionName = DEFAULT_COLLECTION,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
) -> Any:
    return {"items": [queue.describe(task) for task in queue.newest(service, collection, limit)]}


@router.get("/tasks/{id}", summary="Follow a task", response_model=schemas.TaskState)
@needs("import", finds_collection=True)
def get_task(
    id: Annotated[str, Path(description="From a 202 reply, or from GET /tasks")],
    service: ServiceDep,
    grant: GrantDep,
    collection: UnneededCollection = None,
) -> Any:
    found = queue.get(service, id)
    need: Need = "import" if found.kind == tasks.IMPORT else "admin"
    grant.require(need, _collection_of(service, found))
    return queue.describe(found, analyses.shown_result(service, found) if found.finished else None)


@router.get("/settings", summary="Get the collection's settings")
def get_settings(service: ServiceDep, collection: CollectionName = DEFAULT_COLLECTION) -> Settings:
    return Settings(**service.collection(collection).settings)


@router.patch("/settings", summary="Change settings, which queues a refit")
def change_settings(
    changes: Annotated[dict[str, Any], example({"k": "auto", "stop_words": ["Acme Recruitment"]})],
    service: ServiceDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Settings:
    """Send any of the settings. A null puts one back to its default."""
    return models.change_settings(service, collection, changes)


@router.get("/collections", summary="List the collections")
@needs("admin", finds_collection=True)
def list_collections(
    service: ServiceDep, grant: GrantDep
) -> schemas.Items[schemas.CollectionState]:
    return schemas.Items(
        items=[
            schemas.CollectionState(
                name=each.name,
                documents=each.documents,
                pending=each.pending,
                model_version=each.model_version,
            )
            for each in models.list_collections(service)
            if grant.reaches(each.name)
        ]
    )


@router.delete(
    "/collections/{name}", status_code=204, summary="Delete a collection with all that it holds"
)
@needs("admin", finds_collection=True)
def delete_collection(
    name: Annotated[str, Path(pattern=COLLECTION_PATTERN)], service: ServiceDep, grant: GrantDep
) -> None:
    grant.require("admin", name)
    models.delete_collection(service, name)


def _collection_of(service: Service, task: tasks.Task) -> str | None:
    if task.collection_id is None:  # A dry run makes no collection.
        return str(task.params["target"]["collection"])
    with service.db.read() as connection:
        collection = collections.by_id(connection, task.collection_id)
    return collection.name if collection else None
