"""Parameters, dependencies and replies that the routers share."""

import json
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import Body, Depends, Path, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from lookalike.api.snapshots import Snapshots
from lookalike.errors import InvalidInput, TooLarge
from lookalike.runtime.service import COLLECTION_PATTERN, DEFAULT_COLLECTION, Service
from lookalike.search.options import check_user

# Parsed JSON can take fifty times the memory of its text, so brackets and commas are counted first.
MAX_JSON_CONTAINERS = 2_000_000
MAX_JSON_COMMAS = 10_000_000


def decode_segment(segment: str) -> str:
    """The gateway leaves paths percent-encoded."""
    return unquote(segment) if "%" in segment else segment


def path_example(value: object) -> Any:
    """Swagger UI and generated clients encode an id themselves."""
    return Path(description="As stored, such as a/b", openapi_examples={"An ad": {"value": value}})


PathId = Annotated[str, path_example("1"), AfterValidator(decode_segment)]
PathUser = Annotated[
    str,
    Path(openapi_examples={"A user": {"value": "visitor-1"}}),
    AfterValidator(decode_segment),
    AfterValidator(check_user),
]
UnneededCollection = Annotated[str | None, Query(description="Not needed: task ids are unique")]
CollectionName = Annotated[str, Query(pattern=COLLECTION_PATTERN)]


class InCollection(BaseModel):
    """A base for a route's query model, beside which FastAPI allows no other query parameter."""

    model_config = ConfigDict(extra="forbid")

    collection: str = Field(DEFAULT_COLLECTION, pattern=COLLECTION_PATTERN)


async def _snapshots(request: Request) -> Snapshots:
    snapshots: Snapshots = request.app.state.snapshots
    return snapshots


async def _service(request: Request) -> Service:
    return (await _snapshots(request)).service


SnapshotsDep = Annotated[Snapshots, Depends(_snapshots)]
ServiceDep = Annotated[Service, Depends(_service)]


def query_parameters(route: APIRoute) -> dict[str, Any]:
    """With their defaults. The OpenAPI schema has them too, but takes long to build."""
    defaults: dict[str, Any] = {}
    for parameter in route.dependant.query_params:
        members = {parameter.alias: parameter.field_info}
        kind = parameter.field_info.annotation
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            members = kind.model_fields
        defaults |= {member.alias or name: member.default for name, member in members.items()}
    return defaults


async def refuse_unknown_parameters(request: Request) -> None:
    """A mistyped parameter that was ignored would give a wrong answer in silence."""
    if request.scope["query_string"] and request.scope["route"].include_in_schema:
        known = query_parameters(request.scope["route"])
        for name in request.query_params:
            if name not in known:
                raise unknown_parameter(name, list(known))


def unknown_parameter(name: str, known: list[str]) -> InvalidInput:
    return InvalidInput(
        f"Unknown query parameter {name!r}; this route takes {', '.join(known) or 'none'}",
        "unknown_parameter",
    )


def parse_json(body: bytes) -> Any:
    """Leniently, so that a NaN or a lone surrogate is refused later, with the name of its field."""
    if len(body) > 2 * MAX_JSON_CONTAINERS and (
        body.count(b"{") + body.count(b"[") > MAX_JSON_CONTAINERS
        or body.count(b",") > MAX_JSON_COMMAS
    ):
        raise TooLarge("The body holds too many JSON values; send it in parts")
    try:
        return json.loads(body)
    except RecursionError:
        raise InvalidInput("The body is nested too deeply", "invalid_json") from None
    except ValueError as error:
        raise InvalidInput(f"The body is not JSON: {error}", "invalid_json") from None


def example(body: Any) -> Any:
    """Marks a parameter as the JSON body, with the example that Swagger UI fills in."""
    return Body(openapi_examples={"Example": {"value": body}})


def json_reply(body: bytes, status: int = 200) -> Response:
    """For JSON that is ready made."""
    return Response(body, status, media_type="application/json")
