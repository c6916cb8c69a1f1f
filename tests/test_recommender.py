"""The library, as a notebook would use it."""

import pickle
import subprocess
import sys

import pytest

from lookalike import Recommender
from lookalike.errors import InvalidInput, NotFound
from tests.support import ads, ok, sample_ads


def test_the_library_and_the_service_give_the_same_hits(sqlite_api):
    ok(sqlite_api.post("/documents", json=sample_ads()))
    served = ok(sqlite_api.get("/similar/1?filter=city=Leeds&explain=true"))["items"]
    hits = Recommender.fit(sample_ads(), k="auto").similar(1, filter=["city=Leeds"], explain=True)
    assert [hit.as_dict() for hit in hits] == served and len(served) > 3


def test_it_needs_neither_a_database_nor_a_server():
    program = """
import sys
from lookalike import Recommender
ads = [{"id": 1, "title": "Python developer"}, {"id": 2, "title": "Python engineer"}]
assert Recommender.fit(ads).similar(1)[0].id == "2"
assert not {"sqlalchemy", "fastapi"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_data_frames_empty_cells_are_no_error():
    recommender = Recommender.fit([ad | {"price": float("nan")} for ad in ads(6)])
    assert [hit.id for hit in recommender.similar(0)] == ["3"]


def test_mistakes_are_named():
    with pytest.raises(InvalidInput, match=r"Document 1: .*'title' or a 'text'"):
        Recommender.fit([*ads(1), {"id": "empty"}])
    with pytest.raises(InvalidInput, match="no documents"):
        Recommender.fit([])
    with pytest.raises(InvalidInput, match="kk"):
        Recommender.fit(ads(3), kk=2)
    with pytest.raises(NotFound):
        Recommender.fit(ads(3)).similar("absent")


def test_a_recommender_can_be_pickled_after_use():
    recommender = Recommender.fit(ads(9))
    hits = recommender.similar(0, near=(53.8, -1.55), filter=None)
    assert pickle.loads(pickle.dumps(recommender)).similar(0, near="53.8,-1.55") == hits
