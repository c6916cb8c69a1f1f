from datetime import date, timedelta

import numpy as np
import pytest

from lookalike.evaluate.clicks import Count, report

START = date(2027, 1, 1)


def day_of(profile, day, lists, clicks):
    """`clicks` holds a count for each position."""
    return [
        Count(START + timedelta(day), profile, kind, position, events)
        for position, clicked in enumerate(clicks, 1)
        for kind, events in (("shown", lists), ("click", int(clicked)))
    ]


def reported(*days):
    return report([count for day in days for count in day], START, START + timedelta(30))


def bursts(chance, profile, days, rate):
    """A visitor who clicks at all opens all five hits."""
    return [day_of(profile, day, 500, [chance.binomial(500, rate)] * 5) for day in range(days)]


def test_totals_by_profile_day_and_position():
    (item,) = reported(day_of("a", 0, 100, [8, 2]), day_of("a", 1, 300, [20, 10])).items
    assert (item.lists, item.shown, item.clicks, item.applies) == (400, 800, 40, 0)
    assert (item.click_rate.value, item.clicks_per_list.value) == (0.05, 0.1)
    assert [(day.lists, day.clicks) for day in item.days] == [(100, 10), (300, 30)]
    assert [(each.position, each.click_rate.value) for each in item.positions] == [
        (1, 0.07),
        (2, 0.03),
    ]


def test_one_position_has_poisson_s_interval():
    rate = reported(day_of("a", 0, 100, [10])).items[0].clicks_per_list
    assert (rate.low, rate.high) == pytest.approx((0.04795, 0.1839), abs=1e-4)


@pytest.mark.parametrize("days", [1, 7, 14])
def test_bursts_of_clicks_raise_no_false_alarm(days):
    chance, alarms, held = np.random.default_rng(days), 0, 0
    for _ in range(400):
        result = reported(*bursts(chance, "a", days, 0.05), *bursts(chance, "b", days, 0.05))
        alarms += result.comparisons[0].better is not None
        held += result.items[0].clicks_per_list.low < 0.25 < result.items[0].clicks_per_list.high
    assert alarms / 400 <= 0.08
    assert held / 400 >= 0.92


@pytest.mark.parametrize("days", [2, 14])
def test_a_real_difference_is_found(days):
    chance = np.random.default_rng(0)
    result = reported(*bursts(chance, "a", days, 0.05), *bursts(chance, "b", days, 0.1))
    (comparison,) = result.comparisons
    assert comparison.better == "b"
    assert comparison.difference.low < -0.25 < comparison.difference.high < 0
    assert result.verdict.startswith("b gets more clicks than a")


def test_a_good_day_does_not_favour_the_profile_that_was_shown_most_on_it():
    result = reported(
        *(day_of("a", 0, 9000, [1800]), day_of("b", 0, 1000, [200])),
        *(day_of("a", 1, 1000, [50]), day_of("b", 1, 9000, [450])),
    )
    assert result.comparisons[0].difference.value == 0
    assert result.verdict.startswith("No clear difference in clicks between a and b")


def test_a_shorter_list_does_not_win_by_showing_less():
    result = reported(day_of("long", 0, 9000, [900, 450, 450]), day_of("short", 0, 9000, [900]))
    assert result.comparisons[0].better == "long"


@pytest.mark.parametrize(
    ("days", "verdict"),
    [
        ([], "No lists were shown"),
        ([day_of("a", 0, 0, [3])], "No lists were shown"),
        ([day_of("a", 0, 50, [5])], "Only a was shown"),
        ([day_of("a", 0, 50, [4]), day_of("b", 0, 50, [0])], "There are too few clicks"),
        ([day_of("a", 0, 50, [0]), day_of("b", 0, 50, [0])], "There are too few clicks"),
        ([day_of("a", 0, 900, [400]), day_of("b", 1, 900, [9])], "a and b were never shown on"),
        ([day_of(name, 0, 900, [90]) for name in "abc"], "No two profiles differ"),
    ],
)
def test_no_winner_without_evidence(days, verdict):
    result = reported(*days)
    assert result.verdict.startswith(verdict)
    assert not any(comparison.better for comparison in result.comparisons)


def test_a_click_rate_s_interval_ends_at_one():
    (item,) = reported(day_of("a", 0, 1, [1])).items
    assert item.click_rate.high == item.positions[0].click_rate.high == 1
