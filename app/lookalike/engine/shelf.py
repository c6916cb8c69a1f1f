"""Keeps a large fit's arrays on disk between its steps, so that one at a time is in memory."""

import mmap
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from lookalike.engine.arrays import Array, view_arrays, write_arrays
from lookalike.paging import pass_through, release_freed

Value = TypeVar("Value")

LEAST_BYTES = 16_000_000


@dataclass(frozen=True)
class Shelf:
    """Its files have no names, and vanish with their arrays or with the process."""

    folder: Path | None = None  # without one, everything stays in memory

    def put(self, value: Value) -> Value:
        """An equal value, whose arrays are mapped from a file if together they are large.

        It may be an array, or lists, dicts and dataclasses that hold some.
        """
        if self.folder is None:
            return value
        arrays: list[Array] = []
        _with_arrays(value, arrays.append)
        if sum(array.nbytes for array in arrays) < LEAST_BYTES:
            return value
        release_freed()
        with tempfile.TemporaryFile(dir=self.folder) as file:
            write_arrays(file, arrays)
            file.flush()
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        views = view_arrays(mapped, [(array.dtype, array.shape) for array in arrays])
        pass_through(views[0])
        shelved: Value = _with_arrays(value, lambda _: views.pop(0))
        return shelved


NO_SHELF = Shelf()


def _with_arrays(value: Any, convert: Callable[[Array], Any]) -> Any:
    if isinstance(value, np.ndarray):
        return convert(value)
    if isinstance(value, list):
        return [_with_arrays(member, convert) for member in value]
    if isinstance(value, dict):
        return {name: _with_arrays(member, convert) for name, member in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        members = {field.name: getattr(value, field.name) for field in fields(value)}
        return replace(value, **_with_arrays(members, convert))
    return value
