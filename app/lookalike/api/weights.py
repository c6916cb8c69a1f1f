"""The weights that a list has unless it names others."""

from dataclasses import asdict

from fastapi import APIRouter

from lookalike.api.common import CollectionName, ServiceDep
from lookalike.engine.params import Preferences
from lookalike.engine.settings import RankingWeights, Settings
from lookalike.runtime.service import DEFAULT_COLLECTION

router = APIRouter(tags=["Model"])


@router.get("/weights", summary="Get the ranking's weights: those set, and the usual others")
def get_weights(
    service: ServiceDep, collection: CollectionName = DEFAULT_COLLECTION
) -> dict[str, float]:
    strengths = asdict(Preferences())
    # A signal's weight multiplies its usual share, so it is usually 1.
    usual = {name: strengths.get(name, 1.0) for name in RankingWeights.model_fields}
    return usual | Settings(**service.collection(collection).settings).weights.model_dump()
