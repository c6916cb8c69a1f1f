"""The fields and values that the documents have."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from fastapi.concurrency import run_in_threadpool
from pydantic import AfterValidator

from lookalike.api.common import CollectionName, InCollection, SnapshotsDep, decode_segment
from lookalike.runtime.service import DEFAULT_COLLECTION
from lookalike.services import fields

router = APIRouter(tags=["Documents"])

FieldName = Annotated[
    str, Path(openapi_examples={"A field": {"value": "city"}}), AfterValidator(decode_segment)
]


class ValuesQuery(fields.ValueSearch, InCollection):
    pass


@router.get("/fields", summary="List the fields that can be filtered on, the commonest first")
async def list_fields(
    snapshots: SnapshotsDep, collection: CollectionName = DEFAULT_COLLECTION
) -> fields.FieldList:
    return await run_in_threadpool(
        fields.list_fields, snapshots.service, await snapshots.whole(collection)
    )


@router.get("/fields/{name}", summary="Count a field's values among the documents that match")
async def list_values(
    name: FieldName, snapshots: SnapshotsDep, query: Annotated[ValuesQuery, Query()]
) -> fields.ValueList:
    snapshot = await snapshots.whole(query.collection)
    return await run_in_threadpool(fields.list_values, snapshots.service, snapshot, name, query)
