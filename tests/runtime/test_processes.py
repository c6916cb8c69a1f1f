"""Several workers, replicas and a task worker agree with each other."""

import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import orjson
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support import (
    ads,
    environment,
    eventually,
    finished,
    hit_ids,
    lookalike,
    ok,
    refit,
    running_fit,
    settled,
)


def test_a_write_shows_at_once_in_every_worker_and_metrics_add_up(start_server, database_url):
    server = start_server("--workers", "2", database_url=database_url, admin_key="top-secret")
    server.client.post("/documents", json=ads(600))
    settled(server.client)
    # Each request opens a connection, so that they fall to both workers.
    limits = httpx.Limits(max_keepalive_connections=0)
    with httpx.Client(base_url=server.url, headers=server.client.headers, limits=limits) as client:
        for _ in range(15):
            ok(client.post("/documents", json=ads(1)[0] | {"id": "twin"}))
            assert hit_ids(client.get("/similar/0?collapse=false")).count("twin") == 1
            assert hit_ids(client.get("/similar/twin?collapse=false"))[0] == "0"
            ok(client.delete("/documents/twin"))
            assert "twin" not in hit_ids(client.get("/similar/0?collapse=false"))
        ok(client.get("/model", headers={"X-Request-ID": "trace-1"}))

    def similar_requests():
        families = text_string_to_metric_families(server.client.get("/metrics").text)
        samples = [
            sample
            for family in families
            for sample in family.samples
            if sample.name.endswith("_count")
        ]
        return sum(sample.value for sample in samples if sample.labels["route"] == "/similar/{id}")

    eventually(lambda: similar_requests() == 45, 10)
    assert 'lookalike_documents{collection="default"} 600.0' in server.client.get("/metrics").text
    lines = [orjson.loads(line) for line in server.log.splitlines() if line.startswith("{")]
    assert [line["route"] for line in lines if line.get("request_id") == "trace-1"] == ["/model"]
    assert "top-secret" not in server.log


def test_a_dead_worker_is_replaced_and_a_taken_port_is_refused(start_server, tmp_path):
    server = start_server("--workers", "2")
    assert (
        "Cannot listen"
        in lookalike("serve", "--port", server.port, "--workers", 2, data_dir=tmp_path).stderr
    )
    for child in psutil.Process(server.process.pid).children():
        if "spawn_main" in " ".join(child.cmdline()):
            child.kill()
    eventually(lambda: server.log.count("worker died") == 2)
    assert httpx.get(f"{server.url}/ready", timeout=60).is_success


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux uses a fork server")
def test_workers_keep_one_fork_server(start_server):
    server = start_server("--workers", "2")
    ok(server.client.post("/documents", json=ads(6)))
    refit(server.client)
    workers = psutil.Process(server.process.pid).children()
    keepers = [
        worker
        for worker in workers
        if any("forkserver" in " ".join(child.cmdline()) for child in worker.children())
    ]
    assert len(keepers) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux uses a fork server")
@pytest.mark.parametrize("name", ["short", "long" * 30], ids=["cleaned", "too long for a socket"])
def test_tasks_run_whatever_becomes_of_the_temporary_folder(start_server, monkeypatch, name):
    with tempfile.TemporaryDirectory(prefix=name) as folder:
        monkeypatch.setenv("TMPDIR", folder)
        client = start_server().client
        ok(client.post("/documents", json=ads(6)))
        for path in Path(folder).glob("pymp-*/*"):
            path.unlink()
        assert refit(client)["documents"] == 6


@pytest.fixture
def start_worker(postgres_url, tmp_path):
    workers = []

    def start():
        settings = environment(data_dir=tmp_path / "data", database_url=postgres_url)
        workers.append(
            subprocess.Popen([sys.executable, "-m", "lookalike", "worker"], env=settings)
        )
        return workers[-1]

    yield start
    for worker in workers:
        worker.terminate()
        worker.wait(30)


def test_two_replicas_and_workers_on_postgresql(start_server, start_worker, postgres_url):
    first, second = (
        start_server(database_url=postgres_url, run_tasks=False).client for _ in range(2)
    )
    first.post("/documents", json=ads(600))
    task = ok(second.post("/model/refit"))
    assert ok(first.get(f"/tasks/{task['id']}"))["status"] == "queued"

    doomed = start_worker()
    running_fit(first, doomed).suspend()
    doomed_fit = psutil.Process(doomed.pid).children()
    doomed.kill()
    try:
        start_worker(), start_worker()
        later = ok(first.post("/model/refit?full=true"))

        def fits_are_done():
            statuses = [each["status"] for each in ok(second.get("/tasks"))["items"]]
            assert statuses.count("running") <= 1
            return set(statuses) == {"succeeded"}

        eventually(fits_are_done)
    finally:
        for process in doomed_fit:
            process.kill()
    assert [finished(first, each)["result"]["version"] for each in (task, later)] == [1, 2]
    assert ok(first.get("/model")) == ok(second.get("/model"))

    first.post("/documents", json=ads(1)[0] | {"id": "twin"})
    assert hit_ids(second.get("/similar/0?collapse=false"))[0] == "twin"
    second.delete("/documents/twin")
    assert "twin" not in hit_ids(first.get("/similar/0?collapse=false"))


def test_one_setting_sends_a_fit_to_a_dask_cluster(tmp_path):
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    (source := tmp_path / "ads.json").write_bytes(orjson.dumps(ads(9000)))

    def export(name, **settings):
        for command in (("import", source), ("refit",), ("export",)):
            result = lookalike(*command, data_dir=tmp_path / name, **settings)
            assert result.returncode == 0, result.stderr
        return result.stdout

    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster) as client:
        assert export("spread", dask_scheduler=cluster.scheduler_address) == export("alone")
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 3
