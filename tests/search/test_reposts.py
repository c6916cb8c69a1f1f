import random

import pytest

from tests.search.boards import CARE, board, ids, nurse
from tests.support import hit_ids, ok


@pytest.mark.parametrize(
    "title",
    [
        "Sr. Claims Specialist",
        "Senior Claims Specialist (Repost)",
        "Senior Claims Specialist - Leeds",
        "Senior Claims Specialist - REF 48213",
        "Senior Claims Specialist #A-77",
        "Claims Specialist, Senior (JR0012345)",
    ],
)
def test_what_a_repost_adds_to_a_title_changes_nothing(title):
    first = nurse("a", title="Senior Claims Specialist", city="Leeds")
    assert board(first, first | {"id": "b", "title": title}).reposts("a") == ["b"]


@pytest.mark.parametrize(
    "titles",
    [("Junior Nurse", "Senior Nurse"), ("Nurse Band 5", "Nurse Band 6"), ("Nurse", "Porter")],
)
def test_different_jobs_with_the_same_text_are_no_reposts(titles):
    assert board(*(nurse(title, title=title) for title in titles)).reposts(titles[0]) == []


def test_ads_without_text_are_reposts_only_with_the_same_employer_and_city():
    def ad(key, company, city):
        return {"id": key, "title": "Financial analyst", "company": company, "city": city}

    recommender = board(
        ad("a", {"name": "Alder Bank"}, "Leeds"),
        ad("same", "ALDER BANK", "leeds"),
        ad("other employer", {"name": "Birch Foods"}, "Leeds"),
        ad("other city", "Alder Bank", "York"),
    )
    assert recommender.reposts("a") == ["same"]


def test_the_reposts_of_a_stored_ad_and_of_a_draft(api):
    old = nurse("old", expires_at="2001-01-01")
    ok(api.post("/documents", json=[nurse("a"), nurse("b"), old, nurse("c", "Visit schools")]))
    assert hit_ids(api.get("/documents/a/reposts")) == ["b"]
    assert hit_ids(api.get("/documents/a/reposts?include_expired=true")) == ["b", "old"]
    draft = {"title": "URGENT: Nurse", "description": CARE}
    assert hit_ids(api.post("/reposts", json=draft)) == ["a", "b"]
    assert hit_ids(api.post("/reposts", json=draft | {"id": "a"})) == ["b"]
    assert ok(api.get("/documents"))["total"] == 3


def test_a_company_that_floods_the_pool_does_not_hide_the_others():
    flood = [nurse(f"f{n}", f"{CARE} Unit {n}.", company="Big Trust") for n in range(1500)]
    others = [nurse(f"o{n}", "Visit patients at home and dress wounds.") for n in range(7)]
    hits = ids(board(*flood, *others).similar("f0", collapse=False))
    assert [key[0] for key in hits] == ["f"] * 3 + ["o"] * 7


def test_ties_go_to_the_newer_and_then_to_the_lesser_id():
    chance = random.Random(0)
    days = {f"{n:x}": chance.choice([None, 1, 2, 3]) for n in range(400)}
    tied = [nurse(key, posted_at=day and f"2024-01-0{day}") for key, day in days.items()]
    recommender = board(nurse("seed"), *tied)
    options = {"collapse": False, "prefer": "none", "limit": 100}
    pages = [recommender.similar("seed", offset=at, **options) for at in range(0, 400, 100)]
    expected = sorted(days, key=lambda key: (-(days[key] or 0), key))
    assert [key for page in pages for key in ids(page)] == expected
