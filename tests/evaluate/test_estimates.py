import numpy as np
import pytest

from lookalike.evaluate import metrics
from lookalike.evaluate.estimates import mean_difference, mean_share


def test_the_metrics_by_hand():
    hits, relevant = ["a", "x", "b", "y"], {"a", "b", "c"}
    assert metrics.precision(hits, relevant) == 0.2
    assert metrics.precision(hits, relevant, 2) == 0.5
    assert metrics.capped_recall(hits, relevant, 3) == 2 / 3
    assert metrics.capped_recall(hits, relevant, 3, 2) == 0.5
    assert (metrics.hit_rate(hits, {"y"}), metrics.hit_rate(hits, {"y"}, 3)) == (1, 0)


def test_no_success_in_a_hundred_leaves_room_for_a_few():
    estimate = mean_share(np.zeros(100), range(100))
    assert (estimate.value, estimate.low) == (0, 0)
    assert estimate.high == pytest.approx(1 - 0.025 ** (1 / 100), abs=1e-6)


def test_a_difference_has_student_s_interval():
    estimate = mean_difference(np.array([0.1, 0.2, 0.3, 0.4]), "abcd")
    assert (estimate.low, estimate.high) == pytest.approx((0.0446, 0.4554), abs=1e-4)


def test_repeating_a_group_adds_no_certainty():
    values = np.random.default_rng(0).random(30)
    repeated = np.repeat(values, 20), np.repeat(range(30), 20).tolist()
    assert mean_share(*repeated) == mean_share(values, range(30))
    assert mean_difference(*repeated) == mean_difference(values, range(30))


def test_one_group_proves_nothing():
    estimate = mean_difference(np.full(50, 0.3), ["one"] * 50)
    assert estimate.low < 0


def test_intervals_hold_the_truth_when_users_differ():
    chance, held = np.random.default_rng(1), 0
    for _ in range(300):
        users = np.repeat(range(60), chance.integers(1, 20, 60))
        found = chance.random(len(users)) < chance.beta(1, 4, 60)[users]
        estimate = mean_share(found.astype(float), users.tolist())
        held += estimate.low <= 0.2 <= estimate.high
    assert 0.92 <= held / 300 < 1
