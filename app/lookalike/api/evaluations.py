"""Scoring a collection's lists against its own labels or feedback."""

from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Path

from lookalike.api import schemas
from lookalike.api.access import GrantDep, needs
from lookalike.api.common import CollectionName, ServiceDep, UnneededCollection, example, json_reply
from lookalike.errors import Conflict
from lookalike.evaluate.evaluation import Evaluation
from lookalike.runtime import queue
from lookalike.runtime.service import DEFAULT_COLLECTION
from lookalike.services import evaluations

router = APIRouter(tags=["Evaluation"])


@router.post(
    "/evaluations",
    status_code=202,
    summary="Score the lists against a field or against feedback, beside TF-IDF",
    response_model=schemas.TaskState,
)
def start_evaluation(
    service: ServiceDep,
    request: Annotated[evaluations.EvaluationRequest, example({"label": "city"})],
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Any:
    """The result is at GET /evaluations/{id} once the task has succeeded."""
    return queue.describe(evaluations.start(service, collection, request))


@router.get(
    "/evaluations/{id}",
    summary="Get an evaluation, with the titles of its worst lists",
    response_model=Evaluation,
    responses={202: {"model": schemas.TaskState, "description": "It is still running; ask again"}},
)
@needs("admin", finds_collection=True)
def get_evaluation(
    id: Annotated[str, Path(description="From POST /evaluations")],
    service: ServiceDep,
    grant: GrantDep,
    collection: UnneededCollection = None,
) -> Any:
    task = evaluations.get(service, id, grant)
    if task.error:
        raise Conflict(f"The evaluation failed: {task.error['detail']}", task.error["code"])
    if not task.finished:
        return json_reply(orjson.dumps(queue.describe(task)), 202)
    return evaluations.result_of(service, task)
