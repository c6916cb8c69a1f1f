"""Excel workbooks. Rows are streamed, so a stray cell in the far corner of a sheet costs nothing."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from xml.etree.ElementTree import ParseError

import openpyxl
from openpyxl.workbook import Workbook

from lookalike.errors import InvalidInput
from lookalike.sources.columns import find_column, listed
from lookalike.sources.limits import MAX_WORKBOOK_BYTES
from lookalike.sources.options import NeedsOption, ReadOptions
from lookalike.sources.records import Reading
from lookalike.sources.source import Source, check_expansion
from lookalike.sources.table import Cells, known_names, read_table, top_rows

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    IndexError,
    ParseError,
    OSError,
)

# About styles and extensions, which an import has no use for.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def read_workbook(source: Source, options: ReadOptions) -> Reading:
    with _refusing_damage():
        book = _load(source)
    visible = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    tops = {name: top_rows(partial(_lines, book[name])) for name in visible}
    filled = [name for name in visible if tops[name]]
    tables = [
        name for name in filled if any(known_names(cells, options) > 1 for _, cells in tops[name])
    ]
    name = _choose_sheet(book.sheetnames, tables or filled, options.sheet)

    reading = read_table("xlsx", partial(_lines, book[name]), options)
    if options.sheet is None and (others := [other for other in filled if other != name]):
        reading.notes["sheets"] = (
            f"Sheet {name!r} was read, and not {listed(others)}; --sheet picks another."
        )
    return reading


def _load(source: Source) -> Workbook:
    with source.open_bytes() as stream:
        packed = io.BytesIO(stream.read(MAX_WORKBOOK_BYTES + 1))
    size = packed.getbuffer().nbytes
    check_expansion(size, size, MAX_WORKBOOK_BYTES)
    with zipfile.ZipFile(packed) as archive:
        # zipfile never yields more of a member than its stated size.
        check_expansion(
            size, sum(member.file_size for member in archive.infolist()), MAX_WORKBOOK_BYTES
        )
        if not any(name.startswith("xl/") for name in archive.namelist()):
            detail = "this zip file is not an .xlsx workbook; unpack it, or save the table as .xlsx or CSV"
            raise InvalidInput(detail, "unknown_format")
    return openpyxl.load_workbook(packed, read_only=True, data_only=True, keep_links=False)


def _choose_sheet(names: list[str], candidates: list[str], wanted: str | None) -> str:
    if wanted is not None:
        if name := find_column(names, wanted):
            return name
        detail = f"there is no sheet {wanted!r}. The sheets are {listed(names)}"
        raise NeedsOption(detail, "unknown_sheet", "sheet", names)
    if not candidates:
        raise InvalidInput("the workbook has no rows", "empty_file")
    if len(candidates) > 1:
        detail = f"more than one sheet could hold the ads: {listed(candidates)}; choose with --sheet NAME"
        raise NeedsOption(detail, "ambiguous_sheet", "sheet", candidates)
    return candidates[0]


def _lines(sheet: Any) -> Iterator[tuple[int, Cells]]:
    sheet.reset_dimensions()  # the size that a file states is often wrong
    with _refusing_damage():
        for row, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = ["" if value is None else _unescaped(value) for value in values]
            while cells and isinstance(cells[-1], str) and not cells[-1].strip():
                cells.pop()
            if cells:
                yield row, cells


def _unescaped(value: Any) -> Any:
    return value.replace("_x000D_", "\r") if isinstance(value, str) else value


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InvalidInput(
            f"the workbook is damaged or cut short ({error})", "damaged_file"
        ) from None
