import gzip
import random
from itertools import islice

import numpy as np
import orjson
import pytest
from joblib import parallel_config

from lookalike.documents import Change
from lookalike.engine import fit
from lookalike.engine import model as bundle
from lookalike.engine.settings import Settings
from lookalike.search import scan
from lookalike.search.index import Index
from lookalike.search.probes import Probe
from lookalike.search.ranking import Options, Query, rank
from tests.support import SHARED, TRADES, ads, needs_shared

ALL_TRADES = tuple(TRADES)


class Fitter:
    """Successive fits of one collection, without a database."""

    def __init__(self):
        self.documents, self.model = {}, None

    def fit(self, written=(), deleted=(), **settings):
        self.documents |= {document["id"]: document for document in written}
        draft = fit.Draft(Settings(**settings), self.model)
        changes = [
            Change(each["id"], orjson.dumps(each))
            for each in (written if draft.keeps_tokens else self.documents.values())
        ]
        draft.add(
            [
                *(changes[at : at + 500] for at in range(0, len(changes), 500)),
                [Change(key, None) for key in deleted],
            ]
        )
        self.model = draft.fit(lambda ids: [self.documents[key] for key in ids])
        index = Index.of(self.model)
        return {index.id_at(row): index.cluster_at(row) for row in range(index.fitted)}


def kept(before, after):
    return np.mean([after[key] == cluster for key, cluster in before.items()])


def same_model(first, second):
    vectors = np.array_equal(first.embedding.vectors, second.embedding.vectors)
    return (
        vectors
        and np.array_equal(first.labels, second.labels)
        and first.descriptions == second.descriptions
    )


def test_the_same_data_in_any_order_gives_the_same_model():
    documents, first, second = ads(900, ALL_TRADES), Fitter(), Fitter()
    assert first.fit(documents) == second.fit(random.Random(0).sample(documents, len(documents)))
    assert same_model(first.model, second.model)


def test_a_dask_cluster_gives_the_same_model():
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    alone, spread = Fitter(), Fitter()
    alone.fit(ads(1200, ALL_TRADES))
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster) as client, parallel_config("dask", n_jobs=-1):
        spread.fit(ads(1200, ALL_TRADES))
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
    assert draft.fit(lambda ids: [one]).corpus.ids.unpack() == [b"0"]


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


def test_a_large_collection_keeps_its_space_until_new_words_arrive(monkeypatch):
    monkeypatch.setattr(fit, "KEEP_SPACE_DOCUMENTS", 500)
    fitter = Fitter()
    fitter.fit(ads(900))
    space = fitter.model.space
    clusters = fitter.fit(ads(9, start=900), deleted=["5"])
    assert fitter.model.space is space and "5" not in clusters
    assert all(clusters[key] == clusters[str(int(key) % 3)] for key in clusters)
    fitter.fit(ads(9, ("chef",), start=1000))
    assert fitter.model.space is not space


def test_scanning_the_nearest_cells_first_still_reaches_every_row(monkeypatch):
    monkeypatch.setattr("lookalike.engine.cells.CELL_ROWS", 40)
    fitter = Fitter()
    clusters = fitter.fit(ads(900), k=3)
    index = Index.of(fitter.model)
    row = index.row_of("0")
    monkeypatch.setattr(scan, "CLUSTER_SCAN_ROWS", 50)
    query = Query([Probe.at(index, row)], [index.marks_at(row)])
    pages = [
        rank(index, query, Options(limit=100, offset=offset, collapse=False))
        for offset in (0, 100, 200)
    ]
    found = [index.id_at(row) for page in pages for row in page.rows]
    assert sorted(found) == sorted(
        key for key in clusters if clusters[key] == clusters["0"] and key != "0"
    )
    scores = [score for page in pages for score in page.scores]
    assert scores == sorted(scores, reverse=True)


def test_the_file_holds_no_class_of_ours_and_is_loaded_only_by_checksum(tmp_path):
    fitter, path = Fitter(), tmp_path / "model.joblib"
    fitter.fit(ads(30))
    checksum = bundle.save(fitter.model, path)
    assert same_model(bundle.load(path, checksum), fitter.model)
    assert not any(
        name in path.read_bytes()
        for name in (b"lookalike.engine", b"sklearn", b"scipy", b"pydantic")
    )
    path.write_bytes(path.read_bytes() + b"!")
    with pytest.raises(bundle.UnusableModel, match="checksum"):
        bundle.load(path, checksum)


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
    index = Index.of(fitter.model)
    for number in range(len(pairs)):
        row = index.row_of(f"r{number}")
        best = rank(index, Query([Probe.at(index, row)], [index.marks_at(row)]), Options()).rows[0]
        assert index.id_at(best) == f"r{number ^ 1}"
