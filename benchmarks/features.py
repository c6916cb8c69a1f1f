"""Every feature through every interface, on few ads and on many: python -m benchmarks.features"""

import argparse
import http.client
import pickle
import random
import re
import statistics
import time
from functools import partial
from urllib.parse import quote

import orjson

from benchmarks import data, harness
from benchmarks.harness import timed
from benchmarks.speed import shown
from lookalike import Recommender
from lookalike.text.languages import stop_words_of
from tests.support import finished, lookalike, ok, settled

USERS = 50
READ_SECONDS = 0.5
PROFILE = {"filter": ["price>=40000"], "boost": ["price>=60000:1.5"], "fields": ["title", "price"]}
READS = {
    "Similar by id": "/similar/{id}",
    "… with two filters": "/similar/{id}?filter=city={city}&filter=price>=40000",
    "… within 50 km": "/similar/{id}?near=52,-1&radius_km=50",
    "… with a boost": "/similar/{id}?boost=price>=60000:1.5",
    "… with title~ and any": "/similar/{id}?any=title~{word}&any=city={city}",
    "… with distinct": "/similar/{id}?distinct=title",
    "… with a summary": "/similar/{id}?summary=city,facts.pay.yearly",
    "… with explanations": "/similar/{id}?explain=true",
    "… with other fields": "/similar/{id}?fields=title,price",
    "… with a profile": "/similar/{id}?profile=paid",
    "… from another collection": "/similar/{other}?seed_collection=other",
    "A document": "/documents/{id}",
    "Its cluster": "/documents/{id}/cluster",
    "Its terms": "/documents/{id}/terms",
    "Its facts": "/documents/{id}/facts",
    "Its reposts": "/documents/{id}/reposts",
    "Its topics": "/documents/{id}/topics",
    "Similar to a pasted ad": "/similar",
    "Recommendations from 20 events": "/recommendations/user{user}",
    "… as an alert": "/recommendations/user{user}?since=1-900",
    "Recommendations with no history": "/recommendations/nobody",
    "List": "/documents",
    "List, filtered and newest first": "/documents?filter=city={city}&sort=-posted_at",
    "List by words": "/documents?q=experience+{word}",
    "List by title": "/documents?sort=title",
    "Fields": "/fields",
    "A field's values": "/fields/company",
    "Clusters": "/clusters",
    "A cluster": "/clusters/{cluster}",
    "Trends": "/trends",
    "Topics": "/topics",
    "A topic's documents": "/topics/{topic}/documents",
    "Map": "/map",
    "Counting ten events": "/events",
    "The report on them": "/reports/lists",
}
BODIES = {
    "/similar": lambda ad: {"text": text_of(ad)},
    "/events": lambda ad: [
        {"kind": kind, "position": position, "profile": "paid" if int(ad["id"]) % 2 else "default"}
        for kind, position in [("click", 2), *(("shown", at) for at in range(1, 10))]
    ],
}
TASKS = {
    "Learning topics": ("/topics", {}),
    "Laying out the map": ("/map", {}),
    "Comparing 40 cities": ("/group-analyses", {"by": "city"}),
    "Evaluating": ("/evaluations", {"label": "city"}),
}
EXPORTS = {
    "GET /export": "/export",
    "… of a city, with hits": "/export?filter=city=City+0&similar=10",
}
COMMANDS = (
    "--help",
    "keys",
    "similar 1",
    "clusters",
    "trends",
    "refit",
    "export --output ads.jsonl",
    "backup backup.zip",
)


def with_places_and_prices(documents):
    """Few real sets have these fields, so they are drawn at random."""
    chance = random.Random(0)
    for number, document in enumerate(documents):
        place = {
            "city": f"City {chance.randrange(40)}",
            "lat": chance.uniform(50, 56),
            "lon": chance.uniform(-5, 1),
        }
        yield document | place | {"id": str(number), "price": chance.randrange(20, 90) * 1000}


def text_of(ad):
    return f"{ad['title']}\n{ad.get('text', '')}"


def search_word(ad):
    words = set(re.findall("[a-z]{5,}", ad["title"].lower())) - stop_words_of("en")
    return max(sorted(words), key=len, default="manager")


def median_ms(prepare, documents):
    """Of the calls that `prepare` gives for random ads."""
    chance, times, end = random.Random(0), [], time.monotonic() + READ_SECONDS
    while len(times) < 9 or time.monotonic() < end:
        times.append(timed(prepare(chance.choice(documents))))
    return statistics.median(times) * 1000


def read_ms(server, path, documents, key=None):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    headers = harness.JSON | ({"Authorization": f"Bearer {key}"} if key else {})
    clusters = [each["id"] for each in ok(server.client.get("/clusters"))["items"]]

    def ask(url, body):
        connection.request("POST" if body else "GET", url, body, headers)
        response = connection.getresponse()
        reply = response.read()
        assert response.status in (200, 201), reply

    def prepare(ad):
        number = int(ad["id"])
        url = path.format(
            id=ad["id"],
            other=number // 10,
            city=quote(ad["city"]),
            word=search_word(ad),
            user=number % USERS,
            cluster=clusters[number % len(clusters)],
            topic=number % 10,
        )
        return partial(ask, url, orjson.dumps(BODIES[path](ad)) if path in BODIES else None)

    return median_ms(prepare, documents)


def run_task(client, path, body):
    assert finished(client, ok(client.post(path, json=body)))["status"] == "succeeded"


def command_seconds(server, command):
    """The files that it names lie in the data folder."""
    folder = server.settings["data_dir"]
    arguments = [folder / part if "." in part else part for part in command.split()]
    started = time.perf_counter()
    ended = lookalike(*arguments, **server.settings)
    assert ended.returncode == 0, ended.stderr
    return {f"lookalike {command}, s": time.perf_counter() - started}


def download(client, path):
    with client.stream("GET", path) as response:
        assert response.status_code == 200 and sum(map(len, response.iter_raw()))


def page_seconds(server):
    """From navigation until each view shows its data, with an empty browser cache."""
    from playwright.sync_api import sync_playwright

    from tests.browser.conftest import launch

    views = {"overview": "canvas", "browse": 'a[href^="#/ad/"]', "ad/1": 'a[href^="#/ad/"]'}
    with sync_playwright() as playwright, launch(playwright) as browser:

        def visit(view, shown_by):
            with browser.new_page() as page:
                return timed(
                    lambda: (page.goto(f"{server.url}/#/{view}"), page.wait_for_selector(shown_by))
                )

        return {
            f"Explorer, #/{view}, s": statistics.median(visit(view, shown_by) for _ in range(3))
            for view, shown_by in views.items()
        }


def add_users_and_profile(client, documents):
    chance = random.Random(0)
    kinds = ["view"] * 7 + ["like", "apply", "dislike"]
    events = [
        {
            "user": f"user{n % USERS}",
            "id": chance.choice(documents)["id"],
            "kind": chance.choice(kinds),
        }
        for n in range(20 * USERS)
    ]
    ok(client.post("/feedback", json=events))
    ok(client.patch("/settings", json={"profiles": {"paid": PROFILE}}))


def import_a_tenth(server, documents):
    lines = map(orjson.dumps, documents[: len(documents) // 10])
    (server.settings["data_dir"] / "tenth.jsonl").write_bytes(b"\n".join(lines))
    seconds = command_seconds(server, "import tenth.jsonl -c other")
    settled(server.client, collection="other")
    return seconds


def after_restart(stopped, documents):
    """With keys, which the explorer would have had to be given."""
    started = time.perf_counter()
    with harness.restarted(stopped, admin_key="admin") as server:
        ok(server.client.get("/similar/1"))
        seconds = time.perf_counter() - started
        key = ok(server.client.post("/keys", json={"name": "site", "filter": ["price>0"]}))
        return {
            "Similar by id with a scoped key, ms": read_ms(
                server, "/similar/{id}", documents, key["key"]
            ),
            "Start-up until the first hits, s": seconds,
        }


def measure_service(documents, postgresql):
    with harness.lookalike(postgresql) as server:
        client = server.client
        harness.load(server, harness.batches([orjson.dumps(each) for each in documents]))
        add_users_and_profile(client, documents)
        imported = import_a_tenth(server, documents)
        slow = {
            f"{name}, s": timed(partial(run_task, client, *task)) for name, task in TASKS.items()
        }
        quick = {f"{name}, ms": read_ms(server, path, documents) for name, path in READS.items()}
        for name, path in EXPORTS.items():
            slow[f"{name}, s"] = timed(partial(download, client, path))
        slow |= imported
        # Tuning reads the ads as evaluating does, and the rest of its time is the same anywhere.
        for command in COMMANDS if postgresql else (*COMMANDS, "tune --label city"):
            slow |= command_seconds(server, command)
        slow |= page_seconds(server)
        settled(client)
        server.stop()
        return quick | slow | after_restart(server, documents)


def measure_library(documents):
    started = time.perf_counter()
    recommender = Recommender.fit(documents)
    figures = {"Library: fit, s": time.perf_counter() - started}
    calls = {
        "similar": lambda ad: partial(recommender.similar, ad["id"]),
        "search by a title": lambda ad: partial(recommender.search, ad["title"]),
        "search by an ad": lambda ad: partial(recommender.search, text_of(ad)),
    }
    figures |= {f"Library: {name}, ms": median_ms(call, documents) for name, call in calls.items()}
    changed = [ad | {"text": f"{text_of(ad)} Apply today."} for ad in documents[::100]]
    figures["Library: refit after 1% changed, s"] = timed(partial(recommender.refit, changed))
    figures["Library: pickle and unpickle, s"] = timed(
        lambda: pickle.loads(pickle.dumps(recommender))
    )
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--small", default="labelled-nyc", help="the set of which 1,000 ads are taken"
    )
    parser.add_argument("--large", default="ads-100k")
    parser.add_argument("--small-only", action="store_true")
    parser.add_argument("--sqlite-only", action="store_true")
    arguments = parser.parse_args()
    sets = [data.documents(arguments.small)[:1000]]
    sets += [] if arguments.small_only else [data.documents(arguments.large)]
    Recommender.fit(sets[0])  # The first fit of a process also imports and compiles.
    columns = {}
    for ads in sets:
        documents = list(with_places_and_prices(ads))
        columns[f"{len(ads):,} ads"] = measure_service(documents, False) | measure_library(
            documents
        )
        if not arguments.sqlite_only:
            columns[f"{len(ads):,} on PostgreSQL"] = measure_service(documents, True)
    names = next(iter(columns.values()))
    data.print_table(
        ["", *columns],
        [[name, *(shown(each.get(name)) for each in columns.values())] for name in names],
    )


if __name__ == "__main__":
    main()
