"""Every error as an RFC 9457 problem."""

from http import HTTPStatus

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from lookalike.errors import InvalidInput, LookalikeError, describe_validation

MEDIA_TYPE = "application/problem+json"
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "10"},
    503: {"Retry-After": "2"},
}


class Problem(BaseModel):
    type: str
    title: str
    status: int
    code: str
    detail: str


def problem(status: int, code: str, detail: str) -> Response:
    body = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "code": code,
    }
    body["detail"] = detail[:4000].encode(errors="backslashreplace").decode()
    return Response(orjson.dumps(body), status, _HEADERS.get(status), MEDIA_TYPE)


def problem_of(error: LookalikeError) -> Response:
    return problem(error.status, error.code, error.detail)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(LookalikeError)
    async def known(_: Request, error: LookalikeError) -> Response:
        return problem_of(error)

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> Response:
        raise error  # to the gateway, instead of Starlette's plain-text 500

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes) and error.body:
            return problem_of(
                InvalidInput(
                    "Send the body as JSON, with the header Content-Type: application/json"
                )
            )
        return problem_of(InvalidInput(describe_validation(error.errors())))

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        code = (
            "too_large" if error.status_code == 413 else HTTPStatus(error.status_code).name.lower()
        )
        detail = error.detail
        if error.status_code in (404, 405):
            detail = f"There is no route {request.method} {request.scope['path']}; "
            detail += "/docs lists the routes. A slash in an id is written %2F."
        response = problem(error.status_code, code, detail)
        response.headers.update(error.headers or {})
        return response
