"""Nightly feeds, and what an import leaves behind when it stops."""

import gzip
from contextlib import closing

import pytest

from lookalike.config import Config
from lookalike.runtime.service import Service
from lookalike.services import documents, imports, models
from lookalike.sources.intake import Intake
from lookalike.sources.options import ReadOptions
from lookalike.sources.source import Source


@pytest.fixture
def service(tmp_path, database_url):
    with closing(Service(Config(data_dir=tmp_path / "data", database_url=database_url))) as service:
        yield service


@pytest.fixture
def load(service, tmp_path):
    def load(content, on_batch=lambda: None, **target):
        path = tmp_path / "feed.csv"
        path.write_bytes(
            content if isinstance(content, bytes) else f"id,title,price\n{content}".encode()
        )
        sources = [Source(path, path.name)]
        return imports.run(
            service, imports.Target(**target), Intake(ReadOptions()), sources, on_batch
        )

    return load


def stored_ids(service):
    return [
        id for batch in documents.scan(service, service.collection("default").id) for id, _ in batch
    ]


def test_replace_removes_only_what_its_own_feed_has_lost(service, load):
    documents.add(service, "default", {"id": "posted", "title": "Posted"})
    load("other,Other,1\n", feed="other")
    load("a,Same,1\nb,Old,1\nc,Gone,1\nd,Broken tonight,1\n", feed="nightly")
    tonight = "a,Same,1\nb,New,1\nd,Broken tonight,lots\ne,Added,1\n"
    for dry_run, ids in ((True, "a b c d other posted"), (False, "a b d e other posted")):
        report = load(tonight, feed="nightly", replace=True, dry_run=dry_run)
        assert (
            report.added,
            report.changed,
            report.unchanged,
            report.rejected,
            report.removed,
        ) == (1, 1, 1, 1, 1)
        assert stored_ids(service) == ids.split()

    revision = service.collection("default").revision
    assert load(tonight, feed="nightly", replace=True).removed == 0
    assert service.collection("default").revision == revision


@pytest.mark.parametrize(
    "content",
    [
        "",
        b"",
        "a,,lots\n",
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
