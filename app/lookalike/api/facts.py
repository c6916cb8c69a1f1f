"""A document's facts and reposts."""

from typing import Annotated, Any

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool

from lookalike.api import schemas
from lookalike.api.access import GrantDep, needs
from lookalike.api.common import CollectionName, PathId, SnapshotsDep, example
from lookalike.runtime.service import DEFAULT_COLLECTION
from lookalike.services import facts

router = APIRouter(tags=["Documents"])

_DRAFT = {"title": "Staff nurse", "text": "Care for patients on a surgical ward."}


@router.get(
    "/documents/{id}/facts",
    summary="Get the level, places, pay and language that were read from a document",
    response_model=schemas.Facts,
)
@needs("read")
async def get_facts(
    id: PathId,
    snapshots: SnapshotsDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Any:
    snapshot = await snapshots.usable(collection)
    return await run_in_threadpool(facts.facts_of, snapshot, id, grant.access)


@router.get(
    "/documents/{id}/reposts",
    summary="List the reposts of a document",
    response_model=schemas.Items[schemas.Card],
    response_model_exclude_unset=True,
)
@needs("read")
async def list_reposts(
    id: PathId,
    snapshots: SnapshotsDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
    include_expired: bool = False,
) -> Any:
    arguments = (await snapshots.whole(collection), id, grant.access, include_expired)
    return {"items": await run_in_threadpool(facts.reposts_of_document, *arguments)}


@router.post(
    "/reposts",
    summary="List the documents that a draft would repost",
    response_model=schemas.Items[schemas.Card],
    response_model_exclude_unset=True,
)
@needs("read")
async def list_reposts_of_draft(
    draft: Annotated[dict[str, Any], example(_DRAFT)],
    snapshots: SnapshotsDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
    include_expired: bool = False,
) -> Any:
    """The body is a document, as for POST /documents. Nothing is stored."""
    arguments = (await snapshots.whole(collection), draft, grant.access, include_expired)
    return {"items": await run_in_threadpool(facts.reposts_of_draft, *arguments)}
