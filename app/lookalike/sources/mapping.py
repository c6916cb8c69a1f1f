"""The one mapping from any reader's records to documents."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from lookalike.documents import TEXT_ALIASES, Checked, Document, check_document, derived_id
from lookalike.errors import InvalidInput
from lookalike.facts.pay import stated_pay_of
from lookalike.sources import columns, export, values
from lookalike.sources.dates import date_before
from lookalike.sources.envelope import MADE_AT
from lookalike.sources.limits import MAX_COLUMNS
from lookalike.sources.nesting import as_list, flattened, joined
from lookalike.sources.numbers import tidy_number
from lookalike.sources.options import ReadOptions
from lookalike.sources.plans import Plan, Planner, Step
from lookalike.sources.records import Reading, Record, Shaped
from lookalike.sources.report import Report, counted, valid_text
from lookalike.sources.source import Source
from lookalike.sources.values import Unparsed

_MAX_PLANS = 2000
_TOTALS = re.compile(r"((grand |sub)?totals?|sum):?|\(\d+ rows?( affected)?\)", re.IGNORECASE)
# Where the further values of a field go, since it takes only one.
_LISTS = {"city": "cities"} | {name: f"{name}_list" for name in ("company", "category", "url")}


class Mapper:
    """Turns one file's records into documents."""

    def __init__(
        self,
        source: Source,
        reading: Reading,
        options: ReadOptions,
        report: Report,
        names: list[str],
    ) -> None:
        self._source = source
        self._reading = reading
        self._options = options
        self._report = report
        self._planner = Planner(reading, options, names)
        self._plans: dict[tuple[Any, ...], Plan] = {}
        self._unparsed: Counter[Step] = Counter()
        self._examples: dict[Step, Any] = {}
        self._currencies: set[str] = set()
        self.latest: Document = {}  # as far as the last record got, for a rejected row's id

    def document(self, record: Record) -> Checked:
        """Raises InvalidInput to reject the record, and NeedsOption to stop the import."""
        self.latest = {}
        kind = self._reading.kind
        if kind != "exported" and not (kind == "json" and export.is_exported(record)):
            return self._mapped(record)
        self._report.warn("This is an export: its cluster and cluster_label are not stored")
        record, closed_at = export.restore(record, from_cells=kind == "exported")
        if self._options.mapping:
            return self._mapped(record)._replace(closed_at=closed_at)
        self._show({field: field for field in columns.FIELDS if field in record})
        return self._checked(record, record)._replace(closed_at=closed_at)

    def finish(self) -> None:
        for step, count in self._unparsed.items():
            self._report.warn(
                f"Column {step.column!r} has {counted(count, 'value')} that cannot be read as"
                f" {step.field!r}, such as {self._examples[step]!r:.60}; kept as text in the field"
                f" {step.spare!r}"
            )
        if len(self._currencies) > 1:
            names = columns.listed(sorted(self._currencies))
            self._report.warn(f"Pay is in {names}, and 'price' is not converted between them")

    def _mapped(self, record: Record) -> Checked:
        if len(record) > MAX_COLUMNS:
            raise InvalidInput(f"it has more than {MAX_COLUMNS:,} fields", "invalid_document")
        is_flat = self._reading.columns or isinstance(record, Shaped)
        flat, parents = (record, {}) if is_flat else flattened(record)
        shape = (type(record), *flat)
        if (plan := self._plans.get(shape)) is None:
            if len(self._plans) >= _MAX_PLANS:
                self._plans.clear()
            plan = self._plans[shape] = self._planner.plan(record, list(flat), parents)
            self._show(plan.found)

        document = self.latest = {name: flat[name] for name in plan.as_sent}
        self._convert(plan.steps, flat, document)
        if plan.sections:
            _add_sections(document, plan, flat)
        for column in plan.places:
            places = [*as_list(document.get("city")), *as_list(flat[column])]
            document.setdefault("cities", list(filter(None, map(values.parse_line, places))))
        if plan.has_pay:
            self._add_price(document, plan.found.get("salary", ""))
        is_titled_only = "text" not in document and document.keys().isdisjoint(TEXT_ALIASES)
        if is_titled_only and _TOTALS.fullmatch(str(document.get("title"))):
            raise InvalidInput("it is a row of totals", "not_an_ad")
        if not document or plan.found.keys().isdisjoint(columns.VITAL_FIELDS):
            raise InvalidInput("a document needs a 'title' or a 'text'", "not_an_ad")
        if plan.repairs:
            with suppress(InvalidInput):
                return self._checked(document, record)
            for step in plan.repairs:
                del document[step.column]
            self._convert(plan.repairs, flat, document)
        return self._checked(document, record)

    def _checked(self, document: Document, record: Record) -> Checked:
        """An id is derived from the row, not from the document, which another mapping changes."""
        self.latest = document
        prefix = self._options.id_prefix or ""
        if document.get("id") in (None, ""):
            with suppress(TypeError):  # it cannot be written as JSON, which the check explains
                return check_document(document | {"id": prefix + self._row_id(record)})
        elif prefix:
            self.latest = document | {"id": prefix + str(values.parse_id(document["id"]))}
        return check_document(self.latest)

    def _row_id(self, record: Record) -> str:
        row = {name: value for name, value in record.items() if name != "id" or value is not None}
        if self._reading.kind != "json" or isinstance(record, Shaped):
            cells = ((name.lower(), values.parse_other(value)) for name, value in row.items())
            row = {name: value for name, value in cells if value is not None}
        # Plain names give the id that POST /documents would.
        for alias in TEXT_ALIASES:
            if alias in row and "text" not in row:
                row["text"] = row.pop(alias)
        return derived_id(row)

    def _convert(self, steps: list[Step], flat: Record, document: Document) -> None:
        for step in steps:
            column, field, parse, spare = step
            value = flat[column]
            if value is None or value == "":
                continue
            if field in _LISTS:
                if type(value) is str and value[0] in "[{":
                    value = values.structured(value)
                if type(value) is list and len(value) > 1:
                    document.setdefault(_LISTS[field], list(map(values.parse_line, value)))
            try:
                value = parse(value)
            except Unparsed as expected:
                if spare is None:
                    raise InvalidInput(f"column {column!r} is not {expected}") from None
                if field == "posted_at" and (date := self._relative_date(value, flat)):
                    value = date
                else:
                    self._unparsed[step] += 1
                    self._examples.setdefault(step, value)
                    field, value = spare, document.get(spare, values.parse_text(value))
            if value is not None:
                document[field] = value

    def _relative_date(self, value: Any, flat: Record) -> str | None:
        own = (flat[name] for name in flat if MADE_AT.fullmatch(columns.bare(name)))
        made_at = next(filter(None, own), self._source.made_at)
        return date_before(str(value), str(values.parse_text(made_at))) if made_at else None

    def _add_price(self, document: Document, column: str) -> None:
        """A year's pay, so that an hour is never compared with a month."""
        pay = stated_pay_of(document)
        amount = None
        if ((pay and pay.period) or document.get("salary_period")) in (None, "year"):
            with suppress(Unparsed):
                amount = self._planner.column_parser(column, is_date=False)(document.get("salary"))
        price = amount or (pay and pay.yearly)
        if price and price > 0:
            document["price"] = tidy_number(price)
            if pay and pay.currency:
                self._currencies.add(pay.currency)

    def _show(self, found: Mapping[str, str]) -> None:
        for field, column in found.items():
            self._report.mapping.setdefault(field, valid_text(column))


def _add_sections(document: Document, plan: Plan, flat: Record) -> None:
    """A full description is continued only by HTML, which was written as part of the same page."""
    column = plan.found["text"]
    name = column if column in plan.as_sent else "text"
    text = joined(document.get(name))
    parts = [joined(flat[section]) for section in plan.sections]
    if text and not columns.is_vague(column.rpartition(".")[2]):
        parts = [part for part in parts if "</" in part and part not in text]
    if any(parts):
        document[name] = joined([text, *parts])
