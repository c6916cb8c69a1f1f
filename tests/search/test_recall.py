"""The approximate search, on a board far larger than its pool, against a reference of its own."""

import random
from collections import Counter
from dataclasses import replace

import orjson
import pytest

from lookalike import Recommender
from lookalike.documents import Change
from lookalike.engine.params import Candidates, Params
from lookalike.search import queries
from lookalike.search.options import Options
from lookalike.search.plan import Context
from lookalike.search.ranking import search
from tests.generated import generated_ads
from tests.search import reference
from tests.search.boards import ids

PLAIN = {"scope": "all", "collapse": False, "per_company": 0}
# As small a part of this board as the defaults look at of 50,000 ads.
NARROW = Candidates(
    cell_rows=50,
    scanned_rows=700,
    postings=1200,
    posted_rows=150,
    shortlist=300,
    pool=100,
    trusted=32,
)


@pytest.fixture(scope="module")
def documents():
    return generated_ads(6000)


@pytest.fixture(scope="module")
def recommender(documents):
    return Recommender.fit(documents, replace(Params(), candidates=NARROW), language="en")


@pytest.fixture(scope="module")
def seeds(documents):
    """Some of common trades, and some of rare ones."""
    sizes = Counter(ad["trade"] for ad in documents)
    return documents[:15] + [ad for ad in documents if sizes[ad["trade"]] < 15][:15]


@pytest.fixture(scope="module")
def similarities(recommender, documents, seeds):
    encoded = reference.Encoded(recommender.index.model.space, documents)
    return {seed["id"]: encoded.similarities(seed["id"]) for seed in seeds}


def nearness(seed, ad):
    km = reference.kilometres((seed["lat"], seed["lon"]), (ad["lat"], ad["lon"]))
    return 0.4 + 0.6 / (1 + (km / 30) ** 2)


@pytest.mark.parametrize(
    ("options", "factor"),
    [
        ({"prefer": "none"}, lambda seed, ad: 1),
        ({"prefer": "place", "weights": "place:0.6,distance_km:30"}, nearness),
        ({"prefer": "none", "boost": "sponsored=true:2"}, lambda seed, ad: 1 + ad["sponsored"]),
        ({"prefer": "none", "filter": "lat>55"}, lambda seed, ad: ad["lat"] > 55),
    ],
    ids=["likeness", "place", "boost", "filter"],
)
def test_nearly_every_best_hit_is_found_with_its_right_score(
    recommender, documents, seeds, similarities, options, factor
):
    by_id = {ad["id"]: ad for ad in documents}
    found = wanted = 0
    for seed in seeds:
        related = {key: value for key, value in similarities[seed["id"]].items() if value >= 0.25}
        scores = {key: value * factor(seed, by_id[key]) for key, value in related.items()}
        best = sorted(filter(scores.get, scores), key=scores.get, reverse=True)[:10]
        hits = recommender.similar(seed["id"], min_score=0.25, **PLAIN, **options)
        for hit in hits:
            assert hit.similarity == pytest.approx(related[hit.id], abs=2e-3)
            assert hit.score == pytest.approx(scores[hit.id], abs=0.01)
        found += len(set(best) & set(ids(hits)))
        wanted += len(best)
    assert wanted > 100 and found / wanted >= 0.95


def test_hits_are_of_the_seeds_own_trade(recommender, seeds):
    for group in (seeds[:15], seeds[15:]):
        options = {"fields": "trade", "limit": 3, "prefer": "none"}
        hits = [(seed, hit) for seed in group for hit in recommender.similar(seed["id"], **options)]
        assert sum(hit.fields["trade"] == seed["trade"] for seed, hit in hits) >= 0.95 * len(hits)


def test_deep_pages_have_neither_gaps_nor_repeats(recommender, documents):
    commonest = Counter(ad["trade"] for ad in documents).most_common(1)[0][0]
    seed = next(ad["id"] for ad in documents if ad["trade"] == commonest)
    long = [hit for at in (0, 100, 200) for hit in recommender.similar(seed, limit=100, offset=at)]
    short = [
        hit for at in range(0, 300, 25) for hit in recommender.similar(seed, limit=25, offset=at)
    ]
    assert ids(short) == ids(long) and len(set(ids(long))) == 300
    assert [hit.score for hit in long] == sorted((hit.score for hit in long), reverse=True)


def test_ads_placed_since_the_fit_compete_as_fitted_ones_do(recommender, documents, seeds):
    rewritten = documents[::5]
    changes = [Change(ad["id"], orjson.dumps(ad), 0, None) for ad in rewritten]
    index = recommender.index.extended(changes[:1000]).extended(changes[1000:])
    assert len(index.parts) == 3
    options, found, wanted = Options(prefer=["none"], **PLAIN), 0, 0
    for seed in seeds:
        query = queries.for_row(index, index.row_of(seed["id"]), options)
        hits = ids(search(index, query, options, Context(), list))
        fitted = ids(recommender.similar(seed["id"], prefer="none", **PLAIN))
        found += len(set(hits) & set(fitted))
        wanted += len(fitted)
    assert found / wanted >= 0.95


def test_unrelated_ads_nearby_do_not_crowd_out_the_same_work_far_away():
    chance = random.Random(0)
    words = ["".join(chance.choices("bcdfgklmnprstaeiou", k=7)) for _ in range(400)]
    titles = [" ".join(["Harbour", *chance.sample(words, 6)]) for _ in range(1500)]
    near = [{"id": f"n{n}", "title": title, "city": "Leeds"} for n, title in enumerate(titles)]
    far = [{"id": f"f{n}", "title": "Harbour pilot", "city": "Sydney"} for n in range(3)]
    recommender = Recommender.fit([*near, *far], replace(Params(), candidates=NARROW))
    options = {"near": "Leeds", "weights": "place:0.99", "collapse": False}
    hits = recommender.similar("f0", min_score=0.2, **options)
    assert ids(hits)[-2:] == ["f1", "f2"] and hits[-1].score < hits[-1].similarity / 10


def test_a_filter_that_only_later_ads_pass_finds_them_all(recommender, documents):
    later = [ad | {"id": f"later{ad['id']}", "batch": "later"} for ad in documents[:250]]
    index = recommender.index.extended([Change(ad["id"], orjson.dumps(ad)) for ad in later])
    options = Options(filter=["batch=later"], min_score=0.05, limit=100, prefer=["none"], **PLAIN)
    encoded = reference.Encoded(index.model.space, [*documents[300:320], *later])
    for seed in documents[300:320]:
        query = queries.for_row(index, index.row_of(seed["id"]), options)
        hits = ids(search(index, query, options, Context(), list))
        related = encoded.similarities(seed["id"]).items()
        wanted = [key for key, value in related if key.startswith("later") and value > 0.052]
        assert len(hits) == 100 or set(wanted) <= set(hits)
