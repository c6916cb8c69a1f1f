"""The one mapping from any reader's records to documents."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from lookalike.documents import (
    DATE_FIELDS,
    NUMBER_FIELDS,
    TEXT_ALIASES,
    Checked,
    Document,
    check_document,
)
from lookalike.errors import InvalidInput
from lookalike.sources import columns, export, layouts, values
from lookalike.sources.options import ReadOptions
from lookalike.sources.records import Reading, Record, Shaped
from lookalike.sources.report import Report, counted, valid_text
from lookalike.sources.values import Parser, Unparsed

_MAX_PLANS = 2000
_MONEY = re.compile(r"(^|_)(salary|pay|wage|price|amount|rent|compensation)(_|$)|^salary")
_CODE = re.compile(
    r"(zip|postal|post)_?code|phone|(^|_)(zip|plz|tel|fax|id|code|ref|identifier)(_|$)"
)
_TOTALS = re.compile(r"((grand |sub)?totals?|sum):?|\(\d+ rows?( affected)?\)", re.IGNORECASE)
_FIELD_PARSERS: dict[str, Parser] = {
    "id": values.parse_id,
    "text": values.parse_text,
    "url": values.parse_text,
    "lat": values.parse_coordinate,
    "lon": values.parse_coordinate,
    **dict.fromkeys(("title", "company", "city", "category"), values.parse_line),
}


class Step(NamedTuple):
    column: str
    field: str
    parse: Parser
    spare: (
        str | None
    )  # where a value that cannot be parsed is kept; without one its row is rejected


Plan = Callable[[Record], Document]


class Mapper:
    """Turns one file's records into documents. Records with the same keys share a plan."""

    def __init__(self, reading: Reading, options: ReadOptions, report: Report) -> None:
        self._reading = reading
        self._options = options
        self._report = report
        self._plans: dict[tuple[Any, ...], Plan] = {}
        self._column_parsers: dict[tuple[str, bool], Parser] = {}
        self._unparsed: Counter[tuple[str, str, str]] = Counter()
        self._examples: dict[str, Any] = {}
        self._settled = dict(options.mapping)
        self.latest: Document = {}  # as far as the last record got; a rejected row's id is found here

    def start(self, names: list[str]) -> None:
        """Settle the user's mapping against the file's columns, and stop if the ads cannot be found."""
        self._settled = columns.resolve_mapping(names, self._options.mapping)
        mapped = self._settled.get("title") or self._settled.get("text")
        if not mapped and not any(columns.candidates(field, names) for field in ("title", "text")):
            may_be_data = self._reading.columns and not self._options.no_header
            raise columns.no_title_or_text(
                names, ". If that row is an ad, add --no-header" if may_be_data else ""
            )

    def document(self, record: Record) -> Checked:
        """Raises InvalidInput if the record is to be rejected, and NeedsOption if the import must stop."""
        self.latest = record
        plan = self._plans.get((type(record), *record)) or self._plan(record)
        self.latest = record = plan(record)
        try:
            return check_document(record)
        except InvalidInput:
            if self._reading.kind == "cells":
                raise
        # JSON in our own names, but with values as people and pandas write them: £5, 31/01/2027, id 7.0.
        typed = [name for name in (*NUMBER_FIELDS, *DATE_FIELDS) if record.get(name) is not None]
        typed += ["id"] if isinstance(record.get("id"), float) else []
        steps = [Step(name, name, self._field_parser(name, name), None) for name in typed]
        rest = {name: value for name, value in record.items() if name not in typed}
        return check_document(self._convert(steps, record) | rest)

    def finish(self) -> None:
        for (column, field, spare), count in self._unparsed.items():
            self._report.warn(
                f"Column {column!r} has {counted(count, 'value')} that cannot be read as {field!r}, such as"
                f" {_shown(self._examples[column])}; kept as text in the field {spare!r}."
            )

    def _plan(self, record: Record) -> Plan:
        if len(self._plans) >= _MAX_PLANS:
            self._plans.clear()
        plan = self._plans[type(record), *record] = self._choose_plan(record)
        return plan

    def _choose_plan(self, record: Record) -> Plan:
        names = list(record)
        settled = self._settled_among(names)
        if self._reading.kind == "exported" or (
            self._reading.kind == "json" and export.is_exported(record)
        ):
            self._report.warn("This is an export: its cluster and cluster_label are not stored.")
            self._show_mapping({name: name for name in names if name in columns.FIELDS} | settled)
            restore = export.restore_cells if self._reading.kind == "exported" else export.restore
            return lambda record: _renamed(settled, restore(record))
        if self._reading.kind == "json" and not isinstance(record, Shaped) and _is_document(names):
            self._describe_document(names, settled)
            return partial(_renamed, settled)
        return partial(self._convert, self._steps(names))

    def _settled_among(self, names: list[str]) -> dict[str, str]:
        """The user's mapping; a record that lacks a mapped column has no value for that field."""
        return {field: column if column in names else "" for field, column in self._settled.items()}

    def _describe_document(self, names: list[str], settled: dict[str, str]) -> None:
        found = {name: name for name in names if name in columns.FIELDS}
        for alias in TEXT_ALIASES:
            if alias in names:
                found.setdefault("text", alias)
        self._show_mapping(found | settled)
        for name in names:
            field = columns.usual_field(name)
            if field in ("id", "url", "posted_at", "expires_at") and field not in (
                *found,
                *settled,
            ):
                self._report.warn(
                    f"{name!r} is kept under that name; to make it the {field}, pass --map '{field}={name}'."
                )

    def _steps(self, names: list[str]) -> list[Step]:
        found = columns.recognise(names, self._settled_among(names))
        self._show_mapping(found)
        taken = {*columns.FIELDS, *found}
        steps = []
        for column in names:
            fields = [field for field in found if found[field] == column]
            # As in POST /documents, a column that bears a field's own name must hold that field's type.
            # But a column of images often holds their addresses rather than their count.
            is_strict = "id" in fields or any(
                columns.bare(column) == columns.bare(f) != "images" for f in fields
            )
            own_name = None if is_strict else columns.unique_name(columns.field_name(column), taken)
            if own_name is not None:
                taken.add(own_name)
                if not fields:
                    steps.append(Step(column, own_name, self._other_parser(own_name, column), None))
            steps += [
                Step(column, field, self._field_parser(field, column), own_name) for field in fields
            ]
        return steps

    def _convert(self, steps: list[Step], record: Record) -> Document:
        document: Document = {}
        refusal = None
        for column, field, parse, spare in steps:
            value = record[column]
            if value is None or value == "":
                continue
            try:
                value = parse(value)
            except Unparsed as expected:
                if spare is None and not isinstance(record, Shaped):
                    refusal = refusal or f"column {column!r}: {_shown(value)} is not {expected}"
                    continue
                spare = spare or f"{field}_text"
                self._unparsed[column, field, spare] += 1
                self._examples.setdefault(column, value)
                field, value = spare, values.parse_text(value)
            if value is not None:
                document[field] = value
        if "text" not in document and _TOTALS.fullmatch(str(document.get("title"))):
            refusal = "it is a row of totals"
        if refusal:
            self.latest = document
            raise InvalidInput(refusal, "invalid_document")
        return document

    def _field_parser(self, field: str, column: str) -> Parser:
        if field in _FIELD_PARSERS:
            return _FIELD_PARSERS[field]
        if field in NUMBER_FIELDS or field in DATE_FIELDS:
            return self._column_parser(column, is_date=field in DATE_FIELDS)
        return self._other_parser(field, column)

    def _other_parser(self, field: str, column: str) -> Parser:
        if _MONEY.search(field):
            return partial(_number_or_text, self._column_parser(column, is_date=False))
        if field in ("country", "country_code"):
            return lambda value: "NA" if value == "NA" else values.parse_line(value)  # Namibia
        if _CODE.search(field):
            return values.parse_text
        if self._reading.kind == "json":
            return lambda value: value
        if self._options.decimal == "comma" or (
            not self._options.decimal and self._reading.separator == ";"
        ):
            return partial(values.parse_other, decimal_comma=True)
        return values.parse_other

    def _column_parser(self, column: str, is_date: bool) -> Parser:
        if (column, is_date) not in self._column_parsers:
            whole_column = partial(self._whole_column, column)
            parser: Parser
            if is_date:
                parser = values.DateParser(column, self._options.dates, whole_column)
            else:
                parser = numbers = values.NumberParser(column, self._options.decimal, whole_column)
                numbers.separated_by_commas = self._reading.separator == ","
            self._column_parsers[column, is_date] = parser
        return self._column_parsers[column, is_date]

    def _whole_column(self, column: str) -> Iterator[tuple[int, Any]]:
        for row, record in layouts.reshaped_rows(self._reading):
            if isinstance(record, dict):
                yield row, record.get(column)

    def _show_mapping(self, found: dict[str, str]) -> None:
        for field, column in found.items():
            if column:
                self._report.mapping.setdefault(field, valid_text(column))


def _is_document(names: list[str]) -> bool:
    """Whether POST /documents would find the title and the text that a table's reader would find."""
    if "title" in names and "text" in names:
        return True
    has_text = any(name in names for name in ("text", *TEXT_ALIASES))
    is_jobspy = "job_url" in names and "site" in names
    if is_jobspy or not ("title" in names or has_text):
        return False
    missing = "text" if "title" in names else "title"
    if missing == "text" and has_text:
        return True
    return not any(
        columns.usual_field(name) == missing and not columns.is_vague(name) for name in names
    )


def _renamed(mapping: dict[str, str], record: Record) -> Document:
    if not mapping:
        return record
    document = {
        name: value for name, value in record.items() if name not in (*mapping, *mapping.values())
    }
    for field, column in mapping.items():
        if field in record and field not in mapping.values():
            document[columns.unique_name(field, [*record, *document])] = record[field]
        if column in record:
            document[field] = record[column]
    return document


def _number_or_text(parse: Parser, value: Any) -> Any:
    try:
        return parse(value)
    except Unparsed:
        return values.parse_text(value)


def _shown(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 60 else text[:60] + "…"
