import json
import time

import pytest

from lookalike.documents import to_iso
from lookalike.services import keys
from tests.support import ads, eventually, hit_ids, lookalike, ok, refusal


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


READ = bearer("read-secret")


def private_ads():
    """Ads 0, 3, 6 and so on are nurses. Even ones are in Leeds. Ad 3 has expired."""
    made = ads(30)
    for number, ad in enumerate(made):
        ad["city"] = "York" if number % 2 else "Leeds"
        ad["contact"] = {"email": f"hidden{number}@example.com", "team": "Wards"}
        ad["margin"] = number
    made[3]["expires_at"] = "2020-01-01"
    return made


def stocked(api):
    api.headers.update(bearer("admin-secret"))
    ok(api.post("/documents", json=private_ads()))
    ok(api.post("/documents?collection=cvs", json=ads(6)))
    return api


@pytest.fixture
def board(make_api):
    """Requests carry the admin key unless they are given another."""
    return stocked(make_api(admin_key="admin-secret", read_key="read-secret"))


def key_for(api, *actions, **scope):
    return bearer(ok(api.post("/keys", json={"name": "k", "actions": actions, **scope}))["key"])


def test_the_read_key_sees_the_public_fields_of_open_ads_in_the_default_collection(board):
    shown = ok(board.get("/documents/0", headers=READ))
    assert set(shown) == {"id", "title", "text", "company", "city", "price"}
    for part in ("", "/terms", "/cluster"):
        ok(board.get(f"/documents/0{part}", headers=READ))
        closed, absent = (board.get(f"/documents/{id}{part}", headers=READ) for id in (3, 99))
        assert refusal(closed, 404) == refusal(absent, 404).replace("99", "3")
    assert hit_ids(board.get("/similar/3", headers=READ))


@pytest.mark.parametrize("path", ["/similar/0", "/documents/0", "/documents/0/terms"])
@pytest.mark.parametrize(
    "query", ["collection=cvs", "collection=default&collection=cvs", "c%6Fllection=cvs"]
)
def test_the_read_key_reaches_no_other_collection(board, path, query):
    ok(board.get(f"{path}?{query}"))
    assert "'cvs'" in refusal(board.get(f"{path}?{query}", headers=READ), 403)


def test_settings_change_what_the_read_key_reaches(make_api):
    limits = {"read_collections": "default, cvs", "read_fields": "title,contact.team"}
    api = stocked(make_api(admin_key="admin-secret", read_key="read-secret", **limits))
    shown = ok(api.get("/documents/0", headers=READ))
    assert set(shown) == {"id", "title", "contact"} and shown["contact"] == {"team": "Wards"}
    ok(api.get("/documents/0?collection=cvs", headers=READ))


def test_a_key_is_shown_once_stored_hashed_and_revoked(make_api, database_url, tmp_path):
    api = stocked(make_api(admin_key="admin-secret", database_url=database_url))
    made = ok(api.post("/keys", json={"name": "Site", "actions": "read"}), 201)
    secret = made.pop("key")
    assert made["collections"] == ["default"] and "title" in made["fields"] and not made["closed"]
    assert ok(api.get("/keys"))["items"] == [made]
    stored = b"".join(path.read_bytes() for path in (tmp_path / "data").glob("lookalike.db*"))
    assert secret.encode() not in stored

    ok(api.get("/similar/0", headers=bearer(secret)))
    ok(api.delete(f"/keys/{made['id']}"), 204)
    refusal(api.get("/similar/0", headers=bearer(secret)), 401)
    refusal(api.delete(f"/keys/{made['id']}"), 404)


def test_a_key_stops_at_its_expiry_although_it_is_cached(board, monkeypatch):
    monkeypatch.setattr(keys, "TRUST_SECONDS", 3600)
    key = key_for(board, "read", expires_at=to_iso(time.time() + 3))
    ok(board.get("/documents/0", headers=key))
    eventually(lambda: board.get("/documents/0", headers=key).status_code == 401)
    assert "expired" in refusal(board.get("/documents/0", headers=key), 401)


def test_the_command_line_makes_and_revokes_keys_for_running_workers(start_server, tmp_path):
    client = start_server("--workers", "2", admin_key="admin-secret").client
    ok(client.post("/documents", json=ads(6)))

    def run(*arguments):
        result = lookalike("keys", *arguments, data_dir=tmp_path / "data")
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def statuses():
        new_connection = bearer(secret) | {"Connection": "close"}
        return {client.get("/documents/0", headers=new_connection).status_code for _ in range(20)}

    secret = run("create", "Partner", "--fields", "title,url")
    assert statuses() == {200}
    (listed,) = json.loads(run("--json"))["items"]
    assert listed["fields"] == ["title", "url"]
    run("revoke", listed["id"])
    assert statuses() == {401}


def test_a_fixed_filter_hides_single_documents(board):
    key = key_for(board, "read", filter=["city=Leeds", "margin<10"])
    for part in ("", "/terms", "/cluster"):
        statuses = [
            board.get(f"/documents/{id}{part}", headers=key).status_code for id in (0, 1, 12)
        ]
        assert statuses == [200, 404, 404]


def test_a_key_that_only_writes_reads_nothing(board):
    key = key_for(board, "write", collections=["default"])
    ok(board.post("/documents", json={"id": "new", "title": "Nurse"}, headers=key), 201)
    assert ok(board.patch("/documents/0", json={"price": 1}, headers=key)) == {"id": "0"}
    ok(board.delete("/documents/new", headers=key), 204)
    for path in ("/documents/0", "/documents", "/similar/0", "/export", "/recommendations/ann"):
        refusal(board.get(path, headers=key), 403)
    refusal(board.post("/documents?collection=cvs", json={"title": "Nurse"}, headers=key), 403)


def test_a_filter_keeps_writes_within_it(board):
    key = key_for(board, "write", filter="city=Leeds")
    in_leeds, in_york = ({"title": "Nurse", "city": city} for city in ("Leeds", "York"))
    before = ok(board.get("/documents?limit=100"))
    for method, path, body in (
        ("POST", "/documents", [in_leeds, in_york]),
        ("POST", "/documents", in_leeds | {"id": "1"}),
        ("PUT", "/documents/1", in_leeds),
        ("PATCH", "/documents/1", {"city": "Leeds"}),
        ("PATCH", "/documents/0", {"city": None}),
        ("DELETE", "/documents/1", None),
        ("POST", "/imports", None),
    ):
        refusal(board.request(method, path, json=body, headers=key), 403)
    assert ok(board.get("/documents?limit=100")) == before
    ok(board.put("/documents/new", json=in_leeds, headers=key), 201)
    ok(board.delete("/documents/0", headers=key), 204)


def test_the_admin_of_one_collection_reaches_nothing_of_the_others(board):
    key = key_for(board, "admin", collections=["default"])
    own, other = (ok(board.post(f"/model/refit?collection={name}")) for name in ("default", "cvs"))
    ok(board.get(f"/tasks/{own['id']}", headers=key))
    ok(board.get("/settings", headers=key))
    listed = ok(board.get("/collections", headers=key))["items"]
    assert [each["name"] for each in listed] == ["default"]
    for path in (f"/tasks/{other['id']}?collection=default", "/settings?collection=cvs"):
        refusal(board.get(path, headers=key), 403)
    for path in ("/keys", "/keys?collection=default", "/metrics"):
        refusal(board.get(path, headers=key), 403)
    refusal(board.post("/keys", json={"name": "more", "actions": ["admin"]}, headers=key), 403)
    refusal(board.delete("/collections/cvs", headers=key), 403)


def test_a_scoped_key_holds_on_a_server_without_keys_too(sqlite_api):
    ok(sqlite_api.post("/documents", json=private_ads()))
    assert "margin" not in ok(sqlite_api.get("/documents/0", headers=key_for(sqlite_api, "read")))
    refusal(sqlite_api.get("/documents/0", headers=bearer("lk_unknown")), 401)


@pytest.mark.parametrize(
    ("scope", "named"),
    [
        ({"actions": ["delete"]}, "actions"),
        ({"actions": []}, "actions"),
        ({"collections": ["a b"]}, "collections"),
        ({"collections": []}, "collections"),
        ({"filter": "city"}, "malformed"),
        ({"expires_at": "soon"}, "ISO 8601"),
        ({"actions": ["admin"], "fields": ["title"]}, "admin"),
        ({"field": ["title"]}, "field"),
    ],
)
def test_a_scope_that_cannot_be_kept_is_refused(sqlite_api, scope, named):
    assert named in refusal(sqlite_api.post("/keys", json={"name": "k", **scope}), 422)


def test_a_patch_shows_no_closed_ad_to_a_key_that_may_not_read_it(board):
    key = key_for(board, "read", "write", closed=False)
    refusal(board.patch("/documents/3", json={}, headers=key), 404)
    ok(board.patch("/documents/0", json={}, headers=key))


def test_a_key_s_word_filter_reads_titles_for_single_ads_as_for_lists(board):
    key = key_for(board, "read", filter=["text~nurse"])
    listed = hit_ids(board.get("/documents", headers=key))
    assert "0" in listed
    for document_id in listed:
        ok(board.get(f"/documents/{document_id}", headers=key))


def test_a_filter_tells_ids_apart_by_their_letter_case(board):
    twins = [{"id": name, "title": "Nurse", "text": name} for name in ("aB", "Ab")]
    ok(board.post("/documents", json=twins))
    key = key_for(board, "read", filter=["id=aB"])
    refusal(board.get("/documents/Ab", headers=key), 404)
    boosted = board.get("/similar/0?boost=id=aB:1000&min_score=0&collapse=false&limit=100")
    assert hit_ids(boosted)[0] == "aB"
    assert ok(board.delete("/documents?filter=id=aB")) == {"deleted": 1}
    ok(board.get("/documents/Ab"))
