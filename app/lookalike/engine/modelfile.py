"""A model's file: plain lists and numbers saved by joblib, and after them the bytes of its arrays.

It holds no class, so no library upgrade can break it. The arrays of a large file are views of one
memory map, which workers share and which costs one file descriptor.
"""

import hashlib
import mmap
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, is_dataclass
from io import BufferedReader
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import joblib
import numpy as np
from pydantic import BaseModel

from lookalike.engine.arrays import Array, view_arrays, write_arrays
from lookalike.engine.model import Model
from lookalike.engine.params import Params
from lookalike.text.tokens import stemmer_version

FORMAT = 3
_MAPPED_BYTES = 4_000_000  # a smaller file is read whole, and holds no descriptor


class UnusableModel(Exception):
    """The file is missing, damaged or outdated. The remedy is always a new fit."""


def save(content: Any, path: Path) -> str:
    """Write a dataclass or plain data durably, and return the file's checksum."""
    arrays: list[Array] = []
    plain = _plain(content, arrays)
    shapes = [(array.dtype, array.shape) for array in arrays]
    header = {"format": FORMAT, "stemmer": stemmer_version(), "content": plain, "arrays": shapes}
    with path.open("wb") as file, path.open("rb") as written, ThreadPoolExecutor(1) as helper:
        joblib.dump(header, file)
        write_arrays(file, arrays)
        file.flush()
        checksum = helper.submit(_checksum, written)
        os.fsync(file.fileno())
        return checksum.result()


def load(path: Path, checksum: str) -> Model:
    content = load_plain(path, checksum)
    if content["space"]["params"] != _plain(Params(), []):
        raise UnusableModel(f"{path.name} was made with the numbers of another release")
    model: Model = _restore(Model, content)
    return model


def load_plain(path: Path, checksum: str, file_format: int = FORMAT) -> Any:
    """Nothing is unpickled unless the checksum holds. An OSError that may pass is left to rise."""
    try:
        file = path.open("rb")
    except FileNotFoundError:
        raise UnusableModel(f"{path.name} is missing") from None
    with file:
        if _checksum(file) != checksum:
            raise UnusableModel(f"{path.name} does not match its checksum")
        file.seek(0)
        header = joblib.load(file)
        if header["format"] != file_format:
            raise UnusableModel(f"{path.name} has format {header['format']}, not {file_format}")
        if file_format == 1:  # joblib held its arrays too
            return header["content"]
        if header["stemmer"] != stemmer_version():
            raise UnusableModel(f"{path.name} was made with another version of the stemmer")
        return _with_arrays(header["content"], _read_arrays(file, header["arrays"]))


def _checksum(file: BufferedReader) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()


def _read_arrays(
    file: BufferedReader, shapes: list[tuple[np.dtype[Any], tuple[int, ...]]]
) -> list[Array]:
    if file.seek(0, os.SEEK_END) >= _MAPPED_BYTES:
        return view_arrays(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), shapes)
    file.seek(0)
    return view_arrays(file.read(), shapes)


def _plain(value: Any, arrays: list[Array]) -> Any:
    """Each array is put in the list, and leaves a slice with its number behind."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {name: _plain(member, arrays) for name, member in value.items()}
    if isinstance(value, np.ndarray):
        arrays.append(np.ascontiguousarray(value))
        return slice(len(arrays) - 1)
    return value.model_dump() if isinstance(value, BaseModel) else value


def _with_arrays(value: Any, arrays: list[Array]) -> Any:
    if isinstance(value, dict):
        return {name: _with_arrays(member, arrays) for name, member in value.items()}
    return arrays[value.stop] if isinstance(value, slice) else value


def _restore(kind: Any, value: Any) -> Any:
    if get_origin(kind) is dict:
        return {name: _restore(get_args(kind)[1], member) for name, member in value.items()}
    if not isinstance(kind, type):
        return value
    if is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: _restore(hints[name], member) for name, member in value.items()})
    return kind(**value) if issubclass(kind, BaseModel) else value
