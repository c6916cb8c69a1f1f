"""What every request passes through: a request id, CORS, access, size limits, metrics and the log.

It is plain ASGI, and answers `GET /similar/{id}` without the router, which would treble that
request's cost.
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
from lookalike.api.origins import LOCAL_ORIGIN, SAFE_METHODS, LocalOnly
from lookalike.api.problems import problem_of
from lookalike.config import Config
from lookalike.errors import TooLarge, Unauthorized
from lookalike.logs import fields, log
from lookalike.runtime.failures import explain_failure

MEGABYTE = 1 << 20
MAX_DOCUMENTS_BODY = 100 * MEGABYTE
MAX_OTHER_BODY = 4 * MEGABYTE
SLOW_SECONDS = 1
_REQUEST_ID = re.compile(rb"[\w.:-]{1,64}")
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
        given_id = headers.get(b"x-request-id")
        request_id = (
            given_id
            if given_id and _REQUEST_ID.fullmatch(given_id)
            else b"%016x" % random.getrandbits(64)
        )
        scope["request_id"] = request_id
        added = [(b"x-request-id", request_id), (b"x-content-type-options", b"nosniff")]

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                scope["status"] = message["status"]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        try:
            await (self._with_cors if b"origin" in headers else self._guarded)(
                scope, receive, send_marked
            )
        finally:
            seconds, method, status = (
                time.perf_counter() - started,
                scope["method"],
                scope.get("status", 499),
            )
            route = scope.get("route_name") or getattr(scope.get("route"), "path", "other")
            request_timer(method if method in _METHODS else "other", route, status).observe(seconds)
            # A line for every quick read would cost a tenth of the throughput.
            if (
                method != "GET"
                or status >= 400
                or given_id
                or seconds > SLOW_SECONDS
                or self._logs_reads
            ):
                line = {
                    "method": method,
                    "route": route,
                    "status": status,
                    "ms": round(seconds * 1000, 1),
                }
                level = logging.WARNING if status >= 500 else logging.INFO
                log.log(level, "request", extra=fields(request_id=request_id.decode(), **line))

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        method, path, headers = scope["method"], scope["path"], scope["header_values"]
        try:
            if self._local_only:
                self._local_only.check(method, path, headers)
            authorization = headers.get(b"authorization", b"")
            grant = self._keyring.recall(authorization) or await self._keyring.look_up(
                self.app.state.snapshots.service, authorization
            )
            scope["grant"] = grant
            scope["role"] = "admin" if "users" in grant.needs else "read"
            if method == "GET" and path.startswith("/similar/") and path.count("/") == 2:
                scope["route_name"] = "/similar/{id}"
                grant.require("read", collection_in(scope["query_string"]))
                body = await similar.answer(
                    self.app.state.snapshots, path[len("/similar/") :], scope["query_string"]
                )
                reply_headers = [
                    (b"content-type", b"application/json"),
                    (b"content-length", b"%d" % len(body)),
                ]
                await send({"type": "http.response.start", "status": 200, "headers": reply_headers})
                await send({"type": "http.response.body", "body": body})
            else:
                if grant.refusal and method not in SAFE_METHODS:
                    raise Unauthorized(grant.refusal)  # before a body is read
                limit = self._limits.get(path, MAX_OTHER_BODY)
                if int(headers.get(b"content-length", 0)) > limit:
                    raise TooLarge(_too_large(limit))
                await self.app(scope, _limited(receive, limit), send)
        except ClientDisconnect:
            pass
        except Exception as exception:
            if (
                "status" in scope
            ):  # a streamed reply has begun: breaking it off is all that can tell the client
                raise
            await problem_of(explain_failure(exception, request_id=scope["request_id"].decode()))(
                scope, receive, send
            )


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
            raise HTTPException(
                413, _too_large(limit)
            )  # the only kind that FastAPI's body parsing lets through
        return message

    return receive_limited
