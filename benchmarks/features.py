"""Every feature through every interface, on few ads and on many: python -m benchmarks.features"""

import argparse
import http.client
import random
import statistics
import time
from functools import partial
from urllib.parse import quote

import orjson

from benchmarks import data, harness
from benchmarks.harness import timed
from benchmarks.speed import shown
from tests.support import Server, finished, lookalike, ok, settled

USERS = 50
READS = {
    "Similar by id": "/similar/{id}",
    "… with two filters": "/similar/{id}?filter=city={city}&filter=price>=40000",
    "… within 50 km": "/similar/{id}?near=52,-1&radius_km=50",
    "… with a boost": "/similar/{id}?boost=price>=60000:1.5",
    "… with title~ and any": "/similar/{id}?any=title~manager&any=city={city}",
    "… with distinct": "/similar/{id}?distinct=title",
    "… with a summary": "/similar/{id}?summary=city,facts.pay.yearly",
    "… with explanations": "/similar/{id}?explain=true",
    "… with other fields": "/similar/{id}?fields=title,price",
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
    "List by words": "/documents?q=senior+manager",
    "List by title": "/documents?sort=title",
    "Fields": "/fields",
    "Clusters": "/clusters",
    "A cluster": "/clusters/{cluster}",
    "Trends": "/trends",
    "Topics": "/topics",
    "Map": "/map",
}
TASKS = {
    "Learning topics": ("/topics", {}),
    "Laying out the map": ("/map", {}),
    "Comparing 40 cities": ("/group-analyses", {"by": "city"}),
}
COMMANDS = ("--help", "similar 1", "clusters", "trends", "refit", "export --output /dev/null")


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


def median_ms(server, path, documents, clusters):
    connection, times, chance = (
        http.client.HTTPConnection("127.0.0.1", server.port),
        [],
        random.Random(0),
    )
    end = time.monotonic() + 1.5
    while len(times) < 5 or time.monotonic() < end:
        ad = chance.choice(documents)
        url = path.format(
            id=ad["id"],
            city=quote(ad["city"]),
            user=chance.randrange(USERS),
            cluster=chance.choice(clusters),
        )
        body = (
            orjson.dumps({"text": f"{ad['title']}\n{ad.get('text', '')}"})
            if path == "/similar"
            else None
        )
        started = time.perf_counter()
        connection.request("POST" if body else "GET", url, body, harness.JSON if body else {})
        response = connection.getresponse()
        reply = response.read()
        times.append(time.perf_counter() - started)
        assert response.status == 200, reply
    return statistics.median(times) * 1000


def run_task(client, path, body):
    assert finished(client, ok(client.post(path, json=body)))["status"] == "succeeded"


def run_command(server, command):
    assert lookalike(*command.split(), **server.settings).returncode == 0


def download(client):
    with client.stream("GET", "/export") as response:
        assert sum(map(len, response.iter_raw()))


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


def measure(documents, postgresql):
    chance = random.Random(0)
    with harness.lookalike(postgresql) as server:
        client = server.client
        harness.load(server, harness.batches([orjson.dumps(each) for each in documents]))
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
        slow = {
            f"{name}, s": timed(partial(run_task, client, *task)) for name, task in TASKS.items()
        }
        clusters = [each["id"] for each in ok(client.get("/clusters"))["items"]]
        quick = {
            f"{name}, ms": median_ms(server, path, documents, clusters)
            for name, path in READS.items()
        }
        slow["GET /export, s"] = timed(partial(download, client))
        slow |= {
            f"lookalike {command}, s": timed(partial(run_command, server, command))
            for command in COMMANDS
        }
        slow |= page_seconds(server)
        settled(client)
        server.stop()
        started = time.perf_counter()
        server = Server(**server.settings)
        ok(server.client.get("/similar/1"))
        slow["Start-up until the first hits, s"] = time.perf_counter() - started
        server.stop()
        return quick | slow


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--small", default="labelled-nyc", help="the set of which 1,000 ads are taken"
    )
    parser.add_argument("--large", default="ads-100k")
    parser.add_argument("--sqlite-only", action="store_true")
    arguments = parser.parse_args()
    columns = {}
    for ads in (data.documents(arguments.small)[:1000], data.documents(arguments.large)):
        documents = list(with_places_and_prices(ads))
        for postgresql in (False,) if arguments.sqlite_only else (False, True):
            columns[f"{len(ads):,}, {'PostgreSQL' if postgresql else 'SQLite'}"] = measure(
                documents, postgresql
            )
    names = next(iter(columns.values()))
    data.print_table(
        ["", *columns],
        [[name, *(shown(each[name]) for each in columns.values())] for name in names],
    )


if __name__ == "__main__":
    main()
