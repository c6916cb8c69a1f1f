"""What many documents hold: their fields and values with counts, and their facts."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query
from fastapi.concurrency import run_in_threadpool
from pydantic import AfterValidator, BaseModel

from lookalike.api import schemas
from lookalike.api.access import GrantDep, needs
from lookalike.api.common import CollectionName, InCollection, SnapshotsDep, decode_segment
from lookalike.runtime.service import DEFAULT_COLLECTION
from lookalike.search.listing import Criteria
from lookalike.services import fields

router = APIRouter(tags=["Documents"])

FieldName = Annotated[
    str, Path(openapi_examples={"A field": {"value": "city"}}), AfterValidator(decode_segment)
]


class FieldsQuery(Criteria, InCollection):
    pass


class ValuesQuery(fields.ValueSearch, InCollection):
    pass


class DocumentFacts(BaseModel):
    id: str
    facts: schemas.Facts


@router.get("/fields", summary="Count the fields of the documents that match")
@needs("list")
async def list_fields(
    snapshots: SnapshotsDep, grant: GrantDep, query: Annotated[FieldsQuery, Query()]
) -> fields.FieldList:
    # Pages open with this, so it does not wait for a bulk load unless something must be hidden.
    is_exact = query.narrows or bool(grant.access.filters)
    snapshot = await snapshots.usable(query.collection, complete=is_exact)
    return await run_in_threadpool(fields.list_fields, snapshot, query, grant.access)


@router.get("/fields/{name}", summary="Count a field's values among the documents that match")
@needs("list")
async def list_values(
    name: FieldName,
    snapshots: SnapshotsDep,
    grant: GrantDep,
    query: Annotated[ValuesQuery, Query()],
) -> fields.ValueList:
    snapshot = await snapshots.whole(query.collection)
    return await run_in_threadpool(fields.list_values, snapshot, name, query, grant.access)


@router.get(
    "/facts",
    summary="Get the facts of several documents",
    response_model=schemas.Items[DocumentFacts],
)
@needs("list")
async def list_facts(
    id: Annotated[list[str], Query(max_length=100, openapi_examples={"Ads": {"value": ["1"]}})],
    snapshots: SnapshotsDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Any:
    snapshot = await snapshots.usable(collection)
    return {"items": await run_in_threadpool(fields.facts_of_each, snapshot, id, grant.access)}
