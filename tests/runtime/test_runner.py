from lookalike.runtime import queue, runner
from lookalike.services import background, documents
from lookalike.store import tasks
from tests.support import ads, eventually


def test_a_spare_takes_only_a_task_that_was_left_waiting(service, monkeypatch):
    documents.add(service, "default", ads(6))
    task = queue.start(service, "default", tasks.FIT, {})
    background.runner(service, is_spare=True)._claim()
    assert queue.get(service, task.id).status == tasks.QUEUED

    monkeypatch.setattr(runner, "SPARE_PATIENCE_SECONDS", 0.1)
    with background.runner(service, is_spare=True):
        eventually(lambda: queue.get(service, task.id).finished)
    assert service.collection("default").model_summary["documents"] == 6
