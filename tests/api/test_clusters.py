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


def test_a_label_outlives_refits_until_it_is_taken_back(api):
    api.post("/documents", json=ads(60))
    cluster = ok(api.get("/documents/0/cluster"))["id"]
    assert ok(api.patch(f"/clusters/{cluster}", json={"label": " Care "}))["label"] == "Care"
    api.post("/documents", json=ads(60, tuple(TRADES), start=60))
    assert ok(api.get("/similar/0"))["cluster"] == {"id": cluster, "label": "Care"}
    assert "nurse" in ok(api.patch(f"/clusters/{cluster}", json={"label": None}))["label"]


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


def test_trends_mark_thin_periods_and_count_what_lies_outside(sqlite_api):
    documents = [ad | {"posted_at": "2020-12-10"} for ad in ads(200)]
    documents[0]["posted_at"] = "2020-06-10"
    sqlite_api.post("/documents", json=documents)
    reply = ok(sqlite_api.get("/trends"))
    assert {(each["trend"], each["change"]) for each in reply["items"]} == {("steady", 0)}
    assert (reply["thin"], reply["earlier"]) == ([True] * 6 + [False], 0)
    reply = ok(sqlite_api.get("/trends?interval=day"))
    assert (reply["totals"], reply["earlier"], reply["later"]) == ([199], 1, 0)


def listed(api):
    """The users' names that are on clusters, and those that wait."""
    reply = ok(api.get("/clusters"))
    given = [cluster["label"] for cluster in reply["items"] if cluster["named"]]
    return given, [name["label"] for name in reply["waiting_names"]]


def name_cluster_of(api, document_id, label):
    cluster = ok(api.get(f"/documents/{document_id}/cluster"))["id"]
    ok(api.patch(f"/clusters/{cluster}", json={"label": label}))


def test_a_name_waits_visibly_and_can_be_deleted_or_moved(api):
    api.post("/documents", json=ads(90))
    for document_id, label in enumerate(["Care", "IT/Software", "Money"]):
        name_cluster_of(api, document_id, label)
    api.patch("/settings", json={"k": 1})
    assert listed(api) == ([], ["Care", "IT/Software", "Money"])
    for count in (1, 0):
        assert ok(api.delete("/waiting-names?label=IT/Software")) == {"deleted": count}
    name_cluster_of(api, 0, "Money")
    assert listed(api) == (["Money"], ["Care"])

    api.patch("/settings", json={"k": "auto"})
    assert ok(api.get("/documents/0/cluster"))["label"] == "Care"
    assert listed(api) == (["Care"], ["Money"])
    assert ok(api.delete("/waiting-names?label=Care")) == {"deleted": 0}


def test_expired_ads_count_for_no_size_or_role_and_their_name_waits(sqlite_api):
    documents = ads(90)
    sqlite_api.post("/documents", json=documents)
    name_cluster_of(sqlite_api, 0, "Care")
    expired = documents[::3] + documents[1:30:3]
    sqlite_api.post("/documents", json=[ad | {"expires_at": "2020-01-01"} for ad in expired])
    assert [(each["size"], each["roles"]) for each in ok(sqlite_api.get("/clusters"))["items"]] == [
        (30, [{"role": "accountant", "count": 30}]),
        (20, [{"role": "developer", "count": 20}]),
    ]
    assert listed(sqlite_api) == ([], ["Care"])


def test_a_read_key_sees_no_word_of_a_cluster_of_closed_ads(make_api):
    api = make_api(admin_key="admin-secret", read_key="read-secret")
    api.headers["Authorization"] = "Bearer admin-secret"
    closed = {"title": "Zanzibar", "expires_at": "2020-01-01"}
    api.post("/documents", json=[ad | closed if ad["trade"] == "nurse" else ad for ad in ads(90)])
    assert ok(api.get("/similar/0"))["cluster"]["label"] == "zanzibar"
    api.headers["Authorization"] = "Bearer read-secret"
    for path in ("/similar/0", "/clusters"):
        assert "zanzibar" not in str(ok(api.get(path)))
    refusal(api.delete("/waiting-names?label=Care"), 403)
