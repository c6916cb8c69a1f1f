"""Limits on a request's headers, and on the time that a client takes. Uvicorn has neither.

A connection also takes the gateway's shortcut for requests that can be answered at once.
"""

import asyncio
from typing import cast

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from lookalike.api.gateway import Gateway, HeaderList
from lookalike.api.problems import problem

MAX_HEAD_BYTES = 64 * 1024
HEAD_SECONDS = 10
BODY_PAUSE_SECONDS = 20
SLOWEST_BYTES_PER_SECOND = 500
UNREAD_SECONDS = 300
CHECK_SECONDS = 2
_UNUSUAL_HEADERS = frozenset((b"content-length", b"transfer-encoding", b"expect", b"upgrade"))


class LimitedProtocol(HttpToolsProtocol):
    """One timer to a connection looks at a due time, since a timer to a request would cost more."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._gateway = cast(Gateway, self.config.app)
        self._room = MAX_HEAD_BYTES  # for what is not body: the address, headers and trailers
        self._is_idle = True
        self._is_answered = False  # whether the last request took the shortcut
        self._unsent, self._sent_at = 0, self.loop.time()
        self._due = self.loop.time() + HEAD_SECONDS
        self._timer = self.loop.call_later(CHECK_SECONDS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._is_answered = False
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
        self._is_answered = self._answer_at_once()
        if not self._is_answered:
            super().on_headers_complete()
        self._room = MAX_HEAD_BYTES
        self._due = self.loop.time() + BODY_PAUSE_SECONDS

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        self._room = MAX_HEAD_BYTES
        earned = self._due + len(body) / SLOWEST_BYTES_PER_SECOND
        self._due = min(earned, self.loop.time() + BODY_PAUSE_SECONDS)

    def on_message_complete(self) -> None:
        if not self._is_answered:
            super().on_message_complete()
        self._is_idle = True
        self._due = self.loop.time() + self.timeout_keep_alive

    def _answer_at_once(self) -> bool:
        """Only a plain GET, with no reply in its way. Pipelined ones must not hog the loop."""
        parser, cycle, headers = self.parser, self.cycle, dict(self.headers)
        is_plain = (
            parser.get_method() == b"GET"
            and parser.get_http_version() == "1.1"
            and parser.should_keep_alive()
            and _UNUSUAL_HEADERS.isdisjoint(headers)
        )
        is_free = (cycle is None or cycle.response_complete) and not self.flow.write_paused
        if not (is_plain and is_free) or self._is_answered or self.transport.is_closing():
            return False
        if (reply := self._gateway.answer_at_once(self.url, headers)) is None:
            return False
        self._write(200, [*self.server_state.default_headers, *reply[0]], reply[1])
        return True

    def _write(self, status: int, headers: HeaderList, body: bytes) -> None:
        head = b"\r\n".join(map(b": ".join, headers))
        self.transport.write(b"%b%b\r\n\r\n%b" % (STATUS_LINE[status], head, body))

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
            self._write(status, [*reply.raw_headers, (b"connection", b"close")], bytes(reply.body))
        self.transport.close()
