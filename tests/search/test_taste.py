"""What is newest is always heard, and a person keeps their place and level."""

from collections import Counter

import pytest

from lookalike import Recommender
from tests.generated import generated_ads
from tests.search.boards import board, ids, nurse


@pytest.fixture(scope="module")
def trades():
    """The ads of each of twelve trades, the commonest first; each is in a sector of its own."""
    documents = generated_ads(1500)
    names = [name for name, _ in Counter(ad["trade"] for ad in documents).most_common(12)]
    by_trade = [[ad for ad in documents if ad["trade"] == name] for name in names]
    return Recommender.fit(documents, language="en"), by_trade


def trades_of(hits):
    return [hit.fields["trade"] for hit in hits]


def test_a_text_leads_after_many_varied_likes(trades):
    recommender, by_trade = trades
    likes = [ad["id"] for own in by_trade[:8] for ad in own[:3]]
    wanted = by_trade[9][0]
    found = trades_of(recommender.search(wanted["text"], like=likes, fields="trade"))
    assert found[:3] == [wanted["trade"]] * 3


def test_the_newest_like_is_heard_after_many(trades):
    recommender, by_trade = trades
    likes = [ad["id"] for own in by_trade[:8] for ad in own[:8]]
    newest = by_trade[9][0]
    hits = recommender.search(like=[*likes, newest["id"]], fields="trade")
    assert newest["trade"] in trades_of(hits)


def test_the_newest_dislike_is_heard_after_many(trades):
    recommender, by_trade = trades
    earlier = [ad["id"] for ad in by_trade[0][:60]]
    like, dislike = (ad["id"] for ad in by_trade[5][:2])
    hits = recommender.search(like=[like], unlike=[*earlier, dislike], explain=True)
    assert hits[0].factors["dislike"] < 0.8


def test_the_place_comes_from_the_history_unless_the_text_says():
    recommender = board(
        {"id": "liked", "title": "Porter", "text": "Move beds and stores", "city": "Bristol"},
        nurse("bristol", city="Bristol"),
        nurse("leeds", city="Leeds"),
    )
    assert ids(recommender.search("Nurse", like=["liked"]))[0] == "bristol"
    assert ids(recommender.search("Nurse in Leeds", like=["liked"]))[0] == "leeds"
