"""What visitors saw and clicked, and the report on it."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Query, Request
from pydantic import BaseModel, BeforeValidator, Field

from lookalike.api.access import needs
from lookalike.api.common import CollectionName, InCollection, ServiceDep, example, parse_json
from lookalike.evaluate.clicks import ListReport
from lookalike.runtime.service import DEFAULT_COLLECTION, Service
from lookalike.services import events
from lookalike.services.events import Cell, ListEvent

MAX_BATCH = 10_000


class EventWriter:
    """Requests that arrive during a write share the next one.

    However many visitors there are, events thus hold one thread and one connection, and never the
    routes' threads, which reads need.
    """

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._waiting: dict[str, tuple[Counter[Cell], asyncio.Task[set[str]]]] = {}

    async def record(self, service: Service, collection: str, counts: Counter[Cell]) -> set[str]:
        if collection not in self._waiting:
            write = asyncio.create_task(self._write(service, collection))
            self._waiting[collection] = Counter(), write
        shared, write = self._waiting[collection]
        shared.update(counts)
        return await asyncio.shield(write)

    async def _write(self, service: Service, collection: str) -> set[str]:
        async with self._turn:
            counts, _ = self._waiting.pop(collection)
            return await asyncio.to_thread(events.record, service, collection, counts)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.event_writer = EventWriter()
    yield


router = APIRouter(tags=["Evaluation"], lifespan=_lifespan)


class RecordedEvents(BaseModel):
    recorded: int
    unknown_profiles: list[str] = Field(
        description=f"Past a day's {events.MAX_UNSAVED_PROFILES} names that are not saved; left out"
    )


class ReportQuery(events.ReportSpan, InCollection):
    pass


def _as_array(body: Any) -> Any:
    """A beacon's body comes as text/plain, which FastAPI leaves unparsed."""
    parsed = parse_json(body) if isinstance(body, bytes) else body
    return parsed if isinstance(parsed, list) else [parsed]


@router.post(
    "/events",
    status_code=201,
    summary="Count a hit that was shown, clicked or applied for, or an array of them",
)
@needs("read")
async def record_events(
    request: Request,
    service: ServiceDep,
    items: Annotated[
        list[ListEvent],
        Field(max_length=MAX_BATCH),
        BeforeValidator(_as_array, json_schema_input_type=ListEvent | list[ListEvent]),
        example({"kind": "shown", "seed": "1", "id": "2", "position": 1}),
    ],
    collection: CollectionName = DEFAULT_COLLECTION,
) -> RecordedEvents:
    """Only counts are kept, by day, profile, kind and position."""
    writer: EventWriter = request.app.state.event_writer
    left_out = await writer.record(service, collection, events.cells_of(items))
    unknown = [item.profile for item in items if item.profile and item.profile in left_out]
    return RecordedEvents(recorded=len(items) - len(unknown), unknown_profiles=sorted({*unknown}))


@router.get("/reports/lists", summary="Report lists shown, clicks and applications by profile")
def report_lists(service: ServiceDep, query: Annotated[ReportQuery, Query()]) -> ListReport:
    """With 95% confidence intervals, and a verdict on whether the profiles differ."""
    return events.report(service, query.collection, query)
