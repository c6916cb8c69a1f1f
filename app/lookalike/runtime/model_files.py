"""A collection's published model, as a file in the data folder, and what outlives that file."""

import secrets
from contextlib import suppress
from pathlib import Path

from lookalike.engine import modelfile
from lookalike.engine.assignments import Assignments
from lookalike.engine.model import Model
from lookalike.engine.modelfile import UnusableModel
from lookalike.logs import fields, log
from lookalike.runtime.storage import Storage
from lookalike.store import assignments, collections
from lookalike.store.collections import Collection


def save_next(storage: Storage, collection: Collection, model: Model) -> tuple[Path, str]:
    """The new file and its checksum. Its name is unique, since fits may race."""
    # Where only commands run, no upkeep removes the models from before the current one.
    for old in storage.config.data_dir.glob(f"model-{collection.id}-*-*.joblib"):
        with suppress(OSError, ValueError):
            if int(old.name.split("-")[2]) < collection.model_version:
                old.unlink()
    name = f"model-{collection.id}-{collection.model_version + 1}-{secrets.token_hex(4)}.joblib"
    path = storage.model_path(name)
    try:
        return path, modelfile.save(model, path)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def load(storage: Storage, collection: Collection) -> tuple[Model, int]:
    """The model and its size in bytes. Raises UnusableModel, or an OSError that may pass."""
    if collection.model_file is None or collection.model_checksum is None:
        raise UnusableModel("there is no model")
    path = storage.model_path(collection.model_file)
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        raise UnusableModel(f"{path.name} is missing") from None
    return modelfile.load(path, collection.model_checksum), size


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
    log.warning("model unusable", extra=fields(collection=locked.name, reason=str(reason)))
