from contextlib import ExitStack, closing

import pytest

from lookalike.config import Config
from lookalike.runtime.service import Service
from lookalike.runtime.storage import Role


@pytest.fixture
def make_service(database_url, tmp_path):
    """A process's view of one database; `folder` names its data folder."""
    url = database_url or f"sqlite:///{tmp_path}/data/lookalike.db"
    with ExitStack() as stack:

        def make(role=Role.COMMAND, folder="data"):
            config = Config(data_dir=tmp_path / folder, database_url=url)
            return stack.enter_context(closing(Service(config, role)))

        yield make


@pytest.fixture
def service(make_service):
    """As in a server that runs tasks, but nothing happens unless the test calls for it."""
    made = make_service(Role.WORKER)
    made.adopt_models()
    return made
