"""No analysis shows what only deleted documents said, and none is lost to other deletions."""

import random
import time

import orjson
import pytest
from sqlalchemy import select, update

from lookalike.runtime.upkeep import prune
from lookalike.store.tables import tasks
from tests.analyses.test_routes import analysed, ready, service_of, tasks_of
from tests.support import ads, finished, ok, settled


def secret_ads(count, **fields):
    chance = random.Random(0)
    words = ["quokka", "quokka", "wombat", "numbat", "bilby", "dingo", "possum", "wallaby"]
    texts = [", ".join(chance.choices(words, k=30)) for _ in range(count)]
    return [
        {"id": f"secret{number}", "title": "Quokka", "text": text, **fields}
        for number, text in enumerate(texts)
    ]


def delete(api, documents):
    for document in documents:
        ok(api.delete(f"/documents/{document['id']}"))


def stored_after_upkeep(api):
    """The tasks' results, once a fit and the chores after it have run."""
    settled(api)
    prune(service_of(api), time.time() + 60)
    with service_of(api).db.read() as connection:
        return b"".join(filter(None, connection.scalars(select(tasks.c.result)))).lower()


def test_deleted_words_leave_the_topics_their_task_and_the_database(api):
    secrets = secret_ads(8)
    ok(api.post("/documents", json=[*ads(90), *secrets]))
    task = finished(api, ok(api.post("/topics", json={"k": 4})))
    assert "quokka" in str(task["result"])
    delete(api, secrets)
    ok(api.post("/documents", json={"id": "secret0", "title": "Another ad"}))
    assert ok(api.get(f"/tasks/{task['id']}"))["result"] is None
    found = ready(api, "/topics")
    assert len(found["items"]) == 4
    assert "quokka" not in str(found)
    assert b"quokka" not in stored_after_upkeep(api)


@pytest.mark.parametrize(
    ("secrets", "quote"),
    [
        (secret_ads(10, city="Leeds"), "quokka"),
        (secret_ads(10, city="Atlantis"), "Atlantis"),
        (secret_ads(1, city="Leeds", category="smuggling"), "smuggling"),
        (secret_ads(1, city="Leeds", salary="£87,654 a year"), "87654"),
    ],
)
def test_an_analysis_that_quotes_deleted_ads_is_made_again(sqlite_api, secrets, quote):
    paid = {"id": "paid", "title": "Nurse", "city": "York", "salary": "£30,000 a year"}
    ok(sqlite_api.post("/documents", json=[*ads(90), paid, *secrets]))
    before = analysed(sqlite_api)
    assert quote in str(before)
    delete(sqlite_api, secrets)
    assert quote not in sqlite_api.get(f"/tasks/{before['id']}").text
    after = ready(sqlite_api, f"/group-analyses/{before['id']}")
    assert quote not in str(after)
    assert (len(after["groups"]), after["id"]) == (4, before["id"])
    assert "Made again" in after["notes"][0]


def test_other_deletions_leave_the_results_as_they_were(api):
    lone = secret_ads(1, city="Atlantis")
    ok(api.post("/documents", json=[*ads(90), *lone]))
    before, topics = analysed(api), ready(api, "/topics")
    assert [each["name"] for each in before["left_out"]] == ["Atlantis"]
    delete(api, [*lone, *ads(2)])
    assert ok(api.get(f"/group-analyses/{before['id']}"), 200) == before | {"left_out": []}
    assert ok(api.get("/topics"), 200) == topics
    assert len(tasks_of(api, "topics")) == 1
    assert b"atlantis" not in stored_after_upkeep(api)


def test_the_map_keeps_nothing_of_a_deleted_ad(sqlite_api):
    secrets = secret_ads(1)
    ok(sqlite_api.post("/documents", json=[*ads(30), *secrets]))
    assert "Quokka" in str(ready(sqlite_api, "/map", method="pca"))
    delete(sqlite_api, secrets)
    shown = ok(sqlite_api.get("/map?method=pca"), 200)
    assert len(shown["items"]) == 30
    assert "quokka" not in str(shown).lower()
    (task,) = tasks_of(sqlite_api, "map")
    assert "secret" not in sqlite_api.get(f"/tasks/{task['id']}").text


def as_the_first_release_stored_them(api):
    with service_of(api).db.write() as connection:
        query = select(tasks.c["id", "params", "result"]).where(tasks.c.kind != "fit")
        for task_id, params, body in connection.execute(query).all():
            result = orjson.loads(body)
            del result["witnesses"], params["witnessed"]
            for group in result.get("groups", []):
                similar = group["similar"]
                group["similar"] = [{"name": x["name"], "distance": x["distance"]} for x in similar]
            values = {"params": params, "result": orjson.dumps(result)}
            connection.execute(update(tasks).where(tasks.c.id == task_id).values(values))


def test_a_result_without_witnesses_opens_until_the_next_deletion(api):
    secrets = secret_ads(10, city="Atlantis")
    ok(api.post("/documents", json=[*ads(90), *secrets]))
    path = f"/group-analyses/{analysed(api)['id']}"
    topics = ready(api, "/topics")
    as_the_first_release_stored_them(api)
    old = ok(api.get(path), 200)
    assert (len(old["groups"]), old["groups"][0]["similar"][0]["shared_words"]) == (5, [])
    assert ready(api, "/topics") == topics
    delete(api, secrets)
    assert "Atlantis" not in str(ready(api, path))
