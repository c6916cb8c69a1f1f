"""POST /imports and GET /export."""

import csv
import io

import orjson
import pytest

from tests.support import ads, finished, hit_ids, ok, refit, refusal

TABLE = (
    "Job ID,Job Title,Position,Description\n1,Chef,Grade 2,Cook soup\n2,Nurse,Grade 5,Give care\n"
)


def lines(documents):
    return b"".join(orjson.dumps(document) + b"\n" for document in documents)


def upload(api, content, name="ads.jsonl", params=None, **fields):
    return finished(
        api,
        ok(api.post("/imports", files={"file": (name, content)}, data=fields, params=params), 202),
    )


def exported(api, **params):
    response = api.get("/export", params=params)
    assert response.is_success, response.text
    return [orjson.loads(line) for line in response.content.splitlines()]


def test_a_dry_run_shows_the_columns_and_the_mapping_and_stores_nothing(api, tmp_path):
    where = {"collection": "new"}
    error = upload(api, TABLE, "ads.csv", where, dry_run=True)["error"]
    assert (error["code"], error["option"]) == ("ambiguous_column", "map")
    assert error["choices"] == ["Job Title", "Position"]
    assert error["columns"] == ["Job ID", "Job Title", "Position", "Description"]
    assert error["report"]["sample_rows"][0]["Position"] == "Grade 2"

    report = upload(api, TABLE, "ads.csv", where, dry_run=True, map=["title=Job Title"])["result"]
    assert report["mapping"] == {"id": "Job ID", "title": "Job Title", "text": "Description"}
    assert report["samples"][0] == {
        "id": "1",
        "title": "Chef",
        "position": "Grade 2",
        "text": "Cook soup",
    }
    assert report["added"] == 2
    assert "new" not in [each["name"] for each in ok(api.get("/collections"))["items"]]
    assert not any((tmp_path / "data" / "uploads").iterdir())


def test_a_dry_run_adds_no_collection_beside_those_that_exist(api):
    ok(api.post("/documents?collection=mine", json=ads(1)))
    assert (
        upload(api, lines(ads(2)), params={"collection": "new"}, dry_run=True)["result"]["added"]
        == 2
    )
    assert [each["name"] for each in ok(api.get("/collections"))["items"]] == ["mine"]


def test_messages_name_parameters_and_not_flags(api):
    error = upload(api, "title,date\nChef,01/02/2027\n", "ads.csv")["error"]
    assert error["detail"].endswith("pass `dates=day-first` or `dates=month-first`.")
    report = upload(api, "title,date\nChef,13/01/2027\n", "ads.csv", dates="month-first")["result"]
    assert "`map=text=COLUMN`" in " ".join(report["warnings"]) and "--" not in str(report)


def test_a_column_that_looks_like_a_flag_keeps_its_name(sqlite_api):
    error = upload(sqlite_api, "a --map b,c\n1,2\n", "ads.csv")["error"]
    assert "'a --map b'" in error["detail"]
    assert error["detail"].endswith("`map=text=COLUMN` or `no_header=true`.")


@pytest.mark.parametrize(
    "notice", ["<html><body><h1>Sorry</h1><p>We will be back soon.</p></body>", "Try later"]
)
def test_a_notice_in_place_of_a_feed_removes_nothing(api, notice):
    upload(api, lines(ads(3)), feed="nightly", replace=True)
    assert (
        upload(api, notice, "feed", feed="nightly", replace=True)["error"]["code"] == "not_a_feed"
    )
    assert ok(api.get("/documents"))["total"] == 3
    assert (
        upload(api, notice, "feed", feed="nightly", replace=True, format="text")["result"][
            "removed"
        ]
        == 3
    )


def test_an_export_gives_the_same_documents_in_an_empty_collection(api):
    odd = {"id": "a/b", "title": "=Chef", "cluster": "mine", "location": "York", "salary": "1.234"}
    originals = [*ads(12), odd | {"expires_at": "2020-01-01", "note": None}]
    ok(api.post("/documents", json=originals))
    report = upload(api, api.get("/export").content, collection="copy")["result"]
    assert (report["added"], report["expired"]) == (13, 1)
    copied = ok(api.get("/documents", params={"collection": "copy", "include_expired": True}))[
        "items"
    ]
    assert copied == sorted(originals, key=lambda document: document["id"])


def test_the_same_file_again_changes_nothing(sqlite_api):
    content = lines([*ads(6), {"id": "0", "title": "The same id, another ad"}])
    assert upload(sqlite_api, content)["result"]["added"] == 6
    model = ok(sqlite_api.get("/model"))
    report = upload(sqlite_api, content)["result"]
    assert [report[count] for count in ("added", "changed", "unchanged", "repeated")] == [
        0,
        0,
        6,
        1,
    ]
    assert ok(sqlite_api.get("/model")) == model


def test_the_swagger_example_imports(sqlite_api):
    body = ok(sqlite_api.get("/openapi.json"))["paths"]["/imports"]["post"]["requestBody"]
    example = body["content"]["application/json"]["example"]
    task = ok(sqlite_api.post("/imports", json=example), 202)
    assert finished(sqlite_api, task)["result"]["added"] == 2
    assert ok(sqlite_api.get("/documents/101"))["price"] == 29000


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"replace": "true"}, "pass `feed=NAME`"),
        ({"map": "title"}, "FIELD=COLUMN"),
        ({"encoding": "rot13"}, "not known"),
        ({"dates": "iso"}, "day-first"),
        ({"dryrun": "true"}, "dryrun"),
        ({"collection": "b"}, "given twice"),
    ],
)
def test_a_bad_option_is_refused_at_once(make_api, tmp_path, fields, cause):
    response = make_api(run_tasks=False).post(
        "/imports?collection=a", files={"file": ("a.csv", TABLE)}, data=fields
    )
    assert cause in refusal(response, 422)
    assert not any((tmp_path / "data" / "uploads").iterdir())


def test_an_upload_must_be_a_file_within_the_limit(make_api, tmp_path):
    api = make_api(max_upload_mb=1)
    assert "never fetches" in refusal(
        api.post("/imports", data={"url": "https://example.com/feed"}), 422
    )
    assert "1 MB" in refusal(api.post("/imports", files={"file": ("a.csv", b"x" * 2**21)}), 413)
    chunked = api.post(
        "/imports", content=iter([b"x" * 2**20] * 2), headers={"Content-Type": "text/csv"}
    )
    assert "1 MB" in refusal(chunked, 413)
    assert not any((tmp_path / "data" / "uploads").iterdir())


def test_an_export_carries_clusters_and_can_be_narrowed(api):
    ok(
        api.post(
            "/documents",
            json=[*ads(12), {"id": "old", "title": "Nurse", "expires_at": "2020-01-01"}],
        )
    )
    refit(api)
    cluster = ok(api.get("/documents/1/cluster"))
    chosen = exported(api, cluster=cluster["id"])
    assert [each["id"] for each in chosen] == ["1", "10", "4", "7"]
    assert {(each["cluster"], each["cluster_label"]) for each in chosen} == {
        (cluster["id"], cluster["label"])
    }
    assert [len(exported(api)), len(exported(api, include_expired=False))] == [13, 12]

    table = api.get("/export", params={"format": "csv", "filter": "trade=nurse"})
    rows = csv.DictReader(io.StringIO(table.content.decode("utf-8-sig")))
    assert [row["id"] for row in rows] == ["0", "3", "6", "9"]
    assert "no cluster 99" in refusal(api.get("/export?cluster=99"), 422)
    assert exported(api, collection="empty") == []


def test_an_export_does_not_depend_on_a_model(make_api, monkeypatch):
    monkeypatch.setattr("lookalike.api.snapshots.FIT_WAIT_SECONDS", 0)
    api = make_api(run_tasks=False)
    ok(api.post("/documents", json=ads(1200)))
    assert [each["cluster"] for each in exported(api)] == [None] * 1200
    assert "being fitted" in refusal(api.get("/export?cluster=1"), 503)


@pytest.mark.parametrize("route", ["/documents/1", "/collections/default"])
def test_no_report_quotes_a_deleted_ad(api, route):
    table = "id,title,price\n1,Zebra keeper,Zebra rates\n2,Chef,5\n"
    headless = table.partition("\n")[2]
    ended = [upload(api, table, "a.csv", dry_run=True), upload(api, headless, "a.csv")]
    ended.append(upload(api, table, "a.csv"))
    other = upload(api, table, "a.csv", collection="other")
    assert all("Zebra" in str(task) for task in ended)
    ok(api.delete(route))
    for task in ended:
        assert "Zebra" not in api.get(f"/tasks/{task['id']}").text
    assert ok(api.get(f"/tasks/{other['id']}")) == other


def test_an_export_gives_each_document_the_hits_of_its_own_list(sqlite_api):
    api = sqlite_api
    ok(api.post("/documents", json=ads(12)))
    refit(api)
    table = api.get("/export?similar=3&format=csv").content
    rows = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    for document, row in zip(exported(api, similar=3), rows, strict=True):
        expected = hit_ids(api.get(f"/similar/{document['id']}?limit=3"))
        assert len(expected) == 3
        assert (
            [hit["id"] for hit in document["similar"]] == orjson.loads(row["similar"]) == expected
        )
    assert upload(api, table, "ads.csv")["result"]["unchanged"] == 12
