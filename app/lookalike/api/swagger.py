"""The OpenAPI schema and Swagger UI, whose assets the service serves itself."""

import threading
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.routing import iter_route_contexts
from fastapi.staticfiles import StaticFiles

from lookalike.api.access import need_of, public
from lookalike.api.documents import DOCUMENT_SCHEMA
from lookalike.api.examples import ADS
from lookalike.api.problems import MEDIA_TYPE, Problem

DESCRIPTION = """
Similar job ads, their clusters and terms, and market analysis.

To try it, run the example of **POST /documents**, then **GET /similar/{id}**.
Every data route takes `collection`. If the service has keys, enter one under **Authorize**.
"""
_PROBLEMS = {
    "4XX": "The request is at fault",
    "5XX": "The service is at fault; after a 503, try again when Retry-After says",
}


def add_swagger(app: FastAPI) -> None:
    app.mount("/docs/assets", StaticFiles(packages=[("fastapi_swagger", "resources")]))

    @app.get("/docs", include_in_schema=False)
    @public
    async def page() -> HTMLResponse:
        return get_swagger_ui_html(
            openapi_url="openapi.json",
            title="Lookalike API",
            swagger_js_url="docs/assets/swagger-ui-bundle.js",
            swagger_css_url="docs/assets/swagger-ui.css",
            swagger_favicon_url="docs/assets/favicon-32x32.png",
            swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
        )

    generate = app.openapi
    completed: dict[str, Any] = {}
    building = threading.Lock()

    def schema() -> dict[str, Any]:
        with building:
            if not completed:
                completed.update(_complete(generate(), app))
        return completed

    # FastAPI's own route would build the schema on the event loop.
    @app.get("/openapi.json", include_in_schema=False)
    @public
    def openapi() -> JSONResponse:
        return JSONResponse(schema())

    app.openapi = schema  # type: ignore[method-assign]


def _complete(schema: dict[str, Any], app: FastAPI) -> dict[str, Any]:
    """Add what the gateway does, of which the routers know nothing: keys and problems."""
    components = schema["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    components["schemas"]["Problem"] = Problem.model_json_schema()
    components["schemas"]["Document"] = DOCUMENT_SCHEMA
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    endpoints = {
        (route.path_format, method.lower()): route.endpoint
        for route in iter_route_contexts(app.routes)
        for method in route.methods or ()
    }
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            operation["responses"].pop("422", None)
            for status, description in _PROBLEMS.items():
                operation["responses"][status] = {"description": description, "content": content}
            if need := need_of(endpoints[path, method]):
                operation["x-needs"] = need
                operation["security"] = [{"key": []}, {}]
    # A bulk delete needs a criterion, which as an example on the shared field would narrow lists.
    for parameter in schema["paths"]["/documents"]["delete"]["parameters"]:
        if parameter["name"] == "filter":
            parameter["example"] = [f"id={ADS[-2]['id']}"]
    return schema
