"""Labels name the roles in a cluster."""

import pytest

from benchmarks import data
from lookalike import Recommender
from tests.support import TRADES, ads, needs_shared

EXPIRED = {"expires_at": "2020-01-01"}


def titled(counts, trade="nurse", start=0):
    """Ads of one trade with so many of each title."""
    titles = [title for title, count in counts.items() for _ in range(count)]
    made = ads(len(titles), (trade,), start=start)
    return [ad | {"title": title} for ad, title in zip(made, titles, strict=True)]


def only_cluster(documents, **settings):
    [description] = Recommender.fit(documents, k=1, **settings).clusters.values()
    return description


def counts_of(description, size):
    return [(role["role"], round(role["share"] * size)) for role in description["roles"]]


def test_roles_are_counted_without_seniority_hours_and_place():
    titles = {"Senior Store Keeper": 4, "Store Keeper - Part Time": 4, "Cashier (Leeds)": 7}
    documents = [ad | {"city": "Leeds"} for ad in titled(titles | {"Chef de Partie": 5})]
    description = only_cluster(documents)
    assert counts_of(description, 20) == [
        ("store keeper", 8),
        ("cashier", 7),
        ("chef de partie", 5),
    ]
    assert description["label"] == "store keeper, cashier"


def test_a_cluster_of_several_trades_is_mixed_and_one_of_several_titles_is_not():
    trades = [ad | {"title": ad["trade"]} for ad in ads(90)]
    assert only_cluster(trades)["mixed"]
    synonyms = titled({"Nurse": 12, "RGN": 10, "Sister": 8})
    found = Recommender.fit(synonyms + ads(60, ("chef", "driver"), start=100), k=3)
    description = found.clusters[found.cluster_of("0")]
    assert (description["label"], description["mixed"]) == ("nurse, rgn", False)


def test_the_role_is_found_among_company_place_and_address():
    documents = ads(120)
    for number, ad in enumerate(documents):
        ad["company"] = f"Zorb{'abcdefghijkl'[number % 12]}{'mnopqrstuv'[number // 12]}"
        parts = [ad["company"], f"Senior {ad['trade']}", ad["city"], "Full-time", "Band 5"]
        ad["title"] = " | ".join([*parts, "https://example.org/careers"])
    found = Recommender.fit(documents, k=3).clusters.values()
    assert sorted(each["label"] for each in found) == ["accountant", "developer", "nurse"]


def test_a_role_that_never_stands_alone_is_found_at_the_end_of_titles():
    found = Recommender.fit(ads(90)).clusters.values()
    assert sorted(counts_of(each, 30) for each in found) == [
        [("accountant", 30)],
        [("developer", 30)],
        [("nurse", 30)],
    ]


def test_headlines_give_no_roles_and_the_texts_make_the_label():
    documents = [ad | {"title": f"Story{ad['id']}x breaks{ad['id']}x"} for ad in ads(90)]
    found = Recommender.fit(documents, k=3)
    description = found.clusters[found.cluster_of("0")]
    assert (description["roles"], description["mixed"]) == ([], False)
    assert set(description["label"].replace(",", "").split()) <= set(TRADES["nurse"].split())


def test_closed_ads_speak_only_for_a_cluster_that_has_no_others():
    drafts = [ad | EXPIRED for ad in titled({"Zanzibar": 30})]
    description = only_cluster(drafts + titled({"Nurse": 3}, start=100))
    assert "zanzibar" not in str(description)
    assert (description["label"], description["from_closed"]) == ("nurse", False)
    description = only_cluster(drafts)
    assert (description["label"], description["from_closed"]) == ("zanzibar", True)


def test_a_label_stays_through_a_close_race_but_not_when_it_is_beaten_or_gone():
    first = Recommender.fit(titled({"Midwife": 31, "Sister": 30}), k=1)
    close = first.refit(titled({"Sister": 2}, start=100))
    beaten = close.refit(titled({"Sister": 40}, start=200))
    gone = first.refit(deleted=range(31))
    labels = [each.clusters[0]["label"] for each in (first, close, beaten, gone)]
    assert labels == ["midwife", "midwife", "sister", "sister"]


@needs_shared
@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("afriwork", ["accountant", "cashier", "video editor", "receptionist", "teacher"]),
        ("adzuna", ["nurse", "sales", "engineer", "care assistant"]),
    ],
)
def test_real_labels_name_the_work_and_last_through_a_small_refit(name, roles):
    documents, _ = data.labelled(name)
    few = len(documents) // 50
    before = Recommender.fit(documents[few:])
    labels = {key: each["label"] for key, each in before.clusters.items()}
    assert all(role in " ".join(labels.values()) for role in roles)
    after = before.refit(documents[:few]).clusters
    changed = [(old, new) for key, old in labels.items() if (new := after[key]["label"]) != old]
    assert len(changed) <= 2
    assert all(set(old.split(", ")) & set(new.split(", ")) for old, new in changed)
