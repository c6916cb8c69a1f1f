"""Planted patterns that the model must find or ignore, and its quality on real ads."""

import random
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from benchmarks import data, quality
from lookalike import Recommender
from lookalike.engine import kmeans
from lookalike.engine.analyser import Analyser
from lookalike.engine.arrays import unit_rows
from lookalike.engine.corpus import Corpus
from lookalike.engine.employers import Sample
from lookalike.engine.params import Employers
from lookalike.text.tokens import KIND_BITS, TITLE
from tests.support import TRADES, ads, needs_shared, sample_ads

SIX_TRADES = tuple(TRADES)
NOTICE = " ".join(f"clause{number} clause{number}" for number in range(60))


def clusters(documents, **settings):
    """Each cluster's description and documents."""
    recommender = Recommender.fit(documents, **settings)
    members = defaultdict(list)
    for document in documents:
        members[recommender.cluster_of(document["id"])].append(document)
    return [(recommender.clusters[cluster], found) for cluster, found in members.items()]


def trades_by_cluster(documents, field="trade", **settings):
    return sorted(
        sorted({ad[field] for ad in found}) for _, found in clusters(documents, **settings)
    )


def one_each(trades):
    return sorted([trade] for trade in trades)


def words_of(description):
    return {word for term in description["top_terms"] for word in term["term"].split()}


@pytest.mark.parametrize(
    ("count", "trades"), [(6, 3), (12, 3), (8, 2), (30, 3), (120, 3), (300, 6), (900, 6)]
)
def test_auto_k_finds_the_planted_trades(count, trades):
    assert trades_by_cluster(ads(count, SIX_TRADES[:trades])) == one_each(SIX_TRADES[:trades])


def test_twelve_written_ads_of_three_trades_make_three_clusters():
    by_trade, chance = defaultdict(list), random.Random(0)
    for ad in sample_ads():
        by_trade[ad["category"]].append(ad)
    results = []
    for _ in range(30):
        twelve = [
            ad
            for trade in chance.sample(list(by_trade), 3)
            for ad in chance.sample(by_trade[trade], 4)
        ]
        results.append([len(trades) for trades in trades_by_cluster(twelve, "category")])
    # Not every draw: four ads of "design and marketing" may well be two trades.
    assert sum(len(sizes) == 3 for sizes in results) >= 26
    assert results.count([1, 1, 1]) >= 24


def test_the_demo_has_a_well_named_cluster_for_each_trade():
    labels = {description["label"] for description, _ in clusters(sample_ads())}
    assert len(labels) == 10
    assert {"nurse", "chef", "driver", "teacher", "accountant", "electrician"} <= labels


def test_a_large_employers_boilerplate_makes_no_cluster():
    documents = ads(600, SIX_TRADES)
    for ad in documents[:120]:
        ad.update(company="Megacorp", text=f"{ad['text']} {NOTICE}")
    assert trades_by_cluster(documents, k=6) == one_each(SIX_TRADES)
    assert trades_by_cluster(documents, k=6, weighting="plain") != one_each(SIX_TRADES)


def test_boilerplate_is_a_large_employers_own_words_and_never_its_trades():
    documents = ads(300, SIX_TRADES)
    for ad in documents[:60]:
        ad.update(company="Megacorp", text=f"{ad['text']} {NOTICE}")
    for ad in documents[60::6]:
        ad["company"] = "Infirmary"
    for ad in documents[61:120:6]:
        ad["company"] = "Codeworks"
    sample = Sample.of(Corpus.of(documents, Analyser()), 300, Employers())
    rows = sample.words.matrix.astype(np.float32).sign()
    habits = sample.boilerplate(rows, sample.words.terms & KIND_BITS == TITLE, Employers())
    assert (habits != 0).sum(axis=1).tolist() == [60]


@pytest.mark.parametrize("companies", [1, 6])
def test_few_companies_keep_their_trades(companies):
    documents = [
        {**ad, "company": f"Firm {int(ad['id']) % companies}"} for ad in ads(600, SIX_TRADES)
    ]
    assert trades_by_cluster(documents) == one_each(SIX_TRADES)


def test_one_search_is_cut_by_focus_and_not_by_seniority():
    documents = ads(600)
    for number, ad in enumerate(documents):
        rank = ("Senior", "Junior", "Principal", "Associate")[number % 4]
        ad["title"] = f"{rank} Data Scientist"
    found = clusters(documents, k=3)
    assert sorted(sorted({ad["trade"] for ad in members}) for _, members in found) == one_each(
        SIX_TRADES[:3]
    )
    for description, members in found:
        assert not words_of(description) & {"senior", "junior", "principal", "associate"}
        role, focus = description["label"].removesuffix(")").split(" (")
        assert role == "data scientist"
        assert focus.split()[0] in TRADES[members[0]["trade"]].split()


@pytest.mark.parametrize("field", ["city", "location"])
def test_places_in_titles_make_neither_clusters_nor_labels(field):
    places = (
        "San Francisco Bay Area",
        "New York",
        "Greater London Docklands",
        "Berlin Mitte Germany",
    )
    documents = ads(600)
    for number, ad in enumerate(documents):
        ad.update(
            {"title": f"Vacancy | {places[number % 4]}", "city": None, field: places[number % 4]}
        )
    assert trades_by_cluster(documents, k=3) == one_each(SIX_TRADES[:3])
    for description, _ in clusters(documents, k=3):
        assert not words_of(description) & set(" ".join(places).lower().split())


def test_a_companys_name_is_no_label_but_its_trade_is():
    documents = ads(12)
    for ad in documents[::3]:
        ad.update(
            company="Zephyr Nursing", text=f"Zephyr Nursing calls. {ad['text']}. Join Zephyr!"
        )
    [description] = [
        about for about, members in clusters(documents) if members[0]["trade"] == "nurse"
    ]
    assert "nurse" in description["label"]
    assert "zephyr" not in words_of(description)


@pytest.mark.parametrize(
    ("language", "titles", "labels"),
    [
        (
            "en",
            ["Senior Site Reliability Engineers", "Porter"],
            {"site reliability engineers", "porter"},
        ),
        ("zh", ["高级数据挖掘工程师", "产品经理"], {"数据挖掘工程师", "产品经理"}),
    ],
)
def test_labels_are_whole_phrases_as_written(language, titles, labels):
    documents = [{"id": str(number), "title": titles[number % 2]} for number in range(8)]
    found = {description["label"] for description, _ in clusters(documents, language=language)}
    assert found == labels


def test_a_phrase_never_crosses_punctuation():
    documents = [
        {"id": str(number), "text": "Welding, plumbing; roofing. Tiling"} for number in range(3)
    ]
    [(description, _)] = clusters(documents)
    assert {term["term"] for term in description["top_terms"]} == {
        "welding",
        "plumbing",
        "roofing",
        "tiling",
    }


def test_labels_are_short_and_differ_even_within_one_trade():
    found = [description for description, _ in clusters(ads(200, ("nurse",)), k=8)]
    assert len({description["label"] for description in found}) == 8
    for description in found:
        weights = [term["weight"] for term in description["top_terms"]]
        assert len(description["label"]) <= 60
        assert weights[0] == 1 and weights == sorted(weights, reverse=True)


def test_spread_and_coherence_agree_with_a_count_of_the_pairs():
    chance = np.random.default_rng(0)
    companies = np.unique(chance.integers(12, size=40), return_inverse=True)[1]
    used = chance.random((40, 8)) < 0.4
    titles = unit_rows(used[:, :4] + 0.1 * chance.random((40, 4)))
    sample = Sample(None, companies, None)
    voices, matrix = sample.document_weights, sparse.csr_array(used.astype(np.float32))
    background = np.sum(np.average(titles, 0, voices) ** 2)
    spread, coherence = sample.spread(matrix), sample.coherence(matrix, sparse.csr_array(titles), 3)
    assert coherence[:4].min() > 0
    for word in range(8):
        pairs = list(combinations(np.flatnonzero(used[:, word]), 2))
        across = [(a, b) for a, b in pairs if companies[a] != companies[b]]
        alike = np.average(
            [titles[a] @ titles[b] for a, b in across], weights=voices[across].prod(axis=1)
        )
        count = len(set(companies[used[:, word]]))
        assert spread[word] == pytest.approx((2 * len(across) + 1) / (2 * len(pairs) + 1))
        assert coherence[word] == pytest.approx(
            max(alike - background, 0) * count / (count + 3), abs=1e-5
        )


def test_reposts_teach_once():
    documents = ads(10)
    copies = [{**documents[0], "id": f"copy {number}"} for number in range(20)]
    assert (
        len(Sample.of(Corpus.of(documents + copies, Analyser()), 100, Employers()).companies) == 10
    )


def test_kmeans_finds_small_clusters_beside_large_ones():
    chance = np.random.default_rng(0)
    truth = chance.permutation(np.repeat(np.arange(12), [200, 200, 200] + [50] * 9))
    points = unit_rows(np.eye(40)[truth] + 0.12 * chance.standard_normal((len(truth), 40))).astype(
        np.float32
    )
    found = kmeans.nearest(points, kmeans.find_centres(points, 12))
    assert len(set(found)) == len(set(zip(truth, found, strict=True))) == 12

    k, curve = kmeans.elbow(points, len(points))
    inertias = [inertia for _, inertia in curve]
    assert k == 12
    assert inertias == sorted(inertias, reverse=True)


def test_the_order_of_arrival_changes_nothing():
    documents = sample_ads()
    shuffled = random.Random(0).sample(documents, len(documents))
    assert Recommender.fit(documents).clusters == Recommender.fit(shuffled).clusters


@needs_shared
@pytest.mark.parametrize(
    ("name", "least_precision", "least_nmi"),
    [("afriwork", 0.54, 0.52), ("adzuna", 0.84, 0.63), ("chinese", 0.91, 0.70)],
)
def test_quality_on_labelled_ads(name, least_precision, least_nmi):
    documents, labels = data.labelled(name)
    k = len(set(labels.values()))
    precision, nmi, _ = quality.measure(
        quality.lookalike, documents, labels, data.LABELLED[name], k
    )
    assert precision >= least_precision
    assert nmi >= least_nmi


@needs_shared
@pytest.mark.parametrize("name", ["data-science-indeed", "data-science-glassdoor"])
def test_one_real_search_is_cut_by_focus(name):
    found = clusters(data.documents(name))
    labels = " ".join(description["label"] for description, _ in found)
    assert all(focus in labels for focus in ("machine learning", "data engineer", "analyst"))
    for description, members in found:
        company, count = Counter(ad["company"].lower() for ad in members).most_common(1)[0]
        assert count < 0.7 * len(members)
        assert company not in description["label"]
        assert not words_of(description) & {
            "senior",
            "sr",
            "director",
            "disability",
            "benefits",
            "401k",
        }
        assert sum("senior" in ad["title"].lower() for ad in members) < 0.6 * len(members)
