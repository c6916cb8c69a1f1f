"""CSV, TSV and their kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import NamedTuple

from lookalike.sources.limits import MAX_RECORD_BYTES
from lookalike.sources.options import ReadOptions
from lookalike.sources.records import Reading, Unreadable
from lookalike.sources.source import Source
from lookalike.sources.table import TOP_ROWS, Cells, find_header, known_names, read_table

SEPARATORS = ",\t;|"
_FILLERS = "-+:\x1a"  # a row of these alone is a rule, or the end mark of a DOS file
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)
_DOUBLED_QUOTE = re.compile(r'\w""[ \w]| ""\w')

csv.field_size_limit(MAX_RECORD_BYTES)


class Dialect(NamedTuple):
    """One way to read the top of a file, and how well it works."""

    separator: str
    known_names: int = 0  # in the header
    is_regular: bool = False  # several columns, and the same number of them in most rows
    width: int = 0
    overlong_rows: int = 0
    row_names: bool = False
    backslashes: bool = False  # a quote within quotes is \" rather than ""


def read_delimited(source: Source, options: ReadOptions) -> Reading:
    dialect = find_dialect(source, options)

    def lines() -> Iterator[tuple[int, Cells | Unreadable]]:
        with source.open_text(by_line=True) as stream:
            yield from _split(stream, dialect)

    reading = read_table("csv", lines, options, dialect.row_names)
    reading.about = {"separator": dialect.separator}
    return reading


def find_dialect(source: Source, options: ReadOptions) -> Dialect:
    hint = _EXCEL_HINT.match(source.head)
    separators = options.separator or (hint[1] if hint else SEPARATORS)
    dialects = [_try(source.head, Dialect(separator), options) for separator in separators]
    return max(dialects, key=lambda d: (d.known_names, d.is_regular, d.width, -d.overlong_rows))


def _try(head: str, dialect: Dialect, options: ReadOptions) -> Dialect:
    rows, broken = _top(head, dialect)
    if broken and '\\"' in head and _top(head, dialect._replace(backslashes=True))[1] < broken:
        dialect = dialect._replace(backslashes=True)
        rows, broken = _top(head, dialect)
    if not rows:
        return dialect
    place = 0 if options.no_header else find_header(rows, options)
    header, *body = rows[place:]
    width, alike = Counter(map(len, body or [header])).most_common(1)[0]
    # R starts each row with its quoted number, without a header, and puts \ before quotes.
    row_names = (
        not options.no_header
        and width == len(header) + 1
        and any(cells[-1] for cells in body)
        and re.search(rf'[\r\n]"\d+"{re.escape(dialect.separator)}', head) is not None
    )
    is_even = abs(width - len(header)) <= 1 and alike > 0.8 * (len(body) + broken - 1)
    return dialect._replace(
        known_names=0 if options.no_header else known_names(header, options),
        is_regular=width > 1 and is_even,
        width=len(header),
        overlong_rows=sum(len(cells) > len(header) for cells in body),
        row_names=row_names,
        backslashes=dialect.backslashes or (row_names and not _DOUBLED_QUOTE.search(head)),
    )


def _top(head: str, dialect: Dialect) -> tuple[list[Cells], int]:
    """The first rows, and how many among them could not be read."""
    top = [cells for _, cells in islice(_split(io.StringIO(head, newline=""), dialect), TOP_ROWS)]
    rows = [cells for cells in top if not isinstance(cells, Unreadable)]
    return rows, len(top) - len(rows)


def _split(lines: Iterable[str], dialect: Dialect) -> Iterator[tuple[int, Cells | Unreadable]]:
    if dialect.backslashes:  # not csv's escapechar: R leaves other backslashes as they are
        lines = (line.replace('\\"', '""') for line in lines)
    separator = dialect.separator
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=True)
    for row in count(1):
        try:
            cells = next(reader, None)
        except csv.Error as error:
            yield row, Unreadable(f'a double quote is not closed, or not written as "" ({error})')
            continue
        if cells is None:
            return
        if any(cell.strip().strip(_FILLERS) for cell in cells):
            yield row, cells
