import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from lookalike.services.events import MAX_UNSAVED_PROFILES
from tests.support import ads, lookalike, ok, refusal


def event(kind="shown", position=1, **more):
    return {"kind": kind, "seed": "0", "id": "3", "position": position, **more}


def totals(api, **params):
    items = ok(api.get("/reports/lists", params=params))["items"]
    return {each["profile"]: (each["shown"], each["clicks"], each["applies"]) for each in items}


@pytest.fixture
def board(api):
    ok(api.patch("/settings", json={"profiles": {"a": {"limit": 3}, "b": {}}}))
    return api


def test_events_add_up_by_profile_day_and_position(board):
    shown = [event(position=position, profile="a") for position in (1, 2, 1, 2)]
    assert ok(board.post("/events", json=shown), 201)["recorded"] == 4
    for each in (event("click", 2, profile="a"), event("apply", 2, profile="a"), {"kind": "shown"}):
        ok(board.post("/events", json=each), 201)

    assert totals(board) == {"a": (4, 1, 1), "default": (1, 0, 0)}
    assert totals(board, profile="a,b") == {"a": (4, 1, 1)}
    assert totals(board, end="2020-01-31") == totals(board, collection="other") == {}
    a, default = ok(board.get("/reports/lists"))["items"]
    assert [(day["day"], day["lists"]) for day in a["days"]] == [(f"{datetime.now(UTC):%F}", 2)]
    assert [(each["position"], each["clicks"]) for each in a["positions"]] == [(1, 0), (2, 1)]
    assert default["positions"][0]["position"] is None


def test_none_is_lost_when_many_come_at_once(board):
    def send(number):
        return ok(board.post("/events", json=[event(position=1 + number % 3), event("click")]))

    with ThreadPoolExecutor(16) as pool:
        assert {reply["recorded"] for reply in pool.map(send, range(120))} == {2}
    assert totals(board) == {"default": (120, 120, 0)}


def test_events_leave_the_collection_as_it_is(board):
    database = board.app.app.state.snapshots.service.db
    before = database.stamp("default")
    ok(board.post("/events", json=event()))
    assert database.stamp("default") == before


def test_invented_profiles_are_bounded_and_crowd_out_no_saved_one(board):
    for batch in range(2):
        invented = [event(profile=f"p{batch}-{number}") for number in range(50)]
        reply = ok(board.post("/events", json=[*invented, event(profile="a")]))
    assert (reply["recorded"], len(reply["unknown_profiles"])) == (1, 50)
    assert len(totals(board)) == MAX_UNSAVED_PROFILES + 1
    assert totals(board)["a"] == (2, 0, 0)


def test_events_make_no_collection_and_go_with_theirs(board):
    assert "no collection" in refusal(board.post("/events?collection=new", json=event()), 404)
    ok(board.post("/events", json=event()))
    ok(board.delete("/collections/default"))
    assert ok(board.get("/collections"))["items"] == []
    assert totals(board) == {}


def test_a_beacon_s_plain_text_is_read(board):
    headers = {"Content-Type": "text/plain;charset=UTF-8"}
    ok(board.post("/events", content=json.dumps([event()]), headers=headers), 201)
    assert "not JSON" in refusal(board.post("/events", content="shown", headers=headers), 422)
    assert totals(board) == {"default": (1, 0, 0)}


def test_bad_input_is_refused_whole(sqlite_api):
    ok(sqlite_api.post("/documents", json=ads(3)))
    for name, value in {"kind": "hover", "position": 101, "profile": "a b", "user": "u1"}.items():
        assert name in refusal(
            sqlite_api.post("/events", json=[event(), event() | {name: value}]), 422
        )
    assert totals(sqlite_api) == {}
    assert "366" in refusal(sqlite_api.get("/reports/lists?start=2020-02-01&end=2020-01-01"), 422)


def test_a_read_key_sends_events_and_reads_no_report(make_api):
    api = make_api(admin_key="admin", read_key="public")
    admin, reader = ({"Authorization": f"Bearer {key}"} for key in ("admin", "public"))
    ok(api.post("/documents", json=ads(3), headers=admin))
    refusal(api.post("/events", json=event()), 401)
    ok(api.post("/events", json=event(), headers=reader), 201)
    refusal(api.get("/reports/lists", headers=reader), 403)
    assert ok(api.get("/reports/lists", headers=admin))["items"][0]["shown"] == 1


def test_the_command_gives_the_verdict(sqlite_api, tmp_path):
    ok(sqlite_api.post("/documents", json=ads(3)))
    for profile, clicks in (("a", 20), ("b", 90)):
        sent = [event(profile=profile)] * 500 + [event("click", profile=profile)] * clicks
        ok(sqlite_api.post("/events", json=sent))
    printed = lookalike("report", "--days", "2", data_dir=tmp_path / "data").stdout
    assert "b gets more clicks than a" in printed
    assert "0.180" in printed
