"""Processes that help a fit with its plain Python, which threads could only run in turns."""

import multiprocessing
import operator
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from joblib import effective_n_jobs
from joblib.parallel import get_active_backend

from lookalike.engine.fit import Caller
from lookalike.errors import Unavailable
from lookalike.runtime.runner import exit_with_parent

_NICENESS = 4  # more than the task's own, so that an import that it follows keeps a whole core


@contextmanager
def sharing_work() -> Iterator[Caller]:
    """Of joblib's threads, one at a time works in this process, and the others in helpers.

    The helpers are forked, and so start at once. Enter this before any other thread is at work.
    """
    helpers = effective_n_jobs(None) - 1
    uses_threads = getattr(get_active_backend()[0], "uses_threads", False)  # Dask's does not say.
    if not helpers or not uses_threads or sys.platform != "linux":
        yield operator.call
        return
    own_turn = threading.Lock()

    def call(work: Callable[..., Any], *arguments: Any) -> Any:
        if not own_turn.acquire(blocking=False):
            try:
                return pool.submit(work, *arguments).result()
            except BrokenExecutor:
                detail = "A helping process was killed, perhaps for lack of memory"
                raise Unavailable(detail, "out_of_memory") from None
        try:
            return work(*arguments)
        finally:
            own_turn.release()

    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(helpers, context, _start_helper) as pool:
        pool.submit(int).result()  # The first call forks them all.
        yield call


def _start_helper() -> None:
    os.nice(_NICENESS)
    exit_with_parent()
