import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from lookalike.config import Config
from lookalike.errors import Conflict
from lookalike.runtime import fitting, live, queue, upkeep
from lookalike.runtime.service import Service
from lookalike.services import documents
from lookalike.store import collections, tasks
from lookalike.store.tables import metadata
from tests.runtime.helpers import claim
from tests.support import ads, hit_ids, ok, refusal


@pytest.fixture
def service(database_url, tmp_path):
    made = Service(Config(data_dir=tmp_path / "data", database_url=database_url))
    yield made
    made.close()


def test_the_migrations_give_the_declared_schema(service):
    with service.db.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_from_a_newer_release_is_refused(service):
    with service.db.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Conflict, match="newer"):
        Service(service.config)


def test_concurrent_writers_take_distinct_revisions(service):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda ad: documents.add(service, "default", ad), ads(40) * 2))
    stored = service.collection("default")
    assert (stored.revision, stored.documents) == (40, 40)


def test_a_lapsed_lease_passes_on_and_its_old_holder_cannot_publish(service, monkeypatch):
    documents.add(service, "default", ads(6))
    task = queue.start(service, "default", "fit", {})
    monkeypatch.setattr(tasks, "LEASE_SECONDS", -1)
    old = claim(service, task)
    monkeypatch.undo()
    new = claim(service, task)
    assert new.lease != old.lease and claim(service, task) is None
    assert claim(service, queue.start(service, "default", "fit", {})) is None
    with pytest.raises(Conflict):
        fitting.fit(service, task.collection_id, old)
    assert not list(service.config.data_dir.glob("*.joblib"))
    assert fitting.fit(service, task.collection_id, new).model_version == 1


def test_a_task_that_keeps_dying_fails_and_fits_back_off(service, monkeypatch):
    monkeypatch.setattr(tasks, "LEASE_SECONDS", -1)
    documents.add(service, "default", ads(6))
    task = queue.start(service, "default", "fit", {})
    assert [claim(service, task) is not None for _ in range(4)] == [True, True, True, False]
    assert queue.get(service, task.id).error["code"] == "task_died"
    waits = []
    for _ in range(3):
        failed = service.collection("default")
        waits.append(round(failed.retry_at - time.time()))
        assert upkeep.fit_is_due(failed, failed.retry_at) and not upkeep.fit_is_due(
            failed, failed.retry_at - 0.1
        )
        with service.db.write() as connection:
            collections.note_failed_fit(connection, failed.id, "again")
    assert waits == sorted(set(waits))


def test_far_behind_a_bulk_load_queries_are_answered_and_deletions_hold(
    service, make_api, database_url, monkeypatch
):
    monkeypatch.setattr(live, "MOST_PLACED_AT_ONCE", 50)
    monkeypatch.setattr("lookalike.api.snapshots.FIT_WAIT_SECONDS", 0)
    api = make_api(database_url=database_url, run_tasks=False)
    api.post("/documents", json=ads(600))
    assert (
        api.get("/similar/0").headers["retry-after"] and ok(api.get("/documents"))["total"] == 600
    )
    fitting.fit(service, service.collection("default").id)
    best = hit_ids(api.get("/similar/0"))[0]
    api.delete(f"/documents/{best}")
    api.post("/documents", json=ads(100, start=600))
    assert best not in hit_ids(api.get("/similar/0"))
    for found in (
        hit_ids(api.get("/similar/699")),
        hit_ids(api.post("/similar", json={"like": [699]})),
    ):
        assert [int(key) % 3 for key in found] == [0] * 10

    usual = hit_ids(api.get("/similar/0?prefer=none"))
    moved = [
        ad | {"city": "Paris" if ad["id"] == usual[0] else "Rome"}
        for ad in ads(600)
        if ad["id"] != best
    ]
    city = ok(api.get(f"/documents/{usual[0]}"))["city"]
    api.post("/documents", json=moved)
    api.delete(f"/documents/{usual[1]}")
    hits = ok(api.get("/similar/0?prefer=none"))["items"]
    assert [(hit["id"], hit["city"]) for hit in hits[:2]] == [
        (usual[0], "Paris"),
        (usual[2], "Rome"),
    ]
    assert "being fitted" in refusal(api.get(f"/similar/0?filter=city={city}"), 503)
    assert "being fitted" in refusal(api.delete("/documents?filter=trade=nurse"), 503)
