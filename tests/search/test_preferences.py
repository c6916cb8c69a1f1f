"""Place, level, age and boosts reorder related ads, and a board can steer the list."""

import pytest

from lookalike.errors import InvalidInput
from tests.search.boards import board, ids, nurse
from tests.support import ads

ALL = {"collapse": False}


@pytest.fixture(scope="module")
def towns():
    return board(
        nurse("seed", city="Leeds"),
        nurse("london", city="London"),
        nurse("york", city="York"),
        nurse("leeds", city="Leeds, West Yorkshire"),
        nurse("remote", city="London", remote=True),
        nurse("unknown"),
    )


def test_the_near_come_first_and_a_remote_ad_is_near(towns):
    hits = towns.similar("seed", **ALL)
    assert ids(hits) == ["leeds", "remote", "york", "unknown", "london"]
    distances = {hit.id: hit.distance_km for hit in hits}
    assert distances["leeds"] == 0 and distances["unknown"] is None
    assert distances["york"] == pytest.approx(35, abs=2)


def test_near_is_a_preference_alone_and_a_filter_with_a_radius(towns):
    assert ids(towns.similar("seed", near="London", **ALL))[:2] == ["london", "remote"]
    assert ids(towns.similar("seed", near="York", radius_km=5, **ALL)) == ["york"]
    assert ids(towns.similar("seed", radius_km=50, **ALL)) == ["leeds", "york"]
    assert "not known" in towns.similar("unknown", radius_km=5, **ALL).warnings[0]


def test_preferences_can_be_turned_off_and_are_neutral_where_ads_do_not_say(towns):
    for hits in (towns.similar("seed", prefer="none", **ALL), towns.similar("unknown", **ALL)):
        assert len(hits) == 5 and all(hit.score == hit.similarity for hit in hits)


def test_a_strength_and_the_distance_can_be_set(towns):
    def york(weights):
        hits = towns.similar("seed", filter="id=york", weights=weights, explain=True, **ALL)
        return hits[0].factors.get("place", 1)

    assert york("place:0") == 1
    assert york("distance_km:5") < york({"distance_km": 30}) < york("distance_km:300") < 1


def test_no_preference_or_boost_makes_a_hit_of_an_unrelated_ad():
    recommender = board(nurse("seed", city="Leeds"), nurse("far", city="Sydney"))
    assert ids(recommender.similar("seed", boost="trade=chef:1000", **ALL)) == ["far"]


def test_a_like_level_comes_first():
    titles = ["Junior Nurse", "Senior Nurse", "Trainee Nurse", "Nurse"]
    recommender = board(*(nurse(title, title=title) for title in titles))
    assert ids(recommender.similar("Junior Nurse"))[-1] == "Senior Nurse"


def test_of_twins_the_one_that_ranks_best_is_shown():
    twin = {"company": "Same"}
    recommender = board(
        nurse("seed", "Nursing of patients on a surgical ward", city="Leeds"),
        nurse("1", **twin, city="Leeds", posted_at="2026-06-01"),
        nurse("2", **twin, city="Leeds", posted_at="2026-12-01"),
        nurse("3", **twin, city="Bristol", posted_at="2026-12-01", sponsored=True),
    )
    assert ids(recommender.similar("seed")) == ["2"]
    assert ids(recommender.similar("seed", near="Bath")) == ["3"]
    assert ids(recommender.similar("seed", boost="sponsored=true:20")) == ["3"]


def test_the_score_is_the_similarity_times_the_factors():
    recommender = board(
        nurse("seed", title="Senior Nurse", city="Leeds"),
        nurse("a", title="Junior Nurse", city="York", posted_at="2026-01-01", paid=True),
        nurse("b", title="Nurse", city="Leeds", posted_at="2026-12-01"),
    )
    hits = recommender.similar("seed", boost=["paid=true:1.5", "city=York:0.5"], explain=True)
    (hit,) = (hit for hit in hits if hit.id == "a")
    assert hit.factors.keys() == {"place", "level", "fresh", "boost"}
    assert hit.factors["boost"] == 0.75
    product = hit.similarity
    for factor in hit.factors.values():
        product *= factor
    assert hit.score == pytest.approx(product, rel=0.01)


def test_any_words_exclusions_and_distinct(towns):
    def found(**options):
        return sorted(ids(towns.similar("seed", **ALL, **options)))

    assert found(any=["city=York", "remote=true"]) == ["remote", "york"]
    assert found(any="city=York,remote=true") == ["remote", "york"]
    assert found(filter="city=Leeds") == found(filter="city~yorkshire") == ["leeds"]
    assert found(filter="facts.remote=true") == ["remote"]
    assert len(found(distinct="title")) == 1 and len(found(distinct="title,city")) == 4
    assert found(exclude="york") == []  # the others are its reposts


def test_a_field_that_no_ad_has_yet_breaks_no_page(towns):
    usual = ids(towns.similar("seed", **ALL))
    boosted = towns.similar("seed", boost="sponsored=true:2", fields="title,logo", **ALL)
    assert ids(boosted) == usual and boosted[0].fields == {"title": "Nurse", "logo": None}
    assert ["'sponsored'" in boosted.warnings[0], "'logo'" in boosted.warnings[1]] == [True, True]
    assert towns.similar("seed", filter="sponsored=true", **ALL) == []
    assert ids(towns.similar("seed", filter="sponsored!=true", **ALL)) == usual


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"fields": "titel"}, "Did you mean 'title'"),
        ({"filter": "city=Leeds OR remote=true"}, "`any`"),
        ({"filter": "city=Leeds|remote=true"}, "`any`"),
        ({"summary": "facts.pay"}, "no single value"),
        ({"boost": "sponsored=true"}, "a colon and a factor"),
        ({"prefer": "nearby"}, "prefer"),
        ({"weights": "place:2"}, "weights.place"),
        ({"profile": "absent"}, "no profile"),
        ({"filter": "facts.levle=senior"}, "facts.level"),
    ],
)
def test_a_slip_is_named(towns, options, named):
    with pytest.raises(InvalidInput, match=named):
        towns.similar("seed", **options)


def test_profiles_give_way_to_the_requests_own_options():
    profiles = {"default": {"limit": 2}, "wide": {"limit": 4, "fields": "id"}}
    recommender = board(profiles=profiles)
    assert len(recommender.similar("1000")) == 2
    assert len(recommender.similar("1000", profile="wide")) == 4
    assert len(recommender.similar("1000", profile="wide", limit=10)) == 10
    with pytest.raises(InvalidInput, match=r"profiles\.bad: limit"):
        board(profiles={"bad": {"limit": 0}})


def test_pay_is_compared_by_the_year_and_never_across_currencies():
    salaries = ["£30 an hour", "£40,000 a year", "£5,000 a month", "$90,000 a year"]
    recommender = board(nurse("seed"), *(nurse(salary, salary=salary) for salary in salaries))
    rich = "facts.pay.yearly>=50000"
    hits = recommender.similar("seed", filter=rich, **ALL)
    assert sorted(ids(hits)) == ["£30 an hour", "£5,000 a month"] and "USD" in hits.warnings[0]
    dollars = recommender.similar("seed", filter=[rich, "facts.pay.currency=USD"], **ALL)
    assert ids(dollars) == ["$90,000 a year"] and not dollars.warnings

    summary = recommender.similar("seed", summary="facts.pay.yearly,title", **ALL).summary
    assert summary == {
        "facts.pay.yearly": {
            "count": 3,
            "p25": 50000,
            "median": 60000,
            "p75": 61200,
            "currency": "GBP",
        },
        "title": {"values": [{"value": "Nurse", "share": 1}]},
    }


def test_the_same_job_far_away_beats_another_job_nearby():
    dental = {"title": "Dental Nurse", "text": "Assist the dentist, sterilise and take x-rays"}
    recommender = board(
        {"id": "seed", "city": "Leeds", **dental},
        {"id": "far", "city": "Bristol", **dental},
        nurse("near", city="Leeds"),
        *ads(20, ("nurse",), start=2000),
    )
    assert ids(recommender.similar("seed", **ALL))[0] == "far"


def test_of_twins_of_one_day_the_later_is_shown():
    twins = [nurse(f"{hour}", posted_at=f"2026-12-01T{hour}:00") for hour in (10, 18)]
    assert ids(board(nurse("seed", "Patients on a ward"), *twins).similar("seed")) == ["18"]


def test_an_ad_in_two_cities_is_found_under_both():
    recommender = board(nurse("seed"), nurse("both", city="Leeds", cities=["Leeds", "York"]))
    assert ids(recommender.similar("seed", filter="city=York", **ALL)) == ["both"]
