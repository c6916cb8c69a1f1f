"""Opening, keeping and closing models."""

import errno
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from lookalike.runtime import fitting, live, model_files
from lookalike.runtime.snapshot import ModelPending
from lookalike.runtime.storage import Role
from lookalike.services import documents, models
from tests.runtime.helpers import fill, fit
from tests.support import ads, eventually, hit_ids, ok, refusal

on_sqlite = pytest.mark.parametrize("database_url", [None], ids=["sqlite"])
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's memory maps")


def mapped_models(service):
    paths = [each.path for each in psutil.Process().memory_maps()]
    return [path for path in paths if path.startswith(f"{service.config.data_dir}/model-")]


@pytest.fixture
def mapping_all(monkeypatch):
    """Small models then cost what large ones do: a memory map and its descriptor."""
    monkeypatch.setattr("lookalike.engine.modelfile._MAPPED_BYTES", 0)


@on_sqlite
@on_linux
def test_open_models_and_their_descriptors_are_bounded(service, mapping_all, monkeypatch):
    monkeypatch.setattr(live, "MOST_OPEN_MODELS", 3)
    names = [f"board-{number}" for number in range(10)]
    for name in names:
        fill(service, ads(6), name)
    favourite = service.live.snapshot(names[0]).index
    for name in names[1:] * 2:
        assert service.live.snapshot(name).index.row_of("5") is not None
        assert service.live.snapshot(names[0]).index is favourite
        opened = [file.path for file in psutil.Process().open_files()]
        assert sum(path.startswith(f"{service.config.data_dir}/model-") for path in opened) <= 3
        assert 2 <= len(mapped_models(service)) <= 3


@on_sqlite
def test_past_a_total_size_only_idle_models_are_closed(service, monkeypatch):
    monkeypatch.setattr(live, "MOST_OPEN_BYTES", 1)
    for name in "abc":
        fill(service, ads(6), name)
    first = service.live.snapshot("a").index
    service.live.snapshot("b")
    assert service.live.snapshot("a").index is first
    monkeypatch.setattr(live, "IDLE_SECONDS", 0)
    last = service.live.snapshot("c").index
    assert service.live.snapshot("c").index is last
    assert service.live.snapshot("a").index is not first


@on_sqlite
@pytest.mark.parametrize("number", [errno.EMFILE, errno.ENOMEM, errno.EIO])
def test_a_passing_failure_to_open_a_model_discards_nothing(service, make_api, monkeypatch, number):
    stored = fill(service, ads(30))
    api = make_api(run_tasks=False)
    real_open = type(service.config.data_dir).open

    def failing_open(path, *arguments, **options):
        if path.name == stored.model_file:
            raise OSError(number, os.strerror(number))
        return real_open(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(type(service.config.data_dir), "open", failing_open)
        assert os.strerror(number) in refusal(api.get("/similar/0"), 503)
    assert hit_ids(api.get("/similar/0"))
    assert service.collection("default") == stored


def test_a_replica_never_fits_and_serves_a_small_collection_from_the_last_model(
    service, make_api, database_url, monkeypatch
):
    monkeypatch.setattr("lookalike.api.snapshots.FIT_WAIT_SECONDS", 0)
    api = make_api(database_url=database_url, run_tasks=False)
    ok(api.post("/documents", json=ads(30)))
    assert "being fitted" in refusal(api.get("/similar/0"), 503)
    assert ok(api.get("/model"))["version"] == 0

    fit(service)
    ok(api.post("/documents", json=ads(3, start=30)))
    ok(api.delete("/documents/3"))
    hits = hit_ids(api.get("/similar/30"))
    assert "3" not in hits and {int(key) % 3 for key in hits[:5]} == {0}

    # A model of less than half of the ads knows too few of their words.
    ok(api.post("/documents", json=ads(40, ("chef",), start=100)))
    assert "being fitted" in refusal(api.get("/similar/100"), 503)
    assert ok(api.get("/model"))["version"] == 1


def test_queries_go_on_with_the_old_model_and_every_write_while_the_new_one_opens(
    service, make_api, database_url, monkeypatch
):
    fill(service, ads(600))
    api = make_api(database_url=database_url, run_tasks=False)
    best, second = hit_ids(api.get("/similar/0"))[:2]
    is_opening, may_open = threading.Event(), threading.Event()
    load = model_files.load

    def slow_load(storage, *rest):
        if storage.role is Role.REPLICA:
            is_opening.set()
            assert may_open.wait(60)
        return load(storage, *rest)

    monkeypatch.setattr(model_files, "load", slow_load)

    def gather_after_a_query(*arguments, gather=fitting._gather, **options):
        ok(api.get("/similar/0"))
        documents.remove(service, "default", [best])  # Only the new model will know of it.
        return gather(*arguments, **options)

    monkeypatch.setattr(fitting, "_gather", gather_after_a_query)
    try:
        fit(service)
        assert is_opening.wait(60)
        assert hit_ids(api.get("/similar/0"))[0] == second
        ok(api.post("/documents", json=ads(1)[0] | {"id": "twin"}))
        assert hit_ids(api.get("/similar/0?collapse=false"))[0] == "twin"
    finally:
        may_open.set()
    assert ok(api.get("/model"))["version"] == 2
    assert best not in hit_ids(api.get("/similar/0"))


@on_sqlite
def test_a_client_that_waited_for_a_fit_gets_its_model(service, make_api):
    fill(service, ads(600))
    api = make_api(run_tasks=False)
    assert len({hit["cluster"] for hit in ok(api.get("/similar/0"))["items"]}) == 1
    models.change_settings(service, "default", {"k": 1})
    assert len({ok(api.get(f"/similar/{key}"))["cluster"]["id"] for key in "012"}) == 3
    fit(service)
    assert len({ok(api.get(f"/similar/{key}"))["cluster"]["id"] for key in "012"}) == 1


@on_sqlite
@on_linux
def test_an_idle_server_lets_go_of_replaced_and_deleted_models(service, make_api, mapping_all):
    fill(service, ads(600))
    api = make_api(run_tasks=False)
    ok(api.get("/similar/0"))
    assert mapped_models(service)
    newest = fit(service).model_file
    eventually(lambda: all(path.endswith(newest) for path in mapped_models(service)))
    models.delete_collection(service, "default")
    eventually(lambda: not mapped_models(service))


def test_a_search_whose_hits_are_not_in_the_index_yet_waits_for_the_fit(
    service, make_api, database_url, monkeypatch
):
    monkeypatch.setattr(live, "MOST_PLACED_AT_ONCE", 50)
    fill(service, ads(600))
    api = make_api(database_url=database_url, run_tasks=False)
    documents.add(service, "default", [ad | {"id": f"new-{ad['id']}"} for ad in ads(600)])
    documents.remove(service, "default", [str(number) for number in range(600)])
    with pytest.raises(ModelPending):
        service.live.snapshot("default").usable(complete=True)
    with ThreadPoolExecutor() as pool:
        replies = [
            pool.submit(api.get, "/similar/new-0"),
            pool.submit(api.post, "/similar", json={"text": "nurse for a hospital ward"}),
        ]
        fit(service)
    for reply in replies:
        hits = hit_ids(reply.result())
        assert [int(key.removeprefix("new-")) % 3 for key in hits] == [0] * 10
