"""Everyone's first five minutes."""

import pytest

from tests.support import ads, hit_ids, ok, refusal


def post(api, *titles):
    ok(
        api.post(
            "/documents", json=[{"id": place, "title": title} for place, title in enumerate(titles)]
        )
    )


def sizes(api):
    return [cluster["size"] for cluster in ok(api.get("/clusters"))["items"]]


def test_with_three_ads_a_developer_finds_the_engineer_and_a_chef_nothing(api):
    post(api, "Python developer", "Python engineer", "Head chef")
    assert hit_ids(api.get("/similar/0")) == ["1"]
    assert hit_ids(api.get("/similar/2?scope=all")) == []


def test_twelve_ads_of_three_trades_posted_one_by_one_give_three_clusters(sqlite_api):
    for ad in ads(12):
        sqlite_api.post("/documents", json=ad)
        ok(sqlite_api.get(f"/similar/{ad['id']}"))
    assert sizes(sqlite_api) == [4, 4, 4]
    assert sorted(hit_ids(sqlite_api.get("/similar/0"))) == ["3", "6", "9"]


@pytest.mark.parametrize("names", [("C++", "C#", "R", "C"), ("Front end", "Back end")])
def test_kinds_of_developer_differ(sqlite_api, names):
    post(
        sqlite_api,
        *(f"{name} developer" for name in names),
        *(f"Senior {name} developer" for name in names),
    )
    for place in range(len(names)):
        assert hit_ids(sqlite_api.get(f"/similar/{place}?scope=all"))[0] == str(place + len(names))


def test_terms_are_real_words(sqlite_api):
    sqlite_api.post("/documents", json={"id": "n", "text": "&lt;p&gt;Nurses for सॉफ्टवेयर&lt;/p&gt;"})
    assert {term["term"] for term in ok(sqlite_api.get("/documents/n/terms"))["items"]} == {
        "nurses",
        "सॉफ्टवेयर",
    }


@pytest.mark.parametrize("language", ["en", "zh"])
def test_chinese(sqlite_api, language):
    sqlite_api.patch("/settings", json={"language": language})
    post(sqlite_api, "招聘高级软件工程师", "软件工程师职位", "餐厅服务员")
    assert hit_ids(sqlite_api.get("/similar/0")) == ["1"]


def test_no_documents(api):
    for path in (
        "/clusters",
        "/documents",
        "/documents?q=x&sort=price",
        "/recommendations/u",
        "/trends",
    ):
        assert ok(api.get(path))["items"] == []
    assert hit_ids(api.post("/similar", json={"text": "nurse"})) == []
    assert ok(api.get("/model"))["version"] == 0
    assert "'nobody'" in refusal(api.get("/similar/nobody"), 404)


@pytest.mark.parametrize(
    ("titles", "k", "expected"),
    [
        (["the and of", "to be or not"], "auto", [2]),
        (["the", "!!!", "Nurse"], 8, [3]),
        (["Nurse"], 8, [1]),
        (["Nurse"] * 5 + ["Chef"] * 4, 8, [5, 4]),
        (["Nurse"] * 40 + ["Chef"] * 30, 8, [40, 30]),
    ],
)
def test_degenerate_collections_have_no_empty_cluster(sqlite_api, titles, k, expected):
    sqlite_api.patch("/settings", json={"k": k})
    post(sqlite_api, *titles)
    assert sizes(sqlite_api) == expected
    cluster = ok(sqlite_api.get("/documents/0/cluster"))
    assert cluster["label"] and sum(
        each["probability"] for each in cluster["memberships"]
    ) == pytest.approx(1)
    for path in ("/similar/0", "/documents/0/terms", f"/clusters/{cluster['id']}"):
        ok(sqlite_api.get(path))


def test_deleted_and_added_again_an_ad_is_a_hit_once(api):
    api.post("/documents", json=ads(9))
    api.delete("/documents/3")
    assert hit_ids(api.get("/similar/0")) == ["6"]
    api.post("/documents", json=ads(9)[3])
    assert sorted(hit_ids(api.get("/similar/0?collapse=false"))) == ["3", "6"]


def test_a_collection_can_be_emptied_and_filled_again(api):
    api.post("/documents", json=ads(6))
    assert sizes(api)
    api.delete("/documents?filter=price>0")
    assert sizes(api) == []
    post(api, "Python developer", "Python engineer")
    assert hit_ids(api.get("/similar/0")) == ["1"]


def test_settings_are_checked_and_take_effect(api):
    api.post("/documents", json=ads(12))
    for bad, named in (
        ({"k": 0}, "k"),
        ({"language": "xx"}, "language"),
        ({"kk": 1}, "kk"),
        ({"ngram_range": [2, 1]}, "ngram"),
    ):
        assert named in refusal(api.patch("/settings", json=bad), 422)
    assert (
        ok(api.patch("/settings", json={"k": 2, "stop_words": ["Nurses"], "ngram_range": [1, 2]}))[
            "k"
        ]
        == 2
    )
    assert len(sizes(api)) == 2
    terms = [term["term"] for term in ok(api.get("/documents/0/terms?limit=100"))["items"]]
    assert not any("nurse" in term for term in terms) and any(" " in term for term in terms)
    assert ok(api.patch("/settings", json={"k": None}))["k"] == "auto"
    assert ok(api.get("/settings"))["stop_words"] == ["Nurses"]
