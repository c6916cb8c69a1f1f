import pytest

from lookalike import Recommender
from tests.support import TRADES, ads


def groups(recommender, documents):
    members = {}
    for document in documents:
        members.setdefault(recommender.cluster_of(document["id"]), []).append(document["id"])
    return sorted(members.values())


@pytest.mark.parametrize("k", [1, 5, 8, 40])
def test_the_automatic_clusters_come_back_after_a_set_k(k):
    documents = ads(300, tuple(TRADES))
    first = Recommender.fit(documents)
    with_set_k = first.refit(k=k)
    assert len(with_set_k.clusters) == k
    assert groups(with_set_k.refit(k="auto"), documents) == groups(first, documents)
