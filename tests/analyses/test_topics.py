"""LDA topics and mixtures."""

import random
from collections import Counter
from itertools import chain

import numpy as np
import pytest
from scipy import sparse

from lookalike.analyses.bags import Bags
from lookalike.analyses.groups.wording import paper_words
from lookalike.analyses.lda import TopicModel
from lookalike.analyses.params import LDA, READING
from lookalike.analyses.topics import learn_topics
from lookalike.engine.settings import Settings
from tests.support import TRADES, ads, needs_shared

ANALYSER = Settings().analyser
NOTICE = "equal employer veteran disability religion national origin protected age"
CULTURE = "passion mission world vision journey values dream bold impact thrive"


def bags_of(*texts, **settings):
    return Bags.join([Bags.of(Settings(**settings).analyser.tokeniser(texts), len(texts))])


def learn(documents, k=6, seed=0):
    return learn_topics([documents[:60], documents[60:]], ANALYSER, k, seed)


def terms_of(learnt):
    return [[each["term"] for each in topic["top_terms"]] for topic in learnt.described]


def shown_with(addition):
    """The terms that are shown once each third of each ad is followed by `addition(ad)`."""

    def extended(ad):
        words = ad["text"].split()
        thirds = (" ".join(words[start : start + 8]) for start in (0, 8, 16))
        return ad | {"text": " ".join(f"{third}. {addition(ad)}." for third in thirds)}

    learnt = learn(list(map(extended, ads(240, tuple(TRADES)))))
    return {term for terms in terms_of(learnt) for term in terms}


@pytest.fixture(scope="module")
def learnt():
    return learn(ads(120, tuple(TRADES)))


def test_each_trade_gets_a_topic(learnt):
    words = {trade: {trade, *text.split()} for trade, text in TRADES.items()}
    found = [trade for top in terms_of(learnt) for trade in words if set(top[:5]) <= words[trade]]
    assert sorted(found) == sorted(TRADES)
    assert sum(topic["share"] for topic in learnt.described) == pytest.approx(1, abs=1e-3)


def test_the_seed_decides_the_result(learnt):
    assert learn(ads(120, tuple(TRADES))).described == learnt.described
    assert learn(ads(120, tuple(TRADES)), seed=1).described != learnt.described


def test_a_new_ad_between_two_trades_shows_both(learnt):
    documents = [{"text": f"{TRADES['chef']} {TRADES['teacher']}"}, {"text": "unheard of"}]
    both, unknown = learnt.topics.mixtures_of(documents, ANALYSER)
    assert np.sort(both)[-2:] == pytest.approx([0.5, 0.5], abs=0.08)
    assert not unknown.any()


def test_words_that_belong_together_are_one_term_but_not_across_a_comma():
    additions = {"developer": "machine learning", "nurse": "acute stroke unit", "chef": "wok, oven"}
    shown = shown_with(lambda ad: additions.get(ad["trade"], ""))
    assert {"machine learning", "acute stroke unit", "wok"} <= shown
    assert not {"machine", "stroke unit", "wok oven"} & shown


def test_a_skill_of_half_the_ads_is_shown():
    trades = ("developer", "accountant", "teacher")
    assert "excel" in shown_with(lambda ad: "Excel" * (ad["trade"] in trades))


def test_a_short_ad_keeps_its_topic_among_its_benefits(learnt):
    ad = {"title": "Chef", "text": "Competitive salary, pension and paid holiday"}
    (mixture,) = learnt.topics.mixtures_of([ad], ANALYSER)
    assert set(terms_of(learnt)[mixture.argmax()][:5]) <= {"chef", *TRADES["chef"].split()}


def test_what_an_employer_pastes_into_its_ads_is_no_topic():
    blurb = "Founded in a shed, our proud family has grown into a trusted name on five continents"
    shown = shown_with(lambda ad: blurb * (int(ad["id"]) % 5 < 2))
    assert not set(" ".join(shown).split()) & set(blurb.lower().split())


def test_notices_are_no_topic_however_they_are_worded():
    chance = random.Random(0)
    notice = NOTICE.split()
    shown = shown_with(lambda ad: " ".join(chance.sample(notice, 8)) * (int(ad["id"]) % 5 < 2))
    assert not set(" ".join(shown).split()) & set(notice)


def test_a_theme_that_says_nothing_of_the_title_is_left_out():
    chance = random.Random(0)
    culture = CULTURE.split()
    shown = shown_with(lambda ad: ", ".join(chance.choices(culture, k=7)) * (int(ad["id"]) % 5 < 2))
    assert all(shown & set(words.split()) for words in TRADES.values())
    assert not shown & set(culture)


@needs_shared
def test_real_topics_hold_skills_and_no_legal_notices():
    from benchmarks import data

    documents = data.documents("data-science-indeed")
    learnt = [terms_of(learn(documents, k=30, seed=seed)) for seed in range(3)]
    shown = Counter(term for topics in learnt for term in set(chain(*topics)))
    # A skill that many topics share can miss the ten terms of each, for one seed.
    assert min(shown[skill] for skill in ("python", "machine learning", "deep learning")) >= 2
    assert not {"disability", "veteran", "national origin", "equal opportunity", "401k"} & {*shown}


def test_mixtures_worked_by_hand():
    """With one word to a topic, a mixture is the counts plus the prior."""
    probabilities = np.eye(2, dtype=np.float32) + np.float32(1e-9)
    model = TopicModel(np.arange(2), probabilities, np.array([0.5, 0.5]))
    counts = np.array([[3, 1], [0, 0], [0, 2]], np.uint8)
    expected = (counts + LDA.alpha) / (counts + LDA.alpha).sum(axis=1, keepdims=True)
    assert model.mixtures(sparse.csr_array(counts)) == pytest.approx(expected, abs=1e-5)


def test_bags_count_stems_and_keep_a_real_spelling():
    bags = bags_of("The nurses, nurses and 12 chefs", "<b>Nursing</b> the 12")
    assert (bags.spellings, bags.words.matrix.toarray().tolist()) == (["nurses"], [[2], [1]])


def test_a_word_survives_outside_a_muted_phrase():
    assert bags_of("new flat", "new roof in New York", stop_words=["New York"]).spellings == ["new"]


def test_only_the_start_of_a_long_text_counts():
    assert bags_of("chef " * READING.most_words + "nurse", "chef nurse").spellings == ["chef"]


def test_the_papers_vocabulary():
    commonest = " ".join(f"common{number} " * 2 for number in range(20))
    texts = [f"{commonest} garden pool 厨房 {'cellar' * (number < 9)}" for number in range(10)]
    assert sorted(paper_words(bags_of(*texts)).spellings) == ["garden", "厨房"]
