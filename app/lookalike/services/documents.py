"""Writing, reading and deleting documents."""

from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from lookalike.documents import TEXT_ALIASES, Checked, check_document, check_id
from lookalike.errors import InvalidInput, TooLarge
from lookalike.runtime.service import Service, unknown_document
from lookalike.store import collections, documents
from lookalike.store.collections import Collection
from lookalike.store.database import Connection
from lookalike.store.documents import Written

MAX_BATCH = 50_000
_SCAN_ROWS = 1000


def add(service: Service, collection: str, payload: Any) -> list[str]:
    """One parsed JSON document or an array of them: all are stored, or none. Returns their ids."""
    if not isinstance(payload, list):
        checked = [check_document(payload)]
    elif len(payload) > MAX_BATCH:
        raise TooLarge(
            f"A request takes at most {MAX_BATCH:,} documents; send several, or use POST /imports"
        )
    else:
        checked = []
        try:
            for item in payload:
                checked.append(check_document(item))
        except InvalidInput as error:
            raise InvalidInput(
                f"Item {len(checked)}: {error.detail}. Nothing was stored.", error.code
            ) from None
    write(service, collection, checked)
    return [document.id for document in checked]


def write(
    service: Service, collection: str, checked: Sequence[Checked], feed: str | None = None
) -> Written:
    """One transaction. Documents that are stored already, unchanged, cause no refit."""
    with service.db.write() as connection:
        written = documents.write(
            connection, collections.lock(connection, collection), checked, feed
        )
    if len(checked) > 100:
        service.wake_runner()
    return written


def get(service: Service, collection: str, document_id: str) -> bytes:
    """As JSON."""
    with service.db.read() as connection:
        return body_of(connection, collections.get(connection, collection), document_id)


def body_of(connection: Connection, collection: Collection, document_id: str) -> bytes:
    if not (found := documents.bodies(connection, collection.id, _valid([document_id]))):
        raise unknown_document(collection.name, document_id)
    return found[document_id]


def replace(
    service: Service, collection: str, document_id: str, payload: Any
) -> tuple[bytes, bool]:
    """The stored JSON, and whether the document is new."""
    checked = check_document(_with_id(payload, document_id))
    return checked.body, write(service, collection, [checked]).added == 1


def patch(service: Service, collection: str, document_id: str, payload: Any) -> bytes:
    """A JSON merge patch (RFC 7396): a null removes a field."""
    changes = _with_id(payload, document_id)
    with service.db.write() as connection:
        locked = collections.lock(connection, collection, create=False)
        stored = orjson.loads(body_of(connection, locked, document_id))
        for alias in TEXT_ALIASES:
            if alias in changes and alias not in stored and "text" not in changes:
                changes["text"] = changes.pop(alias)
        checked = check_document(_merged(stored, changes))
        documents.write(connection, locked, [checked])
    return checked.body


def remove(service: Service, collection: str, ids: Sequence[str]) -> int:
    """How many of the documents existed."""
    with service.db.write() as connection:
        return documents.remove(
            connection, collections.lock(connection, collection, create=False), _valid(ids)
        )


def scan(
    service: Service, collection_id: int, unexpired_at: float | None = None
) -> Iterator[list[tuple[str, bytes]]]:
    """Every id and its JSON in batches, by id. No transaction stays open between batches."""
    last = ""
    while True:
        with service.db.read() as connection:
            batch = documents.page(
                connection, collection_id, _SCAN_ROWS, after_id=last, unexpired_at=unexpired_at
            )
        if not batch:
            return
        yield batch
        last = batch[-1][0]


def _valid(ids: Sequence[str]) -> list[str]:
    """PostgreSQL cannot even be asked about a NUL."""
    return [document_id for document_id in ids if "\0" not in document_id]


def _with_id(payload: Any, document_id: str) -> dict[str, Any]:
    if not isinstance(payload, dict):
        raise InvalidInput("The body must be one JSON object", "invalid_document")
    try:
        if payload.get("id") is not None and check_id(payload["id"]) != document_id:
            raise ValueError(f"is '{payload['id']}' in the body but '{document_id}' in the path")
    except ValueError as error:
        raise InvalidInput(f"field 'id': {error}", "invalid_document") from None
    return {"id": document_id} | {name: value for name, value in payload.items() if name != "id"}


def _merged(stored: Any, changes: Any) -> Any:
    if not isinstance(changes, dict) or not isinstance(stored, dict):
        return changes
    merged = stored | {name: _merged(stored.get(name), value) for name, value in changes.items()}
    return {name: value for name, value in merged.items() if changes.get(name, True) is not None}
