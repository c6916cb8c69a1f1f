"""Takes tasks from the queue and runs each in a child process, while keeping its lease alive."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import NamedTuple

from lookalike.errors import Unavailable
from lookalike.logs import fields, log
from lookalike.store import tasks
from lookalike.store.database import Database
from lookalike.store.tasks import Task

POLL_SECONDS = 0.2
RENEW_SECONDS = 2
NICENESS = 10
_OWN_LANES = (
    tasks.FIT,
    tasks.IMPORT,
)  # every other kind is an analysis, and these must not wait for one


class _Running(NamedTuple):
    task: Task
    process: BaseProcess


class Runner:
    """Runs at most one task per lane. `execute` must be picklable, and must finish the task in the database.

    `chores` is called on every round. `wanted` limits which tasks this runner takes.
    """

    def __init__(
        self,
        database: Database,
        execute: Callable[[Task], None],
        chores: Callable[[], None] = lambda: None,
        wanted: Callable[[Task], bool] = lambda task: True,
    ) -> None:
        self._database, self._execute, self._chores, self._wanted = (
            database,
            execute,
            chores,
            wanted,
        )
        self._running: dict[str, _Running] = {}
        self._renewed_at = 0.0
        self._stopping, self._wake = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="task runner", daemon=True)

    def __enter__(self) -> "Runner":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self.wake()
        self._thread.join()
        for task, process in self._running.values():
            process.kill()
            process.join()
            with suppress(Unavailable), self._database.write() as connection:
                tasks.release(connection, task, blameless=True)

    def wake(self) -> None:
        self._wake.set()

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._wake.clear()
            for step in (self._tend, self._chores, self._claim):
                try:
                    step()
                except Unavailable:
                    self._stopping.wait(1)
                except Exception:
                    log.exception("the task runner failed a round")
                    self._stopping.wait(1)
            self._wake.wait(POLL_SECONDS)

    def _tend(self) -> None:
        renewing = time.monotonic() - self._renewed_at > RENEW_SECONDS
        for lane, (task, process) in list(self._running.items()):
            if not process.is_alive():
                if process.exitcode:
                    log.warning("task died", extra=fields(task=task.id, exit_code=process.exitcode))
                    with self._database.write() as connection:
                        tasks.release(connection, task, blameless=False)
                del self._running[lane]
                process.close()
            elif renewing:
                with self._database.write() as connection:
                    held = tasks.renew(connection, task)
                    now = None if held else tasks.get(connection, task.id)
                if not held and not (now and now.finished):
                    process.kill()
        if renewing:
            self._renewed_at = time.monotonic()

    def _claim(self) -> None:
        with self._database.read() as connection:
            waiting = tasks.claimable(tasks.active(connection))
        for candidate in filter(self._wanted, waiting):
            lane = candidate.kind if candidate.kind in _OWN_LANES else "analysis"
            if lane in self._running:
                continue
            with self._database.write() as connection:
                task = tasks.claim(connection, candidate)
            if task is not None:
                # A fork would copy the server's threads' locks and its database connections.
                process = multiprocessing.get_context("spawn").Process(
                    target=_child, args=(self._execute, task)
                )
                process.start()
                self._running[lane] = _Running(task, process)


def _child(execute: Callable[[Task], None], task: Task) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    exit_with_parent()
    gc.set_threshold(200_000)  # tasks make millions of objects and few cycles
    sys.setswitchinterval(
        0.0002
    )  # a thread that is back from native code waits this long for its turn
    execute(task)


def exit_with_parent() -> None:
    """So that a killed parent leaves no child behind."""
    if (parent := multiprocessing.parent_process()) is not None:

        def watch() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=watch, daemon=True).start()
