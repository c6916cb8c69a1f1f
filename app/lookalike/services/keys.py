"""Making, listing, revoking and recognising scoped keys."""

import hashlib
import secrets
import time
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from lookalike.config import split_on_commas
from lookalike.documents import to_iso, to_timestamp
from lookalike.errors import NotFound
from lookalike.runtime.service import COLLECTION_PATTERN, Service
from lookalike.search.conditions import parse_filter
from lookalike.search.filters import MAX_FILTERS
from lookalike.services.grants import EVERYTHING, EXPIRED_KEY, WRONG_KEY, Action, Grant
from lookalike.store import keys

PREFIX = "lk_"
# A server trusts a key that it has looked up for this long, and a revocation waits as long before
# it answers. So no worker accepts a key once its revocation has been acknowledged.
TRUST_SECONDS = 1.0
_YEAR_9999 = 253_370_764_800

_Commas = BeforeValidator(split_on_commas)
_Name = Annotated[str, StringConstraints(max_length=200, pattern=r"^[^\x00-\x1f]+$")]
_Collection = Annotated[str, StringConstraints(pattern=rf"{COLLECTION_PATTERN}|^\*$")]
_Filter = Annotated[str, StringConstraints(max_length=20_000, pattern=r"^[^\x00]+$")]


class KeyRequest(BaseModel):
    """What is left out is as for the read key if the key only reads, and unlimited otherwise."""

    model_config = ConfigDict(extra="forbid")

    name: _Name
    actions: Annotated[list[Action], _Commas] = Field(["read"], min_length=1, max_length=3)
    collections: Annotated[list[_Collection] | None, _Commas] = Field(
        None, min_length=1, max_length=1000, description="`*` stands for all"
    )
    fields: Annotated[list[_Name] | None, _Commas] = Field(
        None, max_length=200, description="What it sees beside `id`; `*` stands for all"
    )
    filter: list[_Filter] = Field(
        [], max_length=MAX_FILTERS, description="It reaches only documents for which all hold"
    )
    closed: bool | None = Field(None, description="Whether it sees expired and closed ads")
    expires_at: str | None = Field(None, description="ISO 8601")

    @field_validator("filter", mode="before")
    @classmethod
    def _one_or_several(cls, value: object) -> object:
        return [value] if isinstance(value, str) else [] if value is None else value

    @field_validator("expires_at")
    @classmethod
    def _a_moment(cls, text: str | None) -> str | None:
        if text is not None and not 0 < (to_timestamp(text) or 0) < _YEAR_9999:
            raise ValueError("must be an ISO 8601 date or time, such as 2030-01-02T09:00:00Z")
        return text

    @model_validator(mode="after")
    def _enforceable(self) -> Self:
        for text in self.filter:
            parse_filter(text)
        hides_fields = self.fields is not None and EVERYTHING not in self.fields
        if "admin" in self.actions and (hides_fields or self.filter or self.closed is False):
            raise ValueError(
                "an admin sees all that its collections hold; leave out fields, filter and closed"
            )
        return self


def create(service: Service, request: KeyRequest) -> dict[str, Any]:
    """The key's description and, only this once, the key."""
    only_reads = set(request.actions) == {"read"}
    config = service.config
    defaults = {
        "collections": config.read_collections if only_reads else [EVERYTHING],
        "fields": config.read_fields if only_reads else [EVERYTHING],
        "closed": not only_reads,
    }
    scope = defaults | request.model_dump(exclude={"name", "expires_at"}, exclude_none=True)
    secret = PREFIX + secrets.token_urlsafe(32)
    key = keys.Key(
        id=secrets.token_hex(8),
        digest=digest_of(secret.encode()),
        name=request.name,
        scope=scope,
        expires_at=to_timestamp(request.expires_at or ""),
        created_at=time.time(),
    )
    with service.db.write() as connection:
        keys.add(connection, key)
    return _describe(key) | {"key": secret}


def list_keys(service: Service) -> list[dict[str, Any]]:
    with service.db.read() as connection:
        return [_describe(key) for key in keys.every(connection)]


def revoke(service: Service, key_id: str) -> None:
    with service.db.write() as connection:
        if not (key_id.isalnum() and keys.remove(connection, key_id)):
            raise NotFound(f"There is no key with the id {key_id[:16]!r}", "key_not_found")
    time.sleep(TRUST_SECONDS)


def digest_of(secret: bytes) -> str:
    """A key is 256 random bits, so a slow or salted hash would add nothing."""
    return hashlib.sha256(secret).hexdigest()


def look_up(service: Service, digest: str) -> tuple[Grant, float]:
    """A key's grant, and until when on the monotonic clock it may be trusted."""
    asked_at = time.monotonic()
    with service.db.read() as connection:
        key = keys.by_digest(connection, digest)
    if key is None:
        return WRONG_KEY, asked_at
    seconds_left = TRUST_SECONDS if key.expires_at is None else key.expires_at - time.time()
    if seconds_left <= 0:
        return EXPIRED_KEY, asked_at
    scope = key.scope
    grant = Grant.scoped(
        scope["actions"], scope["collections"], scope["fields"], scope["filter"], scope["closed"]
    )
    return grant, asked_at + min(seconds_left, TRUST_SECONDS)


def _describe(key: keys.Key) -> dict[str, Any]:
    return {
        "id": key.id,
        "name": key.name,
        **key.scope,
        "expires_at": None if key.expires_at is None else to_iso(key.expires_at),
        "created_at": to_iso(key.created_at),
    }
