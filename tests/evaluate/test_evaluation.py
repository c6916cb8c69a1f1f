import pytest

from lookalike import Recommender
from lookalike.errors import InvalidInput
from lookalike.evaluate.bench import Bench
from lookalike.evaluate.evaluation import evaluate
from lookalike.evaluate.truths import Labels, NextViews, View, steps
from tests.evaluate.boards import shuffled, views_within_trade_and_city
from tests.support import ads


def by_label(documents, field="trade", options=None, **settings):
    return evaluate(Bench.fit(Labels(documents, field), options, **settings))


def test_a_planted_label_is_found_and_a_shuffled_one_is_not():
    result = by_label(ads(150))
    assert result.precision == 1
    assert result.baseline.precision > 0.95
    assert (result.seeds, result.worst, result.options) == (150, [], {"prefer": ["none"]})

    result = by_label(shuffled(ads(150)))
    assert result.interval[0] < 49 / 149 < result.interval[1]
    assert result.verdict.startswith("No clear difference")
    assert sum(hit.relevant for hit in result.worst[0].hits) <= 1


def test_the_lists_are_those_that_the_recommender_serves():
    truth = Labels(ads(300), "trade")
    recommender = Recommender.fit(truth.documents, weights={"letters": 3})
    options = {"prefer": "place", "filter": "price>30000", "boost": "city=York:2"}
    bench = Bench(truth, recommender, **options)
    for trial in truth.sample(30):
        served = recommender.similar(trial.seed, **options)
        assert bench.hits(trial, bench.weights) == [hit.id for hit in served]
        assert all(
            recommender.read([key])[0]["price"] > 30000 for key in bench.baseline_hits(trial)
        )


@pytest.mark.parametrize("field", ["kind", "job.kind", "title", "company", "city"])
def test_the_label_does_not_feed_the_likeness(field):
    """The label is random, so any precision above a third has come from the field itself."""
    places = {"nurse": "Leeds", "developer": "Paris", "accountant": "Boston"}
    documents = []
    for each in shuffled(ads(150)):
        label = places[each.pop("trade")]
        copies = {"location": label} if field == "city" else {}
        value = {"job": {"kind": label, "name": label}} if "." in field else {field: label}
        documents.append(each | value | copies)
    heavy = dict.fromkeys(("kind", "job", "company", "city", "location"), 10)
    result = by_label(documents, field, {"prefer": "place"}, text_fields=heavy)
    assert 0.25 < result.precision < 0.4
    assert 0.25 < result.baseline.precision < 0.4


@pytest.mark.parametrize(
    ("field", "options", "reason"),
    [
        ("trade", {"filter": "trade=nurse"}, "give the label away"),
        ("trade", {"boost": "trade=nurse:2"}, "give the label away"),
        ("trade", {"since": "1-1"}, "one request"),
        ("facts.level", {}, "own words"),
        ("text", {}, "cannot be the label"),
        ("sector", {}, "No ad has the field"),
        ("company", {}, "No two ads share"),
    ],
)
def test_what_cannot_be_measured_is_refused(field, options, reason):
    with pytest.raises(InvalidInput, match=reason):
        by_label(ads(12), field, options)


def test_the_seed_s_company_is_left_out_unless_it_is_the_only_one():
    documents = [each | {"company": f"Firm {int(each['id']) % 4}"} for each in ads(120)]
    bench = Bench.fit(Labels(documents, "trade"))
    for trial in bench.truth.sample(20):
        hits = bench.hits(trial, bench.weights) + bench.baseline_hits(trial)
        assert len(hits) == 20
        assert all(int(hit) % 4 != int(trial.seed) % 4 for hit in hits)
    assert by_label([each | {"company": "Acme"} for each in documents]).precision == 1


def test_lists_of_labels_match_on_any_and_ads_without_one_take_no_part():
    documents = [each | {"trade": [each["trade"].upper(), each["id"]]} for each in ads(60)]
    documents += [each | {"trade": None} for each in ads(30, start=60)]
    result = by_label(documents)
    assert (result.precision, result.documents) == (1, 60)
    assert "30 ads without trade" in result.notes[0]


def test_steps_run_forward_in_time_and_count_an_ad_once():
    views = [View("a", "3", 30), View("a", "1", 10), View("b", "9", 15), View("a", "2", 20)]
    pairs = steps([*views, View("a", "1", 25)])
    assert [(first.id, second.id) for first, second in pairs] == [("1", "2"), ("2", "3")]


def test_next_views_reward_the_preference_that_users_have():
    documents = ads(240)
    truth = NextViews(documents, views_within_trade_and_city(documents))
    near, anywhere = (evaluate(Bench.fit(truth, {"prefer": name})) for name in ("place", "none"))
    assert near.interval[0] > anywhere.interval[1]
    assert near.verdict.startswith("Lookalike is better")
    assert near.baseline.hit_rate == anywhere.baseline.hit_rate
    assert near.worst[0].wanted.id not in [hit.id for hit in near.worst[0].hits]


def test_a_view_is_judged_among_the_ads_of_its_time():
    then = [each | {"posted_at": "2020-01-01", "expires_at": "2020-03-01"} for each in ads(9)]
    later = [each | {"posted_at": "2021-01-01"} for each in ads(90, start=9)]
    february = 1_580_600_000
    truth = NextViews(then + later, [View("u", "0", february), View("u", "3", february + 1)])
    bench = Bench.fit(truth)
    for hits in (bench.hits(truth.trials[0], bench.weights), bench.baseline_hits(truth.trials[0])):
        assert "3" in hits
        assert max(map(int, hits)) < 9
