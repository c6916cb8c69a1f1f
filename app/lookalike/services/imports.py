"""Importing: storing what the readers find, and the task behind POST /imports."""

import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lookalike.documents import Checked
from lookalike.errors import Conflict, InvalidInput, LookalikeError, NotFound, Unavailable
from lookalike.runtime import queue
from lookalike.runtime.service import DEFAULT_COLLECTION, Service
from lookalike.services.content_ids import with_stored_ids
from lookalike.sources.options import FORCE, NeedsOption, ReadOptions, Remedy, as_parameter
from lookalike.sources.report import Report, counted
from lookalike.store import collections, documents, reports, tasks
from lookalike.store.collections import Collection
from lookalike.store.database import Connection
from lookalike.store.documents import State, Written
from lookalike.store.tasks import Task

if TYPE_CHECKING:
    from lookalike.services.feeds import Replacement
    from lookalike.sources.intake import Intake
    from lookalike.sources.source import Source

KIND = tasks.IMPORT
MAX_FEED_NAME = 100
# An import fails if it rejects more than both of these.
TOLERATED_ROWS, TOLERATED_SHARE = 2, 0.2
# The failures that come once everything is read, so that the report is complete.
AFTER_READING = ("no_ads", "incomplete_read", "many_rejected", "feed_shrank")


@dataclass(frozen=True)
class Target:
    """Where the ads go."""

    collection: str = DEFAULT_COLLECTION
    feed: str | None = None
    replace: bool = False
    dry_run: bool = False
    force: bool = False  # believe a file that looks wrong
    take_over: bool = False  # the ids that another feed has

    def __post_init__(self) -> None:
        if self.feed is None:
            if self.replace:
                cause = "A replace closes the ads that a feed no longer has, so it needs a feed"
                raise NeedsOption(cause, "invalid_input", ("feed", "NAME"))
        elif not (0 < len(self.feed) <= MAX_FEED_NAME and self.feed.isprintable()):
            raise InvalidInput(f"A feed's name has 1 to {MAX_FEED_NAME} printable characters")


@dataclass(frozen=True)
class Checkpoint:
    """What is stored so far. A restarted task goes on from here, so it undoes no later write."""

    batches: int = 0
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int | None = None  # None until the absent ads have been closed
    feed_size: int | None = None  # before the import

    def after(self, written: Written) -> "Checkpoint":
        return replace(
            self,
            batches=self.batches + 1,
            added=self.added + written.added,
            changed=self.changed + written.changed,
            unchanged=self.unchanged + written.unchanged,
        )


class ImportFailed(LookalikeError):
    """Why an import stopped, with its report so far and the option that would let it go on."""

    def __init__(self, cause: LookalikeError, report: Report) -> None:
        detail = report.explain(cause).rstrip(".") + "."
        if not report.dry_run and (stored := report.added + report.changed):
            detail += f" The {counted(stored, 'ad')} read until then stayed stored."
        super().__init__(detail, cause.code)
        self.status = cause.status
        self.report = report
        self.question: dict[str, Any] = {}
        if isinstance(cause, NeedsOption):
            self.question = {"option": cause.remedies[0][0], "choices": cause.choices}
        self.extra = self.question | {"columns": report.columns, "report": report.as_dict()}


def run(
    service: Service,
    target: Target,
    intake: "Intake",
    sources: Iterable["Source"],
    on_batch: Callable[[], None] = lambda: None,
    task: Task | None = None,
) -> Report:
    """Each batch is one transaction, so other writers get their turn. Raises ImportFailed."""
    from lookalike.services.feeds import Replacement  # the server itself needs no reader

    report = intake.report
    report.dry_run = target.dry_run
    intake.expects_feed = target.replace
    intake.refuses_notices = not target.force
    replacement = Replacement(target.feed, intake) if target.feed and target.replace else None
    destination = _Destination(service, target, report, task)
    batches = intake.batches(sources, destination.identify)
    try:
        if replacement is not None:
            batches = destination.guarded(batches, intake, replacement)
        destination.store(batches, on_batch)
        _require_whole(report, target)
        if replacement is not None:
            destination.close_absent(replacement)
    except Unavailable:
        raise
    except LookalikeError as error:
        raise ImportFailed(error, report) from None
    return report


def _require_whole(report: Report, target: Target) -> None:
    """Fail if the ads that were read are not to be taken for the whole source."""
    is_emptied = target.force and target.replace and not report.read and not report.incomplete
    if report.read == report.rejected and not is_emptied:
        if report.rejections:
            raise _rejections(report, "Every row was rejected", "no_ads")
        causes = [f"{each['source']}: {each['reason']}" for each in report.failures[:1]]
        raise InvalidInput("; ".join(["No ads were found", *causes]), "no_ads")
    if target.force:
        return
    if report.rejected > max(TOLERATED_ROWS, TOLERATED_SHARE * report.read):
        share = f"{report.rejected:,} of {report.read:,} rows were rejected"
        raise _rejections(report, share, "many_rejected", FORCE)
    if target.replace and report.incomplete:
        cause = f"No ad was closed, because {report.incomplete}"
        raise NeedsOption(cause, "incomplete_read", FORCE)


def _rejections(report: Report, summary: str, code: str, *others: Remedy) -> NeedsOption:
    first = report.rejections[0]
    cause = f"{summary}, first row {first['row']} of {first['source']}: {first['reason']}"
    remedy = (
        ("separator", "CHARACTER") if "separator" in first["reason"] else ("map", "title=COLUMN")
    )
    return NeedsOption(cause, code, remedy, *others)


class _Destination:
    def __init__(self, service: Service, target: Target, report: Report, task: Task | None) -> None:
        self._db = service.db
        self._target = target
        self._report = report
        self._task = task
        collection = service.collection(target.collection)
        self._collection_id = collection.id  # 0 until it exists
        self._had_documents = collection.documents > 0
        self._reach(Checkpoint(**task.checkpoint) if task and task.checkpoint else Checkpoint())

    def identify(self, batch: list[Checked]) -> list[Checked]:
        if not self._had_documents:
            return batch
        with self._db.read() as connection:
            return with_stored_ids(connection, self._collection_id, batch)

    def guarded(
        self, batches: Iterator[list[Checked]], intake: "Intake", replacement: "Replacement"
    ) -> Iterator[list[Checked]]:
        """The last batch waits for the verdict, so a small file that is refused leaves nothing."""
        size = self._done.feed_size
        if size is None:
            with self._db.read() as connection:
                size = replacement.size(connection, self._collection_id)
            self._reach(replace(self._done, feed_size=size))
        report = self._report
        for batch in batches:
            replacement.note(batch)
            has_ads = report.read > report.rejected
            if intake.is_finished and has_ads and not (self._target.force or report.incomplete):
                with self._db.read() as connection:
                    replacement.refuse_loss(connection, self._collection_id, size)
            yield batch

    def store(self, batches: Iterator[list[Checked]], on_batch: Callable[[], None]) -> None:
        """The next batch is read while the last one waits for the disk.

        Reading does not overlap the inserts: SQLite would wait for the GIL after every row.
        """
        stored_before = self._done.batches
        save = self._compare if self._target.dry_run else self._write
        with ThreadPoolExecutor(1) as writer:
            committed: Future[None] | None = None
            for number, batch in enumerate(filter(None, batches)):
                if committed is not None:
                    committed.result()
                on_batch()
                if number >= stored_before:
                    inserted: Future[None] = Future()
                    committed = writer.submit(save, batch, inserted)
                    wait([inserted, committed], return_when=FIRST_COMPLETED)
            if committed is not None:
                committed.result()

    def close_absent(self, replacement: "Replacement") -> None:
        if self._done.removed is not None or not self._collection_id:
            return
        if self._target.dry_run:
            with self._db.read() as connection:
                self._report.removed = len(replacement.absent(connection, self._collection_id))
            return
        with self._db.write() as connection:
            locked = self._lock(connection)
            absent = replacement.absent(connection, locked.id)
            documents.close(connection, locked, absent, time.time())
            done = self._save(connection, replace(self._done, removed=len(absent)))
        self._reach(done)

    def _write(self, batch: list[Checked], inserted: Future[None]) -> None:
        feed = self._target.feed
        with self._db.write() as connection:
            locked = self._lock(connection)
            before = self._states(connection, batch)
            written = documents.write(connection, locked, batch, feed, before)
            if feed is not None:
                # An ad that another feed has too, word for word, stays with that feed.
                free = [old for old in before.values() if self._target.take_over or not old.feed]
                documents.move(connection, locked, [old.id for old in free], feed)
            done = self._save(connection, self._done.after(written))
            inserted.set_result(None)
        self._reach(done)

    def _compare(self, batch: list[Checked], _: Future[None]) -> None:
        with self._db.read() as connection:
            before = self._states(connection, batch)
        same = sum(new.id in before and before[new.id].is_same(new) for new in batch)
        self._reach(self._done.after(Written(len(batch) - len(before), len(before) - same, same)))

    def _states(self, connection: Connection, batch: list[Checked]) -> dict[str, State]:
        """Of the batch's stored documents. One feed must not overwrite another's."""
        before = documents.states(connection, self._collection_id, [new.id for new in batch])
        feed = self._target.feed
        for new in batch if feed and not self._target.take_over else ():
            old = before.get(new.id)
            if old and old.feed not in (None, feed) and old.digest != new.digest:
                cause = f"The id {new.id!r:.80} is that of another ad, in the feed {old.feed!r}"
                raise NeedsOption(
                    cause, "id_conflict", ("id_prefix", f"{feed}-"), ("take_over", "")
                )
        return before

    def _save(self, connection: Connection, done: Checkpoint) -> Checkpoint:
        if self._task and not tasks.save_checkpoint(connection, self._task, asdict(done)):
            raise Conflict("Another process has taken over this import", "task_lost")
        return done

    def _reach(self, done: Checkpoint) -> None:
        self._done = done
        self._report.added = done.added
        self._report.changed = done.changed
        self._report.unchanged = done.unchanged
        self._report.removed = done.removed or 0

    def _lock(self, connection: Connection) -> Collection:
        is_new = not self._collection_id
        locked = collections.lock(connection, self._target.collection, create=is_new)
        if not is_new and locked.id != self._collection_id:
            raise NotFound("The collection was deleted during the import", "collection_not_found")
        self._collection_id = locked.id
        return locked


def new_upload_path(service: Service) -> Path:
    return service.uploads_dir / secrets.token_hex(16)


def start(service: Service, target: Target, options: ReadOptions, upload: Path, name: str) -> Task:
    """The task owns the upload from here on."""
    params: dict[str, Any] = {"upload": upload.name, "name": name}
    params |= {"target": asdict(target), "options": asdict(options)}
    return queue.start(service, target.collection, KIND, params, create=not target.dry_run)


def run_upload(running: queue.RunningTask) -> dict[str, Any]:
    from lookalike.sources.intake import Intake  # the server itself needs no reader
    from lookalike.sources.source import Source

    service, task = running.service, running.task
    options = ReadOptions(**task.params["options"])
    path = service.uploads_dir / task.params["upload"]
    source = Source(path, task.params["name"], encoding=options.encoding)
    intake = Intake(options, Report(as_parameter))

    def show_progress() -> None:
        running.progress(source.fraction_read, f"{counted(intake.report.read, 'row')} read")

    def may_quote() -> bool:
        """Not if ads have been deleted while the task ran."""
        return reports.UNQUOTED not in queue.get(service, task.id).params

    will_run_again = False
    try:
        report = run(
            service, Target(**task.params["target"]), intake, [source], show_progress, task
        )
        return report.as_dict() if may_quote() else reports.unquoted_report(report.as_dict())
    except ImportFailed as failure:
        will_run_again = failure.code == "task_lost"
        if not will_run_again and not may_quote():
            failure.extra = reports.unquoted_error(failure.extra | {"code": failure.code})
            failure.detail = failure.extra["detail"]
        raise
    except Unavailable as error:
        will_run_again = error.code == "database_unavailable"
        raise
    finally:
        if not will_run_again:
            path.unlink(missing_ok=True)
