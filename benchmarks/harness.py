"""Starting Lookalike, loading it, and putting a server under load with wrk."""

import http.client
import random
import re
import statistics
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import orjson
import psutil

from tests.postgres import Postgres
from tests.support import Server, eventually, ok

BATCH = 1000
JSON = {"Content-Type": "application/json"}


@contextmanager
def lookalike(postgresql=False, **settings):
    """A fresh service with two workers. Its `settings` serve for commands on the same data."""
    with ExitStack() as stack:
        settings["data_dir"] = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if postgresql:
            settings["database_url"] = stack.enter_context(Postgres(durable=True)).new_database()
        server = Server("--workers", "2", **settings)
        stack.callback(server.stop)
        server.settings = settings
        time.sleep(6)  # until all of its processes have started
        yield server


@contextmanager
def restarted(stopped, **settings):
    server = Server("--workers", "2", **stopped.settings, **settings)
    try:
        yield server
    finally:
        server.stop()


def batches(lines):
    return [
        b"[%b]" % b",".join(lines[start : start + BATCH]) for start in range(0, len(lines), BATCH)
    ]


def load(server, bodies):
    """Seconds from the first POST until a model has seen them all."""
    started = time.perf_counter()
    for body in bodies:
        ok(server.client.post("/documents", content=body, headers=JSON))
    # Unlike /model, this does not make a worker place the newest documents meanwhile.
    eventually(
        lambda: not any(each["pending"] for each in ok(server.client.get("/collections"))["items"]),
        1800,
    )
    return time.perf_counter() - started


def wrk(url, request, ids, connections=8, seconds=10, headers=()):
    """Requests per second and median ms. `request` is Lua, where `id` is random and `n` counts."""
    script = f"""
        local n = 0
        math.randomseed({random.randrange(10**9)})
        request = function() n = n + 1; local id = math.random(0, {ids - 1}); return {request} end
    """
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as file:
        file.write(script)
        file.flush()
        command = [
            "wrk",
            "-t1",
            f"-c{connections}",
            f"-d{seconds}s",
            "--latency",
            "--timeout",
            "30s",
            "-s",
            file.name,
        ]
        command += [part for header in headers for part in ("-H", header)]
        output = subprocess.run([*command, url], capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in output and "Socket errors" not in output, output
    median, unit = re.search(r"50%\s+([\d.]+)(us|ms|s)", output).groups()
    return float(re.search(r"Requests/sec:\s+([\d.]+)", output)[1]), float(median) * {
        "us": 1e-3,
        "ms": 1,
        "s": 1e3,
    }[unit]


def similar(query=""):
    return f'wrk.format("GET", "/similar/" .. id .. "{query}")'


def throughput(url, request, ids, runs=5, **options):
    """The median of some runs, since eight connections do not always fall evenly on two workers."""
    return statistics.median(wrk(url, request, ids, seconds=3, **options)[0] for _ in range(runs))


def paced_p99(server, ids, until, per_second=200):
    """Milliseconds from when each request was due, so that a stall delays those behind it."""
    connection, times, due = (
        http.client.HTTPConnection("127.0.0.1", server.port),
        [],
        time.perf_counter(),
    )
    while not until():
        due += 1 / per_second
        time.sleep(max(due - time.perf_counter(), 0))
        connection.request("GET", f"/similar/{random.randrange(ids)}")
        response = connection.getresponse()
        assert response.status == 200 and orjson.loads(response.read())["cluster"]
        times.append(time.perf_counter() - due)
    return statistics.quantiles(times, n=100)[-1] * 1000


def megabytes(pid, fits=False):
    """The memory of a server's processes, or else of its tasks. Shared pages count once."""
    root, total = psutil.Process(pid), 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            if (process.nice() > root.nice()) == fits:
                total += process.memory_info().rss if fits else process.memory_full_info().pss
    return total / 1e6


@contextmanager
def peak_of_fits(server):
    """A list that holds, after the block, the most megabytes that tasks took in it."""
    peak, done = [0], threading.Event()

    def watch():
        while not done.wait(0.2):
            peak[0] = max(peak[0], megabytes(server.process.pid, fits=True))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
