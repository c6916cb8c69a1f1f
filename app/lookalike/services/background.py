"""The kinds of task, and running them beside a server, in a worker or for a command."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from typing import Any

from lookalike.config import Config
from lookalike.runtime import queue
from lookalike.runtime.rehearsal import rehearse
from lookalike.runtime.runner import Runner, start_aside
from lookalike.runtime.service import Service
from lookalike.runtime.storage import Role
from lookalike.runtime.upkeep import Upkeep
from lookalike.services import evaluations, groups, imports, maps, models, topics
from lookalike.store import tasks
from lookalike.store.tasks import Task

# A handler's result must be fit for JSON. It is run again if its process dies.
HANDLERS: dict[str, Callable[[queue.RunningTask], Any]] = {
    tasks.FIT: models.run_fit,
    tasks.IMPORT: imports.run_upload,
    "groups": groups.run,
    "topics": topics.run,
    "map": maps.run,
    evaluations.KIND: evaluations.run,
}
# Task processes start from a process that has imported these once.
_PRELOADED = [__name__, "lookalike.runtime.warmed", "scipy.optimize", "sklearn.cluster"]


@contextmanager
def serving(config: Config, is_first: bool = True) -> Iterator[Service]:
    """The service of a server process, with the threads that work beside its requests.

    Of several workers, the first sees to the tasks and the others stand by.
    """
    with ExitStack() as stack:
        if config.run_tasks:
            service = stack.enter_context(working(config, is_spare=not is_first))
            if is_first:
                _compile_ahead()
        else:
            service = stack.enter_context(closing(Service(config, Role.REPLICA)))
            service.keeps_models()  # This puts the folder on record, if no worker has done so.
        stopping = threading.Event()
        tender = threading.Thread(target=service.live.tend, args=(stopping,), daemon=True)
        tender.start()
        stack.callback(tender.join)
        stack.callback(stopping.set)
        yield service


@contextmanager
def working(config: Config, is_spare: bool = False) -> Iterator[Service]:
    """Runs the tasks and chores of every collection meanwhile."""
    with closing(Service(config, Role.WORKER)) as service:
        service.adopt_models()
        with runner(service, is_spare=True) if is_spare else runner(service, Upkeep(service)):
            yield service


def runner(
    service: Service,
    chores: Callable[[], None] = lambda: None,
    wanted: Callable[[Task], bool] = lambda task: True,
    is_spare: bool = False,
) -> Runner:
    execute = partial(_execute, service.config)
    preloaded = None if is_spare else _PRELOADED
    return Runner(service.db, service.work_arrived, execute, preloaded, chores, wanted)


@cache
def _compile_ahead() -> None:
    start_aside(rehearse, _PRELOADED)


def _execute(config: Config, task: Task) -> None:
    queue.execute(config, task, HANDLERS[task.kind])
