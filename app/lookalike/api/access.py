"""Whose key a request carries, and what each route needs of it.

The gateway finds the key's grant. `authorise` then runs before every route, and compares the
grant with what the route has declared. A route that declares nothing needs an admin.
"""

import asyncio
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, TypeVar

from fastapi import Depends, Request
from starlette.datastructures import QueryParams

from lookalike.api.common import query_parameters
from lookalike.config import Config
from lookalike.runtime.service import DEFAULT_COLLECTION, Service
from lookalike.services import keys
from lookalike.services.grants import ADMIN, NO_KEY, WRONG_KEY, Grant, Need

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


class _Rule(NamedTuple):
    need: Need | None = "admin"
    finds_collection: bool = False


_RULES: dict[object, _Rule] = {}


def needs(need: Need | None, *, finds_collection: bool = False) -> Callable[[Endpoint], Endpoint]:
    """Goes below the route's own decorator.

    With `finds_collection`, the route learns its collection from elsewhere than the query, and
    calls `grant.require` itself.
    """

    def declare(endpoint: Endpoint) -> Endpoint:
        _RULES[endpoint] = _Rule(need, finds_collection)
        return endpoint

    return declare


def public(endpoint: Endpoint) -> Endpoint:
    return needs(None)(endpoint)


def need_of(endpoint: object) -> Need | None:
    return _RULES.get(endpoint, _Rule()).need


async def _grant(request: Request) -> Grant:
    grant: Grant = request.scope["grant"]
    return grant


GrantDep = Annotated[Grant, Depends(_grant)]


async def authorise(request: Request) -> None:
    need, finds_collection = _RULES.get(request.scope["endpoint"], _Rule())
    if need is None:
        return
    grant = await _grant(request)
    if finds_collection or grant.collections is None:
        grant.require_somewhere(need)
        return
    # A route whose `collection` has no default works by an id or on the whole service.
    in_one = query_parameters(request.scope["route"]).get("collection") == DEFAULT_COLLECTION
    grant.require(need, collection_in(request.scope["query_string"]) if in_one else None)


@lru_cache(1024)
def collection_in(query_string: bytes) -> str:
    """Of a repeated parameter the last counts, here as in the routes."""
    return QueryParams(query_string).get("collection", DEFAULT_COLLECTION)


class Keyring:
    """Keys are found by their digests, so the time of a comparison tells nothing about them."""

    def __init__(self, config: Config) -> None:
        self._is_open = not config.has_keys
        # Browsers hold the read key, so unlike a scoped key it cannot list a whole collection.
        scoped = Grant.scoped(["read"], config.read_collections, config.read_fields)
        reader = Grant(frozenset(["read"]), scoped.collections, scoped.access)
        self._grants = {
            keys.digest_of(key.get_secret_value().encode()): (grant, float("inf"))
            for key, grant in ((config.admin_key, ADMIN), (config.read_key, reader))
            if key is not None
        }

    def recall(self, authorization: bytes) -> Grant | None:
        """The grant, unless the database has to be asked."""
        key = _bearer(authorization)
        if not key:
            return ADMIN if self._is_open else NO_KEY
        grant, trusted_until = self._grants.get(keys.digest_of(key), (None, 0))
        if time.monotonic() < trusted_until:
            return grant
        if key.startswith(keys.PREFIX.encode()):
            return None
        return ADMIN if self._is_open else WRONG_KEY

    async def look_up(self, service: Service, authorization: bytes) -> Grant:
        digest = keys.digest_of(_bearer(authorization))
        # These are not the routes' threads, in which queued writes could hold up a read.
        grant, trusted_until = await asyncio.to_thread(keys.look_up, service, digest)
        if grant.refusal:
            self._grants.pop(digest, None)
        else:
            self._grants[digest] = grant, trusted_until
        return grant


def _bearer(authorization: bytes) -> bytes:
    scheme, _, key = authorization.partition(b" ")
    return key.strip() if scheme.lower() == b"bearer" else b""
