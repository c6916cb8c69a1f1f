"""The routes from which a page builds its controls."""

import pytest

from tests.support import ok, refusal

ADMIN = {"Authorization": "Bearer admin-secret"}
ADS = [
    {"id": "1", "title": "Senior nurse", "city": "Leeds", "price": 40_000, "contact": "Ann"},
    {"id": "2", "title": "Night nurse", "city": "Leeds", "skills": ["triage", "care"]},
    {"id": "3", "title": "Chef", "city": "leeds", "price": 30_000},
    {"id": "4", "title": "Ward nurse", "city": "York", "bonus": True},
    {"id": "5", "title": "Driver", "city": "Hull", "expires_at": "2001-01-01"},
]


@pytest.fixture
def board(make_api):
    api = make_api(admin_key="admin-secret", read_key="read-secret")
    api.headers.update(ADMIN)
    ok(api.post("/documents", json=ADS))
    return api


def counts(response, key):
    return {each[key]: each["documents"] for each in ok(response)["items"]}


def test_fields_and_values_are_counted_among_the_open_ads_that_match(board):
    listed = ok(board.get("/fields"))["items"]
    assert {"name": "price", "kinds": ["number"], "documents": 2} in listed
    assert {"name": "city", "kinds": ["text"], "documents": 4} in listed
    assert counts(board.get("/fields?q=nurse"), "name")["price"] == 1

    assert counts(board.get("/fields/city"), "value") == {"Leeds": 3, "York": 1}
    assert counts(board.get("/fields/city?q=nurse&contains=LEE"), "value") == {"Leeds": 2}
    assert counts(board.get("/fields/skills"), "value") == {"triage": 1, "care": 1}
    assert counts(board.get("/fields/facts.level"), "value") == {"senior": 1}
    first = {"items": [{"value": "Leeds", "documents": 3}], "total": 2}
    assert ok(board.get("/fields/city?limit=1")) == first
    assert "'city'" in refusal(board.get("/fields/ctiy"), 422)
    assert ok(board.get("/fields?collection=empty")) == {"items": []}


def test_a_scoped_key_learns_nothing_outside_its_fields_and_filter(board):
    scope = {"name": "Leeds", "fields": ["title", "city", "bonus"], "filter": ["city=Leeds"]}
    board.headers["Authorization"] = f"Bearer {ok(board.post('/keys', json=scope))['key']}"
    assert counts(board.get("/fields"), "name") == {"id": 3, "title": 3, "city": 3}
    assert counts(board.get("/fields/city"), "value") == {"Leeds": 3}
    refusal(board.get("/fields/contact"), 403)
    refusal(board.get("/fields/city?filter=contact=Ann"), 403)
    (only,) = ok(board.get("/facts?id=1&id=4"))["items"]
    assert only["id"] == "1" and not any(only["facts"].values())

    board.headers["Authorization"] = "Bearer read-secret"
    refusal(board.get("/fields/city"), 403)


def test_the_facts_of_several_ads_are_those_of_each(board):
    each = [{"id": id, "facts": ok(board.get(f"/documents/{id}/facts"))} for id in ("4", "1")]
    assert ok(board.get("/facts?id=4&id=gone&id=1"))["items"] == each


def test_the_weights_are_those_that_lists_have(board):
    ok(board.patch("/settings", json={"weights": {"place": 0.25}}))
    weights = ok(board.get("/weights"))
    assert weights["place"] == 0.25
    named = ",".join(f"{name}:{weight}" for name, weight in weights.items())
    assert ok(board.get("/similar/1", params={"weights": named})) == ok(board.get("/similar/1"))
