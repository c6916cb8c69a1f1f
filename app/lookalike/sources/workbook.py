"""Workbooks (xlsx, xls and ods) and Parquet files."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial, reduce
from typing import Any

import orjson
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from lookalike.errors import InvalidInput
from lookalike.sources.columns import find_column, listed
from lookalike.sources.layouts import reshaped
from lookalike.sources.limits import MAX_COLUMNS, MAX_SOURCE_BYTES, MAX_WORKBOOK_BYTES
from lookalike.sources.options import NeedsOption, ReadOptions
from lookalike.sources.records import Reading, Row
from lookalike.sources.source import Source, check_expansion
from lookalike.sources.table import Cells, known_names, read_table, top_rows

# calamine holds a sheet as a full grid, so one stray cell far away would cost gigabytes.
_MOST_GRID_CELLS = 5_000_000
_XLSX_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_XLSX_EXTENT = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_ODS_GAP = re.compile(
    rb'(?<=number-rows-repeated=")\d{4,}(?="[^<>]*>(\s*<[^<>]*/>)*+\s*</table:table-row>)'
)
_ODS_BEYOND_COLUMNS = re.compile(
    rb'<table:table-cell [^<>]*?columns-repeated="\d{4,}"[^<>]*+(?<=/)>'
    rb".*?(?=</table:table-row>|\Z)",
    re.DOTALL,
)


def read_workbook(source: Source, options: ReadOptions) -> Reading:
    with _refusing("workbook", CalamineError, zipfile.BadZipFile):
        file = _without_gaps(_unpacked(source))
        book = CalamineWorkbook.from_filelike(file)
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        wanted = options.sheet and find_column(book.sheet_names, options.sheet)
        names = [wanted] if wanted else visible
        if _may_be_vast(file):
            sheets = {name: partial(_streamed, file, name) for name in names}
        else:
            load = partial(book.get_sheet_by_name, load_merged_cells=False)
            sheets = {name: partial(_held, load(name)) for name in names}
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


def _parts(file: io.BytesIO) -> list[str]:
    return zipfile.ZipFile(file).namelist() if bytes(file.getbuffer()[:2]) == b"PK" else []


def _without_gaps(file: io.BytesIO) -> io.BytesIO:
    """In an ods file, a thousand empty rows become one, and a thousand empty cells end a row."""
    if "content.xml" in (parts := _parts(file)):
        original, file = zipfile.ZipFile(file), io.BytesIO()
        with zipfile.ZipFile(file, "w") as copy:
            for part in parts:
                content = _ODS_BEYOND_COLUMNS.sub(_row_end, original.read(part))
                copy.writestr(part, _ODS_GAP.sub(b"1", content))
    file.seek(0)
    return file


def _row_end(beyond: re.Match[bytes]) -> bytes:
    if b"value-type=" in beyond[0] or b"<text:p" in beyond[0]:
        raise InvalidInput(
            f"a sheet has a filled cell beyond column {MAX_COLUMNS:,}, the last that is read; "
            "clear it, or delete the empty columns before it"
        )
    return b"<table:table-cell/>"


def _may_be_vast(file: io.BytesIO) -> bool:
    """Whether a sheet of an xlsx file states a large extent, or none."""
    for part in filter(_XLSX_SHEET.fullmatch, _parts(file)):
        with zipfile.ZipFile(file).open(part) as sheet:
            extent = _XLSX_EXTENT.search(sheet.read(4096))
        if not extent or _width(extent[1]) * int(extent[2]) > _MOST_GRID_CELLS:
            return True
    return False


def _width(letters: bytes) -> int:
    return reduce(lambda width, letter: width * 26 + letter - ord("@"), letters, 0)


def _held(sheet: CalamineSheet) -> Iterator[tuple[int, Cells]]:
    if sheet.start is not None:
        margin = [""] * sheet.start[1]  # It leaves out empty first columns.
        yield from _filled(margin + cells for cells in sheet.iter_rows())


def _streamed(file: io.BytesIO, name: str) -> Iterator[tuple[int, Cells]]:
    import openpyxl  # slow to import

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which are not read
    with _refusing("workbook", Exception):  # It has no error class of its own.
        sheet = openpyxl.load_workbook(file, read_only=True, data_only=True)[name]
        sheet.reset_dimensions()
        yield from _filled(list(map(_as_held, row)) for row in sheet.values)


def _as_held(cell: Any) -> Any:
    return cell.replace("_x000D_", "\r") if isinstance(cell, str) else "" if cell is None else cell


def _filled(rows: Iterable[list[Any]]) -> Iterator[tuple[int, Cells]]:
    for row, cells in enumerate(rows, 1):
        while cells and isinstance(cells[-1], str) and not cells[-1].strip():
            cells.pop()
        if cells:
            yield row, cells


@contextmanager
def _refusing(what: str, *damage: type[Exception]) -> Iterator[None]:
    try:
        yield
    except damage as error:
        detail = f"this is no {what}, or it is damaged or cut short ({error})"
        raise InvalidInput(detail, "damaged_file") from None
