"""A model's file: plain lists and numbers saved by joblib, and after them the bytes of its arrays.

It holds no class, so no library upgrade can break it. The arrays of a large file are views of one
memory map, which workers share and which costs one file descriptor. A model's overlay has a file of
its own, which is read on top of the one before it.
"""

import hashlib
import mmap
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, is_dataclass, replace
from io import BufferedReader
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import joblib
import numpy as np
from pydantic import BaseModel
from xxhash import xxh3_128

from lookalike.engine.arrays import Array, view_arrays, write_arrays
from lookalike.engine.clusters import Clusters
from lookalike.engine.model import Model, Overlay
from lookalike.engine.params import Params
from lookalike.text.tokens import stemmer_version

FORMAT = 3
_MAPPED_BYTES = 4_000_000  # a smaller file is read whole, and holds no descriptor
_HASHED_BYTES = 1 << 18  # at a time, so that they stay in the processor's cache


class UnusableModel(Exception):
    """The file is missing, damaged or outdated. The remedy is always a new fit."""


@dataclass(frozen=True)
class _Update:
    """All that a fit changes when it makes an overlay."""

    overlay: Overlay
    clusters: Clusters
    space_change: float


def save_model(model: Model, path: Path) -> str:
    """Of a model with an overlay, only what the file of its segment lacks."""
    if model.overlay is None:
        return save(model, path)
    return save(_Update(model.overlay, model.clusters, model.space.change), path)


def save(content: Any, path: Path) -> str:
    """Write a dataclass or plain data durably, and return the file's checksum."""
    arrays: list[Array] = []
    plain = _plain(content, arrays)
    shapes = [(array.dtype, array.shape) for array in arrays]
    header = {"format": FORMAT, "stemmer": stemmer_version(), "content": plain, "arrays": shapes}
    with path.open("wb") as file, path.open("rb") as written, ThreadPoolExecutor(1) as helper:
        joblib.dump(header, file)
        header_bytes = file.tell()
        write_arrays(file, arrays)
        file.flush()
        checksum = helper.submit(_checksum, written, header_bytes)
        os.fsync(file.fileno())
        return checksum.result()


def load(path: Path, checksum: str) -> Model:
    content = load_plain(path, checksum)
    if content["space"]["params"] != _plain(Params(), []):
        raise UnusableModel(f"{path.name} was made with the numbers of another release")
    model: Model = _restore(Model, content)
    return model


def load_overlay(base: Model, path: Path, checksum: str) -> Model:
    update = _restore(_Update, load_plain(path, checksum))
    space = replace(base.space, change=update.space_change)
    return replace(base, space=space, clusters=update.clusters, overlay=update.overlay)


def load_plain(path: Path, checksum: str, file_format: int = FORMAT) -> Any:
    """Nothing is unpickled unless the checksum holds. An OSError that may pass is left to rise."""
    try:
        file = path.open("rb")
    except FileNotFoundError:
        raise UnusableModel(f"{path.name} is missing") from None
    with file:
        if not _matches(file, checksum):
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


def _checksum(file: BufferedReader, header_bytes: int) -> str:
    """The header is unpickled, and so gets SHA-256. A far quicker hash finds damaged arrays."""
    header = hashlib.sha256(file.read(header_bytes))
    arrays = xxh3_128()
    while block := file.read(_HASHED_BYTES):
        arrays.update(block)
    return f"{header_bytes}:{header.hexdigest()}:{arrays.hexdigest()}"


def _matches(file: BufferedReader, checksum: str) -> bool:
    if ":" not in checksum:  # Up to format 2, it covered the whole file.
        return hashlib.file_digest(file, "sha256").hexdigest() == checksum
    return _checksum(file, int(checksum.partition(":")[0])) == checksum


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
    if get_origin(kind) is UnionType and value is not None:  # X | None
        kind = get_args(kind)[0]
    if get_origin(kind) is dict:
        return {name: _restore(get_args(kind)[1], member) for name, member in value.items()}
    if not isinstance(kind, type):
        return value
    if is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: _restore(hints[name], member) for name, member in value.items()})
    return kind(**value) if issubclass(kind, BaseModel) else value
