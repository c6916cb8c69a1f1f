import re

import pytest

from lookalike.config import load_config
from lookalike.errors import InvalidInput
from tests.support import ads, lookalike, ok, refusal

ADMIN, READ = ({"Authorization": f"Bearer {key}"} for key in ("admin-secret", "read-secret"))
READABLE = {
    "GET /similar/{id}",
    "POST /similar",
    "GET /documents/{id}",
    "GET /documents/{id}/cluster",
    "GET /documents/{id}/terms",
    "GET /documents/{id}/facts",
    "GET /documents/{id}/reposts",
    "POST /reposts",
    "POST /events",
    "GET /clusters",
    "GET /clusters/{id}",
}


@pytest.fixture
def locked(make_api):
    api = make_api(
        admin_key="admin-secret", read_key="read-secret", cors_origins="https://jobs.example.com/"
    )
    ok(api.post("/documents", json=ads(6), headers=ADMIN))
    return api


def test_each_route_admits_only_the_keys_that_it_should(locked):
    for path, operations in ok(locked.get("/openapi.json"))["paths"].items():
        for method, operation in operations.items():
            route, url = f"{method.upper()} {path}", re.sub(r"\{\w+\}", "1", path)
            body = {"text": "nurse"} if method != "get" else None
            if path in ("/health", "/ready"):
                ok(locked.get(url))
                continue
            assert operation["security"]
            for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer "}):
                refusal(locked.request(method, url, json=body, headers=headers), 401)
            status = locked.request(method, url, json=body, headers=READ).status_code
            assert status in ((200, 204, 422) if route in READABLE else (403,)), route


def test_the_read_key_cannot_reach_feedback_or_a_list_by_a_side_door(locked):
    refusal(locked.post("/similar", json={"user": "someone"}, headers=READ), 403)
    for path in ("/documents/", "/documents%2F", "//documents", "/similar/1/%2E%2E/%2E%2E/export"):
        assert locked.get(f"http://localhost{path}", headers=READ).status_code in (403, 404)
    assert locked.get("/web/%2E%2E/config.py").status_code == 404


def test_only_listed_and_local_origins_get_cors_headers(locked):
    for origin, allowed in (
        ("https://jobs.example.com", True),
        ("http://localhost:3000", True),
        ("https://other.example", False),
        ("http://localhost.other.example", False),
    ):
        asked = {
            "Origin": origin,
            "Access-Control-Request-Method": "GET",
            "Access-Control-Request-Headers": "authorization",
        }
        assert locked.options("/similar/1", headers=asked).is_success == allowed
        refused = locked.get("/similar/1", headers={"Origin": origin})
        assert ("access-control-allow-origin" in refused.headers) == allowed


def test_without_keys_only_localhost_is_served_and_other_sites_cannot_write(sqlite_api):
    for host in ("localhost:8000", "127.0.0.1", "[::1]:80", "app.localhost"):
        ok(sqlite_api.get("/clusters", headers={"Host": host}))
    for host in (
        "other.example",
        "localhost.other.example",
        "127.0.0.1.other.example",
        "192.0.2.1",
    ):
        assert "LOOKALIKE_ADMIN_KEY" in refusal(
            sqlite_api.get("/clusters", headers={"Host": host}), 403
        )
    for origin in ("https://other.example", "null"):
        refusal(sqlite_api.post("/documents", json=ads(1), headers={"Origin": origin}), 403)
    written = sqlite_api.post(
        "/documents", json=ads(1), headers={"Origin": "http://localhost:5173"}
    )
    assert (
        written.status_code == 201
        and written.headers["access-control-allow-origin"] == "http://localhost:5173"
    )


def test_the_opt_out_admits_addresses_and_listed_names_but_no_other_name(make_api):
    api = make_api(allow_open=True, allowed_hosts="lookalike", cors_origins="*")
    statuses = [
        api.get("/clusters", headers={"Host": host}).status_code
        for host in ("192.0.2.1:80", "lookalike", "other.example")
    ]
    assert statuses == [200, 200, 403]
    refusal(api.post("/documents", json=ads(1), headers={"Origin": "https://other.example"}), 403)


def test_another_address_needs_a_key(tmp_path):
    result = lookalike("serve", "--host", "0.0.0.0", data_dir=tmp_path)
    assert result.returncode == 1 and "LOOKALIKE_ADMIN_KEY" in result.stderr


def test_a_bad_setting_is_named_but_a_key_is_not_shown(monkeypatch):
    monkeypatch.setenv("LOOKALIKE_ADMIN_KEY", "same-secret")
    monkeypatch.setenv("LOOKALIKE_READ_KEY", "same-secret")
    with pytest.raises(InvalidInput, match="LOOKALIKE_READ_KEY") as error:
        load_config()
    assert "same-secret" not in str(error.value)


def test_a_500_reveals_nothing(sqlite_api, monkeypatch):
    def fail(*_):
        raise RuntimeError("inner secret")

    monkeypatch.setattr("lookalike.services.documents.stored", fail)
    monkeypatch.setattr("lookalike.services.similar.Search.to_document", fail)
    for path in ("/documents/1", "/similar/1"):
        response = sqlite_api.get(path)
        assert "secret" not in refusal(response, 500) and response.headers["x-request-id"]
