"""Where each column of a record goes, and how its values are parsed."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

from lookalike.documents import DATE_FIELDS, NUMBER_FIELDS, TEXT_ALIASES
from lookalike.facts.money import period_named
from lookalike.sources import columns, values
from lookalike.sources.nesting import flattened
from lookalike.sources.options import NeedsOption, ReadOptions
from lookalike.sources.records import Reading, Record, Shaped
from lookalike.sources.values import Parser

_PAY = re.compile(r"salar|(^|_)(pay|wage)(_|$)|compensation|remuneration|m(in|ax)_amount")
_MONEY = re.compile(r"(^|_)(salary|pay|wage|price|amount|rent|compensation)(_|$)|^salary")
_CODE = re.compile(r"(zip|post(al)?)code|phone|(^|_)(zip|plz|tel|fax|id|code|ref|identifier)(_|$)")
_PLACE_NAME = re.compile("(city|name|location|office)$")
_SECTION = re.compile(r"(responsibilit|requirement|qualification)(y|ies|s|summary)|(major)?duties$")


class Step(NamedTuple):
    column: str
    field: str
    parse: Parser
    spare: str | None = None  # the field that keeps a value that cannot be parsed


class Plan(NamedTuple):
    """How records with the same columns become documents."""

    found: dict[str, str]  # field -> column
    steps: list[Step]
    as_sent: list[str]  # the keys of JSON that POST /documents would take, which stay as they are
    repairs: list[Step]  # for those of them that it may refuse
    sections: list[str]  # the columns that continue the text
    places: list[str]  # those that name further places
    has_pay: bool


class Planner:
    def __init__(self, reading: Reading, options: ReadOptions, names: list[str]) -> None:
        """Settles the user's mapping against the file's columns, and stops if no ads are there."""
        self._reading = reading
        self._options = options
        self._is_typed = reading.kind != "cells"
        self._parsers: dict[tuple[str, bool], Parser] = {}
        settled = self._settled = columns.resolve_mapping(names, options.mapping)
        if _is_pay(settled.get("price", "")):
            settled.setdefault("salary", settled.pop("price"))
        if not any(settled.get(f) or columns.candidates(f, names) for f in ("title", "text")):
            cause = f"no column is named like a title or a text: {columns.listed(names)}"
            remedies = [("map", "title=COLUMN"), ("map", "text=COLUMN")]
            if reading.columns and not options.no_header:
                remedies.append(("no_header", ""))
            raise NeedsOption(cause, "unknown_columns", *remedies, choices=names)

    def plan(self, record: Record, names: list[str], parents: Mapping[str, str]) -> Plan:
        found = self._recognise(names, parents, is_shaped=isinstance(record, Shaped))
        members = Counter(parents.values())  # of each object
        has_our_title = found.get("title", "title") == "title" and "title" not in members
        has_our_text = found.get("text", "text") in ("text", *TEXT_ALIASES)
        is_document = self._is_typed and type(record) is dict and has_our_title and has_our_text
        if not self._is_typed and found.get("salary") in members:
            del found["salary"]
        has_pay = "price" not in (*found, *self._settled) and any(map(_is_pay, [*found, *names]))
        plan = Plan(dict(found), [], [], [], [], [], has_pay)

        for field, column in found.items():
            is_own = column == field or (field == "text" and column in TEXT_ALIASES)
            if is_document and is_own and column not in members:
                plan.as_sent.append(column)
                plan.repairs.append(self._step(column, field))
            else:
                plan.steps.append(self._step(column, field))
        if period := period_named(columns.field_name(found.get("salary", "")).replace("_", " ")):
            plan.steps.append(Step(found["salary"], "salary_period", lambda _: period))

        prose = (f"{found.get('title')}.", f"{found.get('text')}.")
        leaves = [name for name in names if name not in members and not name.startswith(prose)]
        # JSON keeps its objects whole, and XML is kept by its leaves: <salary><min> is salary_min.
        self._keep(plan, list(record) if self._is_typed else leaves, members, is_document)
        for name in leaves if self._is_typed else ():
            if _is_stray_pay(name, parents) and _pay_name(name) not in record:
                plan.steps.append(Step(name, _pay_name(name), values.parse_other))
        further = [name for name in leaves if columns.FURTHER_PLACES.match(name)]
        named = [n for n in further if n not in parents or _PLACE_NAME.search(columns.bare(n))]
        plan.places.extend(named[:1])
        if "text" not in self._settled and found.get("text") != "text":
            plan.sections.extend(n for n in leaves if _SECTION.match(columns.bare(_leaf(n))))
        if plan.sections:
            plan.found.setdefault("text", plan.sections[0])
        if has_pay and "salary" in found:
            plan.found["price"] = found["salary"]
        return plan

    def _recognise(
        self, names: list[str], parents: Mapping[str, str], is_shaped: bool
    ) -> dict[str, str]:
        free = [n for n in filter(columns.may_be_field, names) if n not in self._settled.values()]
        parents = parents or columns.flattened_parents(free)
        found = {field: column for field, column in self._settled.items() if column in names}
        for field in (field for field in columns.FIELDS if field not in self._settled):
            fitting = columns.candidates(field, free, parents)
            if is_shaped or (field in fitting and not self._reading.columns):
                fitting = [field] if field in free else []
            if len(fitting) > 1 and field in columns.VITAL_FIELDS:
                cause = f"more than one column could be the {field}: {columns.listed(fitting)}"
                remedy = ("map", f"{field}={fitting[0]}")
                raise NeedsOption(cause, "ambiguous_column", remedy, choices=fitting)
            if fitting:
                found[field] = fitting[0]
        return found

    def _keep(self, plan: Plan, kept: list[str], members: Counter[str], is_document: bool) -> None:
        """Store under their own names the columns that no field holds in full."""
        taken = {*columns.FIELDS} - {"salary"} | plan.found.keys()
        for column in kept:
            fields = {field for field in plan.found if plan.found[field] == column}
            if column in members:
                is_whole = "salary" in fields or ("text" in fields and not columns.is_vague(column))
                is_held = is_whole or members[column] == 1
            else:
                is_copied = is_document or columns.is_doubtful(column)
                is_held = not is_copied or column in self._settled.values()
            if (fields and is_held) or column in plan.as_sent:
                continue
            name = column if is_document else columns.field_name(column.removesuffix(".value"))
            name = columns.unique_name(f"{name}_details" if name in fields else name, taken)
            taken.add(name)
            if is_document and name == column:
                plan.as_sent.append(column)
            else:
                plan.steps.append(Step(column, name, self._parser(name, column)))

    def _step(self, column: str, field: str) -> Step:
        name = columns.field_name(column)
        spare = f"{field}_text" if name in columns.FIELDS else name
        return Step(column, field, self._parser(field, column), None if field == "id" else spare)

    def _parser(self, field: str, column: str) -> Parser:
        if field in values.FIELD_PARSERS:
            return values.FIELD_PARSERS[field]
        if field in NUMBER_FIELDS or field in DATE_FIELDS:
            return self.column_parser(column, is_date=field in DATE_FIELDS)
        if _MONEY.search(field):
            numbers = self.column_parser(column, is_date=False)
            return partial(values.parse_money, numbers, is_salary=field == "salary")
        if field in ("country", "country_code"):
            return lambda value: value if value == "NA" else values.parse_text(value)  # Namibia
        if _CODE.search(field):
            return values.parse_text
        if self._is_typed:
            return lambda value: value
        usual_mark = "comma" if self._reading.about.get("separator") == ";" else "point"
        has_commas = (self._options.decimal or usual_mark) == "comma"
        return partial(values.parse_other, decimal_comma=has_commas)

    def column_parser(self, column: str, is_date: bool) -> Parser:
        if (column, is_date) not in self._parsers:
            whole_column = partial(self._whole_column, column)
            parser: Parser
            if is_date:
                parser = values.DateParser(
                    column, self._options.dates, whole_column, self._all_dates
                )
            else:
                parser = numbers = values.NumberParser(column, self._options.decimal, whole_column)
                numbers.separated_by_commas = self._reading.about.get("separator") == ","
            self._parsers[column, is_date] = parser
        return self._parsers[column, is_date]

    def _whole_column(self, column: str) -> Iterator[tuple[int, Any]]:
        for row, record in self._reading.rows():
            if isinstance(record, dict):
                yield row, (record if column in record else flattened(record)[0]).get(column)

    def _all_dates(self) -> Iterator[tuple[int, Any]]:
        for row, record in self._reading.rows():
            for column, value in record.items() if isinstance(record, dict) else ():
                if columns.usual_field(column) in DATE_FIELDS:
                    yield row, value


def _is_stray_pay(column: str, parents: Mapping[str, str]) -> bool:
    """A part of the salary among other fields, as in meta._job_salary_currency."""
    parent = parents.get(column, ".")
    is_own = not ("." in parent or _is_pay(parent) or columns.usual_field(parent))
    return is_own and _pay_name(column).startswith("salary_")


def _pay_name(column: str) -> str:
    return columns.field_name(_leaf(column)).removeprefix("job_")


def _leaf(column: str) -> str:
    return column.rpartition(".")[2]


@lru_cache(maxsize=4096)
def _is_pay(column: str) -> bool:
    return columns.usual_field(column) == "salary" or bool(_PAY.search(columns.field_name(column)))
