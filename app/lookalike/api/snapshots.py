"""Getting a collection's current snapshot without blocking the event loop or the thread pool."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from lookalike.runtime.live import ModelPending, Snapshot
from lookalike.runtime.service import Service

FIT_WAIT_SECONDS = 15
_RETRY_SECONDS = 0.05


class Snapshots:
    def __init__(self, service: Service) -> None:
        self.service = service
        self._live = service.live
        self._refreshes: dict[str, asyncio.Future[Snapshot]] = {}
        self._threads = ThreadPoolExecutor(
            4, "refresh"
        )  # its own, so that queued writes cannot hold up reads

    async def current(self, name: str, old_model_will_do: bool = False) -> Snapshot:
        """It holds every write acknowledged before the call. Requests that need a refresh share one."""
        asked_at = time.monotonic()
        while True:
            refresh = self._refreshes.get(name)
            if snapshot := self._live.peek(
                name, asked_at, old_model_will_do and refresh is not None
            ):
                return snapshot
            if refresh is None or refresh.done():
                refresh = asyncio.get_running_loop().run_in_executor(
                    self._threads, self._live.snapshot, name
                )
                self._refreshes[name] = refresh
                refresh.add_done_callback(
                    lambda done: self._refreshes.get(name) is done and self._refreshes.pop(name)
                )
                return await asyncio.shield(refresh)
            await asyncio.shield(refresh)

    async def whole(self, name: str) -> Snapshot:
        """A snapshot whose index holds every document."""
        return await self.usable(name, complete=True)

    async def usable(
        self, name: str, *, complete: bool = False, old_model_will_do: bool = False
    ) -> Snapshot:
        """Waits a while for a fit if it has to. `complete` also waits for the whole of a bulk load.

        `old_model_will_do` spares a request the wait while another opens a newly published model.
        """
        deadline = time.monotonic() + FIT_WAIT_SECONDS
        while True:
            snapshot = await self.current(name, old_model_will_do)
            try:
                return snapshot.usable(complete)
            except ModelPending:
                if (
                    time.monotonic() > deadline
                    or snapshot.collection.retry_at > time.time() + FIT_WAIT_SECONDS
                ):
                    raise
            await asyncio.sleep(_RETRY_SECONDS)
