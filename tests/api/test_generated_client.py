import re
from collections import Counter
from importlib import import_module

import pytest

from tests.support import ads, ok


@pytest.fixture
def schema(sqlite_api):
    return ok(sqlite_api.get("/openapi.json"))


def operations(schema):
    return [operation for path in schema["paths"].values() for operation in path.values()]


def repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def test_operations_and_schemas_have_names_of_their_own(schema):
    ids = [operation["operationId"] for operation in operations(schema)]
    assert repeated(ids) == []
    assert [name for name in ids if not re.fullmatch(r"[a-z]+(_[a-z]+)*", name)] == []
    schemas = schema["components"]["schemas"]
    assert repeated(each.get("title", name) for name, each in schemas.items()) == []


def test_a_generated_client_does_the_main_job(schema, start_server, tmp_path, monkeypatch):
    generator = pytest.importorskip("openapi_python_client")
    server = start_server(admin_key="secret")
    config = generator.Config.from_sources(
        generator.config.ConfigFile(post_hooks=[]),
        generator.MetaType.NONE,
        f"{server.url}/openapi.json",
        "utf-8",
        overwrite=False,
        output_path=tmp_path / "generated",
    )
    assert [(each.header, each.detail) for each in generator.generate(config=config)] == []
    monkeypatch.syspath_prepend(tmp_path)
    calls = {
        path.stem: import_module(f"generated.api.{path.parent.name}.{path.stem}")
        for path in tmp_path.glob("generated/api/*/[a-z]*.py")
    }
    assert set(calls) == {operation["operationId"] for operation in operations(schema)}

    def call(method, path, *arguments, **options):
        name = schema["paths"][path][method]["operationId"]
        return calls[name].sync(*arguments, client=client, **options)

    models = import_module("generated.models")
    with import_module("generated").AuthenticatedClient(server.url, "secret") as client:
        documents = [models.Document.from_dict(ad) for ad in ads(30)]
        documents[0].id = "ward/0 %"
        assert call("post", "/documents", body=documents).ids[0] == "ward/0 %"

        similar = call("get", "/similar/{id}", "ward/0 %", limit=3, filter_=["price>0"])
        assert [type(hit) for hit in similar.items] == [models.Hit] * 3
        assert all(int(hit.id) % 3 == 0 and hit.score > 0 for hit in similar.items)
        assert all(hit.to_dict()["title"].endswith("Nurse") for hit in similar.items)
        assert sum(cluster.size for cluster in call("get", "/clusters").items) == 30

        problem = call("get", "/similar/{id}", "absent")
        assert isinstance(problem, models.Problem) and problem.code == "document_not_found"
