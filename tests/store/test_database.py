from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from lookalike.config import Config
from lookalike.runtime.service import Service
from lookalike.services.backup import back_up
from lookalike.store import collections, tables
from lookalike.store.database import upsert
from tests.postgres import PGBOUNCER
from tests.support import ads, hit_ids, lookalike, ok, refit


@pytest.mark.parametrize("name", ["what?", "job%20ads", "a#b", "me@host:5", "Büro [1] 100%"])
def test_the_database_lies_in_the_data_folder_whatever_its_name(tmp_path, name):
    Service(Config(data_dir=tmp_path / name)).close()
    assert list(tmp_path.iterdir()) == [tmp_path / name]
    assert (tmp_path / name / "lookalike.db").stat().st_size > 0


def test_an_upsert_takes_any_numbers_and_repeated_keys(database_url, tmp_path):
    service = Service(Config(data_dir=tmp_path, database_url=database_url))
    with closing(service), service.db.write() as connection:
        owner = collections.lock(connection, "jobs").id
        for times in ([("a", 1), ('{"b",}', 2.5)], [("a", 5), ("a", 3)]):
            rows = [(owner, "ann", document, "like", at) for document, at in times]
            upsert(connection, tables.feedback, rows, "excluded.at > feedback.at")
        stored = connection.exec_driver_sql("SELECT document_id, at FROM feedback")
        assert dict(stored.all()) == {"a": 5, '{"b",}': 2.5}


@pytest.mark.skipif(PGBOUNCER is None, reason="PgBouncer is not installed")
def test_everything_works_behind_pgbouncer(postgres, postgres_url, start_server, tmp_path):
    with postgres.pooled(postgres_url) as url:
        server = start_server("--workers", "2", database_url=url)
        client = server.client

        def write_then_read(ad):
            ok(client.post("/documents", json=ad), 201)
            ok(client.get(f"/similar/{ad['id']}"))

        ok(client.post("/documents", json=ads(600)))
        refit(client)
        with ThreadPoolExecutor(8) as threads:
            list(threads.map(write_then_read, ads(80, start=600)))
        assert refit(client)["documents"] == 680
        assert hit_ids(client.get("/similar/679"))
        config = Config(data_dir=tmp_path / "data", database_url=url)
        assert back_up(config, tmp_path).collections == ["default"]
        assert '"warning"' not in server.log and '"error"' not in server.log.replace('"error":', "")
        server.stop()


def test_the_command_line_says_why_postgresql_refused_it(postgres_url, tmp_path):
    with closing(psycopg.connect(postgres_url, autocommit=True)) as connection:
        connection.execute("CREATE ROLE guest LOGIN")
        connection.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    for url, reason in (
        (postgres_url + "_absent", '_absent" does not exist'),
        (postgres_url.replace("//postgres@", "//nobody:hunter2@"), 'role "nobody" does not exist'),
        (postgres_url.replace("//postgres@", "//guest@"), "permission denied for schema public"),
    ):
        result = lookalike("keys", data_dir=tmp_path, database_url=url)
        assert result.returncode == 1 and reason in result.stderr
        assert "Traceback" not in result.stderr and "hunter2" not in result.stderr


def test_the_command_line_says_why_sqlite_refused_it(tmp_path):
    (tmp_path / "lookalike.db").write_text("These are someone's notes. " * 100)
    result = lookalike("keys", data_dir=tmp_path)
    assert result.returncode == 1 and "file is not a database" in result.stderr
    assert "Traceback" not in result.stderr
