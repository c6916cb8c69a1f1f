"""JSON Lines, and JSON: one ad, an array of ads, or such an array at any depth of a reply."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import ijson
import orjson

from lookalike.errors import InvalidInput
from lookalike.sources.columns import bare, listed
from lookalike.sources.envelope import read_envelope
from lookalike.sources.export import is_exported
from lookalike.sources.layouts import fill_relations, is_job_posting, job_postings, reshaped
from lookalike.sources.limits import MAX_RECORD_BYTES
from lookalike.sources.nesting import as_list, has_names, unwrapped
from lookalike.sources.options import ReadOptions
from lookalike.sources.records import Reading, Record, Row, Unreadable
from lookalike.sources.source import Mended, Source, is_utf8

Path = tuple[str, ...]
Rank = tuple[bool, bool, bool, int]  # it has objects, with titles, under a usual name; their keys

_LIST_KEY = re.compile("jobs|postings|ads|documents|items|results|data|records|vacancies|offers")
_NEVER_ADS = ("error", "graph", "included", "relationships", "sections")
_LINKED = ("@type", "@id", "@graph")
_MAX_WRAPPERS = 8
_SPACE = re.compile(r"\s*")
# Unlike orjson it takes what Python's own json module writes for a missing number: NaN.
_LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_ODD_NUMBER = re.compile(r'":(?<!\\":) ?(?:NaN|(\d{19,}))(?=\s*[,}])')
_AS_SPACES = bytes.maketrans(b"\t\r\n", b"   ")


def read_json_lines(source: Source, options: ReadOptions) -> Reading:
    def rows() -> Iterator[Row]:
        opened = source.open_bytes if is_utf8(source.head_encoding) else source.open_text
        with opened(by_line=True) as lines:
            for row, line in enumerate(lines, 1):
                for ad in _ads_of_line(line, source):
                    yield row, ad

    return Reading("jsonl", "json", rows)


def read_json(source: Source, options: ReadOptions) -> Reading:
    def rows() -> Iterator[Row]:
        with source.open_text() as stream:
            text = stream.read(MAX_RECORD_BYTES + 1)
        is_long = len(text) > MAX_RECORD_BYTES
        items = _streamed(source) if is_long else _decoded(text, source, reading)
        try:
            yield from enumerate(chain.from_iterable(_ads(item, source) for item in items), 1)
        except RecursionError:
            raise InvalidInput("the JSON is nested too deeply", "too_deep") from None
        except (ValueError, ijson.JSONError) as error:
            reason = str(error).partition("\n")[0]  # the other lines quote the file
            detail = f"the JSON is invalid or cut short: {reason}"
            raise InvalidInput(detail, "invalid_json") from None

    reading = Reading("json", "json", rows)
    return reading


def _ads_of_line(line: Any, source: Source) -> list[Record | Unreadable]:
    try:
        try:
            return _ads(orjson.loads(line), source)
        except orjson.JSONDecodeError:
            text = (line.decode() if isinstance(line, bytes) else line).lstrip("\ufeff").strip()
            return _ads(_LENIENT.decode(text), source) if text else []
    except (ValueError, RecursionError) as error:
        return [Unreadable(f"it is not valid JSON: {str(error).replace('line 1 ', '')}")]


def _ads(item: Any, source: Source) -> list[Record | Unreadable]:
    """An item of a list is an ad, or else a page or a department with a list of its own."""
    if not isinstance(item, dict):
        return [Unreadable("it is not a JSON object")]
    if "@graph" in item and (postings := job_postings(item)):
        return [reshaped(posting) for posting in postings]
    record = reshaped(item)
    if "title" in record or has_names(record.keys() - {"description"}):
        return [record]
    for key, ads in item.items():
        is_usual = key == "jobs" or (_LIST_KEY.fullmatch(key) and not has_names(record, True))
        if is_usual and isinstance(ads, list) and _rank(key, ads)[1]:
            read_envelope(item | {key: None}, source)
            return [ad for member in ads for ad in _ads(member, source)]
    return [record]


def _decoded(text: str, source: Source, reading: Reading) -> Iterator[Any]:
    end = 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        value, end = _LENIENT.raw_decode(text, space.end())
        items = as_list(value)
        is_linked = all(isinstance(item, dict) and item.keys() & _LINKED for item in items)
        if isinstance(value, dict):
            if "included" in value:
                fill_relations(value)
            ads = _rows_of_table(value) or _take_ads(value, source)[1]
            reading.is_lone = ads is None and not (is_linked and job_postings(value))
            items = items if ads is None else ads
        yield from (is_linked and job_postings(items)) or items


def _streamed(source: Source) -> Iterator[Any]:
    """A long reply is read twice: for its outline, and for the ads of its list."""
    prefix = "item"
    if source.head.lstrip().startswith("{"):
        path, _ = _take_ads(_outline(source), source)
        prefix = ".".join([*path, "item"]) if path else ""
    with source.open_text() as text:
        stream = Mended(text, _for_ijson, "one ad")
        for item in ijson.items(stream, prefix, use_float=True, multiple_values=True):
            stream.since_last_ad = 0
            yield item


def _outline(source: Source) -> Any:
    """The file's first value, with only the first object of each list."""
    builder = ijson.ObjectBuilder()
    shown, skipped = set(), None
    with source.open_text() as text:
        what = "JSON that is no list of ads, such as pandas writes without orient='records',"
        stream = Mended(text, _for_ijson, what)
        for prefix, event, value in ijson.parse(stream, use_float=True, multiple_values=True):
            if skipped is None and event == "start_map" and prefix in shown:
                skipped = prefix
            elif skipped is None:
                builder.event(event, value)
                if event == "end_map" and not prefix:
                    break
                if event == "end_map" and "link" not in prefix:
                    shown.add(prefix)
            elif event == "end_map" and prefix == skipped:
                skipped, stream.since_last_ad = None, 0
    return builder.value


def _for_ijson(text: str) -> bytes:
    """It refuses NaN, integers beyond 63 bits, and a line break within a string."""
    mended = _ODD_NUMBER.sub(lambda odd: f'":"{odd[1]}"' if odd[1] else '":null', text)
    return mended.encode().translate(_AS_SPACES)


def _take_ads(reply: Record, source: Source) -> tuple[Path, list[Any] | None]:
    """Take the list of ads out of a reply, if it has one, and read what is left."""
    lists = sorted(_lists(reply, ()), key=lambda found: found[0], reverse=True)
    if not lists:
        return (), None
    rank, path, holder = lists[0]
    rivals = [".".join(other) for each, other, _ in lists if each[:3] == rank[:3]]
    if len(rivals) > 1 and rank[0] and rank[1]:
        detail = f"more than one list could hold the ads: {listed(rivals)}; import one at a time"
        raise InvalidInput(detail, "ambiguous_list")
    ads = holder.pop(path[-1])
    read_envelope(reply, source)
    return path, ads


def _lists(holder: Record, path: Path) -> Iterator[tuple[Rank, Path, Record]]:
    if is_job_posting(holder) or is_exported(holder) or isinstance(holder.get("text"), str):
        return
    plain = [key for key in holder if not isinstance(holder[key], dict | list)]
    is_titled = has_names(plain)
    for key, member in holder.items():
        if bare(key).startswith(_NEVER_ADS):
            continue
        if isinstance(member, dict) and not is_titled and (rows := _rows_of_table(member)):
            member = holder[key] = rows
        if isinstance(member, dict) and not is_titled and len(path) < _MAX_WRAPPERS:
            yield from _lists(member, (*path, key))
        elif isinstance(member, list):
            rank = is_filled, is_named, is_usual, width = _rank(key, member)
            if is_titled:  # an ad has lists too, such as its skills
                fits = is_named and (
                    key == "jobs" or (is_usual and width > 0 and "id" not in plain)
                )
            elif has_names(plain, vague_too=True):
                fits = is_named
            else:
                fits = is_usual or width > 1 or (is_filled and is_named)
            if fits:
                yield rank, (*path, key), holder


def _rank(key: str, members: list[Any]) -> Rank:
    """How much a list looks like the ads."""
    is_usual = _LIST_KEY.search(bare(key)) is not None
    if not members or not isinstance(members[0], dict):
        is_empty = not members and _LIST_KEY.fullmatch(bare(key)) is not None
        return is_empty, is_empty, is_empty, 0
    first = unwrapped(members[0])
    return True, has_names(first, vague_too=is_usual), is_usual, len(first)


def _rows_of_table(value: Record) -> list[Record] | None:
    """The ads of a table that is saved as names and rows, by column, or by key, as pandas does."""
    names, rows = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(rows, list):
        if all(isinstance(row, list) and len(row) == len(names) for row in rows):
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
        return None
    members = list(value.values())
    if not members or not all(isinstance(member, dict) for member in members):
        return None
    labels = members[0].keys()
    is_by_column = all(member.keys() == labels for member in members)
    if labels and is_by_column and all(map(str.isdecimal, labels)):
        return [{name: column[label] for name, column in value.items()} for label in labels]
    is_keyed = len(members) > 1 or all(map(str.isdecimal, value))
    return members if is_keyed and all("title" in ad or "text" in ad for ad in members) else None
