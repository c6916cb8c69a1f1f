"""A million ads beside 100,000: python -m benchmarks.million

The ads are not real: each joins the title and first half of a real ad to the second half of
another from its source.
"""

import random
from collections import defaultdict

import orjson

from benchmarks import data, harness
from benchmarks.harness import similar, throughput, wrk
from benchmarks.recall import index_of, recall
from benchmarks.speed import shown
from tests.support import lookalike, ok, refit

TAIL = 5000


def recombined(real, start, count):
    chance, by_source = random.Random(start), defaultdict(list)
    for ad in real:
        by_source[ad["source"]].append(ad["text"])
    for number in range(start, start + count):
        ad = real[number % len(real)]
        first, second = ad["text"], chance.choice(by_source[ad["source"]])
        start_of_first = first[: first.find(" ", len(first) // 2)]
        end_of_second = second[second.find(" ", len(second) // 2) :]
        yield orjson.dumps(ad | {"id": str(number), "text": f"{start_of_first} {end_of_second}"})


def measure(real, count):
    bodies = harness.batches(list(recombined(real, 0, count)))
    with harness.lookalike() as server:
        with harness.peak_of_fits(server) as peak:
            figures = {"First POST until fitted, s": harness.load(server, bodies)}
        figures["Peak memory of the fit, MB"] = peak[0]
        wrk(server.url, similar(), count, seconds=8)
        figures["Similar by id, requests/s"] = throughput(server.url, similar(), count)
        figures["Memory while serving, MB"] = harness.megabytes(server.process.pid)
        figures["Recall@10"] = recall(index_of(server))

        with harness.peak_of_fits(server) as peak:
            changed = harness.batches(list(recombined(real, 1, count // 100)))
            figures["1% changed until fitted, s"] = harness.timed(
                lambda: (
                    [ok(server.client.post("/documents", content=body)) for body in changed],
                    refit(server.client),
                )
            )
        figures["Peak memory of that fit, MB"] = peak[0]
        wrk(server.url, similar(), count, seconds=8)
        figures["Similar by id after it, requests/s"] = throughput(server.url, similar(), count)
        lookalike("refit", **server.settings).check_returncode()  # A command's fit merges.
        figures["A merge, s"] = ok(server.client.get("/model"))["fit_seconds"]

        server.stop()
        with harness.restarted(
            server, run_tasks=False
        ) as server:  # so that the tail stays unfitted
            wrk(server.url, similar(), count, seconds=8)
            before = throughput(server.url, similar(), count)
            for body in harness.batches(list(recombined(real, count, TAIL))):
                ok(server.client.post("/documents", content=body))
            wrk(server.url, similar(), count, seconds=3)
            after = throughput(server.url, similar(), count + TAIL)
        return figures | {f"Throughput kept with {TAIL:,} unfitted writes": after / before}


def main():
    real = data.documents("ads-100k")
    small, large = measure(real, 100_000), measure(real, 1_000_000)
    data.print_table(
        ["", "100,000", "1,000,000"],
        [[name, shown(small[name]), shown(large[name])] for name in small],
    )


if __name__ == "__main__":
    main()
