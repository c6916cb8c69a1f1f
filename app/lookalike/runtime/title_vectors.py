"""The vectors that the encoder has given to a collection's titles, kept beside its model."""

import secrets
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from lookalike.engine.encoder import TitleVectors
from lookalike.engine.meanings import titles_of, with_meanings
from lookalike.engine.model import Model
from lookalike.runtime.storage import Storage

_SAVES = 10  # during a long encoding, so that a restart loses little


class Meanings:
    """What the encoder has done for one model, and what is left."""

    def __init__(self, storage: Storage, collection_id: int, model: Model) -> None:
        self._model = model
        self._path = path_of(storage, collection_id)
        self._titles: list[str] = []
        self._known: TitleVectors | None = None
        self._has_leftovers = False
        self.lacking: list[str] = []
        if (kept := stored(storage, collection_id)) is not None:
            self._titles = titles_of(model)
            self._known = kept.only(self._titles)
            self._has_leftovers = len(kept.keys) > len(self._known.keys)
            self.lacking = self._known.lacking(self._titles)

    def model(self) -> Model:
        """With the vectors that are there."""
        return with_meanings(self._model, self._titles, self._known)

    def complete(self, progress: Callable[[float], None]) -> None:
        if self._known is not None:
            for known in self._known.completing(self.lacking, _SAVES, progress):
                self._known = known
                self._save()
        self.lacking = []

    def tidy(self) -> None:
        """Forget the titles that no document has any more."""
        if self._known is None:
            self._path.unlink(missing_ok=True)
        elif self._has_leftovers:
            self._save()

    def _save(self) -> None:
        draft = self._path.with_suffix(f".{secrets.token_hex(4)}.npz")
        try:
            np.savez(draft, **vars(self._known))
            draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)
        self._has_leftovers = False


def path_of(storage: Storage, collection_id: int) -> Path:
    return storage.model_path(f"titles-{collection_id}.npz")


def encoder_at_hand(storage: Storage, collection_id: int) -> str | None:
    """The encoder whose vectors the next model starts with."""
    known = stored(storage, collection_id)
    return known.encoder if known is not None and len(known.keys) else None


def stored(storage: Storage, collection_id: int) -> TitleVectors | None:
    """None without an encoder. Empty if the file is missing, damaged or of another encoder."""
    if not (encoder := storage.config.encoder):
        return None
    try:
        with np.load(path_of(storage, collection_id)) as arrays:
            if arrays["encoder"] == encoder:
                return TitleVectors(encoder, arrays["keys"], arrays["vectors"])
    except (FileNotFoundError, zipfile.BadZipFile, ValueError, EOFError):
        pass
    return TitleVectors(encoder)
