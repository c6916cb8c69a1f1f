import sqlite3
import zipfile
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from lookalike.config import Config
from lookalike.errors import Conflict, InvalidInput
from lookalike.main import create_app
from lookalike.runtime.service import Service
from lookalike.services.backup import back_up, restore
from lookalike.store.database import Database
from lookalike.store.schema import migrate, revision_of
from tests.support import ads, lookalike, ok, refit, refusal

STATE = ("/documents?limit=100", "/clusters", "/settings", "/keys", "/collections", "/tasks")


def restored(config, path, replace=False):
    with closing(Service(config)) as service:
        return restore(service, path, replace)


def taste(api):
    return [hit["id"] for hit in ok(api.get("/recommendations/ann"))["items"]]


@pytest.fixture
def config(tmp_path, database_url):
    """That of the fixture `api`."""
    return Config(data_dir=tmp_path / "data", database_url=database_url)


@pytest.mark.parametrize("onto", ["sqlite", "postgresql"])
def test_a_backup_restores_onto_either_database(api, config, onto, tmp_path, request):
    ok(api.post("/documents?collection=gone", json=ads(1)))
    ok(api.delete("/collections/gone"))
    ok(api.post("/documents", json=ads(30)))
    ok(api.patch("/settings", json={"k": 3}))
    refit(api)
    cluster = ok(api.get("/documents/0/cluster"))["id"]
    ok(api.patch(f"/clusters/{cluster}", json={"label": "Wards"}))
    ok(api.post("/feedback", json={"user": "ann", "id": "1", "kind": "like"}))
    ok(api.post("/keys", json={"name": "Site"}))
    saved = back_up(config, tmp_path)

    url = request.getfixturevalue("postgres").new_database() if onto == "postgresql" else None
    elsewhere = Config(data_dir=tmp_path / "elsewhere", database_url=url)
    assert restored(elsewhere, tmp_path) == saved
    with TestClient(create_app(elsewhere), base_url="http://localhost") as copy:
        assert taste(copy) == taste(api)
        for path in STATE:
            assert ok(copy.get(path)) == ok(api.get(path)), path
        ok(copy.post("/documents?collection=new", json=ads(1)))


def test_a_running_server_sees_a_restore_and_revoked_keys_stay_revoked(api, config, tmp_path):
    ok(api.post("/documents", json=ads(9)))
    key = ok(api.post("/keys", json={"name": "Site"}))
    back_up(config, tmp_path)
    ok(api.delete("/documents/3"))
    ok(api.post("/documents", json=ads(3, start=9)))
    ok(api.delete(f"/keys/{key['id']}"))
    ok(api.get("/similar/9"))

    with pytest.raises(Conflict, match="--replace"):
        restored(config, tmp_path)
    ok(api.get("/similar/9"))
    restored(config, tmp_path, replace=True)
    ok(api.get("/similar/3"))
    refusal(api.get("/similar/9"), 404)
    assert ok(api.get("/keys"))["items"] == []


def test_each_night_s_backup_replaces_the_last(sqlite_api, tmp_path):
    path = tmp_path / "backups/nightly.zip"
    for night in range(2):
        ok(sqlite_api.post("/documents", json=ads(3, start=3 * night)))
        assert "1 collection" in lookalike("backup", path, data_dir=tmp_path / "data").stdout
    assert list(path.parent.iterdir()) == [path]
    assert lookalike("restore", path, data_dir=tmp_path / "new").returncode == 0
    with closing(Service(Config(data_dir=tmp_path / "new"))) as service:
        assert service.collection("default").documents == 6


def test_nothing_good_is_overwritten_by_mistake(sqlite_api, tmp_path):
    config = Config(data_dir=tmp_path / "data")
    ok(sqlite_api.post("/documents", json=ads(300)))
    path = back_up(config, tmp_path).path
    good = path.read_bytes()
    with pytest.raises(InvalidInput, match="nothing to back up"):
        back_up(Config(data_dir=tmp_path / "mistyped"), path)
    assert path.read_bytes() == good
    with pytest.raises(Conflict, match="not a backup"):
        back_up(config, tmp_path / "data/lookalike.db")

    middle = len(good) // 2
    for bad in (good[:middle], good[:middle] + bytes(50) + good[middle + 50 :]):
        path.write_bytes(bad)
        with pytest.raises(InvalidInput, match=r"whole|damaged"):
            restored(config, path, replace=True)
    with pytest.raises(InvalidInput, match="No such file"):
        restored(config, tmp_path / "absent.zip", replace=True)
    assert ok(sqlite_api.get("/documents"))["total"] == 300


def test_a_database_of_an_older_release_is_backed_up_as_it_is(config, tmp_path):
    config.data_dir.mkdir()
    with closing(Database(config.url)) as old:
        migrate(old, "0001")
        with old.write() as connection:
            connection.exec_driver_sql(
                "INSERT INTO collections VALUES (7, 'jobs', 1, 0, 0, "
                "'{}', '{}', 0, 0, 0, 0, NULL, NULL, '{}', 0, NULL, NULL, 0, 0, 0)"
            )
        path = back_up(config, tmp_path).path
        with old.read() as connection:
            assert revision_of(connection) == "0001"
    with zipfile.ZipFile(path) as archive:
        file = archive.extract("lookalike.db", tmp_path / "unpacked")
    with closing(sqlite3.connect(file)) as saved:
        assert saved.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]
    assert restored(Config(data_dir=tmp_path / "new"), path).collections == ["jobs"]


@pytest.mark.parametrize("is_in_place", [True, False])
def test_alerts_go_on_from_their_cursors_after_a_restore(api, config, tmp_path, is_in_place):
    def add_nurse(client, number):
        """Returns the cursor that follows it."""
        ok(client.post("/documents", json=ads(1, ["nurse"], start=number)))
        return ok(client.get("/similar/0"))["cursor"]

    def news(client, since):
        reply = ok(client.get("/similar/0", params={"since": since, "min_score": 0}))
        return sorted(int(hit["id"]) for hit in reply["items"])

    ok(api.post("/documents", json=ads(9)))
    early = add_nurse(api, 10)
    add_nurse(api, 11)
    path = back_up(config, tmp_path).path
    add_nurse(api, 12)
    lost = [add_nurse(api, 13)]

    for attempt in range(2):
        target = config if is_in_place else Config(data_dir=tmp_path / f"attempt-{attempt}")
        restored(target, path, replace=True)
        with TestClient(create_app(target), base_url="http://localhost") as copy:
            latest = add_nurse(copy, 20 + attempt)
            assert news(copy, early) == [11, 20 + attempt]
            assert all(news(copy, cursor) == [20 + attempt] for cursor in lost)
            assert news(copy, latest) == []
        lost.append(latest)
