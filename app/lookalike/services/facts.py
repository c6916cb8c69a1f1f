"""What is known of one document beside its fields: its facts, and its reposts."""

from typing import Any

import orjson

from lookalike.documents import Document, check_document
from lookalike.engine.corpus import CARD_FIELDS
from lookalike.runtime.snapshot import Snapshot
from lookalike.search.access import Access
from lookalike.search.filters import Filters
from lookalike.search.index import Index
from lookalike.search.reposts import identity_at, reposts_of
from lookalike.search.seeds import Identity, Seed
from lookalike.services.clusters import find_document

MAX_REPOSTS = 1000


def facts_of(snapshot: Snapshot, document_id: str, access: Access) -> dict[str, Any]:
    index, row = find_document(snapshot, document_id, access)
    facts = index.facts_at(row)
    shown = access.visible({"facts": facts}).get("facts", {})
    return {name: shown.get(name) for name in facts}


def reposts_of_document(
    snapshot: Snapshot, document_id: str, access: Access, include_expired: bool = False
) -> list[Document]:
    index, row = find_document(snapshot, document_id, access)
    return _reposts(index, identity_at(index, row), document_id, access, include_expired)


def reposts_of_draft(
    snapshot: Snapshot, payload: Any, access: Access, include_expired: bool = False
) -> list[Document]:
    """A stored document with the draft's own id is its earlier version, not a repost."""
    checked = check_document(payload)
    if (index := snapshot.index) is None:
        return []
    (seed,) = Seed.of_documents(index, [orjson.loads(checked.body)])
    own_id = checked.id if payload.get("id") is not None else None
    return _reposts(index, seed.identity, own_id, access, include_expired)


def _reposts(
    index: Index, identity: Identity, own_id: str | None, access: Access, include_expired: bool
) -> list[Document]:
    filters = Filters(include_expired=include_expired)
    filters.require(access)
    rows = reposts_of(index, identity, filters.mask(index, access))
    cards = [access.visible(index.card_at(row)) for row in rows]
    names = list(filter(access.allows, ("id", *CARD_FIELDS, "posted_at")))
    others = [{name: card.get(name) for name in names} for card in cards if card["id"] != own_id]
    return sorted(others, key=lambda card: str(card["id"]))[:MAX_REPOSTS]
