from urllib.parse import quote

import pytest

from tests.support import ads, hit_ids, ok, refusal

NURSE = {"id": "n", "title": "Nurse", "text": "Care for patients"}


def test_a_document_comes_back_as_sent(api):
    sent = NURSE | {
        "id": 7,
        "skills": ["c++", None],
        "pay": {"from": 1.5},
        "remote": True,
        "expires_at": None,
    }
    assert ok(api.post("/documents", json=sent), 201) == {"ids": ["7"]}
    assert ok(api.get("/documents/7")) == sent | {"id": "7"}


def test_aliases_and_numbers_as_strings(sqlite_api):
    sqlite_api.post(
        "/documents", json={"id": "a", "description": "Cook", "price": "65000", "zip": "007"}
    )
    assert ok(sqlite_api.get("/documents/a")) == {
        "id": "a",
        "text": "Cook",
        "price": 65000,
        "zip": "007",
    }


def test_a_retried_post_without_id_makes_no_copy(api):
    first = ok(api.post("/documents", json={"title": "Chef", "city": "York"}))
    assert ok(api.post("/documents", json={"city": "York", "title": "Chef"})) == first
    assert ok(api.post("/documents", json={"title": "Chef", "city": "Hull"})) != first
    assert ok(api.get("/documents"))["total"] == 2


def test_awkward_ids_round_trip(api):
    ids = [
        "a",
        "a/b",
        "a/terms",
        "100%",
        "a%2Fb",
        "é",
        "https://example.com/?x=1#y",
        " a ",
        "A",
        "a+b",
        "x" * 2000,
    ]
    ok(
        api.post(
            "/documents", json=[{"id": key, "title": f"Python developer {key[:3]}"} for key in ids]
        )
    )
    for key in ids:
        path = quote(key, safe="")
        assert ok(api.get(f"/documents/{path}"))["id"] == key
        assert ok(api.get(f"/documents/{path}/terms"))["items"]
        found = hit_ids(api.get(f"/similar/{path}?scope=all&collapse=false&limit=20"))
        assert sorted(found) == sorted(set(ids) - {key})
    assert hit_ids(api.get("/documents")) == sorted(ids)


def test_bad_documents_are_refused_by_name_and_nothing_is_stored(api):
    cases = {
        '{"title": "x", "price": NaN}': "'price'",
        '{"title": "x", "deep": [1e999]}': "'deep'",
        '{"title": "x", "note": "\\ud83d"}': "'note'",
        '{"title": "x", "id": "a\\u0000"}': "'id'",
        '{"title": "x", "id": ".."}': "'id'",
        '{"title": "x", "id": 1.5}': "'id'",
        '{"title": "x", "lat": 91}': "'lat'",
        '{"title": "x", "price": "competitive"}': "'price'",
        '{"title": "x", "posted_at": "01/02/2027"}': "'posted_at'",
        '{"title": "x", "big": 123456789012345678901234567890}': "'big'",
        '{"title": 5}': "'title'",
        '{"title": " ", "city": "York"}': "'title' or a 'text'",
        "3": "JSON object",
    }
    for bad, named in cases.items():
        detail = refusal(api.post("/documents", content=f'[{{"title": "good"}}, {bad}]'), 422)
        assert "Item 1" in detail and named in detail
    assert "not JSON" in refusal(api.post("/documents", content="{"), 422)
    assert ok(api.get("/documents"))["total"] == 0


def test_nul_is_dropped_from_text_and_finds_nothing_in_a_path(api):
    ok(api.post("/documents", json=NURSE | {"text": "Ca\0re", "ta\0gs": ["a\0"]}))
    assert ok(api.get("/documents/n")) == NURSE | {"text": "Care", "tags": ["a"]}
    for path in ("/documents/n%00", "/similar/n%00", "/documents/n%00/terms", "/tasks/%00"):
        refusal(api.get(path), 404)


def test_put_patch_and_delete(api):
    ok(
        api.put(
            "/documents/n", json={"title": "Nurse", "city": "York", "pay": {"from": 1, "to": 2}}
        ),
        201,
    )
    patched = ok(
        api.patch("/documents/n", json={"city": None, "pay": {"to": 3}, "description": "Care"})
    )
    assert patched == {"id": "n", "title": "Nurse", "pay": {"from": 1, "to": 3}, "text": "Care"}
    assert ok(api.put("/documents/n", json={"title": "Chef"}), 200) == {"id": "n", "title": "Chef"}
    assert "'m'" in refusal(api.put("/documents/n", json={"id": "m", "title": "Chef"}), 422)
    refusal(api.patch("/documents/n", json={"title": None}), 422)
    ok(api.delete("/documents/n"), 204)
    for request in (api.get, api.delete, lambda path: api.patch(path, json={})):
        assert "'n'" in refusal(request("/documents/n"), 404)


def test_an_unchanged_upsert_causes_no_refit(api):
    api.post("/documents", json=ads(6))
    before = ok(api.get("/model"))
    api.post("/documents", json=[dict(reversed(ad.items())) for ad in ads(6)])
    assert ok(api.get("/model")) == before and before["pending"] == 0


def test_collections_are_apart_and_start_afresh_after_deletion(api):
    api.post("/documents?collection=a", json=ads(6))
    api.post("/documents?collection=b", json=NURSE)
    api.patch("/settings?collection=a", json={"k": 2})
    assert hit_ids(api.get("/similar/0?collection=a&limit=1")) == ["3"]
    refusal(api.get("/similar/0?collection=b"), 404)
    assert [(each["name"], each["documents"]) for each in ok(api.get("/collections"))["items"]] == [
        ("a", 6),
        ("b", 1),
    ]
    ok(api.delete("/collections/a"), 204)
    refusal(api.delete("/collections/a"), 404)
    api.post("/documents?collection=a", json=NURSE)
    refusal(api.get("/similar/0?collection=a"), 404)
    assert ok(api.get("/settings?collection=a"))["k"] == "auto"


def test_listing_filters_sorts_and_pages(api):
    rows = [
        ("a", "Nurse", 3, "York"),
        ("b", "Night nurse", 1, "hull"),
        ("c", "Chef", None, "Leeds"),
        ("d", "Chef", 3, None),
    ]
    api.post(
        "/documents",
        json=[dict(zip(("id", "title", "price", "city"), row, strict=True)) for row in rows],
    )
    api.post("/documents", json={"id": "old", "title": "Nurse", "expires_at": "2001-01-01"})

    def listed(query):
        return "".join(hit_ids(api.get(f"/documents?{query}")))

    assert listed("") == "abcd" and listed("include_expired=true") == "abcdold"
    assert (
        listed("sort=price") == "badc"
        and listed("sort=-price") == "adbc"
        and listed("sort=-id") == "dcba"
    )
    assert listed("sort=city") == "bcad" and listed("sort=-city") == "acbd"
    assert listed("sort=-price&limit=2&offset=1") == "db"
    assert (
        listed("q=nursing") == "ab"
        and listed("q=the night nurse") == "b"
        and listed("q=zebra") == ""
    )
    assert ok(api.get("/documents?filter=price>=3&limit=1"))["total"] == 2
    cluster = ok(api.get("/documents/c/cluster"))["id"]
    assert listed(f"cluster={cluster}") == "cd"
    assert "999" in refusal(api.get("/documents?cluster=999"), 422)
    assert "'prise'" in refusal(api.get("/documents?sort=prise"), 422)


def test_a_number_among_texts_does_not_spoil_their_order(sqlite_api):
    values = {"a": "Nurse", "b": "2027", "c": "chef", "d": "300", "e": None}
    sqlite_api.post(
        "/documents", json=[{"id": k, "title": v, "pay": v, "text": "x"} for k, v in values.items()]
    )
    for sort, expected in (
        ("title", "bdcae"),
        ("-title", "acdbe"),
        ("pay", "dbcae"),
        ("-pay", "bdace"),
    ):
        assert "".join(hit_ids(sqlite_api.get(f"/documents?sort={sort}"))) == expected


def test_bulk_delete_needs_criteria_and_takes_only_what_matches(api):
    api.post("/documents", json=[*ads(9), NURSE | {"trade": "nurse", "expires_at": "2001-01-01"}])
    api.patch("/settings", json={"stop_words": ["developer"]})
    for unsafe in (
        "",
        "q=",
        "q=the",
        "filter=",
        "filter=prise>1",
        "filter=price>2027-01-01",
        "fliter=trade=nurse",
    ):
        refusal(api.delete(f"/documents?{unsafe}"), 422)
    assert ok(api.delete("/documents?filter=trade=nurse")) == {"deleted": 4}
    assert ok(api.delete("/documents?q=developer")) == {"deleted": 3}
    assert hit_ids(api.get("/documents?include_expired=true")) == ["2", "5", "8"]


@pytest.mark.parametrize(
    "path", ["/similar/1", "/documents", "/documents/1", "/clusters", "/model", "/health"]
)
def test_an_unknown_parameter_is_named(sqlite_api, path):
    assert "'limt'" in refusal(sqlite_api.get(f"{path}?limt=3"), 422)


def test_every_route_has_a_summary_and_an_example_that_works(sqlite_api):
    paths = ok(sqlite_api.get("/openapi.json"))["paths"]
    tried = 0
    for path, operations in paths.items():
        for method, operation in operations.items():
            assert operation["summary"]
            content = operation.get("requestBody", {}).get("content", {}).get("application/json")
            if content and "group" not in path and path not in ("/topics", "/map"):
                example = (
                    content.get("example") or next(iter(content["examples"].values()))["value"]
                )
                url = path.replace("/clusters/{id}", "/clusters/0").replace("{id}", "1")
                ok(sqlite_api.request(method, url, json=example))
                tried += 1
    assert tried >= 7
    assert sorted(hit_ids(sqlite_api.get("/similar/1"))) == ["2", "8"]
    assert "//" not in sqlite_api.get("/docs").text
    assert sqlite_api.get("/docs/assets/swagger-ui-bundle.js").is_success


@pytest.mark.parametrize("criterion", ["category!=care", "url!=x", "images!=0"])
def test_a_bulk_delete_refuses_an_exception_that_spares_nothing(sqlite_api, criterion):
    ok(sqlite_api.post("/documents", json=ads(6)))
    detail = refusal(sqlite_api.delete("/documents", params={"filter": criterion}), 422)
    assert "would spare none" in detail
    assert ok(sqlite_api.delete("/documents?filter=company!=Firm 0")) == {"deleted": 5}


def test_feedback_from_the_dawn_of_time_can_be_read_back(sqlite_api):
    ok(sqlite_api.post("/documents", json=ads(1)))
    item = {"user": "ann", "id": "0", "kind": "like", "at": "0001-01-01T00:00:00+01:00"}
    ok(sqlite_api.post("/feedback", json=item))
    assert ok(sqlite_api.get("/feedback/ann"))["items"][0]["at"] == "1970-01-01T00:00:00Z"
