"""Fixtures: `api` is the service in this process, and `start_server` runs it as users do.

Both come on SQLite and, where it is installed, on a throwaway PostgreSQL too.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from fastapi.testclient import TestClient

from lookalike.config import Config
from lookalike.main import create_app
from tests.postgres import Postgres, programs
from tests.support import Server


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    for name in Config.model_fields:
        monkeypatch.delenv(f"LOOKALIKE_{name.upper()}", raising=False)


@pytest.fixture(scope="session")
def postgres():
    if programs() is None:
        pytest.skip("PostgreSQL's initdb is not installed")
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """A new, empty database."""
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """None stands for the default SQLite file."""
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else None


@pytest.fixture
def make_api(tmp_path):
    """Starts the service in this process, on SQLite unless `database_url` is given."""
    clients = []

    def make(**settings):
        app = create_app(Config(data_dir=tmp_path / "data", **settings))
        clients.append(TestClient(app, base_url="http://localhost").__enter__())
        return clients[-1]

    yield make
    for client in clients:
        client.__exit__(None, None, None)


@pytest.fixture
def api(database_url, make_api):
    return make_api(database_url=database_url)


@pytest.fixture
def sqlite_api(make_api):
    """For behaviour that does not depend on the database."""
    return make_api()


@pytest.fixture
def start_server(tmp_path):
    """start_server("--workers", "2", admin_key="secret") runs `lookalike serve` on a free port."""
    servers = []

    def start(*arguments, **settings):
        servers.append(Server(*arguments, **{"data_dir": tmp_path / "data", **settings}))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
