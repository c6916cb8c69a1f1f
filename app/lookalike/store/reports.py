"""The reports that import tasks leave behind. They quote ads, so a deletion must reach them."""

from typing import Any

import orjson
from sqlalchemy import Connection, or_, select, update

from lookalike.store.collections import Collection
from lookalike.store.tables import tasks
from lookalike.store.tasks import IMPORT

# The key of a task's params that says that its report may hold no quote.
UNQUOTED = "unquoted"
_NOTE = "This report's samples and notes were erased, because ads have been deleted since."


def forget_quotes(connection: Connection, locked: Collection) -> None:
    """Of every import into the collection. One that is still running is told to leave none.

    A dry run's rows cannot be matched to stored ads, so all quotes go, whichever ad was deleted.
    """
    query = select(*tasks.c["id", "params", "result", "error"]).where(
        # A dry run that came before the collection belongs to none.
        or_(tasks.c.collection_id == locked.id, tasks.c.collection_id.is_(None)),
        tasks.c.kind == IMPORT,
        tasks.c.params["target"]["collection"].as_string() == locked.name,
        tasks.c.params[UNQUOTED].as_boolean().is_(None),
    )
    for task_id, params, result, error in connection.execute(query.with_for_update()).all():
        values = {"params": params | {UNQUOTED: True}}
        if result is not None:
            values["result"] = orjson.dumps(unquoted_report(orjson.loads(result)))
        if error is not None:
            values["error"] = unquoted_error(error)
        connection.execute(update(tasks).where(tasks.c.id == task_id).values(values))


def unquoted_report(report: dict[str, Any]) -> dict[str, Any]:
    """Rejections stay: they give a row's number and its fault, and none of its words."""
    return report | {"samples": [], "sample_rows": [], "warnings": [_NOTE]}


def unquoted_error(error: dict[str, Any]) -> dict[str, Any]:
    """In a file without a header, even the names of the columns are an ad."""
    if "report" not in error:
        return error
    report = unquoted_report(error["report"])
    report.update(columns=[], mapping={})
    detail = f"The import stopped with the error {error['code']}. {_NOTE}"
    return {"code": error["code"], "detail": detail, "columns": [], "report": report}
