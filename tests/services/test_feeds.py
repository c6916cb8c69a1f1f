"""Nightly feeds, and what an import leaves behind when it stops."""

import gzip
import json
import time
from contextlib import closing
from pathlib import Path

import orjson
import pytest

from lookalike.config import Config
from lookalike.runtime import queue
from lookalike.runtime.service import Service
from lookalike.services import documents, exports, feedback, imports, listing, models
from lookalike.sources.intake import Intake
from lookalike.sources.options import ReadOptions
from lookalike.sources.source import Source
from lookalike.store import documents as store
from lookalike.store import tasks

DAY = 86_400


@pytest.fixture
def service(tmp_path, database_url):
    with closing(Service(Config(data_dir=tmp_path / "data", database_url=database_url))) as service:
        yield service


@pytest.fixture
def load(service, tmp_path):
    def load(
        content, on_batch=lambda: None, name="feed.csv", id_prefix=None, format=None, **target
    ):
        path = tmp_path / name
        is_whole = isinstance(content, bytes)
        path.write_bytes(content if is_whole else f"id,title,price\n{content}".encode())
        intake = Intake(ReadOptions(id_prefix=id_prefix, format=format))
        sources = [Source(path, name)]
        return imports.run(service, imports.Target(**target), intake, sources, on_batch)

    return load


@pytest.fixture
def nightly(load):
    return lambda content, **options: load(content, feed="nightly", replace=True, **options)


def rows(numbers, prefix=""):
    return "".join(f"{prefix}{number},Ad {number},1000\n" for number in numbers)


def stored_ids(service):
    """Of the open ads, as a list shows them."""
    page = listing.plain_page(service, "default", listing.Listing(limit=100))
    assert page.total == len(page.bodies)
    return [orjson.loads(body)["id"] for body in page.bodies]


def title(service, id):
    return orjson.loads(documents.get(service, "default", id))["title"]


def failure(action, *arguments, **options):
    with pytest.raises(imports.ImportFailed) as raised:
        action(*arguments, **options)
    return raised.value


def liked(service):
    return [event[0] for event in feedback.history(service, service.collection("default").id, "u")]


def like(service, id):
    feedback.record(service, "default", [feedback.Feedback(user="u", id=id, kind="like")])


def purge(service, days):
    with service.db.write() as connection:
        return store.purge_closed(connection, time.time() + days * DAY)


def test_replace_closes_only_what_its_own_feed_has_lost(service, load, nightly):
    documents.add(service, "default", {"id": "posted", "title": "Posted"})
    load("other,Other,1\n", feed="other")
    nightly("a,Same,1\nb,Old,1\nc,Gone,1\nd,Broken tonight,1\n")
    tonight = "a,Same,1\nb,New,1\nd,,1\ne,Added,1\n"
    for dry_run, ids in ((True, "a b c d other posted"), (False, "a b d e other posted")):
        report = nightly(tonight, dry_run=dry_run).as_dict()
        for count in ("added", "changed", "unchanged", "rejected", "removed"):
            assert report[count] == 1
        assert stored_ids(service) == ids.split()

    revision = service.collection("default").revision
    assert nightly(tonight).removed == 0
    assert service.collection("default").revision == revision


def test_a_closed_ad_keeps_its_feedback_and_reopens_until_it_is_purged(service, nightly):
    def change():
        with service.db.read() as connection:
            return store.current(connection, service.collection("default").id, ["2"])[0]

    nightly(rows([1, 2]))
    like(service, "2")
    first = change()
    nightly(rows([1]))
    documents.patch(service, "default", "2", {"note": "filled"})
    assert not documents.stored(service, "default", "2").is_open(time.time())
    assert (stored_ids(service), liked(service), purge(service, 29)) == (["1"], ["2"], 0)

    assert nightly(rows([1, 2])).changed == 1
    assert (change(), stored_ids(service)) == (first, ["1", "2"])
    nightly(rows([1]))
    assert (purge(service, 31), liked(service), change().body) == (1, [], None)
    assert service.collection("default").documents == 1


def test_an_ad_that_is_both_closed_and_expired_counts_once(service, nightly):
    nightly(b"id,title,expires_at\n1,Old,2020-01-01\n2,New,\n")
    nightly(b"id,title,expires_at\n2,New,\n")
    assert stored_ids(service) == ["2"]


def test_an_ad_is_listed_on_its_closing_day(service):
    today = time.strftime("%Y-%m-%d", time.gmtime(time.time() + 5))
    documents.add(service, "default", {"id": "1", "title": "Chef", "expires_at": today})
    assert stored_ids(service) == ["1"]


def test_feedback_does_not_pass_to_the_next_ad_with_the_id(service, load):
    load(rows([1, 2]))
    like(service, "1")
    like(service, "2")
    documents.remove(service, "default", ["1"])
    load(rows([1]))
    assert liked(service) == ["2"]


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_a_closed_ad_stays_closed_through_an_export(service, load, nightly, format):
    nightly(rows([1, 2]))
    nightly(rows([1]))
    chunks = exports.export(
        service, service.live.snapshot("default"), exports.Export(format=format)
    )
    load(b"".join(chunks), name=f"export.{format}", collection="copy")
    original, copy = (documents.stored(service, name, "2") for name in ("default", "copy"))
    assert orjson.loads(copy.body) == orjson.loads(original.body)
    assert copy.closed_at == pytest.approx(original.closed_at, abs=1)


@pytest.mark.parametrize(
    "reply",
    [
        {"title": "Service Unavailable", "status": 503},
        {"id": "e-1", "name": "Forbidden", "description": "No key", "code": "403"},
        {"error": {"title": "Oops", "description": "Try later"}},
        {"errors": [{"id": "1", "title": "Too many requests"}, {"id": "2", "title": "Wait"}]},
        {"title": "Maintenance", "description": "Back soon"},
        {"message": "Not found"},
        {"jobs": []},
        {"jobs": [{"id": "0", "title": "Ad 0", "price": 1000}], "total": 3},
        "<error><title>Service Unavailable</title></error>",
        "<errors><error><name>Oops</name></error><error><name>Wait</name></error></errors>",
        "<response><status>error</status><description>No key</description></response>",
    ],
)
def test_an_error_in_a_feeds_place_changes_nothing(service, nightly, reply):
    nightly(rows(range(3)))
    failure(nightly, (reply if isinstance(reply, str) else json.dumps(reply)).encode(), name="feed")
    assert stored_ids(service) == ["0", "1", "2"]


def test_naming_the_format_does_not_make_an_error_an_ad(service, nightly):
    reply = b'{"title": "Service Unavailable", "status": 503}'
    assert failure(nightly, reply, format="json").code == "not_a_feed"
    assert nightly(reply, name="a.json", force=True).added == 1


@pytest.mark.parametrize("header", ["id,title,text", "number,title,text"])
def test_a_table_that_is_cut_in_its_last_cell_closes_nothing(service, nightly, header):
    table = f"{header}\n1,Chef,Cook soup\n2,Nurse,Give care\n3,Driver,Drive\n".encode()
    nightly(table)
    revision = service.collection("default").revision
    assert failure(nightly, table[: table.index(b"are")]).code == "incomplete_read"
    assert service.collection("default").revision == revision
    assert nightly(table[: table.index(b"\n3,")]).removed == 1


def test_a_rejected_row_without_an_id_closes_nothing(service, nightly):
    nightly(b"title,city\nChef,Leeds\nNurse,York\n")
    assert failure(nightly, b"title,city\nChef,Leeds\n,York\n").code == "incomplete_read"
    assert len(stored_ids(service)) == 2


@pytest.mark.parametrize("tonight", [rows(range(9)), rows(range(100, 120))], ids=["few", "others"])
def test_losing_over_half_of_a_feed_takes_force(service, nightly, tonight):
    nightly(rows(range(20)))
    for dry_run in (True, False):
        refused = failure(nightly, tonight, dry_run=dry_run)
        assert (refused.code, refused.question["option"]) == ("feed_shrank", "force")
    assert len(stored_ids(service)) == 20
    nightly(tonight, force=True)
    assert len(stored_ids(service)) == tonight.count("\n")


def test_a_feed_may_lose_half_or_get_new_ids_or_be_emptied_by_force(service, nightly):
    nightly(rows(range(20)))
    assert nightly(rows(range(10))).removed == 10
    assert nightly(rows(range(10), prefix="new-")).removed == 10
    assert nightly("", force=True).removed == 10


def test_a_second_feed_cannot_overwrite_the_first(service, load, nightly):
    nightly("1,Chef,1\n2,Nurse,1\n")
    assert "--id-prefix b-" in failure(load, "1,Driver,1\n", feed="b").detail
    assert load("2,Nurse,1\n", feed="b").unchanged == 1
    load("1,Driver,1\n", feed="b", replace=True, id_prefix="b-")
    assert [title(service, id) for id in stored_ids(service)] == ["Chef", "Nurse", "Driver"]
    load("1,Driver,1\n2,Nurse,1\n", feed="b", take_over=True)
    assert (nightly("3,Cook,1\n").removed, title(service, "1")) == (0, "Driver")


def test_a_posted_ad_leaves_the_feed_but_a_patched_one_stays(service, nightly):
    nightly(rows(range(4)))
    nightly(rows(range(3)))
    documents.add(service, "default", [{"id": "2", "title": "Ours"}, {"id": "3", "title": "Ours"}])
    documents.patch(service, "default", "1", {"sponsored": True})
    nightly(rows([0]))
    assert stored_ids(service) == ["0", "2", "3"]


def test_a_row_without_an_id_finds_the_ad_that_is_stored_under_its_content(service, nightly):
    ads = [{"title": "Chef", "salary": "£10 an hour"}, {"title": "Cook", "price": 30000}]
    ids = sorted(documents.add(service, "default", ads))
    for changed in (2, 0):
        report = nightly("Job Title,Salary\nChef,£10 an hour\nCook,30000\n".encode())
        assert (report.added, report.changed, stored_ids(service)) == (0, changed, ids)


def test_an_import_that_rejects_much_of_its_file_fails(service, load):
    content = b"id,title,Post\n1,Chef,\n2,,Cook\n3,,Nurse\n4,,Driver\n"
    refused = failure(load, content)
    assert (refused.code, "--map title=COLUMN" in refused.detail) == ("many_rejected", True)
    assert load(content, force=True).rejected == 3


def claimed_upload(service, content, **target):
    path = imports.new_upload_path(service)
    path.write_text(f"id,title,price\n{content}")
    return claim(
        service, imports.start(service, imports.Target(**target), ReadOptions(), path, "a.csv")
    )


def claim(service, task):
    with service.db.write() as connection:
        claimed = tasks.claim(connection, tasks.get(connection, task.id))
    return queue.RunningTask(service, claimed, service.collection("default"))


def test_a_restarted_import_goes_on_and_undoes_nothing(service, nightly, monkeypatch):
    nightly(rows([5, 9]))
    monkeypatch.setattr("lookalike.sources.intake.BATCH_DOCUMENTS", 2)
    running = claimed_upload(service, rows(range(6)), feed="nightly", replace=True)
    fractions = [0]
    running.progress = lambda *_: fractions.pop()  # it breaks off before the second batch
    with monkeypatch.context() as killed, pytest.raises(IndexError):
        killed.setattr(Path, "unlink", lambda *_, **__: None)
        imports.run_upload(running)
    with service.db.write() as connection:
        tasks.release(connection, running.task, blameless=True)

    documents.patch(service, "default", "0", {"title": "Patched"})
    documents.remove(service, "default", ["1"])
    report = imports.run_upload(claim(service, running.task))
    assert (title(service, "0"), stored_ids(service)) == ("Patched", ["0", "2", "3", "4", "5"])
    assert [report[count] for count in ("read", "added", "unchanged", "removed")] == [6, 5, 1, 1]
    assert report["samples"] == report["sample_rows"] == []


@pytest.mark.parametrize(
    "content",
    [
        "",
        b"",
        "a,,1\n",
        "a,Same,1\nb,Cu",
        'a,Same,1\nb,"Cu',
        gzip.compress(b"id,title,price\na,Same,1\n")[:-4],
    ],
    ids=["no rows", "no bytes", "all rejected", "cut in a row", "cut in quotes", "cut gzip"],
)
def test_nothing_is_removed_after_an_empty_or_incomplete_read(service, load, content):
    load("a,Same,1\nb,Cut,1\nc,Unseen,1\n", feed="nightly")
    with pytest.raises(imports.ImportFailed):
        load(content, feed="nightly", replace=True)
    assert stored_ids(service) == ["a", "b", "c"]


def test_an_import_that_stops_late_says_what_it_stored(service, load, monkeypatch):
    monkeypatch.setattr("lookalike.sources.intake.BATCH_DOCUMENTS", 2)
    with pytest.raises(
        imports.ImportFailed, match=r"row 5: '1\.234'.*2 ads read until then stayed stored"
    ):
        load("a,A,1\nb,B,1\nc,C,1\nd,D,1.234\n")
    assert stored_ids(service) == ["a", "b"]


def test_an_import_does_not_bring_back_a_deleted_collection(service, load):
    load("a,A,1\n")
    with pytest.raises(imports.ImportFailed, match="deleted during the import"):
        load("b,B,1\n", on_batch=lambda: models.delete_collection(service, "default"))
    assert models.list_collections(service) == []
