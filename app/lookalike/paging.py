"""Lets a fit work through more data than the memory it may take."""

import ctypes
import mmap
import sys
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

_PASSED_THROUGH: WeakSet[mmap.mmap] = WeakSet()
_MALLOC_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def pass_through(array: NDArray[Any]) -> None:
    """Let `release` act on the file that this is mapped from. Those of queries stay in memory."""
    if isinstance(owner := _owner_of(array), mmap.mmap) and hasattr(owner, "madvise"):
        _PASSED_THROUGH.add(owner)


def release(array: NDArray[Any]) -> None:
    """The pages of its file leave this process's memory until they are next read."""
    if isinstance(owner := _owner_of(array), mmap.mmap) and owner in _PASSED_THROUGH:
        owner.madvise(mmap.MADV_DONTNEED)


def release_freed() -> None:
    """GNU's allocator keeps what is freed between blocks in use, which can be half of all."""
    if _MALLOC_TRIM is not None:
        _MALLOC_TRIM(0)


def _owner_of(array: NDArray[Any]) -> object:
    return _owner_of(array.base) if isinstance(array.base, np.ndarray) else array.base
