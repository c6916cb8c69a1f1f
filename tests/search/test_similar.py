"""Each test runs on a small collection, and on a large one whose own ads are fitted or not yet."""

import shutil
import time

import pytest
from fastapi.testclient import TestClient

from lookalike.config import Config
from lookalike.documents import to_iso
from lookalike.main import create_app
from lookalike.runtime import fitting
from lookalike.runtime.service import Service
from lookalike.services import documents
from tests.support import TRADES, ads, hit_ids, ok, refusal


def fit(service):
    fitting.fit(service, service.collection("default").id)


@pytest.fixture(scope="module")
def large_folder(tmp_path_factory):
    service = Service(Config(data_dir=tmp_path_factory.mktemp("large"), database_url=None))
    documents.add(service, "default", ads(900))
    fit(service)
    service.close()
    return service.config.data_dir


@pytest.fixture(params=["small", "fitted", "tail"])
def board(request, large_folder, tmp_path):
    """`board.add` stores more ads. Ad 0 is a nurse, 1 a developer, 2 an accountant, and so on."""
    if request.param != "small":
        shutil.copytree(large_folder, tmp_path, dirs_exist_ok=True)
    app = create_app(Config(data_dir=tmp_path, run_tasks=False))
    with TestClient(app, base_url="http://localhost") as client:

        def add(*more):
            ok(client.post("/documents", json=more))
            if request.param != "tail":
                fit(app.app.state.snapshots.service)

        client.add = add
        if request.param == "small":
            add(*ads(120))
        yield client


def nurses(count, prefix, **fields):
    made = ads(count, trades=("nurse",), seed=prefix)
    return [
        ad | {"id": f"{prefix}{ad['id']}", "company": f"{prefix} {ad['id']}", **fields}
        for ad in made
    ]


def trades(response):
    return [tuple(TRADES)[int(key) % 3] for key in hit_ids(response)]


def test_hits_are_of_the_seeds_cluster_best_first(board):
    reply = ok(board.get("/similar/0"))
    scores = [hit["score"] for hit in reply["items"]]
    assert (
        len(scores) == 10
        and scores == sorted(scores, reverse=True)
        and 0 < scores[-1] <= scores[0] <= 1
    )
    assert {hit["cluster"] for hit in reply["items"]} == {reply["cluster"]["id"]} and not reply[
        "widened"
    ]
    shown = {"id", "similarity", "score", "cluster", "distance_km"}
    assert set(reply["items"][0]) == shown | {"title", "company", "city", "url"}
    assert set(trades(board.get("/similar/0"))) == {"nurse"}
    plain = ok(board.get("/similar/0?prefer=none"))["items"]
    closest = hit_ids(board.get(f"/similar/0?min_score={plain[3]['similarity']}"))
    assert sorted(closest) == sorted(hit["id"] for hit in plain[:4])


def test_filters(board):
    fields = [
        {
            "town": "Leeds",
            "pay": 10,
            "skills": ["ICU", "a|b"],
            "on": "2027-01-01T09:00:00Z",
            "zip": "007",
        },
        {
            "town": "YORK ",
            "pay": "20.0",
            "skills": [],
            "on": "2027-01-01T23:30:00-02:00",
            "zip": 7,
            "remote": True,
        },
        {"pay": 30, "address": {"county": "Kent"}, "remote": False},
    ]
    board.add(*(ad | extra for ad, extra in zip(nurses(3, "f", mine=1), fields, strict=True)))
    cases = {
        "town=leeds": "0",
        "town=Leeds|York": "01",
        "town!=Leeds": "12",
        "town!=leeds|york": "2",
        "town = york": "1",
        "pay=20": "1",
        "pay>10": "12",
        "pay>=10": "012",
        "pay<20": "0",
        "pay<=20": "01",
        "pay!=10.0": "12",
        "skills=icu": "0",
        r"skills=a\|b": "0",
        "skills!=icu": "12",
        "remote=true": "1",
        "remote=False": "2",
        "on=2027-01-01": "0",
        "on<=2027-01-01": "0",
        "on>=2027-01-02": "1",
        "on<2027-01-01T10:00:00Z": "0",
        "zip=007": "0",
        "zip=7": "1",
        "address.county=kent": "2",
        "id=f2": "2",
    }
    for condition, expected in cases.items():
        params = {"filter": ["mine=1", condition]}
        wanted = [f"f{digit}" for digit in expected]
        assert sorted(hit_ids(board.get("/similar/0", params=params))) == wanted, condition
        assert hit_ids(board.get("/documents", params=params)) == wanted, condition


def test_bad_options_are_explained(sqlite_api):
    sqlite_api.post("/documents", json=ads(6))
    for condition in (
        "city",
        "=Leeds",
        "city==Leeds",
        "city=",
        "city=a|",
        "price>cheap",
        "price=>5",
        "price=cheap",
        "city>5",
        "posted_at>2027",
    ):
        assert "city=Leeds" in refusal(
            sqlite_api.get("/similar/0", params={"filter": condition}), 422
        ), condition
    assert "Did you mean 'city'" in refusal(sqlite_api.get("/similar/0?filter=City=Leeds"), 422)
    for query, named in (
        ("near=Atlantisville", "No town"),
        ("near=91,0&radius_km=1", "latitude"),
        ("limit=101", "limit"),
        ("min_score=nan", "min_score"),
    ):
        assert named in refusal(sqlite_api.get(f"/similar/0?{query}"), 422)


def test_distance(board):
    places = {
        "leeds": (53.8, -1.55),
        "york": (53.96, -1.08),
        "east": (0, 179.9),
        "west": (0, -179.9),
    }
    board.add(*(nurses(1, name, lat=lat, lon=lon)[0] for name, (lat, lon) in places.items()))
    assert hit_ids(board.get("/similar/0?filter=lat>0&near=53.8,-1.55&radius_km=35")) == [
        "leeds0"
    ]  # York is 35.6 km away
    assert sorted(hit_ids(board.get("/similar/0?filter=lat>0&near=53.8,-1.55&radius_km=36"))) == [
        "leeds0",
        "york0",
    ]
    assert sorted(hit_ids(board.get("/similar/0?near=0,180&radius_km=20"))) == ["east0", "west0"]


def test_an_expired_ad_is_a_seed_but_no_hit(board, monkeypatch):
    soon = time.time() + 1000
    board.add(
        *nurses(1, "old", mine=1, expires_at="2001-01-01"),
        *nurses(1, "new", mine=1, expires_at=to_iso(soon)),
    )
    assert hit_ids(board.get("/similar/0?filter=mine=1")) == ["new0"]
    assert len(hit_ids(board.get("/similar/0?filter=mine=1&include_expired=true"))) == 2
    assert len(hit_ids(board.get("/similar/old0"))) == 10
    monkeypatch.setattr(time, "time", lambda: soon + 1)
    assert hit_ids(board.get("/similar/0?filter=mine=1")) == []


def test_a_short_filtered_list_is_topped_up_from_other_clusters(board):
    others = [
        ad | {"id": f"o{ad['id']}", "text": f"{ad['text']} patients ward"}
        for ad in ads(4, ("developer",), seed=9)
    ]
    board.add(
        *nurses(2, "n", mine=1),
        *(ad | {"mine": 1} for ad in others),
        *nurses(1, "seed", text=TRADES["nurse"]),
    )
    reply = ok(board.get("/similar/seed0?filter=mine=1&min_score=0"))
    assert reply["widened"] and [hit["id"][0] for hit in reply["items"]] == list("nnoooo")
    assert not ok(board.get("/similar/seed0?filter=mine=1&limit=2"))["widened"]
    assert len(hit_ids(board.get("/similar/seed0?filter=mine=1&scope=cluster"))) == 2


def test_reposts_collapse_after_filtering(board):
    seed, hit = (
        ad | {"text": " ".join(other["text"] for other in nurses(5, ad["id"]))}
        for ad in nurses(2, "r", mine=1)
    )
    board.add(
        seed,
        seed | {"id": "agency", "company": "Agency", "text": f"Our client says: {seed['text']}"},
        seed | {"id": "padded", "title": f"URGENT: {seed['title']} (m/f/d)"},
        seed | {"id": "other job", "title": "Theatre Nurse Manager"},
        hit | {"id": "london", "city": "London"},
        hit | {"id": "twin", "city": "Dublin", "title": hit["title"].upper()},
    )
    assert sorted(hit_ids(board.get("/similar/r0?filter=mine=1&near=London"))) == [
        "london",
        "other job",
    ]
    assert hit_ids(
        board.get("/similar/r0?filter=mine=1&filter=id!=other job&filter=city=Dublin")
    ) == ["twin"]
    assert len(hit_ids(board.get("/similar/r0?filter=mine=1&collapse=false"))) == 5


def test_one_company_fills_the_list_only_when_no_other_can(board):
    seed = nurses(1, "seed")[0]
    copies = [
        seed | {"id": f"c{number}", "company": "ACME" if number % 2 else "Acme"}
        for number in range(90)
    ]
    board.add(seed, *copies)

    def copies_in(query):
        return sum(
            key[0] == "c"
            for key in hit_ids(board.get(f"/similar/seed0?collapse=false&scope=all&{query}"))
        )

    assert [
        copies_in(query) for query in ("", "per_company=1", "per_company=0", "filter=company=acme")
    ] == [3, 1, 10, 10]


def test_tied_hits_page_by_id_without_gaps_or_repeats(board):
    seed = nurses(1, "seed", company=None)[0]
    board.add(seed, *(seed | {"id": f"t{number}"} for number in range(90)))
    pages = [
        hit_ids(board.get(f"/similar/seed0?collapse=false&limit=7&offset={at}"))
        for at in range(0, 98, 7)
    ]
    whole = hit_ids(board.get("/similar/seed0?collapse=false&limit=98"))
    assert [key for page in pages for key in page] == whole
    assert whole[:90] == sorted(f"t{number}" for number in range(90))


def test_reasons_and_fields(board):
    board.add(
        {
            "id": "a",
            "title": "Ward nurses",
            "text": "Dressing wounds and giving medicines",
            "grade": 5,
        },
        {"id": "b", "title": "Nursing", "text": "A wound needs medicine", "grade": 6},
    )
    (hit,) = ok(
        board.get("/similar/a?filter=grade=6&explain=true&fields=grade,title&fields=absent")
    )["items"]
    assert set(hit.pop("shared_terms")) == {"nurses", "wounds", "medicines"}
    assert (
        hit.keys()
        == {"id", "similarity", "score", "cluster", "factors", "grade", "title", "absent"}
        and hit["grade"] == 6
    )


def test_by_text_and_by_example(board):
    cv = "Ten years of work.\nI ran payroll, prepared VAT and audit files, and keep a tidy ledger."
    assert set(trades(board.post("/similar", json={"text": cv}))) == {"accountant"}
    assert hit_ids(board.post("/similar", json={"text": "zebra xylophone"})) == []
    reply = board.post(
        "/similar", json={"like": [0, "1", "gone"], "unlike": ["2"], "explain": True}
    )
    assert ok(reply)["missing"] == ["gone"] and not {"0", "1", "2"} & set(hit_ids(reply))
    assert sorted(trades(reply)) == ["developer"] * 5 + ["nurse"] * 5
    assert all(hit["shared_terms"] for hit in reply.json()["items"])
    assert ok(board.post("/similar", json={"like": ["gone"]}))["missing"] == ["gone"]
    refusal(board.post("/similar", json={}), 422)


def test_a_dislike_pushes_its_kind_down(board):
    def ad(key, text):
        return {"id": key, "title": "Nurse", "text": f"patients ward {text}", "mine": 1}

    board.add(
        ad("liked", "surgical wounds triage infection"),
        ad("disliked", "surgical wounds discharge"),
        ad("surgical", "surgical wounds triage discharge"),
        ad("other", "infection bedside"),
    )
    asked = {"like": ["liked"], "filter": ["mine=1", "id!=disliked"]}
    assert hit_ids(board.post("/similar", json=asked)) == ["surgical", "other"]
    assert hit_ids(board.post("/similar", json=asked | {"unlike": ["disliked"]})) == [
        "other",
        "surgical",
    ]


def test_applying_beats_viewing_and_recent_beats_old(board):
    def share_of_nurses(user, *events):
        ok(board.post("/feedback", json=[{"user": user, **event} for event in events]), 201)
        return trades(board.get(f"/recommendations/{user}")).count("nurse")

    assert share_of_nurses("both", {"id": 0, "kind": "like"}, {"id": 2, "kind": "like"}) == 5
    assert share_of_nurses("applied", {"id": 0, "kind": "apply"}, {"id": 2, "kind": "view"}) == 7
    long_ago = to_iso(time.time() - 120 * 86_400)
    assert (
        share_of_nurses(
            "moved", {"id": 0, "kind": "like", "at": long_ago}, {"id": 2, "kind": "like"}
        )
        == 2
    )
    changed = [
        {"id": 2, "kind": "like"},
        {"id": 0, "kind": "like"},
        {"id": 0, "kind": "dislike"},
        {"id": 0, "kind": "view"},
    ]
    assert share_of_nurses("changed", *changed) == 0


def test_feedback_is_stored_and_can_be_forgotten(api):
    api.post(
        "/documents", json=[ad | {"posted_at": f"2026-01-{int(ad['id']) + 1:02}"} for ad in ads(12)]
    )
    newest_of_each_trade = ["11", "10", "9"]
    assert hit_ids(api.get("/recommendations/a%2Fb?limit=3")) == newest_of_each_trade
    ok(api.post("/feedback", json={"user": "a/b", "id": 0, "kind": "like"}))
    ok(api.post("/feedback", json={"user": "a/b", "id": 3, "kind": "view"}))
    assert sorted(hit_ids(api.get("/recommendations/a%2Fb"))) == ["6", "9"]
    batch = [
        {"user": "a/b", "id": 1, "kind": "apply"},
        {"user": "a/b", "id": "gone", "kind": "like"},
    ]
    assert "kind" in refusal(
        api.post("/feedback", json={"user": "u", "id": 0, "kind": "love"}), 422
    )
    assert sorted(hit_ids(api.post("/similar", json={"user": "a/b"}))) == ["6", "9"]
    assert ok(api.post("/feedback", json=batch)) == {"recorded": 1, "missing": ["gone"]}
    stored = [(each["id"], each["kind"]) for each in ok(api.get("/feedback/a%2Fb"))["items"]]
    assert stored == [("1", "apply"), ("3", "view"), ("0", "like")]
    ok(api.delete("/feedback/a%2Fb"), 204)
    assert hit_ids(api.get("/recommendations/a%2Fb?limit=3")) == newest_of_each_trade


def test_a_filter_that_all_pass_changes_nothing_even_if_one_company_fills_the_cluster(sqlite_api):
    sqlite_api.patch("/settings", json={"k": 2})
    sqlite_api.post("/documents", json=[*nurses(12, "n", company="NHS"), *ads(8, ("driver",))])
    plain = ok(sqlite_api.get("/similar/n0"))
    assert ok(sqlite_api.get("/similar/n0?filter=price>0")) == plain and len(plain["items"]) == 10


def test_the_name_atop_a_cv_is_not_its_title(sqlite_api):
    sqlite_api.post(
        "/documents", json=[*ads(9), {"id": "baker", "title": "Baker", "text": "Bread and buns"}]
    )
    found = hit_ids(
        sqlite_api.post(
            "/similar", json={"text": "A. Baker\nTriage of patients on a surgical ward"}
        )
    )
    assert sorted(found) == ["0", "3", "6"]


def test_older_feedback_never_overwrites_newer_and_a_dead_end_gives_recent_ads(api):
    api.post("/documents", json=[*ads(9), {"id": "lone", "title": "Beekeeper"}])
    for kind, at in (
        ("like", "2026-12-01T00:00"),
        ("dislike", None),
        ("dislike", "2026-01-01T00:00"),
    ):
        ok(api.post("/feedback", json={"user": "u", "id": 0, "kind": kind, "at": at}))
    assert trades(api.get("/recommendations/u?limit=3&filter=id!=lone")).count("nurse") == 0
    api.post("/feedback", json={"user": "v", "id": "lone", "kind": "view"})
    assert len(hit_ids(api.get("/recommendations/v"))) == 9
