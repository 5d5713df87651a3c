"""CSV and TSV."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from postagger.formats import cells, columns
from postagger.formats.delimited import Dialect, Sheet, first_rows, places_of
from postagger.formats.format import Evidence, Format, Parse, Style, Write
from postagger.formats.render import (
    confidences,
    decimals,
    field_text,
    framed,
    holding,
    joined,
    rewritten,
    starting_with,
    valid_utf8,
)
from postagger.formats.source import Source
from postagger.formats.tables.documents import Choice, has_no_header, header_names, read_documents
from postagger.formats.tables.writer import TableWriter
from postagger.kernels.arrays import Array
from postagger.kernels.column import Column
from postagger.kernels.spans import Spans
from postagger.text.frames import NamedColumns
from postagger.text.tokens import ANALYSES

_NAME = re.compile(r"([^\W\d][\w#%.()/-]*( [\w#%.()/-]+){0,3})?")


def recognise(source: Source, separators: str, suffixes: tuple[str, ...]) -> Evidence:
    is_table = source.suffix in suffixes or any(_is_table(source, each) for each in separators)
    return Evidence.EVIDENT if is_table else Evidence.NONE


def _is_table(source: Source, separator: str) -> bool:
    """Whether a file of any name has a header, or so many even columns that it needs none."""
    if source.reading.text is not None:
        rows = first_rows(source.sample, Dialect(separator, is_spaced=True))
        if any(places_of(row, source.reading.text) for row in rows[:8] if len(row) > 1):
            return True
        return separator == "," and not source.suffix  # as for standard input
    if separator not in source.opening or f"{separator} " in source.opening:
        return False
    rows = [row for row in first_rows(source.filled_lines, Dialect(separator), 20) if row]
    even = [row for row in rows if len(row) == len(rows[0]) > 1]
    if len(even) < max(2, len(rows) - 1):  # the sample may end inside a row
        return False
    has_header = all(map(_NAME.fullmatch, rows[0])) and all(rows[0][1:])
    return has_header or (separator == "\t" and len(rows[0]) > 2 and all(rows[0]))


def read(source: Source, separators: str) -> Iterator[Parse]:
    if source.reading.needs_tags or columns.recognise(source) == Evidence.EVIDENT:
        return columns.read(source)
    if not source.filled_lines:
        return iter(())
    names, _, rows = Sheet.of(
        source, header_names(source), separators, partial(has_no_header, source)
    )
    return read_documents(rows, Choice.of(names, source), source.name)


class SeparatedWriter(TableWriter):
    def __init__(self, write: Write, style: Style, separator: str) -> None:
        super().__init__(write, style)
        self._separator = separator

    def start(self, names: list[str], first_rows: bytes) -> None:
        header = self._separator.join(cells.written(name, self._separator) for name in names)
        self.write(f"{header}\n".encode(errors="backslashreplace"))

    def put_rows(self, rows: bytes) -> None:
        self.write(rows)

    def render_rows(self, table: NamedColumns) -> bytes:
        row: list[Spans | str] = []
        for place, (name, column) in enumerate(table.items(), 1):
            row += self._cells(name, column, self._separator if place < len(table) else "\n")
        return valid_utf8(joined(*row).data, "csv")

    def _cells(self, name: str, column: Column | Array, ending: str) -> list[Spans | str]:
        if isinstance(column, np.ndarray):
            if column.dtype == np.int64 and column.min(initial=0) >= 0:
                return [decimals(np.ascontiguousarray(column)), ending]
            if name == "confidence" and column.dtype.kind == "f":
                return [confidences(column, after=ending)]
            column = Column.of(Spans.of(list(map(field_text, column.tolist()))))
        values, ids = column
        risky = starting_with(values, f" '{cells.FORMULA_SIGNS}")
        risky = np.union1d(risky, holding(values, f'"\r\n{self._separator}'))
        is_text = name in ("word", "file", *ANALYSES)  # a kept -5 may well be a number
        values = rewritten(
            values, risky, partial(cells.written, separator=self._separator, is_text=is_text)
        )
        return [framed(Column(values, ids), after=ending)]


def _format(name: str, suffixes: tuple[str, ...], own: str, others: str) -> Format:
    return Format(
        name,
        suffixes,
        partial(recognise, separators=own, suffixes=suffixes),
        partial(read, separators=own + others),
        partial(SeparatedWriter, separator=own[0]),
        default_columns=ANALYSES,
        has_columns=True,
        has_fields=True,
    )


TSV = _format("tsv", (".tsv", ".tab"), "\t", ",;|")
CSV = _format("csv", (".csv",), ",;", "\t|")
