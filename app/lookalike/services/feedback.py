"""Recording what users do, reading it back, and forgetting it."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from lookalike.documents import check_id
from lookalike.runtime.service import Service, unknown_document
from lookalike.search.taste import Event, Kind
from lookalike.store import collections, documents, feedback

MAX_USER_BYTES = 256
_TEXT_OR_INTEGER = WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "integer"}]})


def check_user(value: object) -> str:
    if len((user := check_id(value)).encode()) > MAX_USER_BYTES:
        raise ValueError(f"is longer than {MAX_USER_BYTES} bytes")
    return user


DocumentId = Annotated[str, BeforeValidator(check_id), _TEXT_OR_INTEGER]
UserName = Annotated[str, BeforeValidator(check_user), _TEXT_OR_INTEGER]


class Feedback(BaseModel):
    model_config = ConfigDict(extra="forbid")

    user: UserName
    id: DocumentId
    kind: Kind
    at: datetime | None = Field(
        None, description="When it happened, for loading a history; by default, now"
    )


def record(service: Service, collection: str, items: Sequence[Feedback]) -> None:
    """All or nothing. Items without a time count as happening in their order."""
    now = time.time()
    events = []
    for place, item in enumerate(items, 1 - len(items)):
        at = (
            now + place * 1e-6
            if item.at is None
            else item.at.replace(tzinfo=item.at.tzinfo or UTC).timestamp()
        )
        events.append((item.user, item.id, str(item.kind), min(at, now)))
    with service.db.write() as connection:
        locked = collections.lock(connection, collection, create=False)
        known = documents.existing(connection, locked.id, list({item.id for item in items}))
        for item in items:
            if item.id not in known:
                raise unknown_document(collection, item.id)
        feedback.record(connection, locked.id, events)


def history(service: Service, collection_id: int, user: str) -> list[Event]:
    """Newest first."""
    with service.db.read() as connection:
        return [Event(*row) for row in feedback.history(connection, collection_id, user)]


def forget(service: Service, collection: str, user: str) -> None:
    with service.db.write() as connection:
        feedback.forget(connection, collections.get(connection, collection).id, user)
