"""A cell as the value that it stands for. Each parser returns None for an empty cell."""

import ast
import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any

import orjson

from lookalike.documents import name_of, to_number
from lookalike.sources.dates import date_readings, is_written, write_moment
from lookalike.sources.nesting import as_list, joined
from lookalike.sources.numbers import number_readings, tidy_number
from lookalike.sources.options import NeedsOption

Parser = Callable[[Any], Any]
WholeColumn = Callable[[], Iterable[tuple[int, Any]]]

# How R, pandas, databases and spreadsheets write "no value".
MISSING = frozenset(
    ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "<NA>", "NULL", "null", "\\N", "[]"]
)
_NO_AMOUNT = frozenset(["-", "–", "—", "None", "0000-00-00", "0000-00-00 00:00:00"])
_BOOLEANS = {"true": True, "false": False}
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,17})?")  # 007 is a code
_DECIMAL_COMMA = re.compile(r"-?(0|[1-9][0-9]{0,14}),([0-9]{1,2}|[0-9]{4,17})")
_WORDS = re.compile(r"[^\d\s.,．'’E+-]")
_WHOLE_WITH_POINT = re.compile(r"[0-9]+\.0")
_ROUNDED_ID = re.compile(r"[0-9][.,][0-9]+E\+[0-9]+")
_PYTHON_TEXTS = re.compile(r"\['[^'\\]*'(, '[^'\\]*')*\]")


class Unparsed(ValueError):
    """The value is not of its field's type."""


def parse_text(value: Any) -> Any:
    if not isinstance(value, str):
        return _spell(value)
    text = value.strip()
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.startswith("['") and _PYTHON_TEXTS.fullmatch(text):  # a list that a scraper saved
        text = "\n".join(text[2:-2].split("', '")).strip()
    return None if len(text) < 5 and text in MISSING else text


def parse_body(value: Any) -> Any:
    text = parse_text(joined(value) if isinstance(value, dict | list) else value)
    is_escaped = isinstance(text, str) and "<" not in text and ("&lt;/" in text or "&lt;br" in text)
    return html.unescape(text) if is_escaped else text


def parse_line(value: Any) -> Any:
    """A title or a name: spelled one way, so that filters and groups can compare it."""
    if type(value) is str and value.isascii() and "[" not in value:  # the usual cell
        return None if (text := " ".join(value.split())) in MISSING else text
    name = plain_name(value) if isinstance(value, dict | list) else parse_text(value)
    return unicodedata.normalize("NFC", " ".join(name.split())) if isinstance(name, str) else None


def plain_name(thing: Any) -> str | None:
    """Names that were made for a page come with its entities."""
    name = name_of(thing)
    return html.unescape(name) if name and ";" in name and "://" not in name else name


def parse_id(value: Any) -> Any:
    if type(value) is str and value.isdecimal():
        return value
    text = _one(value)
    if text and _WHOLE_WITH_POINT.fullmatch(text):  # pandas, once a column of integers has a gap
        return text[:-2]
    if text and _ROUNDED_ID.fullmatch(text):
        raise Unparsed("an id: a spreadsheet has rounded it. Save that column as text")
    return text


def parse_degrees(largest: int, value: Any) -> Any:
    """Degrees have no thousands, so either mark is the decimal one."""
    text = _one(value)
    if text is None or text in _NO_AMOUNT:
        return None
    plain = unicodedata.normalize("NFKC", text).replace(",", ".").replace("−", "-")
    degrees = to_number(plain.rstrip("°"))
    if degrees is None or abs(degrees) > largest:
        raise Unparsed("a number of degrees")
    return tidy_number(degrees)


def parse_money(numbers: Parser, value: Any, is_salary: bool) -> Any:
    """The amount, or else the words. A salary keeps its currency for those who read it."""
    has_words = isinstance(value, str) and _WORDS.search(value)
    if not isinstance(value, dict | list) and not (is_salary and has_words):
        with suppress(Unparsed):
            amount = numbers(value)
            return None if is_salary and amount == -1 else amount  # a scraper's "no value"
    return parse_text(value)


def parse_other(value: Any, decimal_comma: bool = False) -> Any:
    """A cell of an unknown column: typed only where nothing is lost."""
    if not isinstance(value, str):
        return tidy_number(value) if isinstance(value, int | float) else _spell(value)
    text = parse_text(value)
    if text is None:
        return None
    if decimal_comma and _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    return typed(text if text.isascii() or len(text) > 200 else unicodedata.normalize("NFC", text))


def typed(text: str) -> Any:
    """The number, truth value, list or object that the text spells, or else the text."""
    if len(text) < 34 and text[:1] in "-0123456789tTfF":
        if match := _PLAIN_NUMBER.fullmatch(text):
            return tidy_number(float(text)) if match[2] else int(text)
        if (truth := _BOOLEANS.get(text.lower())) is not None:
            return truth
    if text.startswith(("[", "{")):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(text)
    return text


def structured(text: str) -> Any:
    """The list or object that JSON or Python wrote into a cell, or else the text."""
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if len(text) < 5000 and text.startswith(("['", "[{'", "{'")):
            return orjson.loads(orjson.dumps(ast.literal_eval(text)))
    return typed(text) if text.startswith(('["', '[{"', '{"')) else text


def _one(value: Any) -> str | None:
    """The text of a value, which an object or a list may hold."""
    if isinstance(value, dict | list):
        first = next(iter(as_list(value)), None)
        value = name_of(first) if isinstance(first, dict | list) else first
    text = parse_text(value)
    return None if text is None else str(text)


def _spell(value: Any) -> Any:
    """A typed value of a workbook or of JSON as the text that a CSV file would hold."""
    if isinstance(value, datetime):
        return write_moment(value)
    if isinstance(value, date | time | timedelta):
        return str(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(tidy_number(value))
    return value


class ColumnParser:
    """Reads a column whose values may have two readings, all in the same way.

    The first such value sends it through the whole column, for values with one reading only.
    """

    expected: str
    option: str
    readings: Callable[[str], Mapping[Any, Any]]

    def __init__(self, column: str, style: str | None, *evidence: WholeColumn) -> None:
        self._column = column
        self._style = style
        self._stated = style is not None
        self._evidence = evidence  # the column, and then others that are written like it

    def __call__(self, value: Any) -> Any:
        text = _one(value)
        if len(as_list(value)) > 1 or (text is None and isinstance(value, dict)):
            raise Unparsed(self.expected)
        if text is None or text in _NO_AMOUNT:
            return None
        if not (readings := self.readings(text)):
            raise Unparsed(self.expected)
        values = set(readings.values())
        if len(values) == 1 and not self._stated:
            return values.pop()
        self._style = self._style or self._find_style(text, readings)
        if self._style not in readings:
            raise Unparsed(self.expected)
        return readings[self._style]

    def fallback_style(self, text: str) -> str | None:
        return None

    def _proofs(self, cells: WholeColumn) -> dict[str, str]:
        proofs: dict[str, str] = {}
        for row, value in cells():
            text = _one(value) if not isinstance(value, int | float) else None
            if text and len(styles := self.readings(text)) == 1:
                proofs.setdefault(next(iter(styles)), f"{text!r} in row {row}")
        return proofs

    def _find_style(self, text: str, readings: Mapping[str, Any]) -> str:
        proofs = next(filter(None, map(self._proofs, self._evidence)), {})
        if len(proofs) == 1:
            return next(iter(proofs))
        if not proofs and (fallback := self.fallback_style(text)):
            return fallback
        meanings = " or ".join(map(str, readings.values()))
        cause = f"{text!r} in column {self._column!r} could be {meanings}"
        if proofs:
            cause += f", and the column has both styles ({' and '.join(proofs.values())})"
        remedies = [(self.option, style) for style in readings]
        raise NeedsOption(cause, f"ambiguous_{self.option}", *remedies, choices=readings)


class DateParser(ColumnParser):
    expected = "a date"
    option = "dates"
    readings = staticmethod(date_readings)

    def __call__(self, value: Any) -> Any:
        return value if type(value) is str and is_written(value) else super().__call__(value)


class NumberParser(ColumnParser):
    expected = "a number"
    option = "decimal"
    readings = staticmethod(number_readings)
    separated_by_commas = False

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str):
            if value.isdecimal() and len(value) < 16:
                return int(value)
        elif isinstance(value, int | float) and not isinstance(value, bool):
            return tidy_number(value)
        return super().__call__(value)

    def fallback_style(self, text: str) -> str | None:
        # Where the comma is the decimal mark, spreadsheets separate with semicolons.
        return "point" if self.separated_by_commas and "," in text else None


FIELD_PARSERS: dict[str, Parser] = {
    "id": parse_id,
    "text": parse_body,
    "url": _one,
    "lat": partial(parse_degrees, 90),
    "lon": partial(parse_degrees, 180),
    **dict.fromkeys(("title", "company", "city", "category"), parse_line),
}
