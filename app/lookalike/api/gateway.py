"""What every request passes through: a request id, CORS, access, size limits, metrics and the log.

It is plain ASGI, with two shortcuts for `GET /similar/{id}`. That request skips the router, which
would treble its cost. And if it has nothing to wait for, `connections` has it answered by a plain
call, which spares it a task and a timer.
"""

import logging
import random
import re
import time

from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from lookalike.api import similar
from lookalike.api.access import Keyring, collection_in
from lookalike.api.metrics import request_timer
from lookalike.api.origins import LOCAL_ORIGIN, SAFE_METHODS, Headers, LocalOnly
from lookalike.api.problems import problem_of
from lookalike.config import Config
from lookalike.errors import TooLarge, Unauthorized
from lookalike.logs import fields, log
from lookalike.runtime.failures import explain_failure
from lookalike.services.grants import Grant

HeaderList = list[tuple[bytes, bytes]]

MEGABYTE = 1 << 20
MAX_DOCUMENTS_BODY = 100 * MEGABYTE
MAX_OTHER_BODY = 4 * MEGABYTE
SLOW_SECONDS = 1
_REQUEST_ID = re.compile(rb"[\w.:-]{1,64}")
_SIMILAR_ROUTE = "/similar/{id}"
_SIMILAR_PATH = re.compile(r"/similar/([^/]*)")
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")


class Gateway:
    def __init__(self, app: FastAPI, config: Config) -> None:
        self.app = app
        self._keyring = Keyring(config)
        self._local_only = None if config.has_keys else LocalOnly(config)
        self._limits = {
            "/documents": MAX_DOCUMENTS_BODY,
            "/imports": config.max_upload_mb * MEGABYTE,
        }
        self._logs_reads = config.log_level == "debug"
        self._with_cors = CORSMiddleware(
            self._guarded,
            allow_origins=config.cors_origins,
            allow_origin_regex=LOCAL_ORIGIN.pattern,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Retry-After", "X-Request-ID", "X-Closed-At", "Content-Disposition"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        started = time.perf_counter()
        # Routes match the raw path: once decoded, the id a%2Fterms would be the terms of a.
        scope["path"] = scope["raw_path"].partition(b"?")[0].decode(errors="replace")
        headers = scope["header_values"] = dict(scope["headers"])
        if headers.get(b"x-forwarded-proto", b"").lower().startswith(b"https"):
            scope["scheme"] = "https"  # It shapes only the caller's own redirects.
        request_id = scope["request_id"] = _request_id(headers)

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                scope["status"] = message["status"]
                message["headers"] = [*message["headers"], *_usual_headers(request_id)]
            await send(message)

        handle = self._with_cors if b"origin" in headers else self._guarded
        try:
            await handle(scope, receive, send_marked)
        finally:
            route = scope.get("route_name") or getattr(scope.get("route"), "path", "other")
            status = scope.get("status", 499)
            self._record(scope["method"], route, status, headers, request_id, started)

    def answer_at_once(self, url: bytes, headers: Headers) -> tuple[HeaderList, bytes] | None:
        """The headers and body of a 200 to a GET. None leaves the request to the usual way."""
        started = time.perf_counter()
        raw_path, _, query_string = url.partition(b"?")
        path = raw_path.decode(errors="replace")
        seed = _SIMILAR_PATH.fullmatch(path)
        if seed is None or b"origin" in headers or b"#" in url or not url.isascii():
            return None
        try:
            if (grant := self._admit("GET", path, headers)) is None:
                return None
            grant.require("read", collection_in(query_string))
            body = similar.answer_at_once(self.app.state.snapshots, seed[1], query_string, grant)
        except Exception:  # The usual way meets it again, and explains it.
            return None
        if body is None:
            return None
        request_id = _request_id(headers)
        self._record("GET", _SIMILAR_ROUTE, 200, headers, request_id, started)
        return [*_json_headers(body), *_usual_headers(request_id)], body

    def _admit(self, method: str, path: str, headers: Headers) -> Grant | None:
        """The caller's grant, unless the database has to be asked."""
        if self._local_only:
            self._local_only.check(method, path, headers)
        return self._keyring.recall(headers.get(b"authorization", b""))

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        method, path, headers = scope["method"], scope["path"], scope["header_values"]
        try:
            if (grant := self._admit(method, path, headers)) is None:
                authorization = headers.get(b"authorization", b"")
                grant = await self._keyring.look_up(self.app.state.snapshots.service, authorization)
            scope["grant"] = grant
            if method == "GET" and (seed := _SIMILAR_PATH.fullmatch(path)):
                await self._answer_similar(scope, seed[1], grant, send)
            else:
                await self._route(scope, grant, receive, send)
        except ClientDisconnect:
            pass
        except Exception as exception:
            if "status" in scope:
                raise  # Once a streamed reply has begun, only breaking it off tells the client.
            failure = explain_failure(exception, request_id=scope["request_id"].decode())
            await problem_of(failure)(scope, receive, send)

    async def _answer_similar(self, scope: Scope, raw_id: str, grant: Grant, send: Send) -> None:
        scope["route_name"] = _SIMILAR_ROUTE
        query_string = scope["query_string"]
        grant.require("read", collection_in(query_string))
        body = await similar.answer(self.app.state.snapshots, raw_id, query_string, grant)
        await send({"type": "http.response.start", "status": 200, "headers": _json_headers(body)})
        await send({"type": "http.response.body", "body": body})

    async def _route(self, scope: Scope, grant: Grant, receive: Receive, send: Send) -> None:
        """FastAPI reads a body before it asks what the route needs, so these checks come first."""
        if grant.refusal and scope["method"] not in SAFE_METHODS:
            raise Unauthorized(grant.refusal)
        limit = self._limits.get(scope["path"], MAX_OTHER_BODY)
        if int(scope["header_values"].get(b"content-length", 0)) > limit:
            raise TooLarge(_too_large(limit))
        await self.app(scope, _limited(receive, limit), send)

    def _record(
        self,
        method: str,
        route: str,
        status: int,
        headers: Headers,
        request_id: bytes,
        started: float,
    ) -> None:
        seconds = time.perf_counter() - started
        request_timer(method if method in _METHODS else "other", route, status).observe(seconds)
        # A line for every quick read would cost a tenth of the throughput.
        is_quick_read = method == "GET" and status < 400 and seconds <= SLOW_SECONDS
        if is_quick_read and not (self._logs_reads or b"x-request-id" in headers):
            return
        line = fields(
            request_id=request_id.decode(),
            method=method,
            route=route,
            status=status,
            ms=round(seconds * 1000, 1),
        )
        log.log(logging.WARNING if status >= 500 else logging.INFO, "request", extra=line)


def _usual_headers(request_id: bytes) -> HeaderList:
    return [(b"x-request-id", request_id), (b"x-content-type-options", b"nosniff")]


def _json_headers(body: bytes) -> HeaderList:
    return [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]


def _request_id(headers: Headers) -> bytes:
    given = headers.get(b"x-request-id")
    return given if given and _REQUEST_ID.fullmatch(given) else b"%016x" % random.getrandbits(64)


def _too_large(limit: int) -> str:
    return f"The body is larger than this route's limit of {limit // MEGABYTE} MB; send it in parts"


def _limited(receive: Receive, limit: int) -> Receive:
    """For chunked bodies, which state no length."""
    received = 0

    async def receive_limited() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            # FastAPI's body parsing lets no other kind of error through.
            raise HTTPException(413, _too_large(limit))
        return message

    return receive_limited
