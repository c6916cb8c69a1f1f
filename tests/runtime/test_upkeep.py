"""Which fit starts next, and what is pruned."""

import time
from dataclasses import replace
from types import SimpleNamespace

from lookalike.cli.common import finish
from lookalike.runtime import fitting, queue, upkeep
from lookalike.services import documents, models
from lookalike.store import collections, tasks
from lookalike.store import documents as stored_documents
from tests.runtime.helpers import active_tasks, claim, count, fill, fit, model_files
from tests.support import ads

DAY = 86_400


def files(service):
    found = (*service.uploads_dir.iterdir(), *service.results_dir.iterdir())
    return sorted([*(path.name for path in found), *model_files(service)])


def end(service, task):
    with service.db.write() as connection:
        tasks.finish(connection, task)


def test_a_steady_trickle_of_writes_is_fitted_after_a_longest_wait():
    busy = collections.Collection(
        "c", {}, {}, {}, documents=1000, revision=9, model_file="m", pending_since=100
    )
    assert not upkeep.fit_is_due(replace(busy, changed_at=110), 110)
    assert upkeep.fit_is_due(replace(busy, changed_at=110), 112)
    assert upkeep.fit_is_due(replace(busy, changed_at=130), 130)


def test_a_new_collection_waits_for_one_of_sixty_tiny_ones_at_most(service, monkeypatch):
    monkeypatch.setattr(upkeep, "fit_is_due", lambda *_: True)
    for number in range(60):
        documents.add(service, f"tiny-{number}", ads(2))
    for _ in range(3):
        upkeep.start_fits(service)
    documents.add(service, "new", ads(600))
    documents.add(service, "tiny-60", ads(2))
    (first,) = active_tasks(service)
    claim(service, first)
    upkeep.start_fits(service)
    _, second = active_tasks(service)
    assert second.collection_id == service.collection("new").id


def test_a_first_fit_does_not_queue_behind_a_refit(service):
    fill(service, ads(6), "old")
    documents.add(service, "new", ads(6))
    waiting = [models.refit(service, name) for name in ("old", "new")]
    with service.db.read() as connection:
        assert len({tasks.lane(connection, task) for task in waiting}) == 2


def test_tombstones_old_models_tasks_and_uploads_are_pruned(service, monkeypatch):
    monkeypatch.setattr(tasks, "KEPT_PER_KIND", 1)
    fill(service, ads(600))
    documents.remove(service, "default", ["1", "2"])
    for _ in range(2):
        task = claim(service, models.refit(service, "default"))
        newest = fitting.fit(service, task.collection_id, task).model_file
        (service.results_dir / f"{task.id}.data").touch()
        end(service, task)
    queue.start(service, "default", "import", {"upload": "awaited", "name": "abandoned"})
    for name in ("awaited", "abandoned"):
        (service.uploads_dir / name).touch()
    service.model_path(unpublished := "model-1-4-0abc.joblib").touch()

    upkeep.prune(service, time.time() + 2 * upkeep.REPLACED_SECONDS)
    assert (count(service, "documents"), count(service, "tasks")) == (598, 3)
    assert model_files(service) == [newest, unpublished] and "abandoned" in files(service)
    upkeep.prune(service, time.time() + DAY)
    assert count(service, "tasks") == 2
    assert files(service) == sorted(["awaited", f"{task.id}.data", newest])


def test_replaced_models_do_not_pile_up_without_any_upkeep(service):
    fill(service, ads(6))
    for _ in range(3):
        fit(service)
    assert len(model_files(service)) <= 2


def test_a_deleted_ad_leaves_the_models_on_disk_soon_after_the_next_fit(service):
    fill(service, [*ads(600), {"id": "gone", "title": "Zanzibar lighthouse keeper"}])

    def models_holding_it():
        paths = map(service.model_path, model_files(service))
        return [path for path in paths if b"anzibar" in path.read_bytes()]

    assert models_holding_it()
    documents.remove(service, "default", ["gone"])
    fit(service)
    upkeep.prune(service, time.time() + 2 * upkeep.REPLACED_SECONDS)
    assert not models_holding_it() and count(service, "documents") == 600


def test_a_deleted_collection_takes_its_files_and_tasks_and_no_others(service):
    def furnish(name):
        fill(service, ads(6), name)
        fit(service, name)
        task = queue.start(service, name, "import", {"upload": name})
        (service.uploads_dir / name).touch()
        (service.results_dir / f"{task.id}.data").touch()

    furnish("kept")
    before = files(service)
    furnish("doomed")
    doomed_id = service.collection("doomed").id
    models.delete_collection(service, "doomed")
    assert files(service) == before
    assert (count(service, "tasks"), count(service, "assignments")) == (1, 1)

    # A task that was still running may leave a file behind.
    service.model_path(f"model-{doomed_id}-3-0abc.joblib").touch()
    (service.results_dir / "0abc.data").touch()
    upkeep.prune(service, time.time())
    assert set(files(service)) <= set(before)


def test_a_task_of_no_collection_creates_none_and_goes_after_an_hour(service):
    task = queue.start(service, "absent", "import", {}, create=False)
    assert task.collection_id is None and not models.list_collections(service)
    end(service, claim(service, task))
    upkeep.prune(service, time.time())
    assert queue.get(service, task.id).finished
    upkeep.prune(service, time.time() + DAY)
    assert count(service, "tasks") == 0


def test_ads_that_closed_long_ago_are_purged(service):
    documents.add(service, "default", ads(6))
    with service.db.write() as connection:
        locked = collections.lock(connection, "default")
        stored_documents.close(connection, locked, ["0", "1"], time.time())
    for days, left in (
        (stored_documents.CLOSED_DAYS - 1, 6),
        (stored_documents.CLOSED_DAYS + 1, 4),
    ):
        upkeep.prune(service, time.time() + days * DAY)
        assert service.collection("default").documents == left


def test_a_command_purges_where_no_server_runs(service):
    documents.add(service, "default", ads(6))
    with service.db.write() as connection:
        locked = collections.lock(connection, "default")
        long_ago = time.time() - (stored_documents.CLOSED_DAYS + 1) * DAY
        stored_documents.close(connection, locked, ["0", "1"], long_ago)
    assert finish(service, models.refit(service, "default"))["documents"] == 4


def test_import_after_import_does_not_put_off_a_fit_for_ever(service, monkeypatch):
    monkeypatch.setattr(upkeep, "fit_is_due", lambda *_: True)
    documents.add(service, "default", ads(6))
    queue.start(service, "default", tasks.IMPORT, {})
    for waited, kinds in ((0, [tasks.IMPORT]), (100, [tasks.IMPORT, tasks.FIT])):
        with service.db.write() as connection:
            locked = collections.lock(connection, "default")
            collections.change(connection, locked, pending_since=time.time() - waited)
        upkeep.start_fits(service)
        assert [task.kind for task in active_tasks(service)] == kinds


def test_a_fit_reads_along_with_a_large_import_until_it_ends(service, monkeypatch):
    documents.add(service, "default", ads(600))
    importing = claim(service, queue.start(service, "default", tasks.IMPORT, {}))
    upkeep.start_fits(service)
    fit_task = claim(service, active_tasks(service)[-1])
    assert fit_task.kind == tasks.FIT

    def end():
        documents.add(service, "default", {"id": "last", "title": "Lighthouse keeper"})
        with service.db.write() as connection:
            tasks.finish(connection, importing, b"{}")

    steps = iter([lambda: None, lambda: None, end])  # Pauses do not end the reading.
    clock = SimpleNamespace(**vars(time) | {"sleep": lambda _: next(steps, int)()})
    monkeypatch.setattr(fitting, "time", clock)
    fitted = fitting.fit(service, importing.collection_id, fit_task)
    assert (fitted.model_summary["documents"], fitted.pending) == (601, 0)


def test_a_deleted_ad_leaves_the_files_of_sqlite(service):
    documents.add(service, "default", [*ads(6), {"id": "gone", "title": "Zanzibar keeper"}])
    documents.remove(service, "default", ["gone"])
    upkeep.prune(service, time.time())
    for path in service.config.data_dir.glob("lookalike.db*"):
        assert b"Zanzibar" not in path.read_bytes(), path
