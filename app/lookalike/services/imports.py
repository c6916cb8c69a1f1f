"""Importing: storing what the readers find, replacing a feed, and the task behind POST /imports."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lookalike.documents import Checked
from lookalike.engine.settings import Settings
from lookalike.errors import InvalidInput, LookalikeError, NotFound, Unavailable
from lookalike.runtime import queue
from lookalike.runtime.service import DEFAULT_COLLECTION, Service
from lookalike.sources.options import NeedsOption, ReadOptions, as_parameters
from lookalike.sources.report import Report, counted
from lookalike.store import collections, documents, feeds, tasks
from lookalike.store.collections import Collection
from lookalike.store.database import Connection
from lookalike.store.tasks import Task

if TYPE_CHECKING:
    from lookalike.sources.intake import Intake
    from lookalike.sources.source import Source

KIND = tasks.IMPORT
MAX_FEED_NAME = 100
AFTER_READING = ("no_ads", "incomplete_read")  # the failures whose report is complete


@dataclass(frozen=True)
class Target:
    """Where the ads go."""

    collection: str = DEFAULT_COLLECTION
    feed: str | None = None
    replace: bool = False
    dry_run: bool = False

    def __post_init__(self) -> None:
        if self.feed is not None and not (
            0 < len(self.feed) <= MAX_FEED_NAME and self.feed.isprintable()
        ):
            raise InvalidInput(f"--feed takes a name of 1 to {MAX_FEED_NAME} printable characters")
        if self.replace and self.feed is None:
            raise InvalidInput(
                "--replace removes the ads that a feed no longer has, so it needs --feed NAME"
            )


class ImportFailed(LookalikeError):
    """Why an import stopped, with its report so far and the option that would let it go on."""

    def __init__(self, cause: LookalikeError, report: Report) -> None:
        stored = 0 if report.dry_run else report.added + report.changed
        kept = (
            f" The {counted(stored, 'ad')} read until then stayed stored; none was removed."
            if stored
            else ""
        )
        super().__init__(f"{cause.detail.rstrip('.')}.{kept}", cause.code)
        self.status = cause.status
        self.report = report
        self.question = (
            {"option": cause.option, "choices": cause.choices}
            if isinstance(cause, NeedsOption)
            else {}
        )

    @property
    def extra(self) -> dict[str, Any]:
        return {**self.question, "columns": self.report.columns, "report": self.report.as_dict()}


def run(
    service: Service,
    target: Target,
    intake: "Intake",
    sources: Iterable["Source"],
    on_batch: Callable[[], None] = lambda: None,
) -> Report:
    """Each batch is a transaction of its own, so other writers get their turn. Raises ImportFailed."""
    report = intake.report
    report.dry_run = target.dry_run
    intake.expects_feed = target.replace
    destination = _Destination(service, target, report)
    try:
        destination.store(intake.batches(sources), on_batch)
        intake.conclude(Settings(**service.collection(target.collection).settings).language)
        _require_ads(report, target)
        if target.replace:
            destination.remove_absent(intake)
    except LookalikeError as error:
        if isinstance(error, Unavailable):
            raise
        raise ImportFailed(error, report) from None
    return report


def _require_ads(report: Report, target: Target) -> None:
    if report.read == report.rejected:
        reason = "No ads were found"
        if report.rejections:
            first = report.rejections[0]
            reason = f"Every row was rejected; row {first['row']} of {first['source']}: {first['reason']}"
        elif report.failures:
            reason += f"; {report.failures[0]['source']}: {report.failures[0]['reason']}"
        raise InvalidInput(reason + (". Nothing was removed" if target.replace else ""), "no_ads")
    if target.replace and report.incomplete:
        raise InvalidInput(
            f"--replace needs a complete read, but {report.incomplete}", "incomplete_read"
        )


class _Destination:
    def __init__(self, service: Service, target: Target, report: Report) -> None:
        self._service, self._target, self._report = service, target, report
        self._collection_id = service.collection(target.collection).id  # 0 until it exists

    def store(self, batches: Iterator[list[Checked]], on_batch: Callable[[], None]) -> None:
        """The next batch is read while the last one waits for the disk.

        Reading does not overlap the inserts themselves: SQLite would wait for the GIL after every row.
        """
        with ThreadPoolExecutor(1) as writer:
            committed: Future[None] | None = None
            for batch in batches:
                if committed is not None:
                    committed.result()
                on_batch()
                inserted: Future[None] = Future()
                committed = writer.submit(
                    self._compare if self._target.dry_run else self._write, batch, inserted
                )
                wait([inserted, committed], return_when=FIRST_COMPLETED)
            if committed is not None:
                committed.result()

    def remove_absent(self, intake: "Intake") -> None:
        with self._service.db.read() as connection:
            members = feeds.members(connection, self._collection_id, self._target.feed or "")
            absent = [id for ids in members for id in intake.absent(ids)]
        if self._target.dry_run or not absent:
            self._report.removed = len(absent)
            return
        with self._service.db.write() as connection:
            self._report.removed = documents.remove(connection, self._lock(connection), absent)

    def _write(self, batch: list[Checked], inserted: Future[None]) -> None:
        with self._service.db.write() as connection:
            written = documents.write(connection, self._lock(connection), batch, self._target.feed)
            inserted.set_result(None)
        self._count(*written)

    def _compare(self, batch: list[Checked], _: Future[None]) -> None:
        with self._service.db.read() as connection:
            stored = documents.states(connection, self._collection_id, [d.id for d in batch])
        unchanged = sum(d.id in stored and stored[d.id].is_same(d) for d in batch)
        self._count(len(batch) - len(stored), len(stored) - unchanged, unchanged)

    def _count(self, added: int, changed: int, unchanged: int) -> None:
        self._report.added += added
        self._report.changed += changed
        self._report.unchanged += unchanged

    def _lock(self, connection: Connection) -> Collection:
        locked = collections.lock(
            connection, self._target.collection, create=not self._collection_id
        )
        if self._collection_id not in (0, locked.id):
            raise NotFound("The collection was deleted during the import", "collection_not_found")
        self._collection_id = locked.id
        return locked


def new_upload_path(service: Service) -> Path:
    return service.uploads_dir / secrets.token_hex(16)


def start(service: Service, target: Target, options: ReadOptions, upload: Path, name: str) -> Task:
    """The task owns the upload from here on."""
    params = {
        "upload": upload.name,
        "name": name,
        "target": asdict(target),
        "options": asdict(options),
    }
    return queue.start(service, _task_holder(service, target), KIND, params)


def _task_holder(service: Service, target: Target) -> str:
    """A task must belong to a collection, so a dry run into one that does not exist borrows the oldest."""
    if not target.dry_run or service.collection(target.collection).id:
        return target.collection
    with service.db.read() as connection:
        existing = collections.every(connection)
    return min(existing, key=lambda each: each.id).name if existing else DEFAULT_COLLECTION


def run_upload(running: queue.RunningTask) -> dict[str, Any]:
    from lookalike.sources.intake import Intake  # the server itself needs no reader
    from lookalike.sources.source import Source

    params = running.task.params
    options = ReadOptions(**params["options"])
    source = Source(
        running.service.uploads_dir / params["upload"], params["name"], encoding=options.encoding
    )
    intake = Intake(options)

    def show_progress() -> None:
        running.progress(source.fraction_read, f"{counted(intake.report.read, 'row')} read")

    will_run_again = False
    try:
        run(running.service, Target(**params["target"]), intake, [source], show_progress)
    except ImportFailed as failure:
        failure.detail = as_parameters(failure.detail)
        raise
    except Unavailable as error:
        will_run_again = error.code == "database_unavailable"
        raise
    finally:
        intake.report.reword(as_parameters)
        if not will_run_again:
            source.path.unlink(missing_ok=True)
    return intake.report.as_dict()
