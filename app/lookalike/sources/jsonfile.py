"""JSON Lines, and JSON: one ad, an array of ads, or an object around such an array."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import orjson

from lookalike.errors import InvalidInput
from lookalike.sources.columns import listed, usual_field
from lookalike.sources.export import is_exported
from lookalike.sources.layouts import is_job_posting, job_postings
from lookalike.sources.limits import MAX_RECORD_BYTES
from lookalike.sources.options import ReadOptions
from lookalike.sources.records import Reading, Record, Row, Unreadable
from lookalike.sources.source import CHUNK, Source, is_utf8, too_large

_LIST_KEYS = (
    "jobs",
    "postings",
    "ads",
    "documents",
    "items",
    "results",
    "data",
    "records",
    "vacancies",
)
_MAX_WRAPPERS = 4
_SPACE = re.compile(r"\s*")
_TOO_LONG = object()
# Unlike orjson it takes what Python's own json module writes for a missing number: NaN.
_LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def read_json_lines(source: Source, options: ReadOptions) -> Reading:
    def rows() -> Iterator[Row]:
        opened = source.open_bytes if is_utf8(source.head_encoding) else source.open_text
        with opened(by_line=True) as lines:
            yield from _parse_lines(lines)

    return Reading("jsonl", "json", rows)


def read_json(source: Source, options: ReadOptions) -> Reading:
    def rows() -> Iterator[Row]:
        with source.open_text() as stream:
            for row, item in enumerate(_Scanner(stream, reading).items(), 1):
                yield row, _as_record(item)

    reading = Reading("json", "json", rows)
    return reading


def is_json_lines(head: str) -> bool:
    """Whether each of the first two lines is an object by itself."""
    lines = [line for line in head.lstrip().split("\n", 20) if line.strip()]
    is_object = [line.startswith("{") and line.rstrip().endswith("}") for line in lines[:2]]
    return len(lines) > 1 and all(is_object)


def _parse_lines(lines: Iterable[Any]) -> Iterator[Row]:
    for row, line in enumerate(lines, 1):
        try:
            item = orjson.loads(line)
        except orjson.JSONDecodeError:
            yield from ((row, item) for item in _parse_odd_line(line))
        else:
            yield row, item if type(item) is dict else _as_record(item)


def _parse_odd_line(line: str | bytes) -> Iterator[Record | Unreadable]:
    try:
        text = (line.decode() if isinstance(line, bytes) else line).lstrip("\ufeff").strip()
        if text:
            yield _as_record(_LENIENT.decode(text))
    except UnicodeDecodeError:
        yield Unreadable("it is not UTF-8; name the file's encoding with --encoding")
    except RecursionError:
        yield Unreadable("it is nested too deeply")
    except ValueError as error:
        yield Unreadable(f"it is not valid JSON: {str(error).replace('line 1 ', '')}")


def _as_record(item: Any) -> Record | Unreadable:
    return item if isinstance(item, dict) else Unreadable("it is not a JSON object")


def _ads_within(value: Record, depth: int = 0) -> list[Any] | None:
    """The list that an object is only a wrapper for, if it is one."""
    if is_job_posting(value) or is_exported(value) or isinstance(value.get("text"), str):
        return None
    if (table := _rows_of_table(value)) is not None:
        return table
    if ("@context" in value or "@graph" in value) and (postings := list(job_postings(value))):
        return postings
    is_titled = any(usual_field(key) in ("title", "text") for key in value)
    if is_titled and "id" in value and "jobs" not in value:
        return None
    lists = {
        key: member for key, member in value.items() if _is_list_of_ads(key, member, is_titled)
    }
    if len(lists) > 1:
        lists = {
            key: lists[key] for key in lists if key.lower() in _LIST_KEYS and lists[key]
        } or lists
    if len(lists) > 1 and any(lists.values()):
        detail = f"more than one list could hold the ads: {listed(list(lists))}; import one list at a time"
        raise InvalidInput(detail, "ambiguous_list")
    if lists or is_titled or depth == _MAX_WRAPPERS:
        return next(iter(lists.values()), None)
    inner = (
        _ads_within(member, depth + 1) for member in value.values() if isinstance(member, dict)
    )
    return next((ads for ads in inner if ads is not None), None)


def _rows_of_table(value: Record) -> list[Record] | None:
    """The ads of a table that is saved by column, by row label, or as names and rows, as pandas does."""
    names, rows = value.get("columns"), value.get("data")
    if (
        isinstance(names, list)
        and isinstance(rows, list)
        and all(isinstance(row, list) for row in rows)
    ):
        is_even = all(len(row) == len(names) for row in rows)
        return [dict(zip(map(str, names), row, strict=True)) for row in rows] if is_even else None
    members = list(value.values())
    if not members or not all(isinstance(member, dict) for member in members):
        return None
    labels = members[0].keys()
    if (
        labels
        and all(map(str.isdecimal, labels))
        and all(member.keys() == labels for member in members)
    ):
        return [{name: column[label] for name, column in value.items()} for label in labels]
    is_ad = [
        any(isinstance(member.get(name), str) for name in ("title", "text")) for member in members
    ]
    return members if all(is_ad) and all(map(str.isdecimal, value)) else None


def _is_list_of_ads(key: str, member: Any, holder_is_titled: bool) -> bool:
    if not isinstance(member, list):
        return False
    if not member or not isinstance(member[0], dict):
        return not member and not holder_is_titled and key.lower() in _LIST_KEYS
    if key.lower() in _LIST_KEYS and not holder_is_titled:
        return True
    has_title = any(usual_field(name) in ("title", "text") and name != "name" for name in member[0])
    return has_title and (key.lower() in _LIST_KEYS or not holder_is_titled)


class _Scanner:
    """Decodes one value at a time from a moving window, so an array of any length fits in memory."""

    def __init__(self, stream: IO[str], reading: Reading) -> None:
        self._stream = stream
        self._reading = reading
        self._window = ""
        self._at = 0
        self._lines_passed = 0

    def items(self) -> Iterator[Any]:
        while self._peek():
            if self._peek() == "[":
                yield from self._array()
            elif (value := self._value()) is _TOO_LONG:
                yield from self._long_wrapper(0)
            else:
                ads = _ads_within(value) if isinstance(value, dict) else None
                self._note_next_page(value if ads is not None else {})
                yield from [value] if ads is None else ads

    def _note_next_page(self, wrapper: Record) -> None:
        if any(
            wrapper.get(key) for key in ("next", "next_page", "nextPage", "has_more", "hasNext")
        ):
            self._reading.cut_short = True
            self._reading.notes["next"] = (
                "The JSON says that there is a next page, which was not read."
            )

    def _array(self) -> Iterator[Any]:
        self._take("[")
        while self._peek() != "]":
            if (item := self._value()) is _TOO_LONG:
                raise too_large("one ad")
            yield item
            if self._peek() != "]":
                self._take(",")
        self._take("]")

    def _long_wrapper(self, depth: int) -> Iterator[Any]:
        """The items of whichever list makes this object too long to be one ad."""
        if self._peek() != "{" or depth > _MAX_WRAPPERS:
            raise too_large("one ad")
        self._take("{")
        while self._peek() != "}":
            key = self._value()
            if key == "0":
                raise too_large(
                    "JSON that is not a list of ads, such as pandas writes without orient='records',"
                )
            self._take(":")
            if self._peek() == "[" and str(key).lower() in _LIST_KEYS:
                yield from self._array()
            elif (value := self._value()) is _TOO_LONG:
                yield from self._array() if self._peek() == "[" else self._long_wrapper(depth + 1)
            else:
                self._note_next_page({str(key): value})
                yield from _ads_within({str(key): value}) or []
            if self._peek() != "}":
                self._take(",")
        self._take("}")

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _LENIENT.raw_decode(self._window, self._at)
            except RecursionError:
                raise InvalidInput("the JSON is nested too deeply", "too_deep") from None
            except ValueError as error:
                if len(self._window) - self._at > MAX_RECORD_BYTES:
                    return _TOO_LONG
                if not self._extend():
                    raise self._invalid(
                        getattr(error, "msg", error), getattr(error, "pos", 0)
                    ) from None
            else:
                # A number may go on beyond the window.
                if (
                    not isinstance(value, int | float)
                    or end + 2 < len(self._window)
                    or not self._extend()
                ):
                    self._at = end
                    return value

    def _peek(self) -> str:
        """The next character that is not a space; empty at the end of the file."""
        while True:
            space = _SPACE.match(self._window, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._window) or not self._extend():
                return self._window[self._at : self._at + 1]

    def _take(self, character: str) -> None:
        if self._peek() != character:
            raise self._invalid(f"Expecting {character!r}", self._at)
        self._at += 1

    def _extend(self) -> bool:
        more = self._stream.read(max(CHUNK, len(self._window) - self._at))
        if more:
            self._lines_passed += self._window.count("\n", 0, self._at)
            self._window, self._at = self._window[self._at :] + more, 0
        return bool(more)

    def _invalid(self, reason: object, position: int) -> InvalidInput:
        line = self._lines_passed + self._window.count("\n", 0, position) + 1
        return InvalidInput(
            f"the JSON is invalid or cut short at line {line}: {reason}", "invalid_json"
        )
