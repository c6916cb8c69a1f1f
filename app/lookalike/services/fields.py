"""What many documents hold: their fields and values with counts, and their facts."""

from collections import Counter
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, Field

from lookalike.errors import NotFound
from lookalike.runtime.snapshot import Snapshot
from lookalike.search.access import Access
from lookalike.search.filters import kinds_of
from lookalike.search.listing import Criteria
from lookalike.search.values import field_counts, value_counts
from lookalike.services.facts import facts_of


class ValueSearch(Criteria):
    contains: str = Field("", max_length=1000, description="Only values that hold this text")
    limit: int = Field(20, ge=1, le=1000)


class FieldCount(BaseModel):
    name: str
    kinds: list[str] = Field(description="Of its values: `text`, `number` or `date`")
    documents: int


class FieldList(BaseModel):
    items: list[FieldCount]


class ValueCount(BaseModel):
    value: str
    documents: int


class ValueList(BaseModel):
    items: list[ValueCount]
    total: int = Field(description="How many values there are, whatever the limit")


def list_fields(snapshot: Snapshot, criteria: Criteria, access: Access) -> FieldList:
    if (index := snapshot.index) is None:
        return FieldList(items=[])
    counts = Counter(field_counts(index, criteria.passing(index, access, warnings=[])))
    return FieldList(
        items=[
            FieldCount(name=name, kinds=kinds_of(index, name), documents=count)
            for name, count in counts.most_common()
            if access.allows(name)
        ]
    )


def list_values(snapshot: Snapshot, name: str, search: ValueSearch, access: Access) -> ValueList:
    access.require([name])
    if (index := snapshot.index) is None:
        return ValueList(items=[], total=0)
    kinds_of(index, name, access)  # It refuses a field that no document has.
    mask = search.passing(index, access, warnings=[])
    commonest, total = value_counts(index, name, mask, search.limit, search.contains)
    items = [ValueCount(value=value, documents=count) for value, count in commonest.items()]
    return ValueList(items=items, total=total)


def facts_of_each(snapshot: Snapshot, ids: list[str], access: Access) -> list[dict[str, Any]]:
    """A document that has gone since it was listed is left out."""
    found = []
    for document_id in ids:
        with suppress(NotFound):
            found.append({"id": document_id, "facts": facts_of(snapshot, document_id, access)})
    return found
