"""Excel's workbooks: read by calamine, and written by XlsxWriter."""

import logging
import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time
from itertools import chain, islice
from tempfile import TemporaryDirectory, TemporaryFile
from types import SimpleNamespace
from typing import IO, Any

from postagger.basics.errors import InputError, needs_extra
from postagger.formats.delimited import ROWS_SEARCHED, header_place, numbered_names, places_of
from postagger.formats.format import Evidence, Format, Parse, Style, Write
from postagger.formats.render import field_text
from postagger.formats.source import Source
from postagger.formats.tables.documents import (
    Choice,
    has_no_header,
    header_names,
    is_corpus,
    read_documents,
    read_words,
    wanted_names,
)
from postagger.formats.tables.writer import TableWriter
from postagger.kernels.column import Column
from postagger.text.frames import NamedColumns
from postagger.text.tokens import ANALYSES

MOST_ROWS, LONGEST_CELL = 1_048_576, 32_767  # Excel's own limits
MOST_UNPACKED = 1 << 30  # bytes: a sheet is read whole
_EXACT = 10**15  # Excel keeps 15 digits of a number
_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SURROGATE = re.compile("[\ud800-\udfff]")


def recognise(source: Source) -> Evidence:
    is_packed = source.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    is_named = source.suffix in _SUFFIXES or source.reading.text is not None
    return Evidence.EVIDENT if is_packed and is_named else Evidence.NONE


def read(source: Source) -> Iterator[Parse]:
    """From the first sheet that has the column of prose."""
    with needs_extra("tables"):
        from python_calamine import CalamineError, CalamineWorkbook

    wanted, tables = wanted_names(source), []
    with source.seekable() as stored:
        _check_size(stored, source.name)
        try:
            book = CalamineWorkbook.from_filelike(stored)
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.start is not None:
                    tables.append((sheet.name, *_header_and_rows(sheet, source)))
        except CalamineError as error:
            raise InputError(f"{source.name}: not a readable Excel workbook: {error}.") from None
    with_prose = [table for table in tables if places_of(table[1], wanted[0])]
    for sheet_name, names, rows in (with_prose or tables)[:1]:
        if len(with_prose) > 1:
            notice = "%s: only the sheet %r is read. Save each other sheet as a file of its own."
            logging.getLogger("postagger").warning(notice, source.name, sheet_name)
        if is_corpus(names, source):
            yield from read_words(names, rows, source)
        else:
            yield from read_documents(rows, Choice.of(names, source), source.name)


def _check_size(stored: IO[bytes], file: str) -> None:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(stored) as packed:  # .xls is not packed
        if sum(member.file_size for member in packed.infolist()) > MOST_UNPACKED:
            raise InputError(
                f"{file}: it unpacks to over {MOST_UNPACKED >> 30} GB. Save it as CSV."
            )
    stored.seek(0)


def _header_and_rows(sheet: Any, source: Source) -> tuple[list[str], Iterator[tuple[int, Any]]]:
    rows = enumerate((list(map(_as_shown, row)) for row in sheet.iter_rows()), 1)
    top = list(islice(rows, ROWS_SEARCHED))
    written = [list(map(field_text, row)) for _, row in top]
    place = header_place(written, header_names(source))
    names = [name.strip() for name in written[place]]
    if has_no_header(source, names):
        return numbered_names(len(names)), chain(top, rows)
    return names, chain(top[place + 1 :], rows)


def _as_shown(cell: object) -> object:
    """Excel holds every number as a float."""
    if type(cell) is float and cell.is_integer() and abs(cell) < _EXACT:
        return int(cell)
    return None if cell == "" else cell


class ExcelWriter(TableWriter):
    """Rows are held until the last, so that too many are refused before the slow part."""

    def __init__(self, write: Write, style: Style) -> None:
        super().__init__(write, style)
        with needs_extra("tables"):
            from xlsxwriter import Workbook
        self._workbook, self._held, self._rows = Workbook, list[NamedColumns](), 1

    def render_rows(self, table: NamedColumns) -> NamedColumns:
        return table

    def start(self, names: list[str], first_rows: Any) -> None:
        """Nothing is written yet."""

    def put_rows(self, rows: NamedColumns) -> None:
        first = next(iter(rows.values()))
        self._rows += len(first.ids if isinstance(first, Column) else first)
        if self._rows > MOST_ROWS:
            raise InputError(
                f"An Excel sheet holds {MOST_ROWS:,} rows, and this needs more. "
                "Write .csv or .parquet."
            )
        self._held.append(rows)

    def finish(self) -> None:
        with TemporaryDirectory() as scratch, TemporaryFile() as packed:
            options = {"constant_memory": True, "tmpdir": scratch, "remove_timezone": True}
            with self._workbook(
                packed, options | {"default_date_format": "yyyy-mm-dd hh:mm:ss"}
            ) as book:
                sheet = book.add_worksheet()
                sheet.freeze_panes(1, 0)
                rows = chain.from_iterable(
                    zip(*map(_cells, table.values()), strict=True) for table in self._held
                )
                for number, row in enumerate(chain([self.names or []], rows)):
                    for place, cell in enumerate(row):
                        _write_cell(sheet, number, place, cell)
            packed.seek(0)
            shutil.copyfileobj(packed, SimpleNamespace(write=self.write))


def _cells(column: Any) -> list[Any]:
    cells: list[Any] = column.strings() if isinstance(column, Column) else column.tolist()
    return cells


def _write_cell(sheet: Any, row: int, column: int, cell: Any) -> None:
    if type(cell) in (int, float) and abs(cell) < _EXACT:
        sheet.write_number(row, column, cell)
    elif isinstance(cell, bool | date | datetime | time):
        sheet.write(row, column, cell)
    elif cell is not None and cell == cell:
        text = field_text(cell)
        if len(text) > LONGEST_CELL or (not text.isascii() and _SURROGATE.search(text)):
            raise InputError(
                f"An Excel cell holds up to {LONGEST_CELL:,} characters and no lone surrogate, so "
                f"not {text[:30]!r}. Write .jsonl."
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for markup
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(row, column, text)  # never a formula, a number or a link


EXCEL = Format(
    "xlsx",
    (".xlsx",),
    recognise,
    read,
    ExcelWriter,
    default_columns=ANALYSES,
    has_columns=True,
    has_fields=True,
    is_binary=True,
)
