"""Counting what visitors saw and clicked, and reporting on it."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from lookalike.engine.settings import ProfileName
from lookalike.errors import NotFound
from lookalike.evaluate import clicks
from lookalike.runtime.service import Service
from lookalike.search.options import MAX_LIMIT, DocumentId, FieldNames
from lookalike.store import collections, events
from lookalike.store.events import Cell

__all__ = ["Cell", "ListEvent", "ReportSpan", "cells_of", "record", "report"]

DEFAULT_PROFILE = "default"
# A board may name a list of its own, to compare with. The limit keeps a public key from inventing
# names until the disk is full, and it never crowds out a saved profile.
MAX_UNSAVED_PROFILES = 10
MAX_DAYS = 366
_EPOCH = date(1970, 1, 1)


class ListEvent(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: clicks.Kind
    seed: DocumentId | None = Field(None, description="The ad whose list it was; not stored")
    id: DocumentId | None = Field(None, description="The hit; not stored")
    position: int | None = Field(None, ge=0, le=MAX_LIMIT, description="Of the hit, from 1")
    profile: ProfileName | None = Field(None, description="By default, `default`")


class ReportSpan(BaseModel):
    model_config = ConfigDict(extra="forbid")

    days: int = Field(30, ge=1, le=MAX_DAYS, description="How many, unless `start` is given")
    start: date | None = Field(None, ge=_EPOCH, description="The first day, in UTC")
    end: date | None = Field(None, ge=_EPOCH, description="The last day; by default, today")
    profile: FieldNames = Field([], max_length=50, description="Only these profiles")

    @property
    def last_day(self) -> date:
        return self.end or _today()

    @property
    def first_day(self) -> date:
        return self.start or self.last_day - timedelta(self.days - 1)

    @model_validator(mode="after")
    def _within_a_year(self) -> Self:
        if not 0 <= (self.last_day - self.first_day).days < MAX_DAYS:
            raise ValueError(f"from start to end must be 1 to {MAX_DAYS} days")
        return self


def cells_of(items: Iterable[ListEvent]) -> Counter[Cell]:
    return Counter(
        (item.profile or DEFAULT_PROFILE, item.kind, item.position or clicks.NO_POSITION)
        for item in items
    )


def record(service: Service, name: str, counts: Counter[Cell]) -> set[str]:
    """Returns the profiles that were left out. The collection's stamp does not move."""
    day = _number_of(_today())
    with service.db.read() as connection:
        collection = collections.get(connection, name)
        if not collection.id:
            raise NotFound(f"There is no collection '{name}'", "collection_not_found")
        saved = {DEFAULT_PROFILE, *collection.settings.get("profiles", ())}
        unsaved = {profile for profile, _, _ in counts} - saved
        admitted = events.profiles_on(connection, collection.id, day) - saved if unsaved else set()
    room = max(MAX_UNSAVED_PROFILES - len(admitted), 0)
    left_out = set(sorted(unsaved - admitted)[room:])
    if kept := {cell: count for cell, count in counts.items() if cell[0] not in left_out}:
        with service.db.write() as connection:
            events.add(connection, collection.id, day, kept)
    return left_out


def report(service: Service, name: str, span: ReportSpan) -> clicks.ListReport:
    first, last = span.first_day, span.last_day
    with service.db.read() as connection:
        collection_id = collections.get(connection, name).id
        rows = events.between(connection, collection_id, _number_of(first), _number_of(last))
    counts = (clicks.Count(_EPOCH + timedelta(row[0]), *row[1:]) for row in rows)
    wanted = (count for count in counts if not span.profile or count.profile in span.profile)
    return clicks.report(wanted, first, last)


def _today() -> date:
    return datetime.now(UTC).date()


def _number_of(day: date) -> int:
    return (day - _EPOCH).days
