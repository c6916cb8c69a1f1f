"""Loops that Numba compiles. They run without the interpreter's lock, and are cached on disk."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[Any]

compiled = njit(cache=True, nogil=True, error_model="numpy")


def join_runs(
    sources: Iterable[Array], bounds: Sequence[Array], chosen: Array, dtype: Any
) -> tuple[Array, Array]:
    """The chosen runs of some arrays, one after the other, and their bounds. None is chosen twice.

    Run r of an array reaches from its bounds[r] up to bounds[r + 1]. The runs are numbered
    through all the arrays.
    """
    sizes = np.concatenate([np.diff(each) for each in bounds])
    new_bounds = np.zeros(len(chosen) + 1, np.int64)
    np.cumsum(sizes[chosen], out=new_bounds[1:])
    targets = np.full(len(sizes), -1)
    targets[chosen] = new_bounds[:-1]

    joined = np.empty(new_bounds[-1], dtype)
    for source, own in zip(sources, bounds, strict=True):
        own_targets, targets = targets[: len(own) - 1], targets[len(own) - 1 :]
        width = joined.itemsize
        starts = own.astype(np.int64) * width
        raw = read_only(source, dtype).view(np.uint8)
        _copy_runs(raw, starts, own_targets * width, joined.view(np.uint8))
    return joined, new_bounds


def read_only(array: Array, dtype: Any) -> Array:
    """As if from a mapped file, since Numba compiles a loop again for each sort of array."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


@compiled
def _copy_runs(source: Array, starts: Array, targets: Array, joined: Array) -> None:
    for run in range(len(targets)):
        if targets[run] >= 0:
            copied, copy = source[starts[run] : starts[run + 1]], joined[targets[run] :]
            for at in range(len(copied)):
                copy[at] = copied[at]
