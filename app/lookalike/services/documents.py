"""Writing, reading and deleting documents."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import orjson

from lookalike.documents import TEXT_ALIASES, Checked, Document, check_document, check_id
from lookalike.errors import InvalidInput, TooLarge
from lookalike.runtime.service import Service, unknown_document
from lookalike.runtime.upkeep import BULK_WRITES
from lookalike.store import collections, documents
from lookalike.store.collections import Collection
from lookalike.store.database import Connection
from lookalike.store.documents import Stored, Written

MAX_BATCH = 50_000
_SCAN_ROWS = 1000

# A guard sees the old and the new version of each document of a write, and raises to refuse it.
Guard = Callable[[Document], None]


def add(service: Service, collection: str, payload: Any, guard: Guard | None = None) -> list[str]:
    """One parsed JSON document or an array: all are stored, or none. Returns their ids."""
    checked = _check_all(payload) if isinstance(payload, list) else [check_document(payload)]
    write(service, collection, checked, guard)
    return [document.id for document in checked]


def _check_all(items: list[Any]) -> list[Checked]:
    if len(items) > MAX_BATCH:
        limit = f"A request takes at most {MAX_BATCH:,} documents"
        raise TooLarge(f"{limit}; send several, or use POST /imports")
    checked = []
    for place, item in enumerate(items):
        try:
            checked.append(check_document(item))
        except InvalidInput as error:
            detail = f"Item {place}: {error.detail}. Nothing was stored."
            raise InvalidInput(detail, error.code) from None
    return checked


def write(
    service: Service, collection: str, checked: Sequence[Checked], guard: Guard | None = None
) -> Written:
    """One transaction. Documents that are stored already, unchanged, cause no refit."""
    with service.db.write() as connection:
        locked = collections.lock(connection, collection)
        if guard is not None:
            _guard_stored(connection, locked, [document.id for document in checked], guard)
            for document in checked:
                guard(orjson.loads(document.body))
        written = documents.write(connection, locked, checked)
    # Later in a bulk load the fit is under way, and the runner's own rounds are enough.
    if len(checked) > 100 and locked.pending < BULK_WRITES:
        service.wake_runner()
    return written


def stored(service: Service, collection: str, document_id: str, open_only: bool = False) -> Stored:
    """With `open_only`, an expired or closed document is as unknown as one that never was."""
    with service.db.read() as connection:
        return _stored(connection, collections.get(connection, collection), document_id, open_only)


def get(service: Service, collection: str, document_id: str, open_only: bool = False) -> bytes:
    """As JSON."""
    return stored(service, collection, document_id, open_only).body


def body_of(connection: Connection, collection: Collection, document_id: str) -> bytes:
    return _stored(connection, collection, document_id, open_only=False).body


def replace(
    service: Service, collection: str, document_id: str, payload: Any, guard: Guard | None = None
) -> tuple[bytes, bool]:
    """The stored JSON, and whether the document is new."""
    checked = check_document(_with_id(payload, document_id))
    written = write(service, collection, [checked], guard)
    return checked.body, written.added == 1


def patch(
    service: Service,
    collection: str,
    document_id: str,
    payload: Any,
    guard: Guard | None = None,
    open_only: bool = False,
) -> bytes:
    """A JSON merge patch (RFC 7396): a null removes a field."""
    changes = _with_id(payload, document_id)
    with service.db.write() as connection:
        locked = collections.lock(connection, collection, create=False)
        old = orjson.loads(_stored(connection, locked, document_id, open_only).body)
        if guard is not None:
            guard(old)
        for alias in TEXT_ALIASES:
            if alias in changes and alias not in old and "text" not in changes:
                changes["text"] = changes.pop(alias)
        checked = check_document(_merged(old, changes))
        if guard is not None:
            guard(orjson.loads(checked.body))
        documents.amend(connection, locked, checked)
    return checked.body


def remove(
    service: Service, collection: str, ids: Sequence[str], guard: Guard | None = None
) -> int:
    """How many of the documents existed."""
    ids = _valid(ids)
    with service.db.write() as connection:
        locked = collections.lock(connection, collection, create=False)
        if guard is not None:
            _guard_stored(connection, locked, ids, guard)
        return documents.remove(connection, locked, ids)


def scan(
    service: Service, collection_id: int, unexpired_at: float | None = None
) -> Iterator[list[tuple[str, bytes]]]:
    """Every id and its JSON, in batches."""
    for batch in scan_stored(service, collection_id, unexpired_at):
        yield [(document.id, document.body) for document in batch]


def scan_stored(
    service: Service, collection_id: int, open_at: float | None = None
) -> Iterator[list[Stored]]:
    """In the order of the ids. No transaction stays open between batches."""
    last = ""
    while True:
        with service.db.read() as connection:
            batch = documents.following(connection, collection_id, last, _SCAN_ROWS, open_at)
        if not batch:
            return
        yield batch
        last = batch[-1].id


def _stored(
    connection: Connection, collection: Collection, document_id: str, open_only: bool
) -> Stored:
    found = documents.stored(connection, collection.id, _valid([document_id])).get(document_id)
    if found is None or (open_only and not found.is_open(time.time())):
        raise unknown_document(collection.name, document_id)
    return found


def _guard_stored(
    connection: Connection, locked: Collection, ids: Sequence[str], guard: Guard
) -> None:
    for start in range(0, len(ids), _SCAN_ROWS):
        bodies = documents.bodies(connection, locked.id, ids[start : start + _SCAN_ROWS])
        for body in bodies.values():
            guard(orjson.loads(body))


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
