"""What users viewed, liked, applied for and disliked."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BeforeValidator, Field

from lookalike.api import schemas
from lookalike.api.access import GrantDep, needs
from lookalike.api.common import CollectionName, PathUser, ServiceDep, example
from lookalike.runtime.service import DEFAULT_COLLECTION
from lookalike.services import feedback

router = APIRouter(tags=["Similar"])

MAX_BATCH = 10_000


@router.post(
    "/feedback",
    status_code=201,
    summary="Record a view, like, application or dislike, or an array of them",
)
@needs("write")
def record_feedback(
    service: ServiceDep,
    grant: GrantDep,
    items: Annotated[
        list[feedback.Feedback],
        Field(max_length=MAX_BATCH),
        BeforeValidator(
            lambda body: body if isinstance(body, list) else [body],
            json_schema_input_type=feedback.Feedback | list[feedback.Feedback],
        ),
        example({"user": "visitor-1", "id": "1", "kind": "like"}),
    ],
    collection: CollectionName = DEFAULT_COLLECTION,
) -> schemas.Recorded:
    """Items about ids that no document has are left out, and those ids are listed."""
    recorded, missing = feedback.record(service, collection, items, grant.access)
    return schemas.Recorded(recorded=recorded, missing=missing)


@router.get(
    "/feedback/{user}",
    summary="List what is stored about a user, newest first",
    response_model=schemas.Items[schemas.StoredFeedback],
)
@needs("users")
def get_feedback(
    user: PathUser,
    service: ServiceDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> Any:
    return {"items": feedback.describe(service, collection, user, grant.access)}


@router.delete("/feedback/{user}", status_code=204, summary="Forget a user")
@needs("write")
def forget_user(
    user: PathUser,
    service: ServiceDep,
    grant: GrantDep,
    collection: CollectionName = DEFAULT_COLLECTION,
) -> None:
    feedback.forget(service, collection, user, grant.access)
