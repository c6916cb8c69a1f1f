"""A night's job alerts through the API: python -m benchmarks.alerts

Each of 10,000 users has opened one to ten of 99,000 ads, and 1,000 more ads have come since.
"""

import http.client
import random
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

import orjson
import psutil

from benchmarks import data, harness
from tests.support import ok

USERS = 10_000
NEW_ADS = 1000
CLIENTS = 8


def histories(ids):
    chance = random.Random(0)
    return [
        {"user": f"u{user}", "id": key, "kind": chance.choice(("view", "view", "like", "apply"))}
        for user in range(USERS)
        for key in chance.sample(ids, chance.randint(1, 10))
    ]


def prepare(server):
    """Returns the cursor from before the new ads."""
    lines = data.lines("ads-100k")
    old, new = lines[:-NEW_ADS], lines[-NEW_ADS:]
    harness.load(server, harness.batches(old))
    feedback = histories([orjson.loads(line)["id"] for line in old])
    for body in harness.batches(list(map(orjson.dumps, feedback))):
        ok(server.client.post("/feedback", content=body, headers=harness.JSON))
    cursor = ok(server.client.get("/recommendations/u0"))["cursor"]
    harness.load(server, harness.batches(new))
    return cursor


def alerts(server, cursor, users):
    """The number of hits of each."""
    connection, counts = http.client.HTTPConnection("127.0.0.1", server.port), []
    for user in users:
        connection.request("GET", f"/recommendations/u{user}?since={cursor}")
        counts.append(len(orjson.loads(connection.getresponse().read())["items"]))
    return counts


def cpu_seconds(server):
    """With those of the children that have ended, such as a fit."""
    root = psutil.Process(server.process.pid)
    return sum(sum(each.cpu_times()[:4]) for each in (root, *root.children(recursive=True)))


def measure(server, cursor):
    shares = [range(first, USERS, CLIENTS) for first in range(CLIENTS)]
    started, used = time.perf_counter(), cpu_seconds(server)
    with ThreadPoolExecutor(CLIENTS) as pool:
        counts = list(chain.from_iterable(pool.map(partial(alerts, server, cursor), shares)))
    seconds, used = time.perf_counter() - started, cpu_seconds(server) - used
    data.print_table(
        ["Users", "With an alert", "Hits", "Seconds", "The server's CPU seconds"],
        [[USERS, sum(map(bool, counts)), sum(counts), f"{seconds:.1f}", f"{used:.1f}"]],
    )


if __name__ == "__main__":
    with harness.lookalike() as service:
        measure(service, prepare(service))
