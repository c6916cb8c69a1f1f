"""What counts as the same work."""

import statistics

import orjson
import pytest

from lookalike import Recommender
from lookalike.documents import Change
from lookalike.search import queries
from lookalike.search.options import Options
from lookalike.search.plan import Context
from lookalike.search.ranking import search
from tests.generated import generated_ads
from tests.search.boards import CARE, board, ids, nurse
from tests.support import TRADES, ads, sample_ads


@pytest.fixture(scope="module")
def demo():
    return Recommender.fit(sample_ads())


def titles(hits):
    return [hit.fields["title"] for hit in hits]


@pytest.mark.parametrize(
    ("text", "word"),
    [("Head chef", "Chef"), ("acountant", "Accountant"), ("electricain", "Electric")],
)
def test_a_title_or_a_misspelt_word_finds_its_trade(demo, text, word):
    found = titles(demo.search(text, limit=3))
    assert len(found) == 3 and all(word in title for title in found)


def test_a_compound_finds_its_parts():
    names = ["Finanzbuchhalterin", "Lohnbuchhalter", "Krankenpfleger", "Lagerhelfer", "Koch"]
    recommender = Recommender.fit([{"id": name, "title": name} for name in names], language="de")
    assert sorted(ids(recommender.search("Buchhalter"))) == names[:2]


def test_a_board_without_the_trade_returns_nothing():
    driven = {"id": "near", "title": "Data Driven Analyst", "text": "Reports on sales and stock"}
    recommender = board(driven)
    assert recommender.search("HGV driver") == []
    assert ids(recommender.search("HGV driver", min_score=0))[0] == "near"


@pytest.mark.parametrize(
    ("search", "title"),
    [
        ("dentist", "Scientist"),
        ("Head farrier", "Head of Sales"),
        ("part time farrier", "Part Time Clerk"),
    ],
)
def test_an_ending_or_an_aside_in_common_is_no_match(search, title):
    recommender = board({"id": "near", "title": title, "text": "Reports on sales and stock"})
    assert recommender.search(search) == []
    assert ids(recommender.search(title))[0] == "near"


def test_a_word_that_only_a_text_has_is_found():
    recommender = board(nurse("a", "Give dialysis and care on a busy ward"), nurse("b"))
    assert ids(recommender.search("dialysis"))[0] == "a"


def test_similarity_is_the_same_whatever_the_options(demo):
    plain = {hit.id: hit.similarity for hit in demo.similar("1", min_score=0, limit=100)}
    for options in ({"prefer": "none"}, {"scope": "all"}, {"per_company": 1}, {"near": "Glasgow"}):
        hits = demo.similar("1", **options)
        assert [hit.similarity for hit in hits] == [plain[hit.id] for hit in hits]
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_similarity_does_not_jump_with_the_size_of_the_collection():
    documents = generated_ads(520)

    def median_top(count):
        recommender = Recommender.fit(documents[:count])
        options = {"prefer": "none", "min_score": 0, "limit": 1}
        found = (recommender.similar(ad["id"], **options) for ad in documents[:200])
        return statistics.median(hits[0].similarity for hits in found)

    assert median_top(520) == pytest.approx(median_top(499), abs=0.03)


def test_a_clearly_better_hit_comes_in_from_another_cluster():
    def warehouse(key, trade):
        text = f"{TRADES[trade]} {TRADES[trade]}"
        return {"id": key, "title": "Warehouse Supervisor", "text": text}

    documents = [*ads(300), warehouse("seed", "developer"), warehouse("twin", "accountant")]
    recommender = Recommender.fit(documents, k=3)
    assert recommender.cluster_of("seed") != recommender.cluster_of("twin")
    options = {"limit": 100, "per_company": 0}
    auto = recommender.similar("seed", **options, filter="title~supervisor")
    assert ids(auto) == ["twin"] and auto.widened
    assert "twin" not in ids(recommender.similar("seed", **options, scope="cluster"))


@pytest.mark.parametrize(
    "synonyms", [[["RN", "registered nurse"]], ["rn, Registered Nurse"], {"RN": "registered nurse"}]
)
def test_synonyms(synonyms):
    documents = [{"id": "short", "title": "RN"}, {"id": "long", "title": "Registered Nurses"}]
    assert board(*documents).similar("short") == []
    (hit,) = board(*documents, synonyms=synonyms).similar("short")
    assert hit.id == "long" and hit.similarity > 0.8


def test_text_fields_count_only_when_named():
    documents = [nurse("a", skills=["cuda", "triage"]), nurse("b", skills=["excel"])]
    assert board(*documents).search("cuda") == []
    assert ids(board(*documents, text_fields={"skills": 1}).search("cuda"))[0] == "a"


def test_new_words_count_before_a_fit_and_after_one_that_keeps_the_space():
    recommender = Recommender.fit(ads(1200))
    texts = ["Shoe horses at our forge", "Trim hooves and shoe horses", "Forge shoes for horses"]
    farriers = [{"id": f"f{n}", "title": "Farrier", "text": text} for n, text in enumerate(texts)]
    index = recommender.index.extended([Change(ad["id"], orjson.dumps(ad)) for ad in farriers])
    query = queries.for_row(index, index.row_of("f0"), Options())
    assert sorted(ids(search(index, query, Options(), Context(), list))) == ["f1", "f2"]

    refitted = recommender.refit(farriers)
    assert refitted.index.model.space.weights is recommender.index.model.space.weights
    assert sorted(ids(refitted.similar("f0"))) == ["f1", "f2"]
    assert sorted(ids(refitted.search("farrier"))) == ["f0", "f1", "f2"]


def test_lists_change_only_where_a_new_ad_enters_them():
    documents = generated_ads(2020)
    before = Recommender.fit(documents[:2000])
    after = before.refit(documents[2000:])
    seeds = [ad["id"] for ad in documents[:200]]
    old = [set(ids(before.similar(seed))) for seed in seeds]
    lost = sum(
        len(hits - set(ids(after.similar(seed)))) for seed, hits in zip(seeds, old, strict=True)
    )
    assert lost / sum(map(len, old)) < 0.03


def test_each_ad_is_read_in_its_own_language():
    ending = "para que el equipo de la empresa pueda trabajar con los clientes en una de las sedes"
    spanish = [
        {"id": "chef", "title": "Cocinero", "text": f"Preparar platos y salsas {ending}"},
        {
            "id": "chefs",
            "title": "Cocineros",
            "text": "Buscamos una persona que prepare un plato y una salsa cada día en la cocina",
        },
        {
            "id": "data",
            "title": "Ingeniero de datos",
            "text": "Se necesita una persona para que los datos y los informes estén en la nube",
        },
    ]
    recommender = Recommender.fit([*sample_ads(), *spanish])
    assert recommender.index.model.space.analyser.language == "en"
    assert recommender.facts("chef")["language"] == "es"
    assert ids(recommender.similar("chef")) == ["chefs"]


@pytest.mark.parametrize(
    "typed", ["nurce", "nusre", "nurses", "Nurse jobs in Leeds", "nurse Leeds"]
)
def test_a_slip_an_inflection_or_a_place_costs_a_search_nothing(demo, typed):
    plain = {hit.id: hit.similarity for hit in demo.search("nurse", limit=100)}
    hits = demo.search(typed, limit=3)
    assert len(hits) == 3 and all(hit.similarity == plain[hit.id] for hit in hits)
    assert (hits[0].distance_km is not None and hits[0].distance_km < 2) == ("Leeds" in typed)


@pytest.mark.parametrize("typed", ["waiter", "baker", "senior farrier"])
def test_another_trade_is_no_slip_and_a_rank_alone_no_match(typed):
    titles = ["Writer", "Banker", "Senior Finance Officer"]
    others = [{"id": title, "title": title, "text": "Office work in a team"} for title in titles]
    assert Recommender.fit([*sample_ads(), *others]).search(typed) == []


def test_among_a_handful_a_few_shared_words_make_a_hit():
    pairs = [
        ("Accountant", "Month end, ledgers, VAT returns"),
        ("Bookkeeper", "Ledgers, invoices and VAT"),
        ("Nurse", "Ward care"),
    ]
    documents = [{"id": title, "title": title, "text": text} for title, text in pairs]
    assert ids(Recommender.fit(documents).similar("Accountant")) == ["Bookkeeper"]


@pytest.mark.parametrize("shift", ["Night", "Overnight", "Evening", "Weekend"])
def test_a_shift_does_not_outweigh_the_work(shift):
    wards = [nurse(f"n{number}", f"{CARE} Ward {number}.") for number in range(30)]
    guard = {"id": "guard", "title": f"{shift} Guard", "text": "Patrol the site and watch cameras."}
    assert ids(board(*wards, guard).search(f"{shift} nurse"))[0].startswith("n")
