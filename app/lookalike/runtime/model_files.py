"""A collection's published model, as files in the data folder, and what outlives them."""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lookalike.engine import modelfile
from lookalike.engine.assignments import Assignments
from lookalike.engine.model import Model
from lookalike.engine.modelfile import UnusableModel
from lookalike.logs import fields, log
from lookalike.runtime.storage import Storage
from lookalike.store import assignments, collections
from lookalike.store.collections import Collection


class Saved(NamedTuple):
    path: Path  # of the one new file
    model_file: str
    model_checksum: str


def save_next(storage: Storage, collection: Collection, model: Model) -> Saved:
    """The new file's name is unique, since fits may race. An overlay goes on the current model."""
    current = _files(storage, collection)
    # Where only commands run, no upkeep removes the models from before the current one.
    for old in storage.config.data_dir.glob(f"model-{collection.id}-*-*.joblib"):
        with suppress(OSError, ValueError):
            if int(old.name.split("-")[2]) < collection.model_version and old not in current:
                old.unlink()
    name = f"model-{collection.id}-{collection.model_version + 1}-{secrets.token_hex(4)}.joblib"
    path = storage.model_path(name)
    try:
        checksum = modelfile.save_model(model, path)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    if model.overlay is None:
        return Saved(path, name, checksum)
    (base, base_checksum), *_ = current.items()
    return Saved(path, f"{base.name} {name}", f"{base_checksum} {checksum}")


def remove_replaced(storage: Storage, old: Collection, new: Collection) -> None:
    for path in _files(storage, old).keys() - _files(storage, new).keys():
        with suppress(OSError):  # Windows keeps a mapped file, and pruning comes back to it.
            path.unlink()


def load(
    storage: Storage, collection: Collection, opened: Model | None = None
) -> tuple[Model, int]:
    """The model and its size in bytes. Raises UnusableModel, or an OSError that may pass.

    `opened` is an earlier model with the same first file, which is then not read again.
    """
    if not (files := _files(storage, collection)):
        raise UnusableModel("there is no model")
    try:
        size = sum(path.stat().st_size for path in files)
    except FileNotFoundError as error:
        raise UnusableModel(f"{Path(error.filename).name} is missing") from None
    base, *overlay = files.items()
    model = modelfile.load(*base) if opened is None else opened
    return modelfile.load_overlay(model, *overlay[0]) if overlay else model, size


def _files(storage: Storage, collection: Collection) -> dict[Path, str]:
    """With their checksums."""
    paths = map(storage.model_path, collections.files_of(collection.model_file))
    return dict(zip(paths, (collection.model_checksum or "").split(), strict=True))


def last_assignments(storage: Storage, collection: Collection) -> Assignments | None:
    """Which cluster each document was in. Release 0.1.0 kept that in the model's file alone."""
    with storage.db.read() as connection:
        stored = assignments.get(connection, collection.id)
    if stored is not None:
        return Assignments.from_bytes(stored)
    if collection.model_file and collection.model_checksum:
        path = storage.model_path(collection.model_file)
        with suppress(UnusableModel):
            return Assignments.of_format_1(modelfile.load_plain(path, collection.model_checksum, 1))
    return None


def discard(storage: Storage, collection: Collection, reason: UnusableModel) -> None:
    """Forget the model, which makes a fit due, unless a newer one has replaced it meanwhile."""
    last = last_assignments(storage, collection)
    with storage.db.write() as connection:
        locked = collections.by_id(connection, collection.id, locked=True)
        if locked is None or locked.model_file != collection.model_file:
            return
        if last is not None:
            assignments.put(connection, locked.id, last.to_bytes())
        collections.change(
            connection, locked, model_file=None, model_checksum=None, model_summary={}
        )
    log.warning(
        "the model cannot be used, and will be refitted",
        extra=fields(collection=locked.name, reason=str(reason)),
    )
