"""A small change to a large model leaves its file alone, and nobody can tell."""

import random
import time
from contextlib import closing

import numpy as np
import orjson
import pytest
from fastapi.testclient import TestClient
from joblib import parallel_config

from lookalike.config import Config
from lookalike.engine import encoder
from lookalike.engine.marks import key_of
from lookalike.main import create_app
from lookalike.runtime import fitting, queue, title_vectors, upkeep
from lookalike.runtime.service import Service
from lookalike.runtime.storage import Role
from lookalike.services import clusters, documents, models
from lookalike.services.backup import back_up, restore
from lookalike.store import tasks
from tests.runtime.helpers import active_tasks, claim, fill, model_files
from tests.support import ads, ok

SIZE = 600
LATER = time.time() + 3600  # by when pruning takes all that it ever will
KEEPER = {"id": "keeper", "title": "Zanzibar lighthouse keeper"}


@pytest.fixture(autouse=True)
def low_threshold(monkeypatch):
    monkeypatch.setattr("lookalike.engine.fit._OVERLAID_ROWS", SIZE // 2)


def run(service, queued):
    task = claim(service, queued)
    collection = fitting.fit(service, task.collection_id, task)
    with service.db.write() as connection:
        tasks.finish(connection, task)
    return collection


def refit(service, name="default", **params):
    """The new model, as it is read from its files."""
    run(service, queue.start(service, name, tasks.FIT, params))
    return service.live.snapshot(name).index.model


def living_ids(service):
    index = service.live.snapshot("default").index
    return sorted(map(index.id_at, np.flatnonzero(index.alive).tolist()))


def is_on_disk(service, word):
    upkeep.prune(service, LATER)
    return any(word in service.model_path(name).read_bytes() for name in model_files(service))


def answers(client, name, seeds):
    def get(path, **params):
        return ok(client.get(path, params={"collection": name, **params}))

    return [
        get("/model")["documents"],
        get("/documents", limit=100, sort="title", filter="city=Leeds")["items"],
        [get(f"/similar/{key}")["items"] for key in seeds],
        [get(f"/similar/{key}", filter="price>50000", scope="cluster")["items"] for key in seeds],
        [get(f"/documents/{key}/cluster")["id"] for key in seeds],
        [
            (cluster["id"], cluster["size"], cluster["label"], cluster["top_terms"])
            for cluster in get("/clusters")["items"]
        ],
    ]


@pytest.mark.parametrize("seed", range(2))
def test_overlays_answer_as_whole_fits_do(service, seed):
    chance, names = random.Random(seed), ("default", "whole")
    ids = [ad["id"] for ad in ads(SIZE)]
    for name in names:
        models.change_settings(service, name, {"k": 3})
        fill(service, ads(SIZE), name)
    (first_file,) = service.collection("default").model_file.split()
    replica = create_app(service.config.model_copy(update={"run_tasks": False}))

    touched = []
    with TestClient(replica, base_url="http://localhost") as client:
        for turn in range(1, 5):
            # What the last turn wrote or deleted is rewritten, deleted or brought back.
            chosen = list({*chance.sample(touched, len(touched) // 2), *chance.sample(ids, 3)})
            chance.shuffle(touched := sorted(chosen))
            written = [ads(1, start=int(key), seed=turn)[0] for key in touched[::2]]
            written += ads(2, start=SIZE + 2 * turn)
            for name in names:
                documents.add(service, name, written)
                documents.remove(service, name, touched[1::2])
            seeds = [ad["id"] for ad in written]
            ids = sorted({*ids, *seeds} - {*touched[1::2]})
            touched += seeds[-2:]

            assert refit(service).overlay and not refit(service, "whole", merge=True).overlay
            upkeep.prune(service, LATER)
            assert service.collection("default").model_file.split()[0] == first_file
            assert living_ids(service) == ids
            assert answers(client, "default", seeds) == answers(client, "whole", seeds)

        assert not refit(service, merge=True).overlay and living_ids(service) == ids
        assert answers(client, "default", seeds) == answers(client, "whole", seeds)


def test_writes_after_an_overlay_are_placed_behind_it(service):
    fill(service, ads(SIZE))
    documents.add(service, "default", ads(3, start=SIZE))
    model = refit(service)
    documents.add(service, "default", ads(2, start=SIZE + 2, seed=1))
    index = service.live.snapshot("default").index
    assert index.unfitted == 2 and index.parts[1].segment is model.overlay.segment
    assert len(living_ids(service)) == SIZE + 4


def test_a_server_keeps_the_first_file_open_until_a_merge(service):
    fill(service, ads(SIZE))
    first = service.live.snapshot("default").index.parts[0]
    for number, params in enumerate([{}, {}, {"merge": True}]):
        documents.remove(service, "default", [str(number)])
        refit(service, **params)
        assert len(living_ids(service)) == SIZE - 1 - number
        assert (service.live.snapshot("default").index.parts[0] is first) == (not params)


def test_a_deleted_ad_leaves_labels_with_the_next_fit_and_the_disk_with_the_merge(
    service, monkeypatch
):
    chefs = ads(50, ("chef",), start=SIZE)
    doomed = [ad | {"title": "Zanzibar chef"} for ad in chefs[:25]]
    fill(service, [*ads(SIZE), *doomed, *chefs[25:]])
    model = service.live.snapshot("default").index.model
    assert b"zanzibar" in orjson.dumps(model.clusters.descriptions).lower()

    documents.remove(service, "default", [ad["id"] for ad in doomed])
    model = refit(service)
    assert model.overlay and b"zanzibar" not in orjson.dumps(model.clusters.descriptions).lower()
    upkeep.renew_models(service)
    assert not active_tasks(service)

    deleted_at, real_time = time.time(), time.time
    monkeypatch.setattr(time, "time", lambda: real_time() + fitting.MERGE_SECONDS / 2)
    assert refit(service).overlay  # This one must not put the merge off.
    monkeypatch.setattr(time, "time", lambda: deleted_at + fitting.MERGE_SECONDS)
    upkeep.renew_models(service)
    (merge,) = active_tasks(service)
    run(service, merge)
    assert not is_on_disk(service, b"anzibar") and len(model_files(service)) == 1
    upkeep.renew_models(service)
    assert not active_tasks(service)


def test_an_ad_that_only_an_overlay_held_leaves_with_the_next_fit(service):
    fill(service, ads(SIZE))
    documents.add(service, "default", KEEPER)
    assert refit(service).overlay and is_on_disk(service, b"anzibar")
    documents.remove(service, "default", ["keeper"])
    assert refit(service).overlay and not is_on_disk(service, b"anzibar")
    assert not service.collection("default").is_due_to_merge(LATER)


def test_a_command_merges_at_once_since_no_server_may_follow(service, make_service):
    fill(service, [*ads(SIZE), KEEPER])
    documents.remove(service, "default", ["keeper"])
    command = make_service(Role.COMMAND)
    run(command, models.refit(command, "default"))
    assert not is_on_disk(service, b"anzibar")


@pytest.mark.parametrize(
    "change",
    [
        lambda service: documents.add(service, "default", ads(31, start=SIZE)),
        lambda service: documents.remove(service, "default", list(map(str, range(31)))),
        lambda service: models.change_settings(service, "default", {"k": 5}),
        lambda service: documents.remove(service, "default", list(map(str, range(900, 920)))),
    ],
    ids=["many new", "many gone", "another k", "a cluster gone"],
)
def test_a_larger_change_is_merged_at_once(service, change):
    models.change_settings(service, "default", {"k": 4})
    fill(service, [*ads(SIZE - 20), *ads(20, ("chef",), start=900)])
    assert refit(service).overlay
    change(service)
    assert not refit(service).overlay


def test_a_name_given_under_an_overlay_outlives_it(service):
    fill(service, ads(SIZE))
    documents.remove(service, "default", ["0"])
    refit(service)
    snapshot = service.live.snapshot("default")
    cluster_id = snapshot.index.cluster_at(snapshot.index.row_of("3"))
    clusters.set_label(service, snapshot, cluster_id, "Wards")
    for params in ({}, {"merge": True}, {"full": True}):
        refit(service, **params)
        snapshot = service.live.snapshot("default")
        assert snapshot.index.cluster_at(snapshot.index.row_of("3")) == cluster_id
        assert clusters.label_of(snapshot, cluster_id) == "Wards"


def test_a_dask_cluster_makes_the_same_overlay(service):
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    for name in ("default", "spread"):
        fill(service, ads(SIZE), name)
        documents.add(service, name, ads(5, start=SIZE - 2, seed=1))
    cluster = distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster), parallel_config("dask", n_jobs=2):
        assert refit(service, "spread").overlay
    refit(service)
    alone, spread = (service.collection(name).model_checksum for name in ("default", "spread"))
    assert alone == spread


def flip_a_late_bit(path):
    content = bytearray(path.read_bytes())
    content[-100] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("damage", [flip_a_late_bit, lambda path: path.unlink()])
@pytest.mark.parametrize("which", [0, 1])
def test_either_file_is_refitted_when_damaged(service, make_service, which, damage):
    fill(service, ads(SIZE))
    documents.add(service, "default", ads(5, start=SIZE - 2, seed=1))
    ids = refit(service).clusters.lineage.ids.tolist()
    damage(service.model_path(service.collection("default").model_file.split()[which]))

    restarted = make_service(Role.WORKER)
    assert restarted.live.snapshot("default").index is None
    model = refit(restarted)
    assert len(model) == SIZE + 3 and model.clusters.lineage.ids.tolist() == ids


def test_a_fit_that_dies_before_it_publishes_leaves_both_files_in_use(
    service, make_service, monkeypatch
):
    fill(service, ads(SIZE))
    documents.remove(service, "default", ["0"])
    refit(service)
    upkeep.prune(service, LATER)
    before = model_files(service)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(fitting, "_summary", lambda *_: 1 / 0)
        refit(service, merge=True)
    assert len(model_files(service)) == 3
    upkeep.prune(service, LATER)
    assert model_files(service) == before
    assert len(living_ids(make_service(Role.REPLICA))) == SIZE - 1


def test_a_backup_holds_both_files(service, tmp_path):
    fill(service, ads(3), "first")
    fill(service, ads(SIZE))
    models.delete_collection(service, "first")  # so that the restore gives another id
    documents.add(service, "default", ads(5, start=SIZE - 2, seed=1))
    refit(service)
    saved = back_up(service.config, tmp_path)
    with closing(Service(Config(data_dir=tmp_path / "elsewhere"))) as elsewhere:
        restore(elsewhere, saved.path)
        assert living_ids(elsewhere) == living_ids(service)
        assert elsewhere.live.snapshot("default").index.model.overlay
        assert elsewhere.collection("default").is_due_to_merge(LATER)


def test_the_encoder_gives_an_overlay_the_vectors_of_a_whole_fit(service, monkeypatch):
    def encode(_, titles):
        return np.array([np.random.default_rng(key_of(title)).normal(size=8) for title in titles])

    def meanings():
        index = service.live.snapshot("default").index
        vectors = index.column(lambda part: part.segment.encodings.dense["encoder"])
        return {index.id_at(row): vectors[row].tolist() for row in np.flatnonzero(index.alive)}

    monkeypatch.setattr(encoder, "encode", encode)
    service.config = service.config.model_copy(update={"encoder": "random"})
    documents.add(service, "default", ads(SIZE))
    refit(service)
    documents.remove(service, "default", ["0"])
    assert refit(service).overlay
    documents.add(service, "default", [KEEPER, *ads(3, seed=1)])
    assert refit(service).overlay
    overlaid = meanings()
    title_vectors.path_of(service, service.collection("default").id).unlink()
    assert not refit(service).overlay
    assert any(overlaid["keeper"]) and overlaid == meanings()

    service.config = service.config.model_copy(update={"encoder": None})
    model = refit(service)
    assert not model.overlay and "encoder" not in model.segment.encodings.dense
