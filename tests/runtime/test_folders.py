"""A process with the servers' database and another data folder leaves their models alone."""

import shutil

import orjson
import pytest

from lookalike.cli.common import finish, fitted_snapshot
from lookalike.runtime import queue
from lookalike.runtime.storage import Role
from lookalike.services import documents, models
from tests.runtime.helpers import active_tasks, fill, model_files
from tests.support import ads, lookalike


@pytest.mark.parametrize("size", [30, 600])
@pytest.mark.parametrize("folder", ["empty", "a copy"])
def test_a_reader_answers_and_changes_nothing(service, make_service, tmp_path, size, folder):
    fill(service, ads(size))
    if folder == "a copy":
        shutil.copytree(tmp_path / "data", tmp_path / folder)
    documents.add(service, "default", ads(1, start=size))
    documents.add(service, "unfitted", ads(size))
    reader = make_service(folder=folder)
    before = models.list_collections(service), model_files(service), model_files(reader)

    assert fitted_snapshot(reader, "default").index.row_of(str(size)) is not None
    assert fitted_snapshot(reader, "unfitted").index.row_of("0") is not None
    assert (models.list_collections(service), model_files(service), model_files(reader)) == before
    assert not active_tasks(service)


def test_the_command_line_reads_from_another_folder_with_the_same_cluster_ids(service, tmp_path):
    fill(service, ads(60))
    for k in (6, 1, 3):
        models.change_settings(service, "default", {"k": k})
        stored = fill(service, [])

    def clusters(folder):
        settings = {"data_dir": tmp_path / folder, "database_url": service.config.url}
        result = lookalike("export", **settings)
        assert result.returncode == 0, result.stderr
        return [orjson.loads(line)["cluster"] for line in result.stdout.splitlines()]

    assert clusters("elsewhere") == clusters("data")
    assert service.collection("default") == stored


def test_a_replica_reports_a_lost_model_only_from_the_right_folder(service, make_service):
    stored = fill(service, ads(30))
    assert make_service(Role.REPLICA, "elsewhere").live.snapshot("default").index is None
    assert service.collection("default") == stored

    service.model_path(stored.model_file).unlink()
    assert make_service(Role.REPLICA).live.snapshot("default").index is None
    assert service.collection("default").pending == 30


def test_without_any_server_the_first_folder_keeps_the_models(postgres_url, tmp_path):
    (source := tmp_path / "ads.json").write_bytes(orjson.dumps(ads(30)))
    for folder, command in (("a", ("import", source)), ("a", ("clusters",)), ("b", ("clusters",))):
        result = lookalike(*command, data_dir=tmp_path / folder, database_url=postgres_url)
        assert result.returncode == 0, result.stderr
    assert [path.parent.name for path in tmp_path.glob("*/model-*")] == ["a"]


def test_a_refit_that_no_server_takes_moves_the_models_here(service, make_service, monkeypatch):
    monkeypatch.setattr(queue, "UNATTENDED_SECONDS", 0.2)
    fill(service, ads(30))
    moved = make_service(folder="new")
    assert finish(moved, models.refit(moved, "default"))["version"] == 2
    assert moved.keeps_models() and model_files(moved) == [moved.collection("default").model_file]
