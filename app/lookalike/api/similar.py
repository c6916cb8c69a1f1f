"""Similar documents and recommendations."""

from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import Annotated, get_origin
from urllib.parse import parse_qsl

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from lookalike.api import schemas
from lookalike.api.access import GrantDep, needs
from lookalike.api.common import (
    CollectionName,
    InCollection,
    PathId,
    PathUser,
    SnapshotsDep,
    decode_segment,
    example,
    json_reply,
    unknown_parameter,
)
from lookalike.api.snapshots import Snapshots
from lookalike.runtime.service import DEFAULT_COLLECTION
from lookalike.runtime.snapshot import Snapshot
from lookalike.search.options import Examples, Options
from lookalike.services.grants import Grant
from lookalike.services.similar import Search

router = APIRouter(tags=["Similar"])


class SimilarQuery(Options, InCollection):
    pass


_REPEATABLE = {"fields"} | {
    name for name, field in Options.model_fields.items() if get_origin(field.annotation) is list
}


async def answer(snapshots: Snapshots, raw_id: str, query_string: bytes, grant: Grant) -> bytes:
    """`GET /similar/{id}`. The gateway calls this directly."""
    query = _parse_query(query_string)

    async def on(snapshot: Snapshot) -> bytes:
        search = Search(snapshots.service, snapshot, query, grant, query_string)
        if search.is_quick:
            return _to_document(search, raw_id)
        return await run_in_threadpool(_to_document, search, raw_id)

    return await _answer(snapshots, query.collection, query, on)


def answer_at_once(
    snapshots: Snapshots, raw_id: str, query_string: bytes, grant: Grant
) -> bytes | None:
    """As `answer`, or None if that would have to wait for anything."""
    query = _parse_query(query_string)
    if (snapshot := snapshots.at_hand(query.collection)) is None:
        return None
    search = Search(snapshots.service, snapshot, query, grant, query_string)
    return _to_document(search, raw_id) if search.is_quick else None


@router.get(
    "/similar/{id}", summary="List the documents most like this one", response_model=schemas.Similar
)
@needs("read")
async def get_similar(
    id: PathId,
    request: Request,
    snapshots: SnapshotsDep,
    grant: GrantDep,
    query: Annotated[SimilarQuery, Query()],
) -> Response:
    # The gateway answers first; `id` and `query` are declared for the OpenAPI schema.
    raw_id, query_string = request.path_params["id"], request.scope["query_string"]
    return json_reply(await answer(snapshots, raw_id, query_string, grant))


@router.post(
    "/similar",
    summary="List documents like a text or like examples",
    response_model=schemas.Recommended,
)
@needs("read")
async def find_similar(
    snapshots: SnapshotsDep,
    grant: GrantDep,
    examples: Annotated[
        Examples, example({"text": "Nurse with five years on a ward", "explain": True})
    ],
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Response:
    return await _to_examples(snapshots, collection, examples, grant)


@router.get(
    "/recommendations/{user}",
    summary="List documents for a user's taste",
    response_model=schemas.Recommended,
)
@needs("users")
async def get_recommendations(
    user: PathUser,
    request: Request,
    snapshots: SnapshotsDep,
    grant: GrantDep,
    query: Annotated[SimilarQuery, Query()],
) -> Response:
    """Without what they have seen. A user with no history gets recent documents of each cluster."""
    # The parsed query tells which options were given, which must win over a profile's.
    given = _parse_query(request.scope["query_string"])
    own = {name: getattr(given, name) for name in given.model_fields_set - {"collection"}}
    return await _to_examples(snapshots, query.collection, Examples(user=user, **own), grant)


@lru_cache(1024)
def _parse_query(query_string: bytes) -> SimilarQuery:
    """A site asks with the same few options again and again, and parsing them is slow."""
    values: dict[str, str | list[str]] = {}
    for name, value in parse_qsl(query_string.decode(errors="replace"), keep_blank_values=True):
        if name not in SimilarQuery.model_fields:
            raise unknown_parameter(name, list(SimilarQuery.model_fields))
        values[name] = [*values.get(name, ()), value] if name in _REPEATABLE else value
    return SimilarQuery.checked(values)


async def _answer(
    snapshots: Snapshots, name: str, options: Options, on: Callable[[Snapshot], Awaitable[bytes]]
) -> bytes:
    """New documents are what `since` asks for, so it waits for the whole of a bulk load."""
    return await (on(await snapshots.whole(name)) if options.since else snapshots.answer(name, on))


def _to_document(search: Search[SimilarQuery], raw_id: str) -> bytes:
    return search.to_json(search.to_document(decode_segment(raw_id)))


async def _to_examples(
    snapshots: Snapshots, collection: str, examples: Examples, grant: Grant
) -> Response:
    async def on(snapshot: Snapshot) -> bytes:
        search = Search(snapshots.service, snapshot, examples, grant)
        return await run_in_threadpool(lambda: search.to_json(search.to_examples()))

    return json_reply(await _answer(snapshots, collection, examples, on))
