"""The options that need the service: cursors, users and other collections."""

from tests.search.boards import nurse
from tests.support import ads, hit_ids, ok, refit, refusal


def distinct_nurses(*keys):
    return [ad | {"id": key} for key, ad in zip(keys, ads(9, ("nurse",), seed=keys), strict=False)]


def test_since_gives_each_new_related_ad_once_across_refits_and_edits(api):
    ok(api.post("/documents", json=ads(30)))
    ok(api.post("/feedback", json={"user": "u", "id": "0", "kind": "apply"}))
    cursor = ok(api.get("/recommendations/u"))["cursor"]

    def alert():
        nonlocal cursor
        reply = ok(api.get("/recommendations/u", params={"since": cursor}))
        cursor = reply["cursor"]
        return sorted(hit["id"] for hit in reply["items"])

    assert alert() == []
    first, second = distinct_nurses("n1", "n2")
    ok(api.post("/documents", json=[first, *ads(1, ("chef",), start=100)]))
    assert alert() == ["n1"]
    ok(api.post("/documents", json=[second, first | {"id": "repost"}]))
    ok(api.patch("/documents/n1", json={"price": 1}))
    refit(api, full=True)
    assert alert() == ["n2"]
    assert alert() == []
    assert hit_ids(api.get("/recommendations/nobody", params={"since": "1-0"})) == []


def test_a_cursor_of_a_deleted_collection_misses_nothing_of_the_next(sqlite_api):
    ok(sqlite_api.post("/documents", json=ads(30)))
    cursor = ok(sqlite_api.get("/similar/0"))["cursor"]
    ok(sqlite_api.delete("/collections/default"))
    ok(sqlite_api.post("/documents", json=ads(6)))
    assert hit_ids(sqlite_api.get("/similar/0", params={"since": cursor})) == ["3"]


def test_a_cv_finds_jobs_and_a_job_finds_cvs(sqlite_api):
    ok(sqlite_api.post("/documents", json=ads(9)))
    cvs = [nurse("0"), {"id": "1", "title": "Accountant", "text": "Ledger, audit and payroll"}]
    ok(sqlite_api.post("/documents?collection=cvs", json=cvs))
    assert sorted(hit_ids(sqlite_api.get("/similar/0?seed_collection=cvs"))) == ["0", "3", "6"]
    assert hit_ids(sqlite_api.get("/similar/2?collection=cvs&seed_collection=default")) == ["1"]
    asked = {"like": ["1", "5"], "seed_collection": "cvs"}
    reply = ok(sqlite_api.post("/similar", json=asked))
    assert sorted(hit["id"] for hit in reply["items"]) == ["2", "5", "8"]
    assert reply["missing"] == ["5"]
    assert "'cvs'" in refusal(sqlite_api.get("/similar/5?seed_collection=cvs"), 404)


def test_what_a_user_has_seen_can_be_left_out_with_its_reposts(sqlite_api):
    ok(sqlite_api.post("/documents", json=[*ads(9), ads(9)[3] | {"id": "repost"}]))
    ok(sqlite_api.post("/feedback", json={"user": "u", "id": "3", "kind": "view"}))
    assert hit_ids(sqlite_api.get("/similar/0?exclude_seen_by=u")) == ["6"]
    assert hit_ids(sqlite_api.get("/similar/0?exclude=3,6")) == []


def test_profiles_and_weights_take_effect_without_a_fit(sqlite_api):
    ok(sqlite_api.post("/documents", json=ads(30)))
    version = ok(sqlite_api.get("/model"))["version"]
    changes = {"profiles": {"default": {"limit": 2, "explain": True}}, "weights": {"place": 0}}
    assert ok(sqlite_api.patch("/settings", json=changes))["weights"] == {"place": 0}
    items = ok(sqlite_api.get("/similar/0?near=Sydney"))["items"]
    assert len(items) == 2 and not any("place" in hit["factors"] for hit in items)
    assert len(hit_ids(sqlite_api.get("/recommendations/u"))) == 2
    assert len(hit_ids(sqlite_api.get("/recommendations/u?limit=10"))) == 10
    assert ok(sqlite_api.get("/model"))["version"] == version
    bad = {"profiles": {"a": {"limt": 3}}}
    assert "profiles.a: limt" in refusal(sqlite_api.patch("/settings", json=bad), 422)


def test_a_field_is_forgotten_with_its_last_ad_so_no_bulk_delete_takes_all(api):
    ok(api.post("/documents", json=[*ads(6), nurse("only", status="active")]))
    ok(api.get("/similar/0"))
    ok(api.delete("/documents/only"))
    assert "'status'" in refusal(api.delete("/documents?filter=status!=active"), 422)
    assert ok(api.get("/documents"))["total"] == 6


def test_facts_can_be_shown_sorted_and_filtered(sqlite_api):
    senior = nurse("a", title="Senior Nurse", city="Málaga", salary="€20 an hour")
    ok(sqlite_api.post("/documents", json=[senior, nurse("b", salary="€50,000 a year")]))
    facts = ok(sqlite_api.get("/documents/a/facts"))
    assert (facts["level"], facts["places"][0]["country"]) == ("senior", "ES")
    assert ok(sqlite_api.get("/documents/a")) == senior
    assert hit_ids(sqlite_api.get("/documents?sort=-facts.pay.yearly")) == ["b", "a"]
    assert hit_ids(sqlite_api.get("/documents?filter=city=malaga")) == ["a"]
    (hit,) = ok(sqlite_api.get("/similar/b?fields=facts.level,facts.pay.yearly"))["items"]
    assert (hit["facts.level"], hit["facts.pay.yearly"]) == ("senior", 41600)


def test_an_alert_misses_nothing_when_more_are_new_than_fit_on_a_page(sqlite_api):
    ok(sqlite_api.post("/documents", json=ads(30)))
    cursor = ok(sqlite_api.get("/similar/0"))["cursor"]
    new = ads(47, ("nurse",), start=100)
    ok(sqlite_api.post("/documents", json=new))
    seen = []
    while (reply := ok(sqlite_api.get(f"/similar/0?limit=5&since={cursor}")))["items"]:
        seen += [hit["id"] for hit in reply["items"]]
        cursor = reply["cursor"]
    assert sorted(seen) == [ad["id"] for ad in new]
