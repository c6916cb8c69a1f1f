"""Getting a collection's current snapshot without blocking the event loop or the thread pool."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Generic, TypeVar

from lookalike.runtime.live import RETRY_SECONDS
from lookalike.runtime.service import Service
from lookalike.runtime.snapshot import ModelPending, Snapshot

Result = TypeVar("Result")

FIT_WAIT_SECONDS = 15


class Snapshots:
    def __init__(self, service: Service) -> None:
        self.service = service
        self._live = service.live
        # Each has threads of its own, so that neither queued writes nor slow models delay updates.
        self._updates = _SharedCalls[Snapshot | None]("update")
        self._openings = _SharedCalls[Snapshot]("open")

    def at_hand(self, name: str) -> Snapshot | None:
        """What `answer` would give a query, if that takes no waiting."""
        return self._live.peek(name, time.monotonic(), True)

    async def current(self, name: str, old_model_will_do: bool = False) -> Snapshot:
        """It holds every write acknowledged before the call.

        `old_model_will_do` spares a query the wait while a newly published model is opened.
        """
        asked_at = time.monotonic()
        snapshot = self._live.peek(name, asked_at, old_model_will_do)
        if snapshot is None:
            update = partial(self._live.updated, name, old_model_will_do)
            since = asked_at - self.service.db.trust_seconds
            snapshot = await self._updates.since(since, (name, old_model_will_do), update)
        if snapshot is None:
            snapshot = await self._openings.since(
                asked_at, name, partial(self._live.snapshot, name)
            )
        return snapshot

    async def usable(
        self, name: str, *, complete: bool = False, old_model_will_do: bool = False
    ) -> Snapshot:
        """Waits a while for a fit if it has to. `complete` also waits for all of a bulk load."""
        snapshot = await self.current(name, old_model_will_do)
        if snapshot.serves(complete):
            return snapshot
        deadline = time.monotonic() + FIT_WAIT_SECONDS
        while snapshot.is_worth_waiting(complete, deadline):
            await asyncio.sleep(RETRY_SECONDS)
            snapshot = await self.current(name)
        return snapshot.usable(complete)

    async def whole(self, name: str) -> Snapshot:
        """A snapshot whose index holds every document."""
        return await self.usable(name, complete=True)

    async def answer(self, name: str, query: Callable[[Snapshot], Awaitable[Result]]) -> Result:
        """Run a query at once, and again after the fit if its hits were not yet in the index."""
        snapshot = await self.usable(name, old_model_will_do=True)
        try:
            return await query(snapshot)
        except ModelPending:
            return await query(await self.whole(name))


class _SharedCalls(Generic[Result]):
    """Runs one call for a key at a time, in a thread, for all who wait for it."""

    def __init__(self, thread_name: str) -> None:
        self._threads = ThreadPoolExecutor(4, thread_name)
        self._running: dict[Hashable, tuple[float, asyncio.Future[Result]]] = {}

    async def since(self, moment: float, key: Hashable, call: Callable[[], Result]) -> Result:
        """The result of a call that started after a moment on the monotonic clock."""
        while key in self._running:
            started_at, future = self._running[key]
            await asyncio.wait([future])
            if started_at >= moment:
                return future.result()
        started_at = time.monotonic()
        future = asyncio.get_running_loop().run_in_executor(self._threads, call)
        self._running[key] = (started_at, future)
        future.add_done_callback(lambda _: self._running.pop(key))
        return await asyncio.shield(future)
