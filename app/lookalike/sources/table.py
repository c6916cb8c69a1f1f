"""What CSV files and workbooks share: finding the header, and pairing it with each row's cells."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, zip_longest
from statistics import median_low
from typing import Any

from lookalike.errors import InvalidInput, TooLarge
from lookalike.sources.columns import find_column, unique_name, usual_field
from lookalike.sources.export import CLUSTER_COLUMNS
from lookalike.sources.limits import MAX_COLUMNS
from lookalike.sources.options import ReadOptions
from lookalike.sources.records import Reading, Row, Unreadable
from lookalike.sources.values import parse_text

Cells = Sequence[Any]
Lines = Callable[[], Iterator[tuple[int, Cells | Unreadable]]]  # the rows that are not empty

TOP_ROWS = 50
ROW_NAMES = "row_name"
_DETAIL_ROWS = 20  # how far below the first wide row a better header is looked for


def read_table(format: str, lines: Lines, options: ReadOptions, row_names: bool = False) -> Reading:
    top = top_rows(lines)
    if not top:
        raise InvalidInput("the file has no rows", "empty_file")
    place = 0 if options.no_header else find_header([cells for _, cells in top], options)
    width = max(len(cells) for _, cells in top) if options.no_header else len(top[place][1])
    if width > MAX_COLUMNS:
        raise TooLarge(f"a table may have at most {MAX_COLUMNS:,} columns, not {width:,}")

    reading = Reading(format, "cells", lambda: _rows(reading, lines, header_row, header))
    header_row, header = 0, list[Any]()
    if options.no_header:
        reading.columns = [str(place) for place in range(1, width + 1)]
        return reading

    header_row, header = top[place][0], list(top[place][1])
    reading.columns = _column_names(header)
    if row_names:
        reading.columns.insert(0, unique_name(ROW_NAMES, reading.columns))
        reading.notes["row_names"] = f"The number that starts each row is {ROW_NAMES!r}"
    if set(CLUSTER_COLUMNS) <= set(reading.columns[-3:]):
        reading.kind = "exported"
    if header_row > top[0][0]:
        reading.notes["header"] = f"The rows above the header, in row {header_row}, were skipped"
    return reading


def top_rows(lines: Lines) -> list[tuple[int, Cells]]:
    top = islice(lines(), TOP_ROWS)
    return [(row, cells) for row, cells in top if not isinstance(cells, Unreadable)]


def known_names(cells: Cells, options: ReadOptions) -> int:
    """How many of the cells name a field: by a usual name, or by one given to --map."""
    texts = (cell for cell in cells[:MAX_COLUMNS] if isinstance(cell, str))
    names = [text.strip() for text in texts if len(text) < 200]
    wanted = (column for column in options.mapping.values() if not column.isdecimal())
    mapped = {find_column(names, column) for column in wanted}
    return len({usual_field(name) for name in names} - {None}) + len(mapped - {None})


def find_header(rows: Sequence[Cells], options: ReadOptions) -> int:
    """Titles and export details may stand above the header; they are narrower than the table."""
    filled = [sum(cell not in ("", None) for cell in cells) for cells in rows]
    first_wide = next(place for place, count in enumerate(filled) if count > max(filled) / 2)
    scores = [known_names(cells, options) for cells in rows[: first_wide + _DETAIL_ROWS]]
    best = scores.index(max(scores))
    # One known name may be chance ("Date: 2 January"), unless the table has one column.
    is_list = best == 0 and len(rows[0]) == 1 and median_low(filled) == 1
    return best if scores[best] >= 2 or (scores[best] and is_list) else first_wide


def _column_names(header: Cells) -> list[str]:
    names: list[str] = []
    for place, cell in enumerate(header, 1):
        name = str(parse_text(cell) or cell).replace("\0", "").strip().lstrip("\ufeff")
        # A repeated name keeps its meaning, so that two "title" columns are seen as a tie.
        names.append(f"{name} ({place})" if name in names else name or f"column {place}")
    return names


def _rows(reading: Reading, lines: Lines, header_row: int, header: Cells) -> Iterator[Row]:
    columns, width = reading.columns, len(reading.columns)
    for row, cells in lines():
        if row <= header_row:
            continue
        reading.cut_short = False
        if isinstance(cells, Unreadable):
            yield row, cells
        elif len(cells) == width and cells != header:
            yield row, dict(zip(columns, cells))  # noqa: B905 (just checked, and `strict` is slow)
        elif cells == header:
            reading.notes["headers"] = "The header is repeated further down, and was skipped"
        elif reading.format == "xlsx" or not any(cell.strip() for cell in cells[width:]):
            if len(cells) < width and reading.format == "csv":
                reading.cut_short = True
                note = f"Some rows, first row {row}, end early; the rest was taken as empty"
                reading.notes.setdefault("short", note)
            beyond = enumerate(cells[width:], width + 1)
            unnamed = {f"column {place}": cell for place, cell in beyond if cell != ""}
            yield row, dict(zip_longest(columns, cells[:width], fillvalue="")) | unnamed
        else:
            hint = "a value that holds the separator must be in double quotes"
            yield row, Unreadable(f"it has {len(cells)} cells under {width} column names; {hint}")
