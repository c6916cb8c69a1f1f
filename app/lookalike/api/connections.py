"""Limits on a request's headers, and on the time that a client takes. Uvicorn has neither."""

import asyncio

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from lookalike.api.problems import problem

MAX_HEAD_BYTES = 64 * 1024
HEAD_SECONDS = 10
BODY_PAUSE_SECONDS = 20
SLOWEST_BYTES_PER_SECOND = 500
UNREAD_SECONDS = 300
CHECK_SECONDS = 2


class LimitedProtocol(HttpToolsProtocol):
    """One timer to a connection looks at a due time, since a timer to a request would cost more."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._room = MAX_HEAD_BYTES  # for what is not body: the address, headers and trailers
        self._is_idle = True
        self._unsent, self._sent_at = 0, self.loop.time()
        self._due = self.loop.time() + HEAD_SECONDS
        self._timer = self.loop.call_later(CHECK_SECONDS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._is_idle:
            self._is_idle = False
            self._due = self.loop.time() + HEAD_SECONDS
        while data and not self.transport.is_closing():
            piece, data = data[: self._room], data[self._room :]
            self._room -= len(piece)
            super().data_received(piece)
            if not self._room:
                limit = f"{MAX_HEAD_BYTES // 1024} kB"
                self._refuse(431, "too_large", f"The address and headers hold at most {limit}")

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._room = MAX_HEAD_BYTES
        self._due = self.loop.time() + BODY_PAUSE_SECONDS

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        self._room = MAX_HEAD_BYTES
        earned = self._due + len(body) / SLOWEST_BYTES_PER_SECOND
        self._due = min(earned, self.loop.time() + BODY_PAUSE_SECONDS)

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._is_idle = True
        self._due = self.loop.time() + self.timeout_keep_alive

    def _check(self) -> None:
        self._timer = self.loop.call_later(CHECK_SECONDS, self._check)
        now = self.loop.time()
        unsent = self.transport.get_write_buffer_size()
        if not unsent or unsent != self._unsent:
            self._unsent, self._sent_at = unsent, now
        if now - self._sent_at > UNREAD_SECONDS:
            self.transport.abort()  # A reply that nobody reads would stay in memory for good.
        elif self._is_our_turn():
            wait = self.timeout_keep_alive if self._is_idle else BODY_PAUSE_SECONDS
            self._due = now + wait + CHECK_SECONDS
        elif now > self._due and self._is_idle:
            self.transport.close()
        elif now > self._due:
            self._refuse(408, "timeout", "The request did not arrive in time")

    def _is_our_turn(self) -> bool:
        """The client cannot be blamed while it waits for us."""
        cycle = self.cycle
        if cycle is None or cycle.response_complete:
            return False
        return self.flow.read_paused or cycle.waiting_for_100_continue or not cycle.more_body

    def _refuse(self, status: int, code: str, detail: str) -> None:
        cycle = self.cycle
        is_replying = cycle is not None and cycle.response_started and not cycle.response_complete
        if not is_replying and not self.transport.is_closing():
            reply = problem(status, code, detail)
            headers = [*reply.raw_headers, (b"connection", b"close")]
            head = b"".join(b"%b: %b\r\n" % header for header in headers)
            self.transport.write(STATUS_LINE[status] + head + b"\r\n" + reply.body)
        self.transport.close()
