"""Workbooks (xlsx, xls and ods) and Parquet files."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import orjson
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from lookalike.errors import InvalidInput
from lookalike.sources.columns import find_column, listed
from lookalike.sources.layouts import reshaped
from lookalike.sources.limits import MAX_SOURCE_BYTES, MAX_WORKBOOK_BYTES
from lookalike.sources.options import NeedsOption, ReadOptions
from lookalike.sources.records import Reading, Row
from lookalike.sources.source import Source, check_expansion
from lookalike.sources.table import Cells, known_names, read_table, top_rows


def read_workbook(source: Source, options: ReadOptions) -> Reading:
    with _refusing("workbook", CalamineError, zipfile.BadZipFile):
        book = CalamineWorkbook.from_filelike(_unpacked(source))
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        wanted = options.sheet and find_column(book.sheet_names, options.sheet)
        sheets = {
            name: partial(_lines, book.get_sheet_by_name(name, load_merged_cells=False))
            for name in ([wanted] if wanted else visible)
        }
    if options.sheet and not wanted:
        cause = f"there is no sheet {options.sheet!r}. The sheets are {listed(visible)}"
        raise NeedsOption(cause, "unknown_sheet", ("sheet", "NAME"), choices=visible)
    tops = {name: top for name, lines in sheets.items() if (top := top_rows(lines))}
    tables = [name for name in tops if any(known_names(row, options) > 1 for _, row in tops[name])]
    name, *rivals = tables or list(tops) or book.sheet_names[:1]
    if rivals:
        cause = f"more than one sheet could hold the ads: {listed([name, *rivals])}"
        raise NeedsOption(cause, "ambiguous_sheet", ("sheet", "NAME"), choices=[name, *rivals])

    reading = read_table("xlsx", sheets.get(name, lambda: iter(())), options)
    reading.about = {"sheet": name, "sheets": visible}
    if others := [other for other in tops if other != name]:
        reading.notes["sheets"] = f"Sheet {name!r} was read, and not {listed(others)}"
    return reading


def read_parquet(source: Source, options: ReadOptions) -> Reading:
    import pyarrow.parquet  # slow to import

    def rows() -> Iterator[Row]:
        with _refusing("Parquet file", pyarrow.ArrowException, OSError):
            is_packed = source.is_gzipped
            file = pyarrow.parquet.ParquetFile(_unpacked(source) if is_packed else source.path)
            size, unpacked = source.path.stat().st_size, 0
            records = (each for batch in file.iter_batches(100) for each in batch.to_pylist())
            for row, record in enumerate(records, 1):
                line = orjson.dumps(record, default=str)  # which spells dates and decimals
                unpacked += len(line)
                check_expansion(size, unpacked, MAX_SOURCE_BYTES)
                filled = {k: value for k, value in orjson.loads(line).items() if value is not None}
                yield row, reshaped(filled)

    return Reading("parquet", "json", rows)


def _unpacked(source: Source) -> io.BytesIO:
    with source.open_bytes() as stream:
        file = io.BytesIO(stream.read(MAX_WORKBOOK_BYTES + 1))
    size = unzipped = file.getbuffer().nbytes
    if source.head_bytes.startswith(b"PK"):
        unzipped = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
    check_expansion(size, max(size, unzipped), MAX_WORKBOOK_BYTES)
    file.seek(0)
    return file


def _lines(sheet: CalamineSheet) -> Iterator[tuple[int, Cells]]:
    if sheet.start is None:
        return
    for row, cells in enumerate(sheet.iter_rows(), 1):
        while cells and isinstance(cells[-1], str) and not cells[-1].strip():
            cells.pop()
        if cells:
            yield row, [""] * sheet.start[1] + cells  # it leaves out empty first columns


@contextmanager
def _refusing(what: str, *damage: type[Exception]) -> Iterator[None]:
    try:
        yield
    except damage as error:
        detail = f"this is no {what}, or it is damaged or cut short ({error})"
        raise InvalidInput(detail, "damaged_file") from None
