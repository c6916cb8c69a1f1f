import pytest

from lookalike.errors import InvalidInput
from lookalike.evaluate.bench import Bench
from lookalike.evaluate.truths import Labels, NextViews
from lookalike.evaluate.tuning import tune
from tests.evaluate.boards import misleading_titles, shuffled, views_within_trade_and_city
from tests.support import ads


def test_misleading_titles_are_weighed_down():
    truth = Labels(misleading_titles(), "trade")
    fractions = []
    bench = Bench.fit(truth, {"prefer": "place"}, weights={"letters": 2, "place": 0.2})
    result = tune(bench, progress=lambda fraction, stage: fractions.append(fraction))
    assert result.better
    weights = {"terms": 1, "vector": 1} | result.weights
    assert max(weights["terms"], weights["vector"]) > weights["letters"] / 2
    assert result.weights["place"] == 0.2  # labels cannot tell what visitors prefer
    assert result.after.value - result.before.value == pytest.approx(result.gain.value, abs=1e-5)
    assert fractions == sorted(fractions)


def test_no_gain_is_claimed_on_shuffled_labels():
    result = tune(Bench.fit(Labels(shuffled(misleading_titles()), "trade")))
    assert not result.better
    assert result.gain.low <= 0


def test_feedback_teaches_a_preference_but_not_one_that_the_options_fix():
    documents = ads(240)
    truth = NextViews(documents, views_within_trade_and_city(documents))
    result = tune(Bench.fit(truth, weights={"place": 0}))
    assert result.better
    assert result.weights["place"] >= 0.5
    assert "place" not in tune(Bench.fit(truth, {"weights": {"place": 0}})).weights


def test_the_judges_come_later_or_from_other_companies():
    documents = [each | {"company": f"Firm {int(each['id']) % 40}"} for each in ads(240)]
    training, held_out = NextViews(documents, views_within_trade_and_city(documents)).split(150)
    assert (len(training), len(held_out)) == (150, 150)
    assert max(trial.at for trial in training) <= min(trial.at for trial in held_out)
    companies = [{trial.group for trial in half} for half in Labels(documents, "trade").split(999)]
    assert (len(companies[0] | companies[1]), companies[0] & companies[1]) == (40, set())


def test_a_handful_of_ads_is_too_little():
    with pytest.raises(InvalidInput, match="too little"):
        tune(Bench.fit(Labels(ads(9), "trade")))
