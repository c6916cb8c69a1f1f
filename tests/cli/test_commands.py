import shutil
import subprocess
import sys
import zipfile

import orjson

from lookalike.config import Config
from lookalike.runtime.service import Service
from lookalike.services import documents
from tests.support import ROOT, ads, hit_ids, lookalike, ok


def test_commands_work_without_a_server(tmp_path):
    service = Service(Config(data_dir=tmp_path))
    documents.add(
        service, "jobs", [*ads(600), ads(1)[0] | {"id": "twin", "company": "[red]\x1b[2JAcme"}]
    )
    service.close()

    def run(*arguments):
        return lookalike(*arguments, "--collection", "jobs", data_dir=tmp_path)

    assert (
        sum(each["size"] for each in orjson.loads(run("clusters", "--json").stdout)["items"]) == 601
    )
    assert "601 documents in 2 clusters" in run("refit", "--k", "2").stdout
    table = run("similar", "0", "--no-collapse", "--explain").stdout
    assert "[red] [2JAcme" in table and "\x1b" not in table
    for arguments, named in (
        (("similar", "nobody"), "'nobody'"),
        (("refit", "--k", "many"), "auto"),
    ):
        failed = run(*arguments)
        assert (
            failed.returncode == 1 and named in failed.stderr and "Traceback" not in failed.stderr
        )


def test_commands_agree_with_a_running_demo(start_server, tmp_path):
    client = start_server("--demo").client
    assert lookalike("refit", data_dir=tmp_path / "data").returncode == 0
    for arguments, path in (
        (("similar", "1"), "/similar/1"),
        (("trends",), "/trends?periods=6"),
        (("memberships", "1"), "/documents/1/cluster"),
    ):
        assert orjson.loads(
            lookalike(*arguments, "--json", data_dir=tmp_path / "data").stdout
        ) == ok(client.get(path))
    best = ok(client.get(f"/documents/{hit_ids(client.get('/similar/1'))[0]}"))
    assert best["category"] == ok(client.get("/documents/1"))["category"]


def test_the_demo_never_overwrites_real_ads(start_server):
    server = start_server()
    server.client.post("/documents", json={"id": 1, "title": "Mine"})
    server.stop()
    assert [ad["title"] for ad in ok(start_server("--demo").client.get("/documents"))["items"]] == [
        "Mine"
    ]


def test_the_wheel_holds_every_file_of_the_service(tmp_path):
    source = tmp_path / "source"
    for folder in ("app", "migrations"):
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    expected = {str(path.relative_to(source)) for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        shipped = {name.removeprefix("lookalike_") for name in wheel.namelist()}
    assert {name.removeprefix("app/") for name in expected if "egg-info" not in name} <= shipped
