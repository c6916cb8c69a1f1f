"""Takes tasks from the queue and runs each in a child process, keeping its lease alive."""

import ctypes
import gc
import multiprocessing
import os
import platform
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING, NamedTuple

from lookalike.errors import Unavailable
from lookalike.logs import fields, log
from lookalike.store import tasks
from lookalike.store.database import Database
from lookalike.store.tasks import Task

if TYPE_CHECKING:
    from multiprocessing.context import ForkServerContext, SpawnContext

POLL_SECONDS = 0.2
RENEW_SECONDS = 2
SPARE_PATIENCE_SECONDS = 4
NICENESS = 10
_EXIT_POLL_SECONDS = 0.02
# M_TRIM_THRESHOLD, M_MMAP_THRESHOLD and M_ARENA_MAX.
_MALLOC_OPTIONS = {-1: 128 << 20, -3: 32 << 20, -8: 1}


class _Running(NamedTuple):
    task: Task
    process: BaseProcess


class Runner:
    """Runs at most one task per lane, while it is open as a context manager.

    `execute` must be picklable, and must finish the task in the database. `preloaded` names the
    modules that it needs. `chores` is called on every round, which `wake` starts early. `wanted`
    limits which tasks this runner takes.

    With `preloaded` None it is a spare, which keeps no fork server in memory. Its tasks start
    slowly, so it takes only those that other runners leave waiting.
    """

    def __init__(
        self,
        database: Database,
        wake: threading.Event,
        execute: Callable[[Task], None],
        preloaded: list[str] | None,
        chores: Callable[[], None],
        wanted: Callable[[Task], bool],
    ) -> None:
        self._database = database
        self._wake = wake
        self._execute = execute
        self._context = _process_context(preloaded)
        self._patience = SPARE_PATIENCE_SECONDS if preloaded is None else 0
        self._waiting_since: dict[str, float] = {}
        self._has_started_a_process = preloaded is None
        self._chores = chores
        self._wanted = wanted
        self._running: dict[str, _Running] = {}
        self._renewed_at = 0.0
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="task runner", daemon=True)

    def __enter__(self) -> "Runner":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._wake.set()
        self._thread.join()
        for task, process in self._running.values():
            process.kill()
            process.join()
            with suppress(Unavailable), self._database.write() as connection:
                tasks.release(connection, task, blameless=True)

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
            self._pause()

    def _pause(self) -> None:
        """Until the next round is due, there is news, or a lane falls free."""
        deadline = time.monotonic() + POLL_SECONDS
        step = _EXIT_POLL_SECONDS if self._running else POLL_SECONDS
        while not self._wake.wait(step) and time.monotonic() < deadline:
            if not all(process.is_alive() for _, process in self._running.values()):
                return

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
            waiting = filter(self._wanted, tasks.claimable(tasks.active(connection)))
            lanes = [(tasks.lane(connection, task), task) for task in waiting]
        now = time.monotonic()
        self._waiting_since = {task.id: self._waiting_since.get(task.id, now) for _, task in lanes}
        for lane, candidate in lanes:
            if lane in self._running or now - self._waiting_since[candidate.id] < self._patience:
                continue
            self._await_imports()
            with self._database.write() as connection:
                task = tasks.claim(connection, candidate)
            if task is not None:
                process = self._start(partial(_child, partial(self._execute, task)))
                self._running[lane] = _Running(task, process)

    def _await_imports(self) -> None:
        """The fork server's first process starts late, which must not eat into a task's lease."""
        if not self._has_started_a_process:
            self._start(None).join()
            self._has_started_a_process = True

    def _start(self, target: Callable[[], None] | None) -> BaseProcess:
        process: BaseProcess = self._context.Process(target=target)
        try:
            process.start()
        except FileNotFoundError:  # A cleaner of temporary files took the fork server's socket.
            process = multiprocessing.get_context("spawn").Process(target=target)
            process.start()
        return process


def _process_context(preloaded: list[str] | None) -> "SpawnContext | ForkServerContext":
    """A plain fork would copy the locks of the server's threads, and its connections.

    A fork server has neither, and spares each task a second or two of imports.
    """
    if sys.platform == "linux" and preloaded is not None:
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(preloaded)
        with suppress(OSError):  # Its socket needs a temporary folder with a short path.
            forkserver.ensure_running()
            return multiprocessing.get_context("forkserver")
    return multiprocessing.get_context("spawn")


def start_aside(work: Callable[[], None], preloaded: list[str]) -> None:
    """In a process like a task's, which nothing waits for and whose failure does no harm."""
    process = _process_context(preloaded).Process(target=_child, args=(work,), daemon=True)

    def start() -> None:
        with suppress(OSError, EOFError):
            process.start()

    threading.Thread(target=start, daemon=True).start()  # The fork server is still importing.


def _child(work: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    _reuse_freed_memory()
    exit_with_parent()
    gc.set_threshold(200_000)  # tasks make millions of objects and few cycles
    # A thread that is back from native code waits this long for its turn.
    sys.setswitchinterval(0.0002)
    work()


def _reuse_freed_memory() -> None:
    """By default glibc hands a chunk's arrays back, and the kernel wipes new pages for the next."""
    if platform.libc_ver()[0] == "glibc":
        for option, value in _MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, value)


def exit_with_parent() -> None:
    """So that a killed parent leaves no child behind."""
    if (parent := multiprocessing.parent_process()) is not None:

        def watch() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=watch, daemon=True).start()
