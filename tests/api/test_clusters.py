import pytest

from tests.support import TRADES, ads, ok, refusal


def test_an_ad_between_two_trades_shows_both(sqlite_api):
    mixed = {
        "id": "both",
        "title": "Nurse accountant",
        "text": f"{TRADES['nurse']} {TRADES['accountant']}",
    }
    sqlite_api.post("/documents", json=[*ads(90), mixed])
    nurse, accountant, both = (
        ok(sqlite_api.get(f"/documents/{key}/cluster")) for key in ("0", "2", "both")
    )
    assert nurse["memberships"][0]["probability"] > 0.8
    first, second = both["memberships"][:2]
    assert {first["id"], second["id"]} == {nurse["id"], accountant["id"]} and second[
        "probability"
    ] > 0.3
    assert first["id"] == both["id"] and sum(
        each["probability"] for each in both["memberships"]
    ) == pytest.approx(1)


def test_a_cluster_has_typical_documents_and_neighbours(sqlite_api):
    sqlite_api.post("/documents", json=ads(90))
    cluster = ok(sqlite_api.get(f"/clusters/{ok(sqlite_api.get('/documents/0/cluster'))['id']}"))
    assert "nurse" in cluster["label"] and cluster["size"] == 30
    assert [int(each["id"]) % 3 for each in cluster["typical_documents"]] == [0] * 5
    assert len(cluster["neighbours"]) == 2
    assert "99" in refusal(sqlite_api.get("/clusters/99"), 404)


def test_a_label_outlives_refits_and_the_loss_of_the_model(make_api, database_url, tmp_path):
    api = make_api(database_url=database_url, run_tasks=False)
    api.post("/documents", json=ads(60))
    cluster = ok(api.get("/documents/0/cluster"))["id"]
    assert ok(api.patch(f"/clusters/{cluster}", json={"label": " Care "}))["label"] == "Care"
    api.post("/documents", json=ads(60, tuple(TRADES), start=60))
    assert ok(api.get("/similar/0"))["cluster"] == {"id": cluster, "label": "Care"}

    for path in (tmp_path / "data").glob("*.joblib"):
        path.unlink()
    api = make_api(database_url=database_url, run_tasks=False)
    heir = ok(api.get("/documents/0/cluster"))
    assert heir["label"] == "Care"
    assert "nurse" in ok(api.patch(f"/clusters/{heir['id']}", json={"label": None}))["label"]


def test_trends_count_expired_ads_and_say_what_rises(sqlite_api):
    def month(number, nurses, developers):
        made = ads(nurses, ("nurse",), start=number * 100) + ads(
            developers, ("developer",), start=number * 100 + 50
        )
        return [ad | {"posted_at": f"2020-0{number}-15", "expires_at": "2021-01-01"} for ad in made]

    sqlite_api.patch("/settings", json={"k": 2})
    sqlite_api.post(
        "/documents", json=month(1, 5, 15) + month(2, 10, 10) + month(4, 16, 4) + ads(1)
    )
    sqlite_api.post("/documents", json=ads(1, start=1)[0] | {"posted_at": "2207-01-01"})
    reply = ok(sqlite_api.get("/trends"))
    assert (
        reply["periods"] == ["2020-01-01", "2020-02-01", "2020-03-01", "2020-04-01"]
        and reply["undated"] == 2
    )
    rising, falling = reply["items"]
    assert (rising["trend"], rising["sizes"], rising["shares"]) == (
        "rising",
        [5, 10, 0, 16],
        [0.25, 0.5, 0, 0.8],
    )
    assert falling["trend"] == "falling"
    assert ok(sqlite_api.get("/trends?filter=trade=developer&periods=3"))["totals"] == [10, 0, 4]
    assert ok(sqlite_api.get(f"/trends?cluster={rising['id']}"))["items"] == [rising]
