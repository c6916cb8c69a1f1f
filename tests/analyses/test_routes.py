"""Group analyses, topics and the map over HTTP and on the command line, on the demo's ads."""

import math

import orjson
import pytest

from lookalike.api.analyses import GroupAnalysis, Map, TopicDocuments, Topics
from lookalike.services import topics
from tests.runtime.helpers import fit
from tests.support import ROOT, ads, eventually, finished, lookalike, ok, refusal, sample_ads


def ready(api, path, **params):
    def answer():
        response = api.get(path, params=params)
        return response.status_code != 202 and response

    return ok(eventually(answer), 200)


def service_of(api):
    return api.app.app.state.snapshots.service


def store_and_fit(api, documents):
    """For a server that runs no tasks."""
    ok(api.post("/documents", json=documents))
    fit(service_of(api))


def analysed(api, **options):
    task = ok(api.post("/group-analyses", json={"runs": 1, **options}), 202)
    return ready(api, f"/group-analyses/{task['id']}")


def tasks_of(api, kind):
    return [task for task in ok(api.get("/tasks"))["items"] if task["kind"] == kind]


def test_a_group_analysis_is_listed_and_outlives_a_restart(api, make_api, database_url):
    ok(api.post("/documents", json=sample_ads()))
    task = ok(api.post("/group-analyses", json={"by": "city", "k": "auto", "seed": 0}), 202)
    found = ready(api, f"/group-analyses/{task['id']}")
    groups = {group.name: group for group in GroupAnalysis(**found).groups}
    assert len(groups) == 10
    assert groups["Birmingham"].similar[0].name == "Glasgow"
    assert groups["Birmingham"].features["share:driving"] == round(9 / 21, 4)

    restarted = make_api(database_url=database_url)
    assert ok(restarted.get(f"/group-analyses/{task['id']}")) == found
    listed = ok(restarted.get("/group-analyses"))
    assert [(each["id"], each["options"]["by"]) for each in listed["items"]] == [
        (task["id"], "city")
    ]
    assert ok(restarted.get("/group-analyses?offset=1")) == {"items": [], "total": 1}


def test_filters_narrow_a_group_analysis(sqlite_api):
    ok(sqlite_api.post("/documents", json=sample_ads()))
    request = {"filter": ["category=software"], "min_documents": 3, "runs": 1}
    found = ready(
        sqlite_api, f"/group-analyses/{ok(sqlite_api.post('/group-analyses', json=request))['id']}"
    )
    assert {each["name"]: each["documents"] for each in found["groups"]} == {
        "Leeds": 7,
        "Dublin": 4,
        "Bristol": 4,
        "London": 3,
    }


def test_groups_reach_facts(sqlite_api):
    titles = ("Senior Nurse", "Junior Chef", "Head of Transport")
    cities = ("Austin, TX", "Austin", "Malaga, Spain", "Málaga", "Leeds", "Leeds, UK")
    documents = [
        ad | {"title": titles[number % 3], "city": cities[number % 6]}
        for number, ad in enumerate(ads(60))
    ]
    ok(sqlite_api.post("/documents", json=documents))

    def sizes(**options):
        found = analysed(sqlite_api, min_documents=1, **options)
        return {group["name"]: group["documents"] for group in found["groups"]}

    levels = [ok(sqlite_api.get(f"/documents/{key}/facts"))["level"] for key in "012"]
    assert sizes(by="facts.level") == dict.fromkeys(levels, 20)
    assert sizes(by="facts.places.name") == {"Austin": 20, "Málaga": 20, "Leeds": 20}
    assert sum(sizes(by="company", filter="facts.level=junior").values()) == 20
    by_level = analysed(sqlite_api, category="facts.level")["groups"]
    assert {group["features"]["share:senior"] for group in by_level} == {0, 1}


def test_saved_analyses_are_told_apart_by_their_titles(make_api):
    api = make_api(run_tasks=False)
    store_and_fit(api, sample_ads())
    for options in (
        {},
        {"k": 4, "seed": 3},
        {"filter": "category=software", "min_documents": 3},
        {"name": "Spring review"},
    ):
        ok(api.post("/group-analyses", json=options))
    assert [each["title"] for each in ok(api.get("/group-analyses"))["items"]] == [
        "Spring review",
        "By city, where category=software, at least 3 ads each",
        "By city, 4 clusters, seed 3",
        "By city",
    ]


def test_a_topic_lists_its_open_ads_old_and_new(api):
    documents = ads(90)
    ok(api.post("/documents", json=documents))
    finished(api, ok(api.post("/topics", json={"k": 3})))
    topic = ready(api, "/documents/0/topics")["items"][0]
    path = f"/topics/{topic['id']}/documents"
    ok(api.delete("/documents/3"))
    ok(api.patch("/documents/6", json={"expires_at": "2020-01-01"}))
    ok(api.post("/documents", json=[documents[1] | {"id": "9"}, documents[0] | {"id": "new"}]))

    page = TopicDocuments(**ready(api, path, limit=100))
    nurses = {ad["id"] for ad in documents if ad["trade"] == "nurse"}
    assert {each.id for each in page.items} == nurses - {"3", "6", "9"} | {"new"}
    assert (page.total, page.topic.label) == (28, topic["label"])
    weights = {each.id: each.weight for each in page.items}
    assert list(weights.values()) == sorted(weights.values(), reverse=True)
    assert weights["0"] == weights["new"] == pytest.approx(topic["weight"], abs=2e-3)

    ok(api.post("/documents", json=[documents[1] | {"id": "new"}, documents[0] | {"id": "newer"}]))
    listed = {each["id"] for each in ready(api, path, limit=100)["items"]}
    assert listed == nurses - {"3", "6", "9"} | {"newer"}
    assert ready(api, path, limit=1, offset=2)["items"][0]["id"] == page.items[2].id
    assert {each["city"] for each in ready(api, path, filter="city=York")["items"]} == {"York"}
    assert "no topic 3" in refusal(api.get("/topics/3/documents"), 404)


def test_only_an_admin_of_the_collection_sees_its_analyses(make_api):
    api = make_api(admin_key="a" * 32)
    api.headers["Authorization"] = f"Bearer {'a' * 32}"
    ok(api.post("/documents", json=sample_ads()))
    analysis = f"/group-analyses/{analysed(api)['id']}"

    def key(actions, collection):
        scope = {"name": "test", "actions": actions, "collections": [collection]}
        return {"Authorization": f"Bearer {ok(api.post('/keys', json=scope))['key']}"}

    paths = [analysis, "/group-analyses", "/map", "/topics", "/topics/0/documents"]
    for headers in (key(["read", "write"], "default"), key(["admin"], "other")):
        for path in (*paths, "/documents/1/topics"):
            refusal(api.get(path, headers=headers), 403)
    ok(api.get(analysis, headers=key(["admin"], "default")), 200)


def test_bad_requests_name_their_cause(make_api):
    api = make_api(run_tasks=False)
    assert "no documents" in refusal(api.post("/group-analyses"), 422)
    assert "no documents" in refusal(api.post("/topics"), 422)
    assert (
        ok(api.get("/topics"))["items"]
        == ok(api.get("/map"))["items"]
        == ok(api.get("/collections"))["items"]
        == []
    )
    store_and_fit(api, sample_ads())
    for request, cause in [
        ({"by": "town"}, "'town'"),
        ({"by": "remote"}, "at least three"),
        ({"k": 11}, "k=11"),
        ({"k": 0}, "k: must be"),
        ({"blocks": []}, "blocks"),
        ({"sead": 1}, "sead"),
        ({"filter": "town=Leeds"}, "town"),
        ({"targets": {"a": 1, "b": 2, "c": 3, "d": 4, "e": "north"}}, "all numbers or all labels"),
    ]:
        assert cause in refusal(api.post("/group-analyses", json=request), 422)
    assert "'nope'" in refusal(api.get("/documents/nope/topics"), 404)
    assert "not a group analysis" in refusal(
        api.get(f"/group-analyses/{ok(api.post('/map'))['id']}"), 404
    )


def test_a_failed_analysis_says_why(sqlite_api):
    ok(
        sqlite_api.post(
            "/documents", json=[{"id": city, "title": "Chef", "city": city} for city in "ABC"]
        )
    )
    task = ok(sqlite_api.post("/group-analyses", json={"min_documents": 1}))
    assert finished(sqlite_api, task)["status"] == "failed"
    assert "do not differ" in refusal(sqlite_api.get(f"/group-analyses/{task['id']}"), 409)


def test_callers_who_wait_share_one_task(make_api, monkeypatch):
    monkeypatch.setattr("lookalike.api.analyses.WAIT_SECONDS", 0)
    api = make_api(run_tasks=False)
    store_and_fit(api, sample_ads())
    task = ok(api.post("/topics", json={"k": 4}), 202)
    assert (
        ok(api.get("/topics"), 202)["id"]
        == ok(api.get("/documents/1/topics"), 202)["id"]
        == task["id"]
    )
    assert ok(api.get("/map"), 202)["id"] == ok(api.get("/map"), 202)["id"]


def test_topics_serve_new_documents_until_a_tenth_has_changed(api):
    ok(api.post("/documents", json=sample_ads()))
    found = Topics(**ready(api, "/topics")).items
    ok(
        api.post(
            "/documents",
            json=[
                {"id": "a/b", "text": "A chef to cook the kitchen's menu"},
                {"id": "odd", "text": "zzz"},
            ],
        )
    )
    mixture = ok(api.get("/documents/a%2Fb/topics"), 200)["items"]
    assert "chef" in [each.term for each in found[mixture[0]["id"]].top_terms]
    assert sum(each["weight"] for each in mixture) == pytest.approx(1, abs=1e-4)
    assert ok(api.get("/documents/odd/topics")) == {"items": []}
    assert len(tasks_of(api, "topics")) == 1

    ok(
        api.post(
            "/documents", json=[{"text": f"Beekeeper for hive {number}"} for number in range(19)]
        )
    )
    assert ready(api, "/topics")["documents"] == 221


def test_topics_follow_the_stop_words_and_survive_a_lost_file(sqlite_api, tmp_path):
    ok(sqlite_api.post("/documents", json=sample_ads()))
    finished(sqlite_api, ok(sqlite_api.post("/topics", json={"k": 7})))
    ok(sqlite_api.patch("/settings", json={"stop_words": ["chef"]}))
    found = ready(sqlite_api, "/topics")
    assert len(found["items"]) == 7
    assert "chef" not in [each["term"] for topic in found["items"] for each in topic["top_terms"]]

    for path in (tmp_path / "data" / "results").iterdir():
        path.write_bytes(b"damaged")
    topics._load.cache_clear()
    assert ready(sqlite_api, "/documents/1/topics")["items"]
    assert ready(sqlite_api, "/topics") == found


def test_one_wordless_document_has_no_topics_but_a_place(sqlite_api):
    ok(sqlite_api.post("/documents", json={"id": "1", "title": "the"}))
    assert (
        ready(sqlite_api, "/topics")["items"]
        == ready(sqlite_api, "/documents/1/topics")["items"]
        == []
    )
    assert [(point["x"], point["y"]) for point in ready(sqlite_api, "/map")["items"]] == [(0, 0)]


def test_the_map_follows_writes_without_a_new_layout(api):
    ads = sample_ads()
    chef = next(ad for ad in ads if ad["title"] == "Head Chef")
    ok(api.post("/documents", json=ads))
    assert len(ready(api, "/map")["items"]) == 200

    ok(api.delete("/documents/2"))
    ok(api.patch("/documents/3", json={"expires_at": "2020-01-01"}))
    ok(api.post("/documents", json=[chef | {"id": "new"}, chef | {"id": "1"}]))
    points = {point.id: point for point in Map(**ok(api.get("/map"), 200)).items}
    assert set(points) == {ad["id"] for ad in ads} - {"2", "3"} | {"new"}
    trades = {ad["id"]: ad["category"] for ad in ads[3:]}
    for key in ("new", "1"):
        point = points[key]
        nearest = min(
            trades,
            key=lambda other: math.dist((point.x, point.y), (points[other].x, points[other].y)),
        )
        assert (point.title, trades[nearest]) == ("Head Chef", "kitchen")
        assert point.cluster == ok(api.get(f"/documents/{key}/cluster"))["id"]
    assert len(tasks_of(api, "map")) == 1


def test_the_commands(tmp_path):
    def output(*arguments):
        done = lookalike(*arguments, data_dir=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    output("import", ROOT / "app/lookalike/sample/ads.jsonl")
    targets = [
        f"--target={city}={len(city)}" for city in ("Leeds", "Cork", "London", "Dublin", "Belfast")
    ]
    table = output("groups", "--by", "city", "--runs", "5", "--period", "quarter", *targets)
    assert all(text in table for text in ("10 groups by city", "Birmingham", "Mean absolute error"))
    assert len(orjson.loads(output("topics", "--k", "8", "--json"))["items"]) == 8
    assert len(orjson.loads(output("topic", "0", "--limit", "3", "--json"))["items"]) == 3
    assert "Weight" in output("topics", "1")
    assert "50 of 200 documents, by pca" in output("map", "--method", "pca", "--sample", "50")
    refused = lookalike("groups", "--by", "town", data_dir=tmp_path)
    assert (refused.returncode, refused.stderr) == (
        1,
        "Error: no document has a value in the field 'town'\n",
    )
