import gzip
import random
from itertools import islice

import numpy as np
import orjson
import pytest
from joblib import parallel_config

from lookalike import Recommender
from lookalike.documents import Change
from lookalike.engine import fit, modelfile
from lookalike.engine.assignments import Assignments
from lookalike.engine.settings import Settings
from lookalike.search.index import Index
from tests.support import SHARED, TRADES, ads, needs_shared

ALL_TRADES = tuple(TRADES)


class Fitter:
    """Successive fits of one collection, without a database."""

    def __init__(self):
        self.recommender = None

    def fit(self, written=(), deleted=(), **settings):
        """Each document's cluster."""
        if self.recommender is None:
            self.recommender = Recommender.fit(written, **settings)
        else:
            self.recommender = self.recommender.refit(written, deleted, **settings)
        index = self.recommender.index
        self.model = index.model
        return {index.id_at(row): index.cluster_at(row) for row in range(len(index.alive))}


def kept(before, after):
    return np.mean([after[key] == cluster for key, cluster in before.items()])


def same_model(first, second):
    return (
        np.array_equal(first.segment.encodings.vectors, second.segment.encodings.vectors)
        and np.array_equal(first.segment.clusters, second.segment.clusters)
        and first.clusters.descriptions == second.clusters.descriptions
    )


def test_the_same_data_in_any_order_gives_the_same_model():
    documents, first, second = ads(900, ALL_TRADES), Fitter(), Fitter()
    assert first.fit(documents) == second.fit(random.Random(0).sample(documents, len(documents)))
    assert same_model(first.model, second.model)


def test_a_dask_cluster_gives_the_same_model():
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    alone, spread = Fitter(), Fitter()
    alone.fit(ads(5200, ALL_TRADES))
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster) as client, parallel_config("dask", n_jobs=-1):
        spread.fit(ads(5200, ALL_TRADES))
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 3
    assert same_model(alone.model, spread.model)


def test_the_last_change_of_an_id_holds():
    one, two = ads(2)
    draft = fit.Draft(Settings())
    draft.add(
        [
            [Change("0", orjson.dumps(one)), Change("1", orjson.dumps(two))],
            [Change("0", None), Change("1", None)],
            [Change("0", orjson.dumps(one))],
        ]
    )
    assert draft.fit(lambda ids: [one]).segment.corpus.ids.unpack() == [b"0"]


def test_ids_last_while_a_new_trade_grows_into_a_cluster_of_its_own():
    fitter = Fitter()
    before = fitter.fit(ads(1000, ALL_TRADES[:4]))
    for step in range(6):
        after = fitter.fit(ads(50, ("driver",), start=2000 + 50 * step))
        assert kept(before, after) >= 0.97
        before = after
    assert len(set(after.values())) == 5


def test_a_set_k_splits_and_merges_without_renumbering_or_reusing():
    fitter = Fitter()
    five = fitter.fit(ads(600, ALL_TRADES), k=5)
    six = fitter.fit(k=6)
    assert set(six.values()) == set(range(6)) and all(six[key] in (five[key], 5) for key in five)
    (merged,) = set(six.values()) - set(fitter.fit(k=5).values())
    assert set(fitter.fit(k=6).values()) == set(range(7)) - {merged}


@needs_shared
@pytest.mark.parametrize("k", ["auto", 25])
def test_real_ads_keep_their_cluster_through_steps_of_five_percent(k):
    with gzip.open(SHARED / "data/labelled-afriwork.jsonl.gz") as file:
        documents = [orjson.loads(line) for line in file]
    fitter, count = Fitter(), 1900
    before = fitter.fit(documents[:count], k=k)
    for _ in range(6):
        after = fitter.fit(documents[count : (count := count + count // 20)], k=k)
        assert kept(before, after) >= 0.97
        before = after


def test_the_space_is_kept_through_small_changes_until_a_new_trade_arrives():
    fitter = Fitter()
    fitter.fit(ads(900))
    weights = fitter.model.space.weights
    clusters = fitter.fit(ads(9, start=900), deleted=["5"])
    assert fitter.model.space.weights is weights and "5" not in clusters
    assert all(clusters[key] == clusters[str(int(key) % 3)] for key in clusters)
    fitter.fit(ads(9, ("chef",), start=1000))
    assert fitter.model.space.weights is not weights


def test_a_deleted_ads_words_leave_the_top_terms_though_the_space_is_kept():
    secret = [ad | {"title": "Zanzibar"} for ad in ads(50, ("nurse",), start=5000)]
    recommender = Recommender.fit(ads(600) + secret, k=3)
    assert "zanzibar" in str(recommender.clusters)
    after = recommender.refit(deleted=[ad["id"] for ad in secret])
    assert after.index.model.space.weights is recommender.index.model.space.weights
    assert "zanzibar" not in str(after.clusters)


def test_assignments_keep_cluster_ids_without_the_model_and_under_new_document_ids():
    fitter = Fitter()
    fitter.fit(ads(600, ALL_TRADES[:2]))
    before = fitter.fit(ads(900, ALL_TRADES[2:5], start=600))
    stored = Assignments.from_bytes(Assignments.of(fitter.model).to_bytes())
    renamed = {
        f"new {key}": ad | {"id": f"new {key}"}
        for key, ad in ((each["id"], each) for each in fitter.recommender.read(list(before)))
    }
    draft = fit.Draft(Settings())
    draft.add([[Change(key, orjson.dumps(ad)) for key, ad in renamed.items()]])
    index = Index.of(draft.fit(lambda ids: [renamed[key] for key in ids], assignments=stored))
    assert {key: index.cluster_at(index.row_of(f"new {key}")) for key in before} == before


def test_a_model_of_another_stemmer_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "model.joblib"
    checksum = modelfile.save(Recommender.fit(ads(9)).index.model, path)
    monkeypatch.setattr(modelfile, "stemmer_version", lambda: "next")
    with pytest.raises(modelfile.UnusableModel, match="stemmer"):
        modelfile.load(path, checksum)


def test_the_file_holds_no_class_of_ours_and_is_loaded_only_by_checksum(tmp_path):
    fitter, path = Fitter(), tmp_path / "model.joblib"
    fitter.fit(ads(30))
    checksum = modelfile.save(fitter.model, path)
    assert same_model(modelfile.load(path, checksum), fitter.model)
    assert not any(
        name in path.read_bytes()
        for name in (b"lookalike.engine", b"sklearn", b"scipy", b"pydantic")
    )
    path.write_bytes(path.read_bytes() + b"!")
    with pytest.raises(modelfile.UnusableModel, match="checksum"):
        modelfile.load(path, checksum)


@needs_shared
def test_two_ads_of_a_rare_trade_find_each_other():
    with gzip.open(SHARED / "data/ads-100k-1.jsonl.gz") as file:
        documents = [orjson.loads(line) for line in islice(file, 5000)]
    pairs = [
        ("Beekeeper", "Manage hives, inspect colonies and harvest honey."),
        ("Assistant beekeeper", "Help to inspect hives and to extract honey."),
        ("Welder", "MIG and TIG welding of steel frames in our workshop."),
        ("Welder fabricator", "Fabricate and weld steel from drawings, mostly MIG."),
    ]
    fitter = Fitter()
    fitter.fit(
        documents
        + [{"id": f"r{n}", "title": title, "text": text} for n, (title, text) in enumerate(pairs)]
    )
    for number in range(len(pairs)):
        assert fitter.recommender.similar(f"r{number}")[0].id == f"r{number ^ 1}"
