"""Loops that Numba compiles. They run without the interpreter's lock, and are cached on disk."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

from lookalike.paging import release

Array = NDArray[Any]
Loop = TypeVar("Loop", bound=Callable[..., Any])

_BLOCK_RUNS = 50_000


def compiled(loop: Loop, **options: Any) -> Loop:
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return cast(Loop, njit(cache=True, **options)(loop))
    except RuntimeError:  # No folder can be written to, so each process compiles for itself.
        return cast(Loop, njit(**options)(loop))


def query_loop(loop: Loop) -> Loop:
    """It keeps the interpreter's lock: winning that back would take longer than it does."""
    return compiled(loop, nogil=False, no_cfunc_wrapper=True)


def inner_loop(loop: Loop, **options: Any) -> Loop:
    """Only loops call it. Wrappers for Python would double the time that compiling takes."""
    unwrapped: Any = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Loop, njit(error_model="numpy", **unwrapped, **options)(loop))


def inlined_loop(loop: Loop) -> Loop:
    return inner_loop(loop, forceinline=True)


def join_runs(
    sources: Iterable[Array],
    bounds: Sequence[Array],
    chosen: Array,
    dtype: Any,
    tables: Iterable[Array | None] | None = None,
) -> tuple[Array, Array]:
    """The chosen runs of some arrays, one after the other, and their bounds. None is chosen twice.

    Run r of an array reaches from its bounds[r] up to bounds[r + 1], and the runs are numbered
    through all the arrays. An array with a table gives the entries at its values.
    """
    sizes = np.concatenate([np.diff(each) for each in bounds])
    new_bounds = np.zeros(len(chosen) + 1, np.int64)
    np.cumsum(sizes[chosen], out=new_bounds[1:])
    joined = np.empty(new_bounds[-1], dtype)
    targets = np.full(len(sizes), -1)
    targets[chosen] = new_bounds[:-1] * joined.itemsize

    for source, own, table in zip(sources, bounds, tables or [None] * len(bounds), strict=True):
        for first in range(0, len(own) - 1, _BLOCK_RUNS):
            starts = own[first : first + _BLOCK_RUNS + 1].astype(np.int64)
            block = source[starts[0] : starts[-1]]
            raw = read_only(block if table is None else table[block], dtype).view(np.uint8)
            _copy_runs(raw, (starts - starts[0]) * joined.itemsize, targets, joined.view(np.uint8))
            targets = targets[len(starts) - 1 :]
            release(source)
    return joined, new_bounds


def read_only(array: Array, dtype: Any) -> Array:
    """As if from a mapped file, since Numba compiles a loop again for each sort of array."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


@compiled
def _copy_runs(source: Array, starts: Array, targets: Array, joined: Array) -> None:
    for run in range(len(starts) - 1):
        if targets[run] >= 0:
            copied, copy = source[starts[run] : starts[run + 1]], joined[targets[run] :]
            for at in range(len(copied)):
                copy[at] = copied[at]
