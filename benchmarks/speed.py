"""Lookalike, OpenSearch and pgvector in turn, on 100,000 ads: python -m benchmarks.speed"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import orjson

from benchmarks import data, harness, opensearch, pgvector
from benchmarks.chart import bar_chart
from benchmarks.harness import similar, throughput, timed, wrk
from benchmarks.recall import index_of, recall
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
BOOST = "source=nhs_jobs:1.5"
REFIT = "Refit after 1% of ads changed, s"


def measure_opensearch(documents):
    def request():
        body = {
            "query": opensearch.more_like_this("ID"),
            "_source": ["title", "company", "city", "url"],
        }
        lua = orjson.dumps(body).decode().replace("ID", "' .. id .. '")
        headers = '{["Content-Type"]="application/json"}'
        return f"""wrk.format("POST", "/ads/_search", {headers}, '{lua}')"""

    with opensearch.opensearch() as (client, process):
        opensearch.create(client, "ads")
        bodies, url, ids = opensearch.bulks(documents), str(client.base_url), len(documents)
        figures = {LOAD: timed(lambda: opensearch.load(client, "ads", bodies))}
        ok(client.post("/ads/_forcemerge?max_num_segments=1"))
        ok(client.post("/ads/_refresh"))
        wrk(url, request(), ids, seconds=45)  # until the JIT compiler has settled
        figures[RATE] = throughput(url, request(), ids)
        figures[LATENCY] = wrk(url, request(), ids, connections=1)[1]
        return figures | {MEMORY: harness.megabytes(process.pid)}


def measure_lookalike(lines, documents, postgresql):
    """The figures, and the model's vectors."""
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
        variants = {
            "a filter that passes 1%": one_percent,
            "a filter that passes 45%": "?filter=source!=hn_whoishiring",
            "a boost": f"?boost={BOOST}",
            "other fields": "?fields=title,location,posted_at",
            "a profile of both": "?profile=page",
        }
        profile = {"boost": BOOST, "fields": "title,location,posted_at"}
        ok(client.patch("/settings", json={"profiles": {"page": profile}}))
        for name, query in variants.items():
            figures[f"… with {name}"] = throughput(url, similar(query), ids, runs=3)
        figures[MEMORY] = harness.megabytes(server.process.pid)
        index = index_of(server)
        if not postgresql:
            figures |= recalls(index)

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
            body = f"""'{{"id":"new' .. n .. '",' .. [==[{ad}]==]"""
            post = f'wrk.format("POST", "/documents", nil, {body})'
            figures["Single POSTs/s, 8 writers"] = wrk(again.url, post, ids, seconds=5)[0]
        return figures, index.model.segment.encodings.vectors


def recalls(index):
    rare = list(data.whole("trades-rare")["labels"])
    return {
        "Recall@10": recall(index),
        "Recall with prefer=none": recall(index, prefer="none"),
        "Recall with a boost": recall(index, boost=BOOST),
        "Recall with near=Leeds": recall(index, near="Leeds"),
        "Recall for rare trades": recall(index, rare),
    }


def shown(value):
    return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--skip", nargs="+", default=[], choices=["opensearch", "postgresql", "pgvector"]
    )
    parser.add_argument("--chart", type=Path, help="an SVG file to draw")
    arguments = parser.parse_args()
    lines = data.lines("ads-100k")
    documents = [orjson.loads(line) for line in lines]
    columns = {}
    columns["Lookalike"], vectors = measure_lookalike(lines, documents, postgresql=False)
    if "opensearch" not in arguments.skip:
        columns["OpenSearch"] = measure_opensearch(documents)
    if "pgvector" not in arguments.skip:
        seconds, rate = pgvector.measure(vectors)
        columns["pgvector"] = {LOAD: seconds, RATE: rate}
    if "postgresql" not in arguments.skip:
        columns["On PostgreSQL"], _ = measure_lookalike(lines, documents, postgresql=True)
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
            for name in (RATE, LATENCY, LOAD)
        }
        arguments.chart.write_text(bar_chart(panels, shown))


if __name__ == "__main__":
    main()
