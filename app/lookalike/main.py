"""The ASGI application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import Depends, FastAPI

from lookalike.api import (
    analyses,
    clusters,
    documents,
    evaluations,
    events,
    facts,
    feedback,
    fields,
    keys,
    models,
    similar,
    system,
    transfer,
    weights,
)
from lookalike.api.access import authorise
from lookalike.api.common import refuse_unknown_parameters
from lookalike.api.gateway import Gateway
from lookalike.api.problems import handle_errors
from lookalike.api.snapshots import Snapshots
from lookalike.api.swagger import DESCRIPTION, add_swagger
from lookalike.api.web import add_explorer
from lookalike.config import Config, load_config
from lookalike.services import background

ROUTERS = [
    documents.router,
    fields.router,
    facts.router,
    similar.router,
    feedback.router,
    clusters.router,
    analyses.router,
    evaluations.router,
    events.router,
    transfer.router,
    models.router,
    weights.router,
    keys.router,
    system.router,
]
BULK_WRITES_AT_ONCE = 2  # each holds several times its body in memory


def create_app(config: Config | None = None, is_first_worker: bool = True) -> Gateway:
    config = config or load_config()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with background.serving(config, is_first_worker) as service:
            app.state.snapshots = Snapshots(service)
            app.state.bulk_turns = asyncio.Semaphore(BULK_WRITES_AT_ONCE)
            yield

    app = FastAPI(
        title="Lookalike",
        version=version("lookalike"),
        description=DESCRIPTION,
        lifespan=lifespan,
        dependencies=[Depends(authorise), Depends(refuse_unknown_parameters)],
        generate_unique_id_function=lambda route: route.name,
        openapi_url=None,
        docs_url=None,
        redoc_url=None,
        strict_content_type=False,  # the gateway turns other sites' pages away
    )
    for router in ROUTERS:
        app.include_router(router)
    handle_errors(app)
    add_swagger(app)
    add_explorer(app)
    return Gateway(app, config)
