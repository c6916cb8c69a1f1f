"""The one mapping from any reader's records to documents."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from lookalike.documents import (
    DATE_FIELDS,
    NUMBER_FIELDS,
    TEXT_ALIASES,
    Checked,
    Document,
    check_document,
    derived_id,
)
from lookalike.errors import InvalidInput
from lookalike.facts.pay import stated_pay_of
from lookalike.sources import columns, export, values
from lookalike.sources.dates import date_before
from lookalike.sources.envelope import MADE_AT
from lookalike.sources.nesting import flattened, joined
from lookalike.sources.numbers import tidy_number
from lookalike.sources.options import NeedsOption, ReadOptions
from lookalike.sources.records import Reading, Record, Shaped
from lookalike.sources.report import Report, counted, valid_text
from lookalike.sources.source import Source
from lookalike.sources.values import Parser, Unparsed

_MAX_PLANS = 2000
_PAY = re.compile(r"salar|(^|_)(pay|wage)(_|$)|compensation|remuneration|m(in|ax)_amount")
_MONEY = re.compile(r"(^|_)(salary|pay|wage|price|amount|rent|compensation)(_|$)|^salary")
_CODE = re.compile(r"(zip|post(al)?)code|phone|(^|_)(zip|plz|tel|fax|id|code|ref|identifier)(_|$)")
_SECTION = re.compile(r"(responsibilit|requirement|qualification)(y|ies|s|summary)|(major)?duties$")
_TOTALS = re.compile(r"((grand |sub)?totals?|sum):?|\(\d+ rows?( affected)?\)", re.IGNORECASE)
_LISTS = {"city": "cities", "category": "category_list"}  # where a field's further values go


class Step(NamedTuple):
    column: str
    field: str
    parse: Parser
    spare: str | None = None  # the field that keeps a value that cannot be parsed


class Plan(NamedTuple):
    """How records with the same columns become documents."""

    steps: list[Step]
    as_sent: list[str]  # the keys of JSON that POST /documents would take, which stay as they are
    repairs: list[Step]  # for those of them that it would refuse
    sections: list[str]  # the columns that continue the text
    has_pay: bool


class Mapper:
    """Turns one file's records into documents."""

    def __init__(self, source: Source, reading: Reading, options: ReadOptions, report: Report):
        self._source = source
        self._reading = reading
        self._options = options
        self._report = report
        self._plans: dict[tuple[Any, ...], Plan] = {}
        self._column_parsers: dict[tuple[str, bool], Parser] = {}
        self._unparsed: Counter[Step] = Counter()
        self._examples: dict[Step, Any] = {}
        self._currencies: set[str] = set()
        self._settled = dict(options.mapping)
        self.latest: Document = {}  # as far as the last record got, for a rejected row's id

    def start(self, names: list[str]) -> None:
        """Settle the user's mapping against the file's columns, and stop if no ads are in them."""
        settled = self._settled = columns.resolve_mapping(names, self._options.mapping)
        if _is_pay(settled.get("price", "")):
            settled.setdefault("salary", settled.pop("price"))
        if not any(settled.get(f) or columns.candidates(f, names) for f in ("title", "text")):
            cause = f"no column is named like a title or a text: {columns.listed(names)}"
            remedies = [("map", "title=COLUMN"), ("map", "text=COLUMN")]
            if self._reading.columns and not self._options.no_header:
                remedies.append(("no_header", ""))
            raise NeedsOption(cause, "unknown_columns", *remedies, choices=names)

    def document(self, record: Record) -> Checked:
        """Raises InvalidInput to reject the record, and NeedsOption to stop the import."""
        self.latest = {}
        kind = self._reading.kind
        if kind != "exported" and not (kind == "json" and export.is_exported(record)):
            return self._mapped(record)
        self._report.warn("This is an export: its cluster and cluster_label are not stored")
        record, closed_at = export.restore(record, from_cells=kind == "exported")
        if self._settled:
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
        is_flat = self._reading.columns or isinstance(record, Shaped)
        flat, parents = (record, {}) if is_flat else flattened(record)
        shape = (type(record), *flat)
        if (plan := self._plans.get(shape)) is None:
            if len(self._plans) >= _MAX_PLANS:
                self._plans.clear()
            plan = self._plans[shape] = self._plan(record, list(flat), parents)

        document = self.latest = {name: flat[name] for name in plan.as_sent}
        self._convert(plan.steps, flat, document)
        if plan.sections:
            document["text"] = joined([document.get("text"), *map(flat.get, plan.sections)])
        if plan.has_pay:
            self._add_price(document)
        is_titled_only = document.keys().isdisjoint(("text", *TEXT_ALIASES))
        if is_titled_only and _TOTALS.fullmatch(str(document.get("title"))):
            raise InvalidInput("it is a row of totals", "not_an_ad")
        if not document:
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
            if type(value) is list and field in _LISTS and len(value) > 1:
                document.setdefault(_LISTS[field], [values.parse_line(each) for each in value])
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

    def _add_price(self, document: Document) -> None:
        """A year's pay, so that an hour is never compared with a month."""
        pay = stated_pay_of(document)
        amount = None
        if pay is None or pay.period in (None, "year"):
            with suppress(Unparsed):
                amount = self._column_parser("salary", is_date=False)(document.get("salary"))
        price = amount or (pay and pay.yearly)
        if price and price > 0:
            document["price"] = tidy_number(price)
            if pay and pay.currency:
                self._currencies.add(pay.currency)

    def _plan(self, record: Record, names: list[str], parents: Mapping[str, str]) -> Plan:
        found = self._recognise(names, parents, is_shaped=isinstance(record, Shaped))
        holders = set(parents.values())
        is_json = self._reading.kind != "cells"
        has_our_names = found.get("title", "title") == "title" and "title" not in holders
        has_our_names &= found.get("text", "text") in ("text", *TEXT_ALIASES)
        is_document = is_json and type(record) is dict and has_our_names
        if not is_json and found.get("salary") in holders:
            del found["salary"]
        is_paid = "salary" in found or any(map(_is_pay, names))
        plan = Plan([], [], [], [], is_paid and "price" not in (*found, *self._settled))

        for field, column in found.items():
            is_own = column == field or (field == "text" and column in TEXT_ALIASES)
            if is_document and is_own and column not in holders:
                plan.as_sent.append(column)
                plan.repairs.append(self._step(column, field))
            else:
                plan.steps.append(self._step(column, field))

        # JSON keeps its objects whole, and XML is kept by its leaves: <salary><min> is salary_min.
        taken = {*columns.FIELDS, *found} - ({"salary"} - found.keys())
        prose = (f"{found.get('title')}.", f"{found.get('text')}.")
        others = [name for name in names if name not in holders and not name.startswith(prose)]
        for column in record if is_json else others:
            fields = {field for field in found if found[field] == column}
            if column in holders:
                is_used_up = fields & {"text", "salary"} or (fields and len(record[column]) == 1)
            else:
                is_copied = is_document or columns.is_doubtful(column)
                is_used_up = fields and (not is_copied or column in self._settled.values())
            if is_used_up or column in plan.as_sent:
                continue
            name = column if is_document else columns.field_name(column.removesuffix(".value"))
            name = columns.unique_name(f"{name}_details" if name in fields else name, taken)
            taken.add(name)
            if is_document and name == column:
                plan.as_sent.append(column)
            else:
                plan.steps.append(Step(column, name, self._other_parser(name, column)))

        is_summary = columns.is_vague(found.get("text", "summary").rpartition(".")[2])
        if is_summary and "text" not in self._settled:
            plan.sections.extend(filter(_is_section, others))
        if plan.sections:
            found.setdefault("text", plan.sections[0])
        if plan.has_pay and "salary" in found:
            found["price"] = found["salary"]
        self._show(found)
        return plan

    def _recognise(
        self, names: list[str], parents: Mapping[str, str], is_shaped: bool
    ) -> dict[str, str]:
        """{field: column}: what the user settled, and the usual names for the rest."""
        free = [name for name in names if name not in self._settled.values()]
        found = {field: column for field, column in self._settled.items() if column in names}
        for field in columns.FIELDS:
            if field in self._settled:
                continue
            fitting = columns.candidates(field, free, parents)
            if is_shaped or (field in fitting and not self._reading.columns):
                fitting = [field] if field in free else []
            if len(fitting) > 1 and field in columns.VITAL_FIELDS:
                cause = f"more than one column could be the {field}: {columns.listed(fitting)}"
                remedy = ("map", f"{field}={fitting[0]}")
                self._show(found)
                raise NeedsOption(cause, "ambiguous_column", remedy, choices=fitting)
            if fitting:
                found[field] = fitting[0]
        return found

    def _show(self, found: Mapping[str, str]) -> None:
        for field, column in found.items():
            self._report.mapping.setdefault(field, valid_text(column))

    def _step(self, column: str, field: str) -> Step:
        name = columns.field_name(column)
        spare = f"{field}_text" if name in columns.FIELDS else name
        parse = values.FIELD_PARSERS.get(field)
        if parse is None and (field in NUMBER_FIELDS or field in DATE_FIELDS):
            parse = self._column_parser(column, is_date=field in DATE_FIELDS)
        parse = parse or self._other_parser(field, column)
        return Step(column, field, parse, None if field == "id" else spare)

    def _other_parser(self, field: str, column: str) -> Parser:
        if _MONEY.search(field):
            numbers = self._column_parser(column, is_date=False)
            if field == "salary":
                self._column_parsers.setdefault((field, False), numbers)
            return partial(values.parse_money, numbers, is_salary=field == "salary")
        if field in ("country", "country_code"):
            return lambda value: "NA" if value == "NA" else values.parse_line(value)  # Namibia
        if _CODE.search(field):
            return values.parse_text
        if self._reading.kind != "cells":
            return lambda value: value
        usual_mark = "comma" if self._reading.about.get("separator") == ";" else "point"
        has_commas = (self._options.decimal or usual_mark) == "comma"
        return partial(values.parse_other, decimal_comma=has_commas)

    def _column_parser(self, column: str, is_date: bool) -> Parser:
        if (column, is_date) not in self._column_parsers:
            whole_column = partial(self._whole_column, column)
            parser: Parser
            if is_date:
                parser = values.DateParser(column, self._options.dates, whole_column)
            else:
                parser = numbers = values.NumberParser(column, self._options.decimal, whole_column)
                numbers.separated_by_commas = self._reading.about.get("separator") == ","
            self._column_parsers[column, is_date] = parser
        return self._column_parsers[column, is_date]

    def _whole_column(self, column: str) -> Iterator[tuple[int, Any]]:
        for row, record in self._reading.rows():
            if isinstance(record, dict):
                yield row, (record if column in record else flattened(record)[0]).get(column)


def _is_pay(column: str) -> bool:
    return columns.usual_field(column) == "salary" or bool(_PAY.search(columns.field_name(column)))


def _is_section(column: str) -> bool:
    return _SECTION.match(columns.bare(column.rpartition(".")[2])) is not None
