"""Where things are kept: the database, and the data folder that goes with it."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

import orjson

from lookalike.config import Config
from lookalike.documents import Document
from lookalike.errors import InvalidInput
from lookalike.store import collections, documents, model_folder
from lookalike.store.collections import Collection
from lookalike.store.database import Database
from lookalike.store.schema import migrate


class Role(Enum):
    """What a process may do about models."""

    WORKER = auto()  # It runs every collection's tasks, so its data folder has the models.
    REPLICA = auto()  # It answers requests and leaves all fits to workers.
    COMMAND = auto()  # It fits what it needs, but may have been given any data folder.


class Storage:
    def __init__(self, config: Config, role: Role = Role.COMMAND, *, migrated: bool = False):
        self.config = config
        self.role = role
        self.uploads_dir = config.data_dir / "uploads"
        # Its files are named TASK_ID.*, and go when their task does.
        self.results_dir = config.data_dir / "results"
        try:
            for folder in (self.uploads_dir, self.results_dir):
                folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            reason = f"LOOKALIKE_DATA_DIR: cannot make {folder}: {error.strerror}"
            raise InvalidInput(reason) from None
        self.db = Database(config.url)
        if not migrated:
            migrate(self.db)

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

    def keeps_models(self) -> bool:
        """Whether the database's models belong in this data folder.

        From any other folder, a missing file is not a lost model, and a new model would be out of
        the servers' reach. Until a folder is on record, one that lacks no model takes the place.
        """
        if self.role is Role.WORKER or self._holds_database():
            return True
        with self.db.read() as connection:
            if recorded := model_folder.get(connection):
                return recorded == self._folder_id()
            stored = collections.every(connection)
        files = [name for each in stored for name in collections.files_of(each.model_file)]
        if not all(self.model_path(name).exists() for name in files):
            return False
        self.adopt_models()
        return True

    def adopt_models(self) -> None:
        """Put on record that the models belong in this data folder."""
        with self.db.write() as connection:
            model_folder.record(connection, self._folder_id())

    def close(self) -> None:
        self.db.close()

    def _holds_database(self) -> bool:
        file = Path(self.db.engine.url.database or "")
        return self.db.is_sqlite and file.resolve().parent == self.config.data_dir.resolve()

    def _folder_id(self) -> str:
        """The same wherever the folder is mounted, and another in a copy, which has a new inode."""
        path = self.config.data_dir / "folder-id"
        with suppress(FileExistsError), path.open("x") as file:
            file.write(secrets.token_hex(8))
        return f"{path.read_text()}-{path.stat().st_ino}"
