"""From files to batches of checked documents, keeping the report on the way."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

import orjson

from lookalike.documents import Checked, check_id
from lookalike.errors import InvalidInput, LookalikeError
from lookalike.facts.language import language_of
from lookalike.sources.envelope import is_error
from lookalike.sources.formats import open_reading
from lookalike.sources.limits import MAX_COLUMNS, MAX_LISTED
from lookalike.sources.mapping import Mapper
from lookalike.sources.nesting import flattened
from lookalike.sources.options import FORCE, NeedsOption, ReadOptions
from lookalike.sources.records import Reading, Record, Unreadable
from lookalike.sources.report import SAMPLES, Report, counted, shortened, valid_text
from lookalike.sources.seen import SeenIds
from lookalike.sources.source import Source

Batch = list[Checked]
Identify = Callable[[Batch], Batch]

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
        self.expects_feed = False
        self.refuses_notices = True
        self.is_finished = False  # set before the last batch, which may be empty
        self.unended: Batch = []  # each table's last ad, if no line end follows it
        self._seen = SeenIds()
        self._rejected_ids = SeenIds()
        self._rows_by_total: Counter[int] = Counter()  # for each total that a feed has stated
        self._total = 0
        self._languages: Counter[str | None] = Counter()
        self._now = time.time()

    def batches(self, sources: Iterable[Source], identify: Identify = list) -> Iterator[Batch]:
        """`identify` may give documents the ids under which they are stored already."""
        batch: Batch = []
        size = 0
        for source in sources:
            for document in self._documents(source):
                if len(batch) >= BATCH_DOCUMENTS or size >= BATCH_BYTES:
                    yield self._without_repeats(identify(batch))
                    batch, size = [], 0
                batch.append(document)
                size += len(document.body)
            # A crawl is slow, and what it has gathered should outlast a Ctrl-C.
            if source.url and source.one_of_many and len(batch) >= _PAGES_PER_BATCH:
                yield self._without_repeats(identify(batch))
                batch, size = [], 0
        batch = self._without_repeats(identify(batch))
        self._conclude()
        yield batch

    def absent(self, ids: list[str]) -> list[str]:
        """Those of the ids that no row had, not even a rejected one."""
        held = self._seen.holds(ids) | self._rejected_ids.holds(ids)
        return [id for id, is_held in zip(ids, held, strict=True) if not is_held]

    def _conclude(self) -> None:
        self.is_finished = True
        report = self.report
        valid = report.read - report.rejected
        ads = valid - report.repeated
        for total, rows in self._rows_by_total.items():
            if rows < total:
                self._lacks(f"the feed says that it has {total:,} ads, and {rows:,} were read")
        if report.repeated:
            report.warn(
                f"{counted(report.repeated, 'row')} of the {valid:,} accepted repeated an earlier"
                f" id or ad; the first was kept, which leaves {counted(ads, 'ad')}"
            )
        if report.expired:
            share = "All" if report.expired == ads else f"{report.expired:,}"
            report.warn(f"{share} of the ads have expired: they are stored, but never shown")
        if report.with_text < valid / 2:
            share = f"Only {report.with_text:,}" if report.with_text else "None"
            remedies = [] if "text" in report.mapping else [("map", "text=COLUMN")]
            cause = f"{share} of the {valid:,} rows have a text, and titles alone match less well"
            report.warn(cause, *remedies)
        if valid and "title" not in report.mapping:
            report.warn("No column was taken as the title", ("map", "title=COLUMN"))
        few = self._languages.total() / 20
        report.languages = [code for code, n in self._languages.most_common() if code and n > few]

    def _lacks(self, reason: str) -> None:
        self.report.doubt(reason)
        self.report.warn(f"Not every ad was read: {reason}")

    def _documents(self, source: Source) -> Iterator[Checked]:
        before = self.report.read
        try:
            yield from self._read(source)
        except LookalikeError as error:
            if not source.one_of_many:
                error.detail = f"{source.name}: {error.detail}"
                raise
            self.report.fail(source.name, self.report.explain(error))  # the others are still read
        self._total = self._total if source.is_further_page else source.total
        self._rows_by_total[self._total] += self.report.read - before
        if source.next_page is not None and not (source.url and source.next_page):
            self._lacks(f"{source.name} says that there is more, such as a next page")

    def _read(self, source: Source) -> Iterator[Checked]:
        report = self.report
        reading = open_reading(source, self.options)
        rows = reading.rows()
        first = list(islice(rows, _ROWS_FOR_COLUMNS))
        records = [record for _, record in first if isinstance(record, dict)]
        names = self._describe(source, reading, records)
        if len(records) == 1 and self.refuses_notices:
            self._refuse_notice(source, reading, records[0])
        names = names or ["title", *self.options.mapping.values()]  # an empty feed has none
        mapper = Mapper(source, reading, self.options, report, names)

        document = None
        for row, record in chain(first, rows):
            report.read += 1
            if isinstance(record, Unreadable):
                self._reject(source, row, record.reason, None)
                continue
            try:
                document = mapper.document(record)
            except NeedsOption as question:
                question.detail = f"row {row}: {question.detail}"
                raise
            except InvalidInput as error:
                if error.code == "not_an_ad":
                    report.reject(source.name, row, error.detail)
                else:
                    self._reject(source, row, error.detail, mapper.latest.get("id"))
                continue
            report.with_text += b'"text":"' in document.body
            yield document

        mapper.finish()
        for note in reading.notes.values():
            report.warn(f"{source.name}: {note}")
        if reading.cut_short:
            report.doubt(f"{source.name} seems to stop before its end")
        if document and reading.format == "csv" and not source.ends_with_line:
            self.unended.append(document)

    def _reject(self, source: Source, row: int, reason: str, id: object) -> None:
        self.report.reject(source.name, row, reason)
        with suppress(ValueError):
            self._rejected_ids.add([check_id(id)])
            return
        self.report.doubt(f"row {row} of {source.name} was rejected, and its ad is not known")

    def _refuse_notice(self, source: Source, reading: Reading, record: Record) -> None:
        """What a server sends in a feed's place must not be taken for the feed's only ad."""
        is_reply = reading.format in ("json", "jsonl", "xml")
        is_an_ad = source.one_of_many or (record.get("id") if is_reply else self.options.format)
        is_notice = self.expects_feed and reading.is_lone and not is_an_ad
        if is_notice or (is_reply and is_error(record)):
            raise NeedsOption("this looks like an error or a notice, not ads", "not_a_feed", FORCE)

    def _describe(self, source: Source, reading: Reading, records: list[Record]) -> list[str]:
        """Put the file's format, columns and first rows in the report, before anything fails."""
        report = self.report
        flat = [flattened(record)[0] for record in records]
        names = reading.columns or list(dict.fromkeys(chain(*records, *flat)))
        known = dict.fromkeys([*report.columns, *map(valid_text, names)])
        report.columns = list(known)[:MAX_COLUMNS]
        report.sample_rows += map(shortened, flat[: SAMPLES - len(report.sample_rows)])
        encoding = None
        if reading.format not in ("xlsx", "parquet"):
            encoding = source.head_encoding if reading.format == "jsonl" else source.text_encoding
        if len(report.sources) < MAX_LISTED:
            about = {"format": reading.format, "encoding": encoding, "separator": None}
            report.sources.append({"name": source.name} | about | reading.about)
        if encoding and not source.encoding and "utf" not in encoding.lower():
            report.warn(f"The text was read as {encoding}; if it looks wrong, name its encoding")
        return names

    def _without_repeats(self, batch: Batch) -> Batch:
        report = self.report
        is_first = self._seen.add([document.id for document in batch])
        kept = [document for document, first in zip(batch, is_first, strict=True) if first]
        report.repeated += len(batch) - len(kept)
        report.expired += sum(d.expires_at is not None and d.expires_at <= self._now for d in kept)
        for document in kept[: SAMPLES - len(report.samples)]:
            report.samples.append(shortened(orjson.loads(document.body)))
        room = _LANGUAGE_SAMPLES - self._languages.total()
        for document in kept[:: len(kept) // _LANGUAGE_SAMPLES + 1][:room]:
            self._languages[language_of(orjson.loads(document.body))] += 1
        return kept
