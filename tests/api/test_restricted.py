"""A limited key learns nothing of what it may not see, by any option."""

import re

import pytest

from tests.api.test_keys import READ, key_for, private_ads, stocked
from tests.support import hit_ids, ok, refit, refusal

LEEDS = {ad["id"] for ad in private_ads() if ad["city"] == "Leeds"}


@pytest.fixture
def board(make_api):
    return stocked(make_api(admin_key="admin-secret", read_key="read-secret"))


def probes(field):
    """Options that name a field."""
    return [
        {"fields": field},
        {"fields": f"title,{field}"},
        {"filter": f"{field}=1"},
        {"filter": f" {field} !=1"},
        {"filter": f"{field}>5"},
        {"filter": f"{field}~hidden"},
        {"any": ["city=Hull", f"{field}=1"]},
        {"boost": f"{field}=1:2"},
        {"distinct": field},
        {"summary": field},
    ]


def test_a_hidden_field_is_answered_like_one_that_no_ad_has(board):
    def answers(field):
        replies = []
        for options in probes(field):
            replies.append(board.get("/similar/0", params=options, headers=READ))
            replies.append(board.post("/similar", json={"like": ["0"], **options}, headers=READ))
        for options in ({"sort": field}, {"sort": f"-{field}"}, {"filter": f"{field}>5"}):
            replies.append(board.get("/documents", params=options, headers=lister))
        replies.append(board.get(f"/fields/{field}", headers=lister))
        return [(reply.status_code, reply.text.replace(field, "FIELD")) for reply in replies]

    lister = key_for(board, "read")
    for hidden in ("margin", "contact", "contact.email"):
        assert answers(hidden) == answers("absent")


def test_no_reply_or_error_names_a_hidden_field(board):
    lister = key_for(board, "read")
    for path in (
        "/similar/0?explain=true",
        "/similar/0?filter=margn=1",
        "/similar/0?filter=facts.contact=1",
        "/similar/0?fields=*",
        "/clusters",
        "/clusters/0",
        "/documents",
        "/documents?q=ward&sort=price",
        "/documents?sort=margn",
        "/documents/0/facts",
        "/fields",
        "/fields/margn",
        "/fields/title?filter=margn=1",
    ):
        text = board.get(path, headers=lister).text
        assert not any(word in text for word in ("margin", "email", "hidden0", '"trade')), path


def test_hits_and_typical_ads_hold_only_the_key_s_fields(board):
    key = key_for(board, "read", fields=["title"])
    cluster = ok(board.get("/documents/0/cluster"))["id"]
    for path in ("/similar/0", "/similar/0?explain=true", f"/clusters/{cluster}", "/documents"):
        reply = board.get(path, headers=key)
        assert "Nurse" in reply.text and not re.search(r'"distance_km":\d', reply.text)
        assert not any(word in reply.text for word in ("Firm", "Leeds", "York")), path


def test_a_public_field_that_is_an_object_shows_only_its_public_members(board):
    company = {"name": "Acme", "email": "hidden@example.com", "address": {"gate": "hidden"}}
    places = [{"city": "Leeds", "notes": "hidden"}]
    ad = private_ads()[6] | {"company": company, "location": places}
    ok(board.post("/documents", json=[ad, ad | {"id": "repost"}]))
    shown = ok(board.get("/documents/6", headers=READ))
    assert shown["company"] == {"name": "Acme", "address": {}}
    assert shown["location"] == [{"city": "Leeds"}]
    for options in (
        "",
        "fields=company,location",
        "fields=company.address,company",
        "summary=company",
    ):
        text = board.get(f"/similar/0?filter=id=6&{options}", headers=READ).text
        assert "Acme" in text and "hidden" not in text
    text = board.get("/documents/6/reposts", headers=READ).text
    assert "Acme" in text and "hidden" not in text
    refusal(board.get("/similar/0?filter=company.email~hidden", headers=READ), 403)
    assert hit_ids(board.get("/similar/0?filter=company~hidden", headers=READ)) == []

    whole = key_for(board, "read", fields=["company.*"])
    assert ok(board.get("/documents/6", headers=whole))["company"] == company


def test_terms_do_not_spell_a_hidden_text(board):
    key = key_for(board, "read", fields=["city"])
    words = private_ads()[0]["text"].split()
    for path in ("/documents/0/terms", "/similar/0?explain=true", "/documents?q=" + words[0]):
        reply = board.get(path, headers=key)
        shown = reply.json().get("items", [])
        assert not any(f"'{word}'" in str(shown) for word in words), path
    refusal(board.get("/documents?q=ward", headers=key), 403)


def test_terms_do_not_spell_a_hidden_field_that_feeds_the_likeness(board):
    ok(board.patch("/settings", json={"text_fields": {"notes": 3}}))
    for number in range(0, 30, 3):
        ok(board.patch(f"/documents/{number}", json={"notes": "zebrawood"}))
    refit(board, full=True)
    cluster = ok(board.get("/documents/0/cluster"))["id"]
    for path in (
        "/documents/0/terms",
        "/documents/0/cluster",
        "/similar/0?explain=true",
        "/clusters",
        f"/clusters/{cluster}",
    ):
        assert "zebrawood" not in str(ok(board.get(path, headers=READ))), path
    found = board.get("/documents?q=zebrawood", headers=key_for(board, "read"))
    assert found.status_code != 200 or found.json()["total"] == 0


def test_a_closed_ad_is_a_seed_but_never_shown(board):
    lister = key_for(board, "read")
    assert "3" in hit_ids(board.get("/similar/0?include_expired=true&limit=100"))
    assert hit_ids(board.get("/similar/3", headers=READ))
    for path in ("/similar/0?include_expired=true&limit=100", "/documents?include_expired=true"):
        reply = board.get(path, headers=lister)
        assert reply.status_code == 403 or "3" not in hit_ids(reply)
    cluster = ok(board.get("/documents/3/cluster"))["id"]
    typical = ok(board.get(f"/clusters/{cluster}", headers=READ))["typical_documents"]
    assert "3" not in [ad["id"] for ad in typical]


def test_a_fixed_filter_holds_for_hits_seeds_lists_and_clusters(board):
    key = key_for(board, "read", filter="city=Leeds")
    for path in ("/similar/0?limit=100&scope=all", "/documents?limit=100"):
        assert set() < set(hit_ids(board.get(path, headers=key))) <= LEEDS
    assert hit_ids(board.get("/similar/0?any=city=York&any=city=Hull", headers=key)) == []
    assert ok(board.get("/documents", headers=key))["total"] == len(LEEDS)

    outside, absent = (refusal(board.get(f"/similar/{id}", headers=key), 404) for id in (1, 99))
    assert outside == absent.replace("99", "1")
    asked = {"like": ["0", "1", "99"], "unlike": ["5"]}
    assert ok(board.post("/similar", json=asked, headers=key))["missing"] == ["1", "99", "5"]

    for path in ("/fields/city", "/facts?id=0&id=1"):
        text = str(ok(board.get(path, headers=key)))
        assert "Leeds" in text and "York" not in text

    clusters = ok(board.get("/clusters", headers=key))["items"]
    assert sum(cluster["size"] for cluster in clusters) == len(LEEDS)
    for cluster in clusters:
        typical = ok(board.get(f"/clusters/{cluster['id']}", headers=key))["typical_documents"]
        assert {ad["id"] for ad in typical} <= LEEDS


def test_a_fixed_filter_may_use_a_hidden_field_or_one_that_no_ad_has(board):
    cheap = key_for(board, "read", filter="margin<10")
    assert set(hit_ids(board.get("/similar/0?scope=all", headers=cheap))) <= set("123456789")
    assert (
        ok(board.get("/documents", headers=key_for(board, "read", filter="site=a")))["total"] == 0
    )


def test_a_bulk_delete_stays_within_the_filter(board):
    key = key_for(board, "write", filter="city=Leeds")
    assert ok(board.delete("/documents?filter=id=0|1", headers=key)) == {"deleted": 1}
    ok(board.get("/documents/1"))
    refusal(board.delete("/documents", headers=key), 422)


def test_histories_and_other_collections_stay_out_of_reach_also_through_a_profile(board):
    ok(board.post("/feedback", json={"user": "ann", "id": "0", "kind": "like"}))
    for options in ({"exclude_seen_by": "ann"}, {"seed_collection": "cvs"}):
        ok(board.get("/similar/0", params=options))
        refusal(board.get("/similar/0", params=options, headers=READ), 403)
        refusal(board.post("/similar", json={"like": ["0"], **options}, headers=READ), 403)
    both = key_for(board, "read", collections=["default", "cvs"])
    ok(board.get("/similar/0?seed_collection=cvs", headers=both))

    ok(board.patch("/settings", json={"profiles": {"all": {"fields": ["contact"]}}}))
    assert "hidden" not in board.get("/similar/0?profile=all", headers=READ).text.replace(
        "is hidden", ""
    )


def test_a_profile_narrows_and_orders_by_hidden_fields_and_shows_none(board):
    profile = {
        "filter": ["margin>=10", "absent!=1"],
        "boost": ["margin=12:100"],
        "distinct": "contact.email",
        "fields": "title,contact,margin",
        "summary": "margin,city",
        "include_expired": True,
        "min_score": 0,
    }
    ok(board.patch("/settings", json={"profiles": {"default": profile}}))
    for reply in (
        board.get("/similar/0?explain=true", headers=READ),
        board.post("/similar", json={"like": ["0"]}, headers=READ),
    ):
        ids = hit_ids(reply)
        assert ids[0] == "12" and min(map(int, ids)) >= 10
        assert set(ok(reply)["summary"]) == {"city"}
        assert not any(word in reply.text for word in ("margin", "absent", "contact", "hidden"))
    refusal(board.get("/similar/0?filter=margin>=10", headers=READ), 403)

    ok(board.patch("/settings", json={"profiles": {"default": {"include_expired": True}}}))
    assert "3" in hit_ids(board.get("/similar/0"))
    assert "3" not in hit_ids(board.get("/similar/0", headers=READ))
