"""Documents."""

import asyncio
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from lookalike.api import schemas
from lookalike.api.access import GrantDep, needs
from lookalike.api.cluster_schemas import DocumentCluster
from lookalike.api.common import (
    CollectionName,
    InCollection,
    PathId,
    ServiceDep,
    SnapshotsDep,
    json_reply,
    parse_json,
    path_example,
)
from lookalike.api.examples import ADS
from lookalike.documents import to_iso
from lookalike.runtime.service import DEFAULT_COLLECTION, unknown_document
from lookalike.search.listing import Criteria
from lookalike.services import clusters, documents, listing
from lookalike.services.grants import read_document

router = APIRouter(tags=["Documents"])

_DOCUMENT = {"$ref": "#/components/schemas/Document"}
DOCUMENT_SCHEMA: dict[str, Any] = {
    "title": "Document",
    "type": "object",
    "description": "Needs a title or a text. Other fields are stored as sent, and filterable.",
    "properties": {
        "id": {
            "type": ["string", "integer", "null"],
            "description": "If absent, derived from the content",
        },
        "title": {"type": ["string", "null"]},
        "text": {
            "type": ["string", "null"],
            "description": "Plain, HTML or Markdown; or `description`, `body`",
        },
        **{
            name: {"type": ["number", "string", "null"]}
            for name in ("price", "images", "lat", "lon")
        },
        **{
            name: {"type": ["string", "null"], "description": "ISO 8601"}
            for name in ("posted_at", "expires_at")
        },
    },
}


def _body(schema: dict[str, Any], example: Any) -> dict[str, Any]:
    """These routes parse their own bodies, off the event loop."""
    return {
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": schema, "example": example}},
        }
    }


class ListQuery(listing.Listing, InCollection):
    pass


class DeleteQuery(Criteria, InCollection):
    include_expired: bool = True


@router.post(
    "/documents",
    status_code=201,
    summary="Add or replace one document, or an array of them",
    response_model=schemas.Ids,
    openapi_extra=_body({"anyOf": [_DOCUMENT, {"type": "array", "items": _DOCUMENT}]}, ADS),
)
@needs("write")
async def add_documents(
    request: Request,
    service: ServiceDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Response:
    """All or nothing. Once it answers, the documents are on disk and have neighbours."""
    body = await request.body()
    turn: asyncio.Semaphore = (
        request.app.state.bulk_turns if len(body) > 1_000_000 else asyncio.Semaphore()
    )
    async with turn:
        ids = await run_in_threadpool(
            lambda: documents.add(service, collection, parse_json(body), grant.guard)
        )
    return json_reply(orjson.dumps({"ids": ids}), 201)


@router.get("/documents", summary="List documents", response_model=schemas.DocumentPage)
@needs("list")
async def list_documents(
    snapshots: SnapshotsDep, grant: GrantDep, query: Annotated[ListQuery, Query()]
) -> Response:
    service, access = snapshots.service, grant.access
    query.require(access)
    if query.needs_index or access.filters:
        snapshot = await snapshots.whole(query.collection)
        page = await run_in_threadpool(listing.page, service, snapshot, query, access)
    else:
        page = await run_in_threadpool(listing.plain_page, service, query.collection, query)
    items = [orjson.Fragment(grant.shown(body)) for body in page.bodies]
    reply = {"items": items, "total": page.total, "limit": query.limit, "offset": query.offset}
    if page.warnings:
        reply["warnings"] = page.warnings
    return json_reply(orjson.dumps(reply))


@router.delete("/documents", summary="Delete the documents that match, such as filter=city=Hull")
@needs("write")
async def delete_documents(
    snapshots: SnapshotsDep, grant: GrantDep, query: Annotated[DeleteQuery, Query()]
) -> schemas.Deleted:
    if not grant.access.closed:
        query = query.model_copy(update={"include_expired": False})
    snapshot = await snapshots.whole(query.collection)
    deleted = await run_in_threadpool(
        listing.remove_matching, snapshots.service, snapshot, query, grant.access
    )
    return schemas.Deleted(deleted=deleted)


@router.get("/documents/{id}", summary="Get a document", response_model=schemas.StoredDocument)
@needs("read")
def get_document(
    id: PathId,
    service: ServiceDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Response:
    """An ad that has left its feed comes with the header `X-Closed-At`."""
    stored = read_document(service, collection, id, grant)
    reply = json_reply(grant.shown(stored.body))
    if stored.closed_at is not None:
        reply.headers["X-Closed-At"] = to_iso(stored.closed_at)
    return reply


@router.put(
    "/documents/{id}",
    summary="Replace a document, or add it",
    response_model=schemas.StoredDocument,
    responses={201: {"model": schemas.StoredDocument}},
    openapi_extra=_body(_DOCUMENT, {name: value for name, value in ADS[0].items() if name != "id"}),
)
@needs("write")
async def replace_document(
    id: PathId,
    request: Request,
    service: ServiceDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Response:
    body = await request.body()
    stored, is_new = await run_in_threadpool(
        lambda: documents.replace(service, collection, id, parse_json(body), grant.guard)
    )
    return json_reply(stored, 201 if is_new else 200)


@router.patch(
    "/documents/{id}",
    summary="Change some fields of a document; null removes one",
    response_model=schemas.StoredDocument,
    openapi_extra=_body(_DOCUMENT, {"price": 58000, "remote": True}),
)
@needs("write")
async def patch_document(
    id: PathId,
    request: Request,
    service: ServiceDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Response:
    body = await request.body()
    open_only = "read" in grant.needs and not grant.access.closed  # The reply would show the ad.
    stored = await run_in_threadpool(
        lambda: documents.patch(service, collection, id, parse_json(body), grant.guard, open_only)
    )
    return json_reply(grant.shown(stored))


@router.delete("/documents/{id}", status_code=204, summary="Delete a document")
@needs("write")
def delete_document(
    id: Annotated[PathId, path_example(ADS[-1]["id"])],
    service: ServiceDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> None:
    if not documents.remove(service, collection, [id], grant.guard):
        raise unknown_document(collection, id)


@router.get(
    "/documents/{id}/cluster", summary="Get a document's cluster", response_model=DocumentCluster
)
@needs("read")
async def get_document_cluster(
    id: PathId,
    snapshots: SnapshotsDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Any:
    """`memberships` shares the document among the clusters that it resembles."""
    await run_in_threadpool(read_document, snapshots.service, collection, id, grant)
    return await run_in_threadpool(
        clusters.document_cluster, await snapshots.usable(collection), id, grant.access
    )


@router.get(
    "/documents/{id}/terms",
    summary="Get a document's top terms",
    response_model=schemas.Items[schemas.Term],
)
@needs("read")
async def get_document_terms(
    id: PathId,
    snapshots: SnapshotsDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
) -> Any:
    await run_in_threadpool(read_document, snapshots.service, collection, id, grant)
    snapshot = await snapshots.usable(collection)
    return {
        "items": await run_in_threadpool(
            clusters.document_terms, snapshots.service, snapshot, id, limit, grant.access
        )
    }
