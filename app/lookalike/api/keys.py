"""Scoped keys."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Response
from pydantic import BaseModel, Field

from lookalike.api import schemas
from lookalike.api.common import ServiceDep, example
from lookalike.services import keys
from lookalike.services.grants import Action

router = APIRouter(tags=["Keys"])


class Key(BaseModel):
    id: str
    name: str
    actions: list[Action]
    collections: list[str]
    fields: list[str]
    filter: list[str]
    closed: bool
    expires_at: str | None
    created_at: str


class NewKey(Key):
    key: str = Field(description="Shown only this once")


@router.post("/keys", status_code=201, summary="Make a scoped key", response_model=NewKey)
def create_key(
    request: Annotated[
        keys.KeyRequest,
        example({"name": "Leeds site", "actions": ["read"], "filter": ["city=Leeds"]}),
    ],
    service: ServiceDep,
    response: Response,
) -> Any:
    response.headers["Cache-Control"] = "no-store"
    return keys.create(service, request)


@router.get("/keys", summary="List the scoped keys", response_model=schemas.Items[Key])
def list_keys(service: ServiceDep) -> Any:
    return {"items": keys.list_keys(service)}


@router.delete("/keys/{id}", status_code=204, summary="Revoke a key")
def revoke_key(
    id: Annotated[str, Path(description="From POST /keys or GET /keys")], service: ServiceDep
) -> None:
    """It takes a second. Once it has answered, no worker or replica accepts the key."""
    keys.revoke(service, id)
