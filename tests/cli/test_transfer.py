"""`lookalike import` and `lookalike export`, as users run them."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import orjson
import pytest

from tests.support import lookalike


@pytest.fixture
def run(tmp_path):
    return partial(lookalike, data_dir=tmp_path / "data")


def test_a_table_goes_in_and_comes_out(run, tmp_path, monkeypatch):
    table = tmp_path / "ads.csv"
    table.write_text("Ref;Name;Date\n1;Café [bold]chef;01/02/2027\n2;;\n", "utf-8")
    stopped = run("import", table, "--json")
    assert stopped.returncode == 1
    assert "--dates day-first" in stopped.stderr
    assert orjson.loads(stopped.stdout)["error"]["choices"] == ["day-first", "month-first"]

    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    imported = run("import", table, "--dates", "day-first")
    assert imported.returncode == 0, imported.stderr
    assert "[bold]chef" in imported.stdout
    assert "needs a 'title' or a 'text'" in imported.stdout

    assert run("export", "--output", tmp_path / "out.csv.gz").returncode == 0
    report = orjson.loads(run("import", tmp_path / "out.csv.gz", "--json").stdout)
    assert (report["unchanged"], report["sources"][0]["format"]) == (1, "csv")
    assert orjson.loads(run("export").stdout)["posted_at"] == "2027-02-01"


def test_a_mistyped_name_fails_and_overwrites_nothing(run, tmp_path):
    missing = run("import", tmp_path / "typo.csv")
    assert (missing.returncode, "no such file" in missing.stderr) == (1, True)
    backup = tmp_path / "backup.jsonl"
    backup.write_text("earlier")
    assert run("export", "-c", "typo", "-o", backup).returncode == 1
    assert backup.read_text() == "earlier"


def test_a_crawl_stores_what_it_read_and_fails_for_what_it_did_not(run, tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    (site / "index.html").write_text(
        '<html><a href="job-1.html">Chef</a><a href="job-2.html">Gone</a></html>'
    )
    (site / "job-1.html").write_text(
        "<html><h1>Chef</h1><p>Cook for sixty guests a night.</p></html>"
    )
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        result = run(
            "import",
            f"http://127.0.0.1:{server.server_port}/",
            "--follow",
            "job-",
            "--delay",
            0,
            "--json",
        )
        server.shutdown()
    report = orjson.loads(result.stdout)
    assert (result.returncode, report["added"], report["samples"][0]["title"]) == (1, 1, "Chef")
    assert "HTTP 404" in report["failures"][0]["reason"]
