"""LDA topics and mixtures."""

import numpy as np
import pytest
from scipy import sparse

from lookalike.analyses.bags import MOST_WORDS, Bags
from lookalike.analyses.groups.wording import paper_words
from lookalike.analyses.topics import ALPHA, Topics, fit_topics, topical_words
from lookalike.engine.settings import Settings
from tests.support import TRADES, ads


def bags_of(*texts, **settings):
    return Bags.of([[{"text": text} for text in texts]], Settings(**settings))


@pytest.fixture(scope="module")
def bags():
    return topical_words(
        Bags.of([ads(60, tuple(TRADES)), ads(60, tuple(TRADES), start=60)], Settings())
    )


@pytest.fixture(scope="module")
def topics(bags):
    return fit_topics(bags, 6, seed=0)


def test_each_trade_gets_a_topic(topics):
    words = {trade: {trade, *text.split()} for trade, text in TRADES.items()}
    found = [
        trade
        for top in topics.top_terms
        for trade in words
        if {each["term"] for each in top[:5]} <= words[trade]
    ]
    assert sorted(found) == sorted(TRADES)
    assert topics.shares.sum() == pytest.approx(1)


def test_the_seed_decides_the_result(bags, topics):
    assert np.array_equal(fit_topics(bags, 6, seed=0).probabilities, topics.probabilities)
    assert not np.array_equal(fit_topics(bags, 6, seed=1).probabilities, topics.probabilities)


def test_a_new_ad_between_two_trades_shows_both(topics):
    mixture = topics.mixture_of({"text": f"{TRADES['chef']} {TRADES['teacher']}"}, Settings())
    assert np.sort(mixture)[-2:] == pytest.approx([0.5, 0.5], abs=0.08)
    assert topics.mixture_of({"text": "unheard of"}, Settings()) is None


def test_mixtures_worked_by_hand():
    """With one word to a topic, a mixture is the counts plus the prior."""
    topics = Topics(
        np.arange(2), np.eye(2, dtype=np.float32) + np.float32(1e-9), np.array([0.5, 0.5]), []
    )
    counts = np.array([[3, 1], [0, 0], [0, 2]], np.uint8)
    expected = (counts + ALPHA) / (counts + ALPHA).sum(axis=1, keepdims=True)
    assert topics.mixtures(sparse.csr_array(counts)) == pytest.approx(expected, abs=1e-5)


def test_bags_count_stems_and_keep_a_real_spelling():
    bags = bags_of("The nurses, nurses and 12 chefs", "<b>Nursing</b> the 12")
    assert (bags.spellings, bags.counts.toarray().tolist()) == (["nurses"], [[2], [1]])


def test_a_word_survives_outside_a_muted_phrase():
    assert bags_of("new flat", "new roof in New York", stop_words=["New York"]).spellings == ["new"]


def test_only_the_start_of_a_long_text_counts():
    assert bags_of("chef " * MOST_WORDS + "nurse", "chef nurse").spellings == ["chef"]


def test_the_papers_vocabulary():
    commonest = " ".join(f"common{number} " * 2 for number in range(20))
    texts = [f"{commonest} garden pool 厨房 {'cellar' * (number < 9)}" for number in range(10)]
    assert sorted(paper_words(bags_of(*texts)).spellings) == ["garden", "厨房"]
