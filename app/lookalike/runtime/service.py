"""What every use case needs: the settings, the database, the data folder and the live indexes."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from lookalike.config import Config
from lookalike.errors import NotFound
from lookalike.runtime.storage import Role, Storage

if TYPE_CHECKING:
    from lookalike.runtime.live import Live

DEFAULT_COLLECTION = "default"
COLLECTION_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$"


class Service(Storage):
    def __init__(self, config: Config, role: Role = Role.COMMAND, *, migrated: bool = False):
        super().__init__(config, role, migrated=migrated)
        self.work_arrived = threading.Event()

    @cached_property
    def live(self) -> "Live":
        # It brings NumPy and SciPy, which some commands never need.
        from lookalike.runtime.live import Live

        return Live(self)

    def wake_runner(self) -> None:
        """Spare this process's task runner, if it has one, the wait for its next round."""
        self.work_arrived.set()


def unknown_document(collection: str, document_id: str) -> NotFound:
    return NotFound(
        f"There is no document '{document_id}' in the collection '{collection}'",
        "document_not_found",
    )
