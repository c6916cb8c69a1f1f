"""What every use case needs: the settings, the database, the data folder and the live indexes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from lookalike.config import Config
from lookalike.documents import Document
from lookalike.errors import InvalidInput, NotFound
from lookalike.store import collections, documents
from lookalike.store.collections import Collection
from lookalike.store.database import Database
from lookalike.store.schema import migrate

if TYPE_CHECKING:
    from lookalike.runtime.live import Live

DEFAULT_COLLECTION = "default"
COLLECTION_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$"


class Service:
    def __init__(self, config: Config, *, migrated: bool = False) -> None:
        self.config = config
        self.uploads_dir = config.data_dir / "uploads"
        self.results_dir = (
            config.data_dir / "results"
        )  # files named TASK_ID.*, which go when their task does
        try:
            for folder in (self.uploads_dir, self.results_dir):
                folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InvalidInput(
                f"LOOKALIKE_DATA_DIR: cannot make {folder}: {error.strerror}"
            ) from None
        self.db = Database(config.url)
        self.wake_runner: Callable[[], None] = lambda: None
        if not migrated:
            migrate(self.db)

    @cached_property
    def live(self) -> "Live":
        from lookalike.runtime.live import (
            Live,  # it brings NumPy and SciPy, which some commands never need
        )

        return Live(self)

    def collection(self, name: str) -> Collection:
        with self.db.read() as connection:
            return collections.get(connection, name)

    def read(self, collection_id: int, ids: Sequence[str]) -> list[Document]:
        """Those of the documents that exist, in the order asked for."""
        with self.db.read() as connection:
            bodies = documents.bodies(connection, collection_id, ids)
        return [orjson.loads(bodies[document_id]) for document_id in ids if document_id in bodies]

    def model_path(self, file_name: str) -> Path:
        return self.config.data_dir / file_name

    def close(self) -> None:
        self.db.close()


def unknown_document(collection: str, document_id: str) -> NotFound:
    return NotFound(
        f"There is no document '{document_id}' in the collection '{collection}'",
        "document_not_found",
    )
