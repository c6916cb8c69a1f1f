"""A backup is one zip file: the database as SQLite, whatever it runs on, the models and results."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from os import fsync
from pathlib import Path
from typing import NamedTuple

from lookalike.config import Config, sqlite_url
from lookalike.errors import Conflict, InvalidInput
from lookalike.runtime.service import Service
from lookalike.store import backup, schema
from lookalike.store.collections import files_of
from lookalike.store.database import Database

DEFAULT_NAME = "lookalike-backup.zip"
_DATABASE = "lookalike.db"
_RESULTS = "results"
_MARK = b"Lookalike backup"


class Backup(NamedTuple):
    path: Path
    collections: list[str]


def back_up(config: Config, path: Path) -> Backup:
    """One moment of the data. An earlier backup is replaced only by a whole one.

    The database is not migrated, so a new release can back up before it upgrades.
    """
    path = _file_at(path)
    with _explained(path), closing(Service(config, migrated=True)) as service:
        if path.exists() and path.stat().st_size and not _is_backup(path):
            raise Conflict(f"{path} exists and is not a backup; choose another name")
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=path.parent) as folder:
            draft = Path(folder, DEFAULT_NAME)
            names, models = _copy_database(service.db, Path(folder, _DATABASE))
            files = {name: service.model_path(name) for name in models}
            files |= {f"{_RESULTS}/{file.name}": file for file in service.results_dir.iterdir()}
            _write_archive(draft, Path(folder, _DATABASE), files)
            draft.replace(path)
    return Backup(path, names)


def restore(service: Service, path: Path, replace: bool = False) -> Backup:
    """All or nothing."""
    path = _file_at(path)
    with _explained(path), tempfile.TemporaryDirectory(dir=service.config.data_dir) as name:
        folder = Path(name)
        _extract(path, folder)
        with closing(Database(sqlite_url(folder / _DATABASE))) as saved:
            schema.migrate(saved)
            with saved.read() as source, service.db.write() as target:
                if (present := backup.collection_names(target)) and not replace:
                    raise Conflict(
                        f"The database already holds collections ({', '.join(present[:5])}); "
                        "--replace deletes them all in favour of the backup"
                    )
                new_ids = backup.replace_all(source, target)
                for old_id, model in backup.model_files(source).items():
                    renamed = model.replace(f"model-{old_id}-", f"model-{new_ids[old_id]}-")
                    backup.set_model_file(target, new_ids[old_id], renamed)
                    for old, new in zip(files_of(model), files_of(renamed), strict=True):
                        with suppress(FileNotFoundError):  # It will be refitted.
                            (folder / old).replace(service.model_path(new))
                for file in folder.glob(f"{_RESULTS}/*"):
                    file.replace(service.results_dir / file.name)
                return Backup(path, backup.collection_names(source))


def _copy_database(database: Database, file: Path) -> tuple[list[str], list[str]]:
    """Returns the names of the collections and of their models' files."""
    with database.read() as source, closing(Database(sqlite_url(file))) as copy:
        revision = schema.revision_of(source)
        if revision is None or not (names := backup.collection_names(source)):
            raise InvalidInput(
                "There is nothing to back up; give this command the server's "
                "LOOKALIKE_DATA_DIR and LOOKALIKE_DATABASE_URL"
            )
        schema.migrate(copy, revision)
        with copy.write() as target:
            backup.copy_all(source, target)
        models = backup.model_files(source).values()
        return names, [file for model in models for file in files_of(model)]


def _write_archive(path: Path, database: Path, files: dict[str, Path]) -> None:
    path.touch(0o600)
    with path.open("wb") as output:
        with zipfile.ZipFile(output, "w", strict_timestamps=False) as archive:
            archive.comment = _MARK
            for name, file in files.items():
                with suppress(FileNotFoundError):  # A fit or pruning has removed it meanwhile.
                    archive.write(file, name)
            archive.write(database, _DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
        output.flush()
        fsync(output.fileno())


def _extract(path: Path, folder: Path) -> None:
    if not _is_backup(path):
        raise InvalidInput(f"{path} is not a whole backup made by `lookalike backup`")
    try:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InvalidInput(f"{path} is damaged, so nothing was restored: {error}") from None


def _is_backup(path: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return archive.comment == _MARK and _DATABASE in archive.namelist()
    return False


def _file_at(path: Path) -> Path:
    return path / DEFAULT_NAME if path.is_dir() else path


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"{error.filename or path}: {error.strerror}") from None
