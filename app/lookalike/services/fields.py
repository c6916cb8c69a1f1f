"""The fields and values that the documents have, with their counts, to suggest in a filter."""

from collections import Counter

import numpy as np
from pydantic import BaseModel, Field

from lookalike.engine.fields import fold
from lookalike.runtime.live import Snapshot
from lookalike.runtime.service import Service
from lookalike.search.filters import kinds_of
from lookalike.search.listing import Criteria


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


def list_fields(service: Service, snapshot: Snapshot) -> FieldList:
    if (index := snapshot.index) is None:
        return FieldList(items=[])
    ids = list(map(index.id_at, np.flatnonzero(index.current()).tolist()))
    read = service.read(snapshot.collection.id, ids)
    counts = Counter(name for each in read for name in each if index.field_kinds.get(name))
    return FieldList(
        items=[
            FieldCount(name=name, kinds=index.field_kinds[name], documents=count)
            for name, count in counts.most_common()
        ]
    )


def list_values(service: Service, snapshot: Snapshot, name: str, search: ValueSearch) -> ValueList:
    if (index := snapshot.index) is None:
        return ValueList(items=[], total=0)
    kinds_of(index, name)
    ids = list(map(index.id_at, np.flatnonzero(search.passing(index)).tolist()))
    read = service.read(snapshot.collection.id, ids)
    values = (str(each[name]) for each in read if each.get(name) is not None)
    counts = Counter(value for value in values if fold(search.contains) in fold(value))
    items = [ValueCount(value=v, documents=n) for v, n in counts.most_common(search.limit)]
    return ValueList(items=items, total=len(counts))
