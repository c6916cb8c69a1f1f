"""Cluster ids and the names that users gave are stored data, which no model file takes with it."""

import tarfile
from pathlib import Path

import orjson
import psycopg
import pytest

from tests.runtime.helpers import export
from tests.support import TRADES, ads, finished, hit_ids, ok, refit, settled

NAME = "Our own name"


def unusual_clusters(api, documents):
    """Store ads under cluster ids that no first fit would give, and name the first's cluster."""
    ok(api.post("/documents", json=documents))
    for k in (12, 1, 6):
        ok(api.patch("/settings", json={"k": k}))
        refit(api)
    named = ok(api.get("/documents/0/cluster"))["id"]
    ok(api.patch(f"/clusters/{named}", json={"label": NAME}))
    clusters = clusters_of(export(api))
    assert max(clusters.values()) >= 12
    return clusters


def clusters_of(documents):
    return {key: document["cluster"] for key, document in documents.items()}


@pytest.mark.parametrize("size", [120, 600])
def test_ids_and_names_outlive_a_lost_or_damaged_file(make_api, database_url, tmp_path, size):
    api = make_api(database_url=database_url)
    before = unusual_clusters(api, ads(size, tuple(TRADES)))

    def replace_with_junk(path):
        path.unlink()  # The first server has it mapped.
        path.write_bytes(b"junk")

    for damage in (Path.unlink, replace_with_junk):
        settled(api)
        version = ok(api.get("/model"))["version"]
        (path,) = (tmp_path / "data").glob(f"model-1-{version}-*")
        damage(path)
        api = make_api(database_url=database_url)
        after = export(api)
        assert ok(api.get("/model"))["version"] > version
        assert clusters_of(after) == before and after["0"]["cluster_label"] == NAME


def test_ids_and_names_outlive_a_feed_that_renumbers_its_ads(api):
    def replace_feed(documents):
        files = {"file": ("ads.json", orjson.dumps(documents))}
        options = {"feed": "nightly", "replace": True}
        task = finished(api, ok(api.post("/imports", params=options, files=files)))
        assert task["status"] == "succeeded", task

    documents = ads(600, tuple(TRADES))
    replace_feed(documents)
    before = unusual_clusters(api, documents)
    replace_feed([ad | {"id": f"new-{ad['id']}"} for ad in documents])
    assert [key[:4] for key in hit_ids(api.get("/similar/new-0"))] == ["new-"] * 10
    settled(api)
    after = export(api)
    assert {key: after[f"new-{key}"]["cluster"] for key in before} == before
    assert after["new-0"]["cluster_label"] == NAME


@pytest.fixture
def released(database_url, tmp_path):
    """Unpacks what release 0.1.0 stored, and gives that release's answers by collection."""
    name = "sqlite" if database_url is None else "postgresql"
    with tarfile.open(Path(__file__).parent / "released" / f"{name}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    if database_url is not None:
        with psycopg.connect(database_url) as connection:
            connection.execute((tmp_path / "dump.sql").read_text())
    return orjson.loads((tmp_path / "expected.json").read_bytes())


@pytest.mark.parametrize("first_call", ["a query", "a refit"])
def test_the_upgrade_keeps_documents_settings_ids_and_names(
    released, make_api, database_url, first_call
):
    api = make_api(database_url=database_url)
    for collection, expected in released.items():
        params = {"collection": collection}
        if first_call == "a refit":
            refit(api, **params)
        assert len(hit_ids(api.get("/similar/1", params=params))) == 10
        assert expected["settings"].items() <= ok(api.get("/settings", params=params)).items()
        named = ok(api.get(f"/clusters/{expected['named']}", params=params))
        assert named["label"] == NAME

        before = {document["id"]: document for document in expected["export"]}
        after = export(api, **params)
        kept = [key for key in before if after[key]["cluster"] == before[key]["cluster"]]
        assert len(kept) >= 0.9 * len(before)
        for document in (*before.values(), *after.values()):
            del document["cluster"], document["cluster_label"]
        assert after == before


def test_the_upgrade_forgets_deleted_ads_and_keeps_ads_open_on_their_last_day(released, service):
    with service.db.read() as connection:

        def rows(query):
            return set(map(tuple, connection.exec_driver_sql(query)))

        assert rows("SELECT user_id, document_id FROM feedback") == {("ann", "1")}
        assert rows("SELECT kind FROM tasks") == {("fit",)}
        midnight = 4_073_500_800  # 2099-01-31
        expiries = rows("SELECT id, expires_at FROM documents WHERE id IN ('dated', 'timed')")
        assert expiries == {("dated", midnight + 86_400), ("timed", midnight)}


def test_a_reader_in_another_folder_cannot_spoil_the_upgrade(released, make_service):
    reader = make_service(folder="elsewhere")
    before = reader.collection("default")
    assert reader.live.wait_for("default").index.row_of("1") is not None
    assert reader.collection("default") == before
