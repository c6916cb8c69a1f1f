"""From files to batches of checked documents, keeping the report on the way."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

import orjson

from lookalike.documents import Checked, check_id
from lookalike.errors import InvalidInput, LookalikeError
from lookalike.sources.formats import open_reading
from lookalike.sources.language import other_language
from lookalike.sources.layouts import reshaped_rows
from lookalike.sources.limits import MAX_COLUMNS, MAX_LISTED
from lookalike.sources.mapping import Mapper
from lookalike.sources.options import NeedsOption, ReadOptions
from lookalike.sources.records import Reading, Row, Unreadable
from lookalike.sources.report import SAMPLES, Report, counted, shortened, valid_text
from lookalike.sources.seen import SeenIds
from lookalike.sources.source import Source

BATCH_DOCUMENTS = 2000
BATCH_BYTES = 8 * 2**20
_PAGES_PER_BATCH = 20
_ROWS_FOR_COLUMNS = 20  # JSON and XML have no header; their first records stand in
_LANGUAGE_SAMPLES = 200


class Intake:
    """One import, of any number of files. Of rows with the same id, the first is kept."""

    def __init__(self, options: ReadOptions, report: Report | None = None) -> None:
        self.options = options
        self.report = report or Report()
        self.expects_feed = (
            False  # so that a notice served in a feed's place is not taken for its only ad
        )
        self._seen = SeenIds()
        self._rejected_ids = SeenIds()
        self._texts: list[str] = []
        self._now = time.time()

    def batches(self, sources: Iterable[Source]) -> Iterator[list[Checked]]:
        batch: list[Checked] = []
        size = 0
        for source in sources:
            for document in self._documents(source):
                batch.append(document)
                size += len(document.body)
                if len(batch) >= BATCH_DOCUMENTS or size >= BATCH_BYTES:
                    yield self._without_repeats(batch)
                    batch, size = [], 0
            # A crawl is slow, and what it has gathered should outlast a Ctrl-C.
            if source.url and len(batch) >= _PAGES_PER_BATCH:
                yield self._without_repeats(batch)
                batch, size = [], 0
        if batch:
            yield self._without_repeats(batch)

    def absent(self, ids: list[str]) -> list[str]:
        """Those of the ids that no row had, not even a rejected one."""
        held = zip(ids, self._seen.holds(ids), self._rejected_ids.holds(ids), strict=True)
        return [id for id, accepted, rejected in held if not accepted and not rejected]

    def conclude(self, language: str) -> None:
        """Add what can be said only once everything is read."""
        report = self.report
        valid = report.read - report.rejected
        if report.repeated:
            repeats = f"{counted(report.repeated, 'row')} of the {valid:,} accepted repeated an earlier id or ad"
            report.warn(
                f"{repeats}; the first was kept, which leaves {counted(valid - report.repeated, 'ad')}."
            )
        if report.expired:
            share = "All" if report.expired == valid - report.repeated else f"{report.expired:,}"
            report.warn(
                f"{share} of the ads have expired: they are stored, but not listed and never hits."
            )
        if report.with_text < valid / 2:
            share = f"Only {report.with_text:,}" if report.with_text else "None"
            remedy = "" if "text" in report.mapping else " Name its column with --map text=COLUMN."
            report.warn(
                f"{share} of the {valid:,} rows have a text; titles alone match less well.{remedy}"
            )
        if valid and "title" not in report.mapping:
            report.warn("No column was taken as the title; name one with --map title=COLUMN.")
        if other := other_language(self._texts, language):
            report.warn(
                f"The text looks like language {other!r}, but the collection's language is {language!r};"
                " change it with PATCH /settings."
            )

    def _documents(self, source: Source) -> Iterator[Checked]:
        try:
            yield from self._read(source)
        except LookalikeError as error:
            if source.one_of_many:  # reported, and the others are still read
                self.report.fail(source.name, error.detail)
                return
            error.detail = f"{source.name}: {error.detail}"
            error.args = (error.detail,)
            raise

    def _read(self, source: Source) -> Iterator[Checked]:
        report = self.report
        reading = open_reading(source, self.options)
        rows = reshaped_rows(reading)
        first = list(islice(rows, _ROWS_FOR_COLUMNS))
        if (
            self.expects_feed
            and reading.is_prose
            and not (source.one_of_many or self.options.format)
        ):
            detail = "this is a plain page or text, perhaps an error notice, and not a feed. Nothing was removed"
            raise InvalidInput(
                f"{detail}; if it is an ad, pass --format {reading.format}", "not_a_feed"
            )
        mapper = Mapper(reading, self.options, report)
        if names := self._describe(source, reading, first):
            mapper.start(names)

        for row, record in chain(first, rows):
            report.read += 1
            if isinstance(record, Unreadable):
                report.reject(source.name, row, record.reason)
                report.incomplete = (
                    report.incomplete or f"row {row} of {source.name} could not be read"
                )
                continue
            try:
                document = mapper.document(record)
            except NeedsOption as question:
                if question.option != "map":
                    question.detail = f"row {row}: {question.detail}"
                raise
            except InvalidInput as error:
                report.reject(source.name, row, error.detail)
                with suppress(ValueError):
                    self._rejected_ids.add([check_id(mapper.latest.get("id"))])
                continue
            fields = mapper.latest
            if fields.get("text") or fields.get("description") or fields.get("body"):
                report.with_text += 1
            yield document

        mapper.finish()
        for note in reading.notes.values():
            report.warn(f"{source.name}: {note}")
        if reading.cut_short:
            report.incomplete = report.incomplete or f"{source.name} seems to stop before its end"

    def _describe(self, source: Source, reading: Reading, first: list[Row]) -> list[str]:
        """Put the file's format, columns and first rows in the report, before anything can go wrong."""
        report = self.report
        records = [record for _, record in first if isinstance(record, dict)]
        names = reading.columns or list(dict.fromkeys(chain.from_iterable(records)))
        report.columns = list(dict.fromkeys([*report.columns, *map(valid_text, names)]))[
            :MAX_COLUMNS
        ]
        report.sample_rows += map(shortened, records[: SAMPLES - len(report.sample_rows)])
        encoding = None
        if reading.format != "xlsx":
            encoding = source.head_encoding if reading.format == "jsonl" else source.text_encoding
        if len(report.sources) < MAX_LISTED:
            about = {"format": reading.format, "encoding": encoding, "separator": reading.separator}
            report.sources.append({"name": source.name, **about})
        if encoding and not source.encoding and "utf" not in encoding.lower():
            report.warn(
                f"The text was read as {encoding}; if its letters look wrong, pass --encoding."
            )
        return names

    def _without_repeats(self, batch: list[Checked]) -> list[Checked]:
        report = self.report
        is_first = self._seen.add([document.id for document in batch])
        kept = [document for document, first in zip(batch, is_first, strict=True) if first]
        report.repeated += len(batch) - len(kept)
        report.expired += sum(d.expires_at is not None and d.expires_at <= self._now for d in kept)
        report.samples += [
            shortened(orjson.loads(d.body)) for d in kept[: SAMPLES - len(report.samples)]
        ]
        room = _LANGUAGE_SAMPLES - len(self._texts)
        for document in kept[:: len(kept) // _LANGUAGE_SAMPLES + 1][:room]:
            fields = orjson.loads(document.body)
            self._texts.append((fields.get("text") or fields.get("title") or "")[:2000])
        return kept
