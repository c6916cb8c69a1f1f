"""Which reader a file needs. Its content decides; its name only breaks ties."""

import re
from collections.abc import Callable

from lookalike.errors import InvalidInput
from lookalike.sources.delimited import find_dialect, read_delimited
from lookalike.sources.jsonfile import read_json, read_json_lines
from lookalike.sources.options import Format, NeedsOption, ReadOptions
from lookalike.sources.page import read_page, read_text
from lookalike.sources.records import Reading
from lookalike.sources.source import Source
from lookalike.sources.workbook import read_parquet, read_workbook
from lookalike.sources.xmlfeed import read_xml

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_LINES_SUFFIXES = (".jsonl", ".ndjson")
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_TEXT_SUFFIXES = (".txt", ".text", ".md", ".markdown")
_XML_SUFFIXES = (".xml", ".rss", ".atom")
_DATA_SUFFIXES = (*_TABLE_SUFFIXES, *_LINES_SUFFIXES, *_XML_SUFFIXES, ".json", ".xls", ".xlsx")
SUFFIXES = {*_DATA_SUFFIXES, *_PAGE_SUFFIXES, *_TEXT_SUFFIXES, ".jsonld", ".ods", ".parquet"}

_REFUSED = {
    b"%PDF": "a PDF file; save its text as .txt",
    b"{\\rtf": "an RTF file; save its text as .txt",
    b"\x1f\x8b": "gzipped twice; unpack it once",
}
_FIRST_TAG = re.compile(r"<(?:!doctype\s+)?([a-z][\w:.-]*)", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_PAGE_TAG = re.compile("html|head|body|meta|title|script|div|p|h1|main|article|section")
_JSON_START = re.compile(r'\{\s*["}]|\[\s*[\[{\]]')


def open_reading(source: Source, options: ReadOptions) -> Reading:
    return _READERS[options.format or detect_format(source, options)](source, options)


def detect_format(source: Source, options: ReadOptions) -> Format:
    if source.head_bytes.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "xlsx"
    if source.head_bytes.startswith(b"PAR1"):
        return "parquet"
    for signature, what in _REFUSED.items():
        if source.head_bytes.startswith(signature):
            raise InvalidInput(f"this is {what}", "unknown_format")
    head, suffix = source.head.lstrip(), source.suffix
    if not head:
        raise InvalidInput("the file is empty", "empty_file")
    if head.count("\0") > len(head) / 4:
        raise NeedsOption("this is not text, or UTF-16", "unknown_format", ("encoding", "utf-16le"))
    if head.startswith("```") and suffix not in _TEXT_SUFFIXES:
        raise InvalidInput("it starts with a ``` code fence; remove those lines", "unknown_format")

    if head.startswith("<") and (tag := _FIRST_TAG.search(_COMMENT.sub("", head))):
        is_page = _PAGE_TAG.fullmatch(tag[1].lower()) or suffix in _PAGE_SUFFIXES
        if is_page and suffix in _DATA_SUFFIXES:
            detail = f"this is a web page named {suffix}; if it shows a table, save that as CSV"
            raise InvalidInput(detail, "unknown_format")
        return "html" if is_page else "xml"
    if _JSON_START.match(head) or suffix in (".json", *_LINES_SUFFIXES):
        is_lines = suffix in _LINES_SUFFIXES and head.partition("\n")[0].strip() not in ("{", "[")
        is_lines = is_lines and head[0] != "[" and "}\r{" not in head
        return "jsonl" if is_lines or _has_object_lines(head) else "json"
    if suffix in _PAGE_SUFFIXES or suffix in _XML_SUFFIXES:
        return "html" if suffix in _PAGE_SUFFIXES else "xml"
    return "csv" if suffix in _TABLE_SUFFIXES or _is_table(source, options) else "text"


def _has_object_lines(head: str) -> bool:
    lines = [line.rstrip() for line in head.split("\n", 20) if line.strip()]
    return len(lines) > 1 and all(line[0] == "{" and line[-1] == "}" for line in lines[:2])


def _is_table(source: Source, options: ReadOptions) -> bool:
    if source.suffix in (".md", ".markdown"):
        return False
    if not source.one_of_many and (options.mapping or options.no_header or options.separator):
        return True
    dialect = find_dialect(source, options)
    if source.suffix not in _TEXT_SUFFIXES and source.head.count("\n") > 1 and dialect.known_names:
        return True
    # Prose has commas too, so a text file needs known names or many even rows to count as a table.
    is_long = source.head.count("\n") >= (3 if dialect.separator == "\t" else 10)
    return dialect.is_regular and (dialect.known_names > 0 or is_long)


_READERS: dict[Format, Callable[[Source, ReadOptions], Reading]] = {
    "csv": read_delimited,
    "xlsx": read_workbook,
    "parquet": read_parquet,
    "json": read_json,
    "jsonl": read_json_lines,
    "xml": read_xml,
    "html": read_page,
    "text": read_text,
}
