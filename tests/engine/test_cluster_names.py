"""A user's name belongs to its kind of job."""

import orjson
import pytest

from benchmarks import data
from lookalike import Recommender
from lookalike.engine.cluster_names import carried_names, new_name
from tests.support import TRADES, ads, needs_shared

ALL_TRADES = tuple(TRADES)
TEACHER = "5"


class Board:
    """A collection whose names are carried through each fit, as JSON."""

    def __init__(self, documents, **settings):
        self.recommender = Recommender.fit(documents, **settings)
        self.names = {}

    def name(self, document_id, label):
        index, cluster = self.recommender.index, self.recommender.cluster_of(document_id)
        self.names[str(cluster)] = new_name(label, index.model, index.cluster_ids.index(cluster))

    def refit(self, written=(), deleted=(), **settings):
        self.recommender = self.recommender.refit(written, deleted, **settings)
        carried = carried_names(self.names, self.recommender.index.model)
        self.names = orjson.loads(orjson.dumps(carried))

    def label_of(self, document_id):
        return self.names.get(str(self.recommender.cluster_of(document_id)), {}).get("label")

    @property
    def waiting(self):
        return sorted(name["label"] for key, name in self.names.items() if not key.isdecimal())


def ids_of(documents):
    return [document["id"] for document in documents]


@pytest.mark.parametrize("k", [1, 2])
def test_names_wait_while_their_trades_are_merged_and_then_return(k):
    board = Board(ads(300, ALL_TRADES))
    for number, trade in enumerate(ALL_TRADES):
        board.name(str(number), trade)
    board.refit(k=k)
    for number, trade in enumerate(ALL_TRADES):
        cluster = board.recommender.cluster_of(number)
        is_alone = [board.recommender.cluster_of(other) for other in range(6)].count(cluster) == 1
        assert board.label_of(str(number)) == (trade if is_alone else None)
        assert (trade in board.waiting) != is_alone
    board.refit(k="auto")
    assert tuple(board.label_of(str(number)) for number in range(6)) == ALL_TRADES


def test_a_name_waits_while_its_trade_is_away_and_returns_with_new_ads():
    documents = ads(300, ALL_TRADES)
    board = Board(documents)
    board.name(TEACHER, "Teaching")
    board.refit(deleted=ids_of(documents[5::6]))
    board.refit(ads(10, ("nurse",), start=500))
    assert board.waiting == ["Teaching"]
    board.refit(ads(150, ("teacher",), start=1000))
    assert (board.label_of("1000"), board.waiting) == ("Teaching", [])


@pytest.mark.parametrize("count", [18, 300])
def test_a_name_outlives_all_its_ads(count):
    documents = ads(count, ALL_TRADES)
    board = Board(documents, k=6)
    board.name(TEACHER, "Teaching")
    for start in (600, 1200):
        fresh = ads(300, ALL_TRADES, start=start)
        board.refit(fresh, deleted=ids_of(documents))
        documents = fresh
        assert board.label_of(str(start + 5)) == "Teaching"


def test_a_name_does_not_follow_ids_that_now_hold_other_jobs():
    board = Board(ads(300, ALL_TRADES))
    board.name(TEACHER, "Teaching")
    board.refit(ads(300, ALL_TRADES[::-1]))
    assert (board.label_of("0"), board.label_of(TEACHER)) == ("Teaching", None)


@pytest.mark.parametrize("settings", [{"language": "de"}, {"weighting": "plain"}])
def test_a_name_outlives_other_terms_and_weights(settings):
    board = Board(ads(120, ALL_TRADES))
    board.name(TEACHER, "Teaching")
    board.refit(**settings)
    assert board.label_of(TEACHER) == "Teaching"


@pytest.mark.parametrize("documents", [ads(1), ads(90), [{"id": "0", "title": "the"}]])
def test_any_cluster_keeps_its_name_while_it_stays_the_same(documents):
    board = Board(documents, k=1)
    board.name("0", "Everything")
    board.refit()
    assert board.label_of("0") == "Everything"


def test_names_of_the_first_release_find_their_kind():
    board = Board(ads(300, ALL_TRADES))
    board.names = {
        str(board.recommender.cluster_of("0")): {"label": "Care", "documents": ["deleted"]},
        "98": {"label": "Teaching", "documents": list(map(str, range(5, 120, 6)))},
        "99": {"label": "Lost", "documents": ["deleted"]},
    }
    for k in ("auto", 1, "auto"):
        board.refit(k=k)
    assert (board.label_of("0"), board.label_of(TEACHER)) == ("Care", "Teaching")
    assert board.waiting == ["Lost"]


@needs_shared
def test_real_clusters_get_their_names_back_after_any_k():
    documents, _ = data.labelled("adzuna")
    board = Board(documents)
    first = {key: board.recommender.cluster_of(key) for key in ids_of(documents)}
    for cluster, key in {cluster: key for key, cluster in first.items()}.items():
        board.name(key, f"kind {cluster}")
    for k in (1, 3, 60):
        board.refit(k=k)
        for label in {board.label_of(key) for key in first} - {None}:
            origins = [first[key] for key in first if board.label_of(key) == label]
            assert 2 * origins.count(int(label.split()[1])) > len(origins)
    board.refit(k="auto")
    assert all(board.label_of(key) == f"kind {cluster}" for key, cluster in first.items())
