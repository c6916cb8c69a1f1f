"""A model, and its joblib file of plain arrays, lists and numbers, which no library upgrade can break."""

import hashlib
import os
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, get_type_hints

import joblib
import numpy as np

from lookalike.engine.arrays import Array
from lookalike.engine.cells import Cells
from lookalike.engine.corpus import Corpus
from lookalike.engine.labels import Description
from lookalike.engine.lineage import Lineage
from lookalike.engine.settings import Settings
from lookalike.engine.space import Embedding, Space

FORMAT = 1


class UnusableModel(Exception):
    """The file is missing, damaged or of another format. The remedy is always a new fit."""


@dataclass(frozen=True)
class Model:
    """Rows lie in cluster order, and within a cluster in cell order."""

    settings: Settings
    corpus: Corpus
    space: Space
    change_since_space: (
        float  # the share of documents written or deleted since the space was learnt
    )
    embedding: Embedding
    labels: Array  # each row's cluster, as a place in `centres`, `descriptions` and `lineage.ids`
    centres: Array
    sharpness: float
    descriptions: list[Description]
    lineage: Lineage
    cells: Cells
    id_keys: Array  # the hashes of the ids, sorted
    id_key_rows: Array
    rows_by_id: Array  # the rows in the order of their ids


def save(bundle: Any, path: Path) -> str:
    """Write a dataclass or plain data durably, and return the file's checksum."""
    with path.open("wb") as file:
        joblib.dump({"format": FORMAT, "content": _plain(bundle)}, file)
        file.flush()
        os.fsync(file.fileno())
    return _checksum(path)


def load_plain(path: Path, checksum: str) -> Any:
    """Arrays are memory-mapped, so that workers share them. Nothing is unpickled unless the checksum holds."""
    try:
        if _checksum(path) != checksum:
            raise UnusableModel(f"{path.name} does not match its checksum")
        bundle = joblib.load(path, mmap_mode="r")
    except OSError as error:
        raise UnusableModel(f"{path.name} cannot be read: {error.strerror}") from error
    if bundle.get("format") != FORMAT:
        raise UnusableModel(f"{path.name} has format {bundle.get('format')}, not {FORMAT}")
    return bundle["content"]


def load(path: Path, checksum: str) -> Model:
    model: Model = _restore(Model, load_plain(path, checksum))
    return model


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    return value.model_dump() if isinstance(value, Settings) else value


def _restore(kind: Any, value: Any) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(
            **{name: _restore(hint, value[name]) for name, hint in get_type_hints(kind).items()}
        )
    if kind is Settings:
        return Settings(**value)
    # Indexing a plain view is several times quicker than indexing a memmap.
    return np.asarray(value) if isinstance(value, np.ndarray) else value
