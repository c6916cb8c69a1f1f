import numpy as np
import pytest

from lookalike.analyses.trends import are_thin, count_by_period, trend
from lookalike.documents import to_timestamp


def timeline(dates, interval, most):
    times = np.array([to_timestamp(date) for date in dates])
    now = to_timestamp("2027-01-10")
    return count_by_period(times, np.zeros(len(times), int), 1, interval, most, now)


def trend_of(counts, totals):
    return trend(np.array(counts), np.array(totals))


def test_weeks_start_on_monday_in_utc():
    found = timeline(["2027-01-03T23:59", "2027-01-04", "2027-01-03T23:00-02:00"], "week", 10)
    assert (found.periods, found.counts.tolist()) == (["2026-12-28", "2027-01-04"], [[1, 2]])


def test_a_stray_date_in_the_future_pushes_nothing_out_of_the_chart():
    found = timeline(["2026-01-05", "2026-11-05", *["2026-12-05"] * 20, "2030-12-05"], "month", 3)
    assert found.periods == ["2026-11-01", "2026-12-01"]
    assert (found.counts.tolist(), found.earlier, found.later) == ([[1, 20]], 1, 1)


def test_a_full_period_in_the_future_is_shown():
    found = timeline(["2026-12-05"] * 20 + ["2027-02-05"] * 20, "month", 3)
    assert (found.counts.tolist(), found.later) == ([[20, 0, 20]], 0)


def test_noise_is_not_a_trend():
    assert trend_of([1, 2, 3], [10, 10, 10]).direction == "steady"
    assert trend_of([100, 200, 300], [1000] * 3) == ("rising", pytest.approx(0.2))


@pytest.mark.parametrize("strays", [1, 4, 15])
def test_a_thin_period_makes_no_trend(strays):
    assert trend_of([strays, 0, 0, 22], [strays, 0, 0, 200]) == ("steady", 0)


def test_a_thin_period_neither_hides_a_trend_nor_stretches_it():
    assert trend_of([2, 0, 0, 20, 60], [2, 0, 0, 200, 200]) == ("rising", pytest.approx(0.2))


def test_a_few_ads_far_from_the_rest_have_no_leverage():
    assert trend_of([3, *[0] * 150, *[1] * 30], [5, *[0] * 150, *[10] * 30]).direction == "steady"


def test_thin_is_relative_within_bounds():
    assert are_thin(np.array([4, 5, 6])).tolist() == [True, False, False]
    assert are_thin(np.array([29, 30, 5000])).tolist() == [True, False, False]
