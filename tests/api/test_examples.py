"""Every example in Swagger UI runs, from the top of the page to its foot."""

import pytest

from tests.support import finished, ok, sample_ads


def example_of(described):
    """What Swagger UI fills in for a parameter or a body, if anything."""
    if "examples" in described:
        return next(iter(described["examples"].values()))["value"]
    return described.get("example", next(iter(described["schema"].get("examples", ())), None))


def run(api, method, path, operation, made):
    """An id that no example can know is the one that the path above it has given."""
    url, query, content = path, {}, {}
    for parameter in operation.get("parameters", ()):
        value = example_of(parameter)
        if parameter["in"] == "path":
            value = made.get(path.rpartition("/")[0]) if value is None else value
            url = url.replace(f"{{{parameter['name']}}}", str(value))
        elif value is not None:
            query[parameter["name"]] = value
    if "requestBody" in operation:
        media_type, body = next(iter(operation["requestBody"]["content"].items()))
        content = {"json" if "json" in media_type else "content": example_of(body)}
        content["headers"] = {"Content-Type": media_type}
    return api.request(method, url, params=query, **content)


@pytest.mark.parametrize("demo", [False, True], ids=["empty", "demo"])
def test_every_example_runs(sqlite_api, demo):
    if demo:
        ok(sqlite_api.post("/documents", json=sample_ads()))
    made, failures = {"/collections": "default"}, {}
    operations = [
        (method, path, operation)
        for path, by_method in ok(sqlite_api.get("/openapi.json"))["paths"].items()
        for method, operation in by_method.items()
    ]
    for method, path, operation in operations:
        reply = run(sqlite_api, method, path, operation, made)
        if not reply.is_success:
            failures[f"{method} {path}"] = reply.text
        elif reply.status_code == 202:
            made[path] = made["/tasks"] = reply.json()["id"]
            if error := finished(sqlite_api, reply.json())["error"]:
                failures[f"{method} {path}"] = error
        elif reply.status_code == 201:
            made[path] = reply.json().get("id")
    assert failures == {}


def test_an_id_is_encoded_once(sqlite_api):
    """Swagger UI encodes what is typed, so the page must not ask for that too."""
    assert "percent-encoded" not in sqlite_api.get("/openapi.json").text.lower()
    ok(
        sqlite_api.post(
            "/documents", json=[{"id": id, "title": "Nurse"} for id in ("a/b", "a%2Fb")]
        )
    )
    assert ok(sqlite_api.get("/documents/a%2Fb"))["id"] == "a/b"
    assert ok(sqlite_api.get("/documents/a%252Fb"))["id"] == "a%2Fb"
