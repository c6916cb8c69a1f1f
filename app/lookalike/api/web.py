"""The explorer's files, the widget, and what a key may do."""

from pathlib import Path
from typing import Literal

from fastapi import FastAPI, Response
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from lookalike.api.access import GrantDep, public
from lookalike.services.grants import Need

FOLDER = Path(__file__).resolve().parents[1] / "web"
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "Referrer-Policy": "no-referrer",
    # Files are revalidated by ETag, so that an upgrade never mixes old and new modules.
    "Cache-Control": "no-cache",
}
_OUTSIDE_THE_FOLDER = {"/": "/index.html", "/widget.js": "/widget.js"}


class KeyRole(BaseModel):
    role: Literal["admin", "read", "public"]
    actions: list[Need]
    # None stands for all of them.
    collections: list[str] | None
    fields: list[str] | None


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        if path.endswith(".js"):  # Windows may call it text/plain, which browsers refuse to run
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


class _TopLevel(_Files):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await super().__call__({**scope, "path": _OUTSIDE_THE_FOLDER[scope["path"]]}, receive, send)


def add_explorer(app: FastAPI) -> None:
    @app.get("/web/role", include_in_schema=False)
    @public
    async def role(grant: GrantDep, response: Response) -> KeyRole:
        """What the key may do, told without a refusal, which browsers log."""
        response.headers["Cache-Control"] = "no-store"
        needs = grant.needs
        return KeyRole(
            role="admin" if "admin" in needs else "read" if "read" in needs else "public",
            actions=sorted(needs),
            collections=None if grant.collections is None else sorted(grant.collections),
            fields=None if grant.access.fields is None else sorted(grant.access.fields),
        )

    top_level = GZipMiddleware(_TopLevel(directory=FOLDER), compresslevel=4)
    app.routes.extend(Route(path, top_level, methods=["GET"]) for path in _OUTSIDE_THE_FOLDER)
    app.mount("/web", GZipMiddleware(_Files(directory=FOLDER), compresslevel=4))
