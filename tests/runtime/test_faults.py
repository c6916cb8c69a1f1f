"""Crashes and outages, on real processes."""

import hashlib
import itertools
import os
import random
import signal
import socket
import sqlite3
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import joblib
import orjson
import psutil
import pytest

from lookalike.engine import modelfile
from tests.postgres import Postgres, programs
from tests.support import ads, eventually, finished, hit_ids, ok, refusal, running_fit, settled

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="they use Linux's signals and prlimit"
)


def are_gone(processes):
    def is_gone(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(is_gone, processes))


def cap_file_size(server, size):
    """Writes past this size fail as they do on a full disk. Child processes inherit the cap."""
    import resource

    root = psutil.Process(server.process.pid)
    for process in (root, *root.children()):
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_kill_9_under_eight_writers_loses_nothing_that_was_acknowledged(start_server, database_url):
    server = start_server("--workers", "2", database_url=database_url)
    ok(server.client.post("/documents", json=ads(600)))
    url, batches, acknowledged, stop = server.url, itertools.count(1000, 5), [], threading.Event()

    def write():
        with httpx.Client(base_url=url, timeout=60) as client:
            while not stop.wait(0.02):
                start = next(batches)
                with suppress(httpx.TransportError):
                    ok(
                        client.post(
                            "/documents", json=[ad | {"batch": start} for ad in ads(5, start=start)]
                        ),
                        201,
                    )
                    acknowledged.append(start)

    with ThreadPoolExecutor(8) as pool:
        writers = [pool.submit(write) for _ in range(8)]
        try:
            chance = random.Random(0)
            running_fit(server.client, server.process).kill()
            for _ in range(2):
                enough = len(acknowledged) + 40
                eventually(lambda enough=enough: len(acknowledged) > enough)
                time.sleep(chance.random() / 2)
                children = psutil.Process(server.process.pid).children(recursive=True)
                server.process.kill()
                eventually(lambda children=children: are_gone(children))
                server = start_server("--workers", "2", port=server.port, database_url=database_url)
        finally:
            stop.set()
        for writer in writers:
            writer.result()

    stored = [orjson.loads(line).get("batch") for line in server.client.get("/export").iter_lines()]
    sizes = {
        batch: len(list(same)) for batch, same in itertools.groupby(sorted(filter(None, stored)))
    }
    assert set(acknowledged) <= set(sizes) and set(sizes.values()) == {5}
    assert settled(server.client)["documents"] == len(stored)


def test_a_restart_serves_the_saved_model_and_refits_only_if_it_is_unusable(start_server, tmp_path):
    server = start_server()
    server.client.post("/documents", json=ads(600))
    state, hits = settled(server.client), hit_ids(server.client.get("/similar/0"))
    server.stop()
    server = start_server()
    assert (
        hit_ids(server.client.get("/similar/0")) == hits
        and ok(server.client.get("/model")) == state
    )

    def write_another_format(path):
        joblib.dump({"format": modelfile.FORMAT + 1}, path)
        checksum = hashlib.sha256(path.read_bytes()).hexdigest()
        with closing(sqlite3.connect(tmp_path / "data/lookalike.db")) as database, database:
            database.execute("UPDATE collections SET model_checksum = ?", [checksum])

    for damage in (os.remove, lambda path: os.truncate(path, 1000), write_another_format):
        server.stop()
        (path,) = (tmp_path / "data").glob(f"model-1-{state['version']}-*.joblib")
        damage(path)
        server = start_server()
        version, state = state["version"], settled(server.client)
        assert state["version"] == version + 1 and hit_ids(server.client.get("/similar/0")) == hits


def test_a_failed_fit_leaves_the_old_model_serving_and_is_tried_again(start_server, tmp_path):
    server = start_server()
    client = server.client
    client.post("/documents", json=ads(3000))
    version = settled(client)["version"]
    server.stop()  # It empties the write-ahead log, so only the model will pass the cap.
    client = (server := start_server()).client
    cap_file_size(server, next((tmp_path / "data").glob("*.joblib")).stat().st_size - 1000)
    task = finished(client, ok(client.post("/model/refit")))
    assert task["status"] == "failed" and task["error"]["code"] == "disk_full"
    assert (
        "disk is full" in ok(client.get("/model"))["error"]
        and len(hit_ids(client.get("/similar/0"))) == 10
    )
    assert 'lookalike_fit_failures_total{collection="default"} 1.0' in client.get("/metrics").text
    assert len(list((tmp_path / "data").glob("*.joblib"))) == 1

    cap_file_size(server, -1)
    client.post("/documents", json=ads(1, start=5000))
    state = settled(client)
    assert (state["version"], state["error"]) == (version + 1, None)


def test_a_full_disk_gives_503s_and_then_recovers(start_server):
    server = start_server()
    client = server.client
    client.post("/documents", json=ads(30))
    settled(client)
    cap_file_size(server, 1_000_000)
    response = client.post("/documents", json=ads(5000, start=100))
    assert "disk" in refusal(response, 503) and response.headers["retry-after"]
    assert ok(client.get("/documents"))["total"] == 30 and hit_ids(client.get("/similar/0"))
    cap_file_size(server, -1)
    ok(client.post("/documents", json=ads(5000, start=100)))


@pytest.mark.skipif(programs() is None, reason="PostgreSQL's initdb is not installed")
def test_a_postgresql_restart_gives_503s_and_then_recovers(start_server):
    with Postgres() as postgres:
        server = start_server(database_url=postgres.new_database())
        client = server.client
        client.post("/documents", json=ads(600))
        settled(client)
        postgres.stop()
        for response in (
            client.get("/similar/0"),
            client.get("/ready"),
            client.post("/documents", json=ads(1)),
        ):
            assert "database" in refusal(response, 503)
        ok(client.get("/health"))
        assert "lookalike_database_up 0.0" in client.get("/metrics").text
        postgres.start()
        ok(client.post("/documents", json=ads(1, start=600)))
        assert hit_ids(client.get("/similar/600")) and settled(client)["documents"] == 601
        server.stop()


@pytest.mark.parametrize("workers", ["1", "2"])
def test_sigterm_finishes_requests_in_flight_and_leaves_no_child(start_server, workers):
    server = start_server("--workers", workers)
    server.client.post("/documents", json=ads(600))
    running_fit(server.client, server.process)
    children = psutil.Process(server.process.pid).children(recursive=True)
    body = orjson.dumps({"id": "late", "title": "Nurse"})
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        head = "POST /documents HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
        head += f"Content-Length: {len(body)}"
        connection.sendall(f"{head}\r\n\r\n".encode())
        assert b" 100 " in connection.recv(1000)
        server.process.send_signal(signal.SIGTERM)
        time.sleep(0.5)
        connection.sendall(body)
        assert b" 201 " in connection.recv(1000)
    assert server.process.wait(60) == 0
    eventually(lambda: are_gone(children), 10)
    assert settled(start_server().client)["documents"] == 601
