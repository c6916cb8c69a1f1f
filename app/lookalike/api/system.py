"""Health, readiness and metrics."""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse

from lookalike.api import schemas
from lookalike.api.access import public
from lookalike.api.common import ServiceDep
from lookalike.api.metrics import exposition
from lookalike.runtime.service import DEFAULT_COLLECTION

router = APIRouter(tags=["System"])


@router.get("/health", summary="Check that the process is alive")
@public
async def check_health() -> schemas.Status:
    return schemas.Status()


@router.get("/ready", summary="Check that the database answers")
@public
def check_readiness(service: ServiceDep) -> schemas.Status:
    service.collection(DEFAULT_COLLECTION)
    return schemas.Status()


@router.get("/metrics", summary="Get Prometheus metrics", response_class=PlainTextResponse)
def get_metrics(service: ServiceDep) -> PlainTextResponse:
    return PlainTextResponse(exposition(service), media_type="text/plain; version=0.0.4")
