"""Group analyses on planted markets."""

import operator
import random

import pytest

from lookalike.analyses.groups import measures, selection
from lookalike.analyses.groups.analysis import analyse
from lookalike.analyses.groups.options import GroupOptions
from lookalike.engine.settings import Settings
from lookalike.errors import InvalidInput
from lookalike.services import analyses
from tests.support import TRADES, ads, needs_shared

MARKETS = {
    "nurse": ["Ash", "Elm", "Fir"],
    "chef": ["Oak", "Yew", "Box"],
    "driver": ["Bay", "Fig", "Ivy"],
}
PLANTED = sorted(sorted(cities) for cities in MARKETS.values())


def market(posts=30, **fields):
    """Nine cities, three to a trade."""
    cities = [(trade, city) for trade, names in MARKETS.items() for city in names]
    return [
        ad | {"city": city, **fields}
        for number, (trade, city) in enumerate(cities)
        for ad in ads(posts, [trade], start=number * posts)
    ]


def run(documents, call=operator.call, **options):
    by_id = {document["id"]: document for document in documents}
    options = GroupOptions(**{"runs": 3, **options})
    return analyse(
        documents, lambda ids: [by_id[key] for key in ids], options, Settings(), call=call
    )


def by_name(analysis):
    return {group.name: group for group in analysis.groups}


def posts(city, *fields):
    return [
        {"id": f"{city}{number}", "title": "Flat", "city": city, **each}
        for number, each in enumerate(fields)
    ]


def test_planted_markets_are_found_by_every_method():
    found = run(market())
    assert (found.k, found.knee) == (3, 3)
    assert sorted(cluster.groups for cluster in found.clusters) == PLANTED
    assert sorted(found.pseudo_clusters) == PLANTED
    assert found.mean_shift.found_clusters
    assert PLANTED in [sorted(shift.clusters) for shift in found.mean_shift.runs]
    ash = by_name(found)["Ash"]
    assert {other.name for other in ash.similar[:2]} == {"Elm", "Fir"}
    assert "nurse" in ash.words
    assert found.notes == []


@pytest.mark.parametrize("scaling", ["blocks", "max"])
def test_topics_find_the_markets_too(scaling):
    found = run(market(), text="topics", topics=3, scaling=scaling, blocks=["text"], k=3)
    assert sorted(cluster.groups for cluster in found.clusters) == PLANTED
    assert sum(found.groups[0].features.values()) == pytest.approx(1, abs=1e-3)


def test_the_order_of_the_documents_plays_no_part():
    documents = market()
    assert run(documents, seed=3) == run(random.Random(0).sample(documents, len(documents)), seed=3)


def test_features_worked_by_hand():
    documents = [
        *posts(
            "A",
            {"text": "<p>abcd</p>", "category": "let", "price": 100, "images": 3},
            {"text": "ab", "category": "Let", "price": 200},
            {"category": "let", "price": 0},
            {"text": "abcdef", "category": "sale", "images": 1},
        ),
        *posts("B", {"category": "let", "price": 300}),
        *posts("C", {"category": "sale", "price": 9}),
    ]
    groups = by_name(run(documents, min_documents=1))
    # Every title is as long, and only C prices its sales: neither is a feature.
    assert groups["A"].features == {
        "text_length": 3,
        "images": 1,
        "share:let": 0.75,
        "share:sale": 0.25,
        "no_price:let": 0.3333,
        "price:let": 150,
        "no_price:sale": 1,
    }
    assert "price:let" not in groups["C"].features


@pytest.mark.parametrize("absurd", [1e6, 1e300, 0.01])
def test_an_absurd_price_is_ignored_but_a_dear_city_stays_dear(absurd):
    documents = [
        post
        for city, price in {"A": 900, "B": 1000, "C": 50_000}.items()
        for post in posts(city, *[{"price": price}] * 10)
    ]
    documents[0]["price"] = absurd
    groups = by_name(run(documents))
    assert [groups[city].features["price:(other)"] for city in "ABC"] == [900, 1000, 50_000]
    assert groups["A"].similar[0].name == "B"
    assert groups["C"].traits[0].description == "high price (50,000 against 17,300)"


@pytest.mark.parametrize(
    ("name", "written"), [("Leeds", "LEEDS"), ("newyork", "New York"), ("Austin, TX", "Austin")]
)
def test_naming_the_city_changes_nothing(name, written):
    documents = [post | {"city": name} if post["city"] == "Ash" else post for post in market()]
    named = [
        post | {"text": f"{post['text']} {written}"} if post["city"] == name else post
        for post in documents
    ]
    assert run(named, blocks=["text"]) == run(documents, blocks=["text"])


def test_a_region_is_not_described_by_its_cities():
    documents = [post | {"region": post["trade"][::-1]} for post in market()]
    named = [post | {"text": f"{post['text']} {post['city']}"} for post in documents]
    assert run(named, by="region", blocks=["text"]) == run(documents, by="region", blocks=["text"])


def test_a_state_does_not_make_its_cities_alike():
    documents = [
        ad | {"city": f"City{number % 12}"} for number, ad in enumerate(ads(240, ["chef"]))
    ]
    texan = ("City0", "City1")
    documents = [
        ad | {"text": ad["text"] + " Texas barbecue" * (ad["city"] in texan)} for ad in documents
    ]
    words = by_name(run(documents))["City0"].words
    assert "barbecue" in words
    assert "texas" not in words


def test_a_block_of_mere_noise_counts_for_little():
    def farthest(blocks):
        return max(group.similar[-1].distance for group in run(market(), blocks=blocks).groups)

    assert farthest(["categories"]) < farthest(["text"]) / 5  # the prices are random


def test_only_the_newest_posts_count():
    # The first is the earlier moment, though it sorts later as text.
    dated = [
        {"posted_at": "2026-01-02T01:00:00+09:00", "images": 50},
        {"posted_at": "2026-01-01T20:00:00Z", "images": 7},
        {"images": 90},
    ]
    documents = [*posts("A", *dated), *posts("B", {}), *posts("C", {})]
    group = by_name(run(documents, min_documents=1, max_documents=1))["A"]
    assert (group.documents, group.total_documents, group.features["images"]) == (1, 3, 7)


def test_pay_is_compared_by_the_year_and_within_its_currency():
    documents = [
        *posts("A", {"salary": "£20 an hour"}, {"salary": "£50,000 a year"}, {"salary": "€90,000"}),
        *posts("B", {"salary": "£3,000 a month", "price": 3000}, {}),
        *posts("C", {"salary": "€60,000 a year"}),
    ]
    found = run(documents, min_documents=1, blocks=["categories"])
    pay = {
        group.name: {name: value for name, value in group.features.items() if "pay" in name}
        for group in found.groups
    }
    assert pay == {
        "A": {"pay:(other):GBP": (20 * 2080 + 50_000) / 2, "pay:(other):EUR": 90_000},
        "B": {"pay:(other):GBP": 36_000},
        "C": {"pay:(other):EUR": 60_000},
    }
    assert "yearly pay in GBP; yearly pay in EUR" in found.notes[0]


def test_a_price_keeps_its_currency_and_period():
    def priced(price):
        return [
            {"price": price, "currency": "USD"},
            {"price": 2 * price, "currency": "CAD"},
            {"price": 3 * price, "currency": "USD", "salary_period": "month"},
        ]

    documents = [*posts("A", *priced(100)), *posts("B", *priced(110)), *posts("C", *priced(120))]
    assert by_name(run(documents, min_documents=1))["A"].features == {
        "price:(other):USD": 100,
        "price:(other):CAD": 200,
        "price:(other):USD:month": 300,
    }


@pytest.mark.parametrize("as_sent", [str, lambda name: {"id": 7, "name": name}])
def test_companies_are_alike_by_their_work_and_not_by_their_length(as_sent):
    wordy = {"Ash", "Oak", "Bay"}
    documents = [
        ad
        | {
            "company": as_sent(ad["city"]),
            "text": ad["text"] + " the" * 500 * (ad["city"] in wordy),
        }
        for ad in market()
    ]
    found = run(documents, by="company")
    assert sorted(cluster.groups for cluster in found.clusters) == PLANTED
    assert "shape" not in found.blocks
    assert "house style" in found.notes[0]
    assert "text_length" in run(documents, by="company", blocks=["shape"]).groups[0].features


def test_a_neighbour_comes_with_its_reason():
    dear = [ad | {"price": 900 if ad["trade"] == "chef" else 300} for ad in market()]
    oak = by_name(run(dear, blocks=["categories", "text"]))["Oak"]
    nearest, farthest = oak.similar[0], oak.similar[-1]
    assert nearest.shared_traits == ["high price"]
    assert len(nearest.shared_words) == 5
    assert set(nearest.shared_words) <= {"chef", *TRADES["chef"].split()}
    assert nearest.reason.startswith("Both have high price, and often say ")
    assert farthest.shared_traits == []
    assert not set(farthest.shared_words) & set(TRADES["chef"].split())


def test_cities_that_shade_into_each_other_get_more_than_two_clusters():
    chance = random.Random(0)
    documents = []
    for city in range(49):
        trades = chance.choices(list(TRADES), k=12)
        documents += [ad | {"city": f"C{city}"} for ad in ads(24, trades, start=24 * city)]
    found = run(documents, blocks=["text"], runs=1)
    assert found.knee is None
    assert 5 <= found.k <= 15


def test_each_ad_is_read_in_its_own_language():
    german = "Wir suchen für unsere Küche einen Koch und eine Köchin mit der nötigen Erfahrung."
    documents = [*market(), *posts("Ulm", *[{"text": german}] * 10)]
    words = by_name(run(documents))["Ulm"].words
    assert "suchen" in words
    assert not {"wir", "für", "und", "der", "eine", "einen", "mit"} & set(words)


def test_chance_moves_no_city():
    chance = random.Random(0)
    documents = [
        ad | {"city": f"C{chance.randrange(8)}", "posted_at": f"2026-0{chance.randint(1, 6)}-01"}
        for ad in ads(900, tuple(TRADES))
    ]
    found = run(documents, period="month", k=3)
    assert any(len({stay.cluster for stay in group.periods}) > 1 for group in found.groups)
    assert found.moves == []


def test_small_and_surplus_groups_are_listed():
    found = run([*market(), *posts("Tiny", {}, {})], max_groups=8)
    assert [(each.name, each.documents, each.reason) for each in found.left_out] == [
        ("Yew", 30, "max_groups"),
        ("Tiny", 2, "min_documents"),
    ]


def test_many_groups_share_a_budget_of_posts(monkeypatch):
    monkeypatch.setattr(selection, "MOST_DOCUMENTS", 100)
    found = run(market())
    assert {group.documents for group in found.groups} == {11}
    assert "newest 11 documents" in found.notes[0]


def test_values_are_read_as_filters_read_them():
    values = [
        "Leeds",
        " leeds",
        "Leeds",
        ["York", "york", "Hull"],
        7,
        "7",
        True,
        None,
        "",
        {"a": 1},
    ]
    documents = [
        {"id": str(number), "place": {"name": value}} for number, value in enumerate(values)
    ]
    chosen = selection.select(documents, GroupOptions(by="place.name", min_documents=1))
    assert dict(zip(map(str.lower, chosen.names), chosen.totals, strict=True)) == {
        "leeds": 3,
        "7": 2,
        "hull": 1,
        "york": 1,
        "true": 1,
    }
    assert chosen.names[0] == "Leeds"


def test_a_city_that_changes_trade_moves():
    later = [
        post
        | {
            "id": f"later{post['id']}",
            "city": {"Ash": "Oak", "Oak": "Ash"}.get(post["city"], post["city"]),
        }
        for post in market(15, posted_at="2026-04-30")
    ]
    found = run([*market(60, posted_at="2026-03-01"), *later], period="month", k=3)
    groups = by_name(found)
    assert [(stay.period, stay.documents) for stay in groups["Elm"].periods] == [
        ("2026-03", 60),
        ("2026-04", 15),
    ]
    assert [
        (move.name, move.period, move.from_cluster, move.to_cluster) for move in found.moves
    ] == [
        ("Ash", "2026-04", groups["Elm"].cluster, groups["Yew"].cluster),
        ("Oak", "2026-04", groups["Yew"].cluster, groups["Elm"].cluster),
    ]


def test_periods_without_dates_are_noted():
    assert "posted_at" in run(market(), period="week").notes[0]


def test_labels_and_numbers_are_predicted_from_the_block_that_holds_them():
    blocks = ["categories", "text"]
    labels = {city.upper(): trade for trade, cities in MARKETS.items() for city in cities}
    found = run(market(), blocks=blocks, targets=labels | {"Atlantis": "chef"})
    assert (found.prediction.metric, found.prediction.groups, found.prediction.score) == (
        "accuracy",
        9,
        1,
    )
    assert found.prediction.baseline < 0.4
    assert "'Atlantis'" in found.notes[0]

    numbers = run(
        market(), blocks=blocks, targets={city: len(trade) for city, trade in labels.items()}
    ).prediction
    costs = {each.block: each.cost for each in numbers.without}
    assert numbers.score < numbers.baseline / 5
    assert costs["text"] > numbers.baseline / 2 > costs["categories"]


def test_equal_groups_make_fewer_clusters_than_asked():
    documents = [
        post for city in "ABCD" for post in posts(city, *[{"images": 5 * (city == "A")}] * 10)
    ]
    found = run(documents, k=3)
    assert [cluster.groups for cluster in found.clusters] == [["B", "C", "D"], ["A"]]
    assert "only 2 distinct profiles" in " ".join(found.notes)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"by": "town"}, "no document has a value in the field 'town'"),
        ({"by": "company"}, "makes 270, of which 0 .* lower min_documents"),
        ({"by": "kind"}, "at least three"),
        ({"k": 10}, "k=10 needs as many"),
    ],
)
def test_what_cannot_be_analysed_is_refused(options, cause):
    for attempt in (selection.check_groups, selection.select):
        with pytest.raises(InvalidInput, match=cause):
            attempt(market(kind="job"), GroupOptions(**options))


def test_groups_that_do_not_differ_are_refused():
    with pytest.raises(InvalidInput, match="do not differ"):
        run([post for city in "ABC" for post in posts(city, *[{}] * 10)])


@needs_shared
def test_category_shares_alone_find_a_real_citys_other_half():
    from benchmarks import data, groups

    assert (
        groups.twin_share(data.documents("craigslist-headings"), 0, blocks=["categories"], runs=1)[
            0
        ]
        >= 0.95
    )


def test_reading_in_several_processes_changes_nothing(monkeypatch):
    monkeypatch.setattr(measures, "_BATCH", 40)
    monkeypatch.setattr(analyses, "cpu_count", lambda: 3)
    documents = market()
    with analyses.spreading(10**6) as call:
        shared = run(documents, call)
    assert shared == run(documents)
