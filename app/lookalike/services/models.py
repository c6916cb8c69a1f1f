"""Collections, their settings and the state of their models."""

from typing import Any

from pydantic import ValidationError

from lookalike.documents import to_iso
from lookalike.engine.settings import Settings
from lookalike.errors import InvalidInput, NotFound, describe_validation
from lookalike.runtime import fitting, queue, upkeep
from lookalike.runtime.service import Service
from lookalike.runtime.storage import Role
from lookalike.search.options import check_profiles
from lookalike.store import collections, reports, tasks
from lookalike.store.collections import Collection
from lookalike.store.tasks import Task


def describe_model(collection: Collection) -> dict[str, Any]:
    summary = collection.model_summary or {"documents": 0, "k": 0, "elbow": [], "fit_seconds": None}
    return {
        "version": collection.model_version,
        "pending": collection.pending + collection.model_summary.get("unencoded", 0),
        "fitted_at": None if collection.fitted_at is None else to_iso(collection.fitted_at),
        "error": collection.fit_error,
        **{name: value for name, value in summary.items() if name != "merge_at"},
    }


def refit(service: Service, collection: str, full: bool = False) -> Task:
    """A command's fit leaves no dead rows, since there may be no server to merge them away."""
    wishes = {"full": full, "merge": service.role is Role.COMMAND}
    params = {name: True for name, is_wished in wishes.items() if is_wished}
    return queue.start(service, collection, tasks.FIT, params)


def run_fit(running: queue.RunningTask) -> dict[str, Any]:
    service, collection = running.service, running.collection
    return describe_model(fitting.fit_as_task(service, collection, running.task, running.progress))


def change_settings(service: Service, name: str, changes: dict[str, Any]) -> Settings:
    """A null puts a setting back to its default. A change that shapes the model queues a refit."""
    with service.db.write() as connection:
        locked = collections.lock(connection, name)
        merged = locked.settings | changes
        reset = [
            key for key, value in merged.items() if value is None and key in Settings.model_fields
        ]
        try:
            settings = Settings.model_validate(
                {key: merged[key] for key in merged if key not in reset}
            )
        except ValidationError as error:
            raise InvalidInput(describe_validation(error.errors()), "invalid_settings") from None
        check_profiles(settings.profiles)
        stored = settings.model_dump(mode="json", exclude_defaults=True)
        if settings.for_fitting() == Settings(**locked.settings).for_fitting():
            collections.change(connection, locked, settings=stored)
        else:
            collections.advance(connection, locked, int(locked.documents > 0), settings=stored)
            if locked.documents:
                tasks.enqueue(connection, locked.id, tasks.FIT, {})
    service.wake_runner()
    return settings


def list_collections(service: Service) -> list[Collection]:
    with service.db.read() as connection:
        return collections.every(connection)


def delete_collection(service: Service, name: str) -> None:
    with service.db.write() as connection:
        locked = collections.lock(connection, name, create=False)
        if not locked.id:
            raise NotFound(f"There is no collection '{name}'", "collection_not_found")
        owned = tasks.newest(connection, locked.id, limit=100_000)
        reports.forget_quotes(connection, locked)
        collections.remove(connection, locked.id)
    upkeep.remove_files_of(service, locked.id, owned)
