"""OpenSearch, Lookalike and the textbook recipe in turn, on the same 100,000 ads: python -m benchmarks.speed"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import orjson

from benchmarks import data, harness, opensearch, textbook
from benchmarks.chart import bar_chart
from benchmarks.harness import similar, throughput, timed, wrk
from benchmarks.recall import recall
from tests.support import ok, refit, settled

RATE, LATENCY, LOAD = (
    "Similar by id, requests/s",
    "Median latency, one client, ms",
    "First POST until searchable, s",
)
MEMORY, FIT, FIT_MEMORY = (
    "Memory while serving, MB",
    "Fit from raw text, s",
    "Peak memory of that fit, MB",
)
REFIT = "Refit after 1% of ads changed, s"


def measure_opensearch(documents):
    def request(tuned):
        body = {
            "query": opensearch.more_like_this("ID", tuned),
            "_source": ["title", "company", "city", "url"],
        }
        lua = orjson.dumps(body).decode().replace("ID", "' .. id .. '")
        return f"""wrk.format("POST", "/ads/_search", {{["Content-Type"]="application/json"}}, '{lua}')"""

    with opensearch.opensearch() as (client, process):
        opensearch.create(client, "ads")
        bodies, url, ids = opensearch.bulks(documents), str(client.base_url), len(documents)
        figures = {LOAD: timed(lambda: opensearch.load(client, "ads", bodies))}
        ok(client.post("/ads/_forcemerge?max_num_segments=1"))
        ok(client.post("/ads/_refresh"))
        wrk(url, request(False), ids, seconds=60)  # until the JIT compiler has settled
        figures[RATE] = throughput(url, request(False), ids)
        figures[LATENCY] = wrk(url, request(False), ids, connections=1)[1]
        figures["Similar by id, tuned query, requests/s"] = throughput(url, request(True), ids)
        return figures | {MEMORY: harness.megabytes(process.pid)}


def measure_lookalike(lines, documents, postgresql):
    ids = len(documents)
    dates = sorted(each["posted_at"][:19] for each in documents if "posted_at" in each)
    middle = len(dates) // 2
    one_percent = (
        f"?filter=posted_at>={dates[middle]}&filter=posted_at<{dates[middle + ids // 100]}"
    )
    with harness.lookalike(postgresql) as server:
        client, url = server.client, server.url
        figures = {LOAD: harness.load(server, harness.batches(lines))}
        wrk(url, similar(), ids, seconds=3)
        figures[RATE] = throughput(url, similar(), ids)
        figures[LATENCY] = wrk(url, similar(), ids, connections=1, seconds=5)[1]
        figures["With a filter that passes 1%, requests/s"] = throughput(
            url, similar(one_percent), ids
        )
        figures["With scope=all, requests/s"] = throughput(url, similar("?scope=all"), ids)
        figures[MEMORY] = harness.megabytes(server.process.pid)
        figures["Recall@10 of scope=all"] = recall(server, "all")

        ok(
            client.post(
                "/documents",
                json=[each | {"text": f"{each['text']} Apply now."} for each in documents[::100]],
            )
        )
        figures[REFIT] = timed(lambda: refit(client))

        wrk(url, similar(), ids, seconds=2)
        end = time.monotonic() + 10
        figures["p99 at 200 requests/s, idle, ms"] = harness.paced_p99(
            server, ids, lambda: time.monotonic() > end
        )
        with ThreadPoolExecutor(1) as pool:
            # Other stop words make the stored tokens useless.
            fitting = pool.submit(
                lambda: (client.patch("/settings", json={"stop_words": ["zzz"]}), settled(client))
            )
            figures["p99 at 200 requests/s, during a refit, ms"] = harness.paced_p99(
                server, ids, fitting.done
            )

        server.stop()
        for path in server.settings["data_dir"].glob("*.joblib"):
            path.unlink()
        with harness.restarted(server) as again, harness.peak_of_fits(again) as peak:
            figures[FIT] = timed(lambda: settled(again.client))
            figures[FIT_MEMORY] = peak[0]
            ad = orjson.dumps(
                {"title": documents[0]["title"], "text": documents[0]["text"]}
            ).decode()[1:]
            post = f"""wrk.format("POST", "/documents", nil, '{{"id":"new' .. n .. '",' .. [==[{ad}]==])"""
            figures["Single POSTs/s, 8 writers"] = wrk(again.url, post, ids, seconds=5)[0]
        return figures


def measure_textbook():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        seconds, megabytes = pool.submit(textbook.cost).result()
    return {FIT: seconds, FIT_MEMORY: megabytes, REFIT: seconds}


def shown(value):
    return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--skip", nargs="+", default=[], choices=["sqlite", "opensearch", "postgresql", "textbook"]
    )
    parser.add_argument("--chart", type=Path, help="an SVG file to draw")
    arguments = parser.parse_args()
    lines = data.lines("ads-100k")
    documents = [orjson.loads(line) for line in lines]
    columns = {}
    if "sqlite" not in arguments.skip:
        columns["Lookalike"] = measure_lookalike(lines, documents, postgresql=False)
    if "opensearch" not in arguments.skip:
        columns["OpenSearch"] = measure_opensearch(documents)
    if "postgresql" not in arguments.skip:
        columns["On PostgreSQL"] = measure_lookalike(lines, documents, postgresql=True)
    if "textbook" not in arguments.skip:
        columns["Textbook"] = measure_textbook()
    names = dict.fromkeys(name for figures in columns.values() for name in figures)
    data.print_table(
        ["", *columns],
        [[name, *(shown(each.get(name)) for each in columns.values())] for name in names],
    )
    if arguments.chart:
        rivals = {
            system: figures for system, figures in columns.items() if system != "On PostgreSQL"
        }
        panels = {
            name: {system: figures[name] for system, figures in rivals.items() if name in figures}
            for name in (RATE, LATENCY, LOAD, FIT)
        }
        arguments.chart.write_text(bar_chart(panels, shown))


if __name__ == "__main__":
    main()
