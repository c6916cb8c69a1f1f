"""Errors that are meant for users. Each message names the cause and any remedy."""

from collections.abc import Iterable, Mapping
from typing import Any


class LookalikeError(Exception):
    """`code` is stable and made for programs; `detail` is made for people."""

    status = 500
    code = "internal_error"

    def __init__(self, detail: str, code: str | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        if code is not None:
            self.code = code


class InvalidInput(LookalikeError):
    status = 422
    code = "invalid_input"


class Unauthorized(LookalikeError):
    status = 401
    code = "unauthorized"


class Forbidden(LookalikeError):
    status = 403
    code = "forbidden"


class NotFound(LookalikeError):
    status = 404
    code = "not_found"


class Conflict(LookalikeError):
    status = 409
    code = "conflict"


class TooLarge(LookalikeError):
    status = 413
    code = "too_large"


class TooBusy(LookalikeError):
    status = 429
    code = "too_many_tasks"


class Unavailable(LookalikeError):
    """A passing state: the same request is worth trying again."""

    status = 503
    code = "unavailable"


class DatabaseUnavailable(Unavailable):
    """`reason` may name hosts and users, so it is for the log and the command line alone."""

    code = "database_unavailable"

    def __init__(self, reason: str) -> None:
        super().__init__("The database cannot be reached; try again shortly")
        self.reason = reason


def describe_validation(errors: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's errors as one sentence that names each bad field."""
    problems = []
    for error in list(errors)[:5]:
        path = list(error["loc"])
        if len(path) > 1 and path[0] in ("body", "query", "path"):
            path = path[1:]
        unknown = error["type"] == "extra_forbidden"
        reason = "not a known name here" if unknown else error["msg"].removeprefix("Value error, ")
        problems.append(f"{'.'.join(map(str, path))}: {reason}" if path else reason)
    return "; ".join(problems)
