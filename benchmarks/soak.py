"""Mixed reads, writes and refits on 100,000 ads: python -m benchmarks.soak [--postgresql]"""

import argparse
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import numpy as np
import orjson
import psutil

from benchmarks import data, harness
from tests.support import ok, refit, settled

WRITERS = 4
PERIODS = 10  # for which memory is reported
READS = (
    "/similar/{}",
    "/similar/{}",
    "/similar/{}?filter=source!=hn_whoishiring",
    "/similar/{}?scope=all&explain=true",
    "/similar/{}?near=Leeds&boost=source=nhs_jobs:1.5&fields=title,facts",
    "/documents/{}/reposts",
    "/documents/{}/cluster",
    "/documents/{}/terms",
    "/recommendations/user{}",
    "/clusters",
    "/documents?sort=-posted_at",
)


def read(client, documents, counts, chance):
    ok(client.get(chance.choice(READS).format(chance.randrange(len(documents)))))
    counts["reads"] += 1
    time.sleep(0.005)


def write(client, documents, counts, chance, own, writer):
    """Each writer keeps to its own ids, so it knows what they must hold."""
    key = f"w{writer}-{chance.randrange(500)}"
    if key in own and chance.random() < 0.4:
        ok(client.delete(f"/documents/{key}"))
        del own[key]
        assert client.get(f"/similar/{key}").status_code == 404
    else:
        own[key] = chance.choice(documents) | {"id": key, "writer": writer}
        ok(client.post("/documents", json=own[key]))
        ok(client.get(f"/similar/{key}"))
        ok(
            client.post(
                "/feedback",
                json={"user": f"user{chance.randrange(1000)}", "id": key, "kind": "like"},
            )
        )
    counts["writes"] += 1
    time.sleep(0.1)


def refit_now(client, _, counts, chance):
    refit(client, full=chance.random() < 0.3)
    time.sleep(15)


def memory_of(server):
    """The megabytes that its processes, tasks aside, have allocated, and those of models' files.

    A leak shows in the first, or in the second if replaced models stay open.
    """
    root, allocated, models = psutil.Process(server.process.pid), 0, {}
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            if process.nice() == root.nice():
                mapped = process.memory_maps()
                allocated += sum(each.anonymous for each in mapped)
                models |= {each.path: each.size for each in mapped if ".joblib" in each.path}
    return allocated / 1e6, sum(models.values()) / 1e6


def print_memory(samples, minutes):
    rows = []
    for number, period in enumerate(np.array_split(samples, PERIODS), 1):
        medians = [f"{value:,.0f}" for value in np.median(period, axis=0)]
        rows.append([f"{minutes * number / PERIODS:g}", *medians])
    data.print_table(["Up to minute", "Allocated, median MB", "Open models, median MB"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--ads", type=int, default=100_000)
    arguments = parser.parse_args()
    lines = data.lines("ads-100k")[: arguments.ads]
    documents = [orjson.loads(line) for line in lines]
    with harness.lookalike(arguments.postgresql, admin_key="benchmark") as server:
        harness.load(server, harness.batches(lines))
        end = time.monotonic() + arguments.minutes * 60

        def repeat(step, *more):
            counts, chance = Counter(), random.Random()
            with httpx.Client(
                base_url=server.url, headers=server.client.headers, timeout=120
            ) as client:
                while time.monotonic() < end:
                    step(client, documents, counts, chance, *more)
            return counts

        expected, memory = [{} for _ in range(WRITERS)], []
        steps = [
            (read,),
            (read,),
            (refit_now,),
            *((write, own, writer) for writer, own in enumerate(expected)),
        ]
        with ThreadPoolExecutor(len(steps)) as pool:
            running = [pool.submit(repeat, *step) for step in steps]
            while time.monotonic() < end:
                memory.append(memory_of(server))
                time.sleep(min(arguments.minutes, 2))
                if any(each.done() for each in running):
                    end = 0  # A request has failed, or the time is up.
        errors = [line for line in server.log.splitlines() if '"level":"error"' in line]
        assert not errors, errors[0]
        counts = sum((each.result() for each in running), Counter())

        model = settled(server.client)
        for own in expected:
            assert all(ok(server.client.get(f"/documents/{key}")) == own[key] for key in own)
        assert model["documents"] == len(documents) + sum(map(len, expected))
        assert "died" not in server.log
        print(f"{counts['reads']:,} reads, {counts['writes']:,} writes, {model['version']} fits")
        print("No error, no loss.")
        print_memory(memory, arguments.minutes)


if __name__ == "__main__":
    main()
