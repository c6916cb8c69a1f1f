"""Similar documents, feedback and recommendations."""

from functools import lru_cache
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BeforeValidator, Field, ValidationError

from lookalike.api import schemas
from lookalike.api.common import (
    CollectionName,
    InCollection,
    PathId,
    PathUser,
    ServiceDep,
    SnapshotsDep,
    decode_segment,
    example,
    json_reply,
    unknown_parameter,
)
from lookalike.api.snapshots import Snapshots
from lookalike.errors import Forbidden, InvalidInput, describe_validation
from lookalike.runtime.service import DEFAULT_COLLECTION
from lookalike.search.ranking import Options
from lookalike.services import feedback, similar

router = APIRouter(tags=["Similar"])

MAX_FEEDBACK_BATCH = 10_000
_QUICK_DEPTH = 100
_QUICK_FILTERS = 4


class SimilarQuery(Options, InCollection):
    pass


@lru_cache(1024)
def _parse_query(query_string: bytes) -> SimilarQuery:
    """A site asks with the same few options again and again, and parsing them costs half as much as the search."""
    values: dict[str, str | list[str]] = {}
    for name, value in parse_qsl(query_string.decode(errors="replace"), keep_blank_values=True):
        if name not in SimilarQuery.model_fields:
            raise unknown_parameter(name, list(SimilarQuery.model_fields))
        values[name] = [*values.get(name, ()), value] if name in ("filter", "fields") else value
    try:
        return SimilarQuery.model_validate(values)
    except ValidationError as error:
        raise InvalidInput(describe_validation(error.errors())) from None


async def answer(snapshots: Snapshots, raw_id: str, query_string: bytes) -> bytes:
    """`GET /similar/{id}`. The gateway calls this directly."""
    query = _parse_query(query_string)
    snapshot = await snapshots.usable(query.collection, old_model_will_do=True)
    heavy = query.offset + query.limit > _QUICK_DEPTH or len(query.filter) > _QUICK_FILTERS
    if heavy or similar.needs_sql(snapshot, query):
        return await run_in_threadpool(
            similar.to_document, snapshots.service, snapshot, decode_segment(raw_id), query
        )
    return similar.to_document(snapshots.service, snapshot, decode_segment(raw_id), query)


@router.get(
    "/similar/{id}", summary="List the documents most like this one", response_model=schemas.Similar
)
async def to_document(
    id: PathId, request: Request, snapshots: SnapshotsDep, query: Annotated[SimilarQuery, Query()]
) -> Response:
    # The gateway answers first; `id` and `query` are declared for the OpenAPI schema.
    return json_reply(
        await answer(snapshots, request.path_params["id"], request.scope["query_string"])
    )


@router.post(
    "/similar",
    summary="List documents like a text or like examples",
    response_model=schemas.Recommended,
)
async def to_examples(
    request: Request,
    snapshots: SnapshotsDep,
    examples: Annotated[
        similar.Examples, example({"text": "Nurse with five years on a ward", "explain": True})
    ],
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Response:
    if examples.user is not None and request.scope["role"] != "admin":
        raise Forbidden("A user's feedback needs the admin key")
    snapshot = await snapshots.usable(collection)
    return json_reply(
        await run_in_threadpool(similar.to_examples, snapshots.service, snapshot, examples)
    )


@router.post(
    "/feedback",
    status_code=201,
    summary="Record a view, like, application or dislike, or an array of them",
)
def record(
    service: ServiceDep,
    items: Annotated[
        list[feedback.Feedback],
        Field(max_length=MAX_FEEDBACK_BATCH),
        BeforeValidator(
            lambda body: body if isinstance(body, list) else [body],
            json_schema_input_type=feedback.Feedback | list[feedback.Feedback],
        ),
        example({"user": "visitor-1", "id": "1", "kind": "like"}),
    ],
    collection: CollectionName = DEFAULT_COLLECTION,
) -> schemas.Recorded:
    feedback.record(service, collection, items)
    return schemas.Recorded(recorded=len(items))


@router.delete("/feedback/{user}", status_code=204, summary="Forget a user")
def forget(
    user: PathUser, service: ServiceDep, collection: CollectionName = DEFAULT_COLLECTION
) -> None:
    feedback.forget(service, collection, user)


@router.get(
    "/recommendations/{user}",
    summary="List documents for a user's taste",
    response_model=schemas.Recommended,
)
async def recommend(
    user: PathUser, snapshots: SnapshotsDep, query: Annotated[SimilarQuery, Query()]
) -> Response:
    """Without what they have seen. A user with no history gets recent documents from across the clusters."""
    snapshot = await snapshots.usable(query.collection)
    examples = similar.Examples(
        user=user, **query.model_dump(exclude={"collection"}, exclude_unset=True)
    )
    return json_reply(
        await run_in_threadpool(similar.to_examples, snapshots.service, snapshot, examples)
    )
