"""Parquet, through pyarrow."""

from collections.abc import Iterator
from functools import partial
from io import RawIOBase
from itertools import chain
from typing import Any

import numpy as np

from postagger.basics.errors import InputError, needs_extra
from postagger.formats import pieces
from postagger.formats.format import Evidence, Format, Parse, Style, Write
from postagger.formats.render import field_text, joined
from postagger.formats.source import Source
from postagger.formats.tables.documents import Choice, as_prose, documents, is_corpus, read_words
from postagger.formats.tables.writer import TableWriter
from postagger.kernels.arrays import Array
from postagger.kernels.column import Column
from postagger.text.frames import NamedColumns
from postagger.text.text import Text
from postagger.text.tokens import ANALYSES

_ROWS_AT_ONCE = 512
_ROWS_A_GROUP = 1 << 17
_COUNTERS = ("document", "sentence", "start", "end")  # which differences compress best


def _arrow() -> tuple[Any, Any]:
    with needs_extra("tables"):
        import pyarrow
        import pyarrow.parquet
    return pyarrow, pyarrow.parquet


def recognise(source: Source) -> Evidence:
    is_parquet = source.head.startswith(b"PAR1\x15") or source.suffix == ".parquet"
    return Evidence.EVIDENT if is_parquet else Evidence.NONE


def read(source: Source) -> Iterator[Parse]:
    arrow, parquet = _arrow()
    with source.seekable() as stored:
        try:
            file = parquet.ParquetFile(stored, buffer_size=1 << 20, pre_buffer=False)
            names = file.schema_arrow.names
            if is_corpus(names, source):
                batches = file.iter_batches(use_threads=False)
                rows = (
                    zip(*(x.to_pylist() for x in batch.columns), strict=True) for batch in batches
                )
                yield from read_words(names, enumerate(chain.from_iterable(rows), 1), source)
                return
            choice = Choice.of(names, source)
            chosen = sorted({names[place] for place in (choice.text, *choice.kept.values())})
            held, size, first_row, told = [], 0, 1, 0
            for batch in file.iter_batches(_ROWS_AT_ONCE, columns=chosen, use_threads=False):
                held.append(batch)
                size += batch.nbytes
                if size >= pieces.READ_SIZE:
                    table = arrow.Table.from_batches(held)
                    yield partial(_parse, table, names, choice, source.name, first_row)
                    held, size, first_row = [], 0, first_row + len(table)
                    source.advance(max(stored.tell() - told, 0))
                    told = max(told, stored.tell())
        except (arrow.ArrowException, OSError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise InputError(f"{source.name}: not a whole Parquet file: {cause}.") from None
    table = arrow.Table.from_batches(held) if held else file.schema_arrow.empty_table()
    yield partial(_parse, table, names, choice, source.name, first_row)


def _parse(table: Any, names: list[str], choice: Choice, file: str, first_row: int) -> Text:
    cells = enumerate(table[names[choice.text]].to_pylist(), first_row)
    prose = [
        cell
        if type(cell) is str and len(cell) < pieces.LONGEST_PIECE
        else as_prose(cell, f"{file}, row {row}")
        for row, cell in cells
    ]
    kept = {name: table[names[place]] for name, place in choice.kept.items()}
    text = documents(prose, {name: cells.to_pylist() for name, cells in kept.items()})
    return text.replace(kept=_ArrowTypes({name: cells.type for name, cells in kept.items()}))


class _ArrowTypes(dict[str, Any]):
    """Of the kept columns, so that they are written as they were read."""


class _Sink(RawIOBase):
    def __init__(self, write: Write) -> None:
        self.forward = write

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.forward(data)
        return len(data)


class ParquetWriter(TableWriter):
    def __init__(self, write: Write, style: Style) -> None:
        super().__init__(write, style)
        self._arrow, self._parquet = _arrow()
        self._sink, self._held = _Sink(write), list[Any]()
        self._file: Any = None

    def render(self, text: Text) -> Any:
        names, columns = super().render(text)
        for name, kind in text.kept.items() if isinstance(text.kept, _ArrowTypes) else ():
            if not self._arrow.types.is_dictionary(columns[name].type):
                columns[name] = columns[name].cast(kind)
        return names, columns

    def render_rows(self, table: NamedColumns) -> dict[str, Any]:
        return {name: self._array(column) for name, column in table.items()}

    def _array(self, column: Column | Array) -> Any:
        arrow = self._arrow
        if isinstance(column, np.ndarray):
            if column.dtype.kind in "if":
                return self._numbers(column)
            try:
                return arrow.array(column)
            except arrow.ArrowException, OverflowError:  # cells of several types
                return arrow.array([x if x is None else field_text(x) for x in column.tolist()])
        distinct = Column.of(column.values)  # Parquet's dictionaries must list a value once
        data, starts, ends = joined(distinct.values)
        buffers = arrow.py_buffer(np.append(0, ends).astype(np.int32)), arrow.py_buffer(data)
        values = arrow.StringArray.from_buffers(len(starts), *buffers)
        try:
            values.validate(full=True)
        except arrow.ArrowInvalid:
            raise InputError("Parquet cannot hold a lone surrogate. Use --to jsonl.") from None
        ids = self._numbers(distinct.ids.take(column.ids))
        return arrow.DictionaryArray.from_arrays(ids, values, safe=False)

    def _numbers(self, numbers: Array) -> Any:
        """`pyarrow.array` would import pandas, which takes longer than tagging a long file."""
        kind, data = self._arrow.from_numpy_dtype(numbers.dtype), np.ascontiguousarray(numbers)
        return self._arrow.Array.from_buffers(kind, len(data), [None, self._arrow.py_buffer(data)])

    def start(self, names: list[str], first_rows: Any) -> None:
        """The types are settled later, by the first group of rows."""

    def put_rows(self, rows: dict[str, Any]) -> None:
        self._held.append(self._arrow.table(rows))
        if sum(map(len, self._held)) >= _ROWS_A_GROUP:
            self._write_group()

    def finish(self) -> None:
        self._write_group()
        if self._file is not None:
            self._file.close()

    def close(self) -> None:
        self._sink.forward = len  # after a failure, no ending may make the output look whole
        if self._file is not None:
            self._file.close()

    def _write_group(self) -> None:
        held, self._held = self._held, []
        if not held:
            return
        if self._file is None:
            schema = self._arrow.schema(
                [(name, self._type(held, name)) for name in self.names or ()]
            )
            counters = [
                x
                for x in _COUNTERS
                if x in schema.names and schema.field(x).type == self._arrow.int64()
            ]
            self._file = self._parquet.ParquetWriter(
                self._sink,
                schema,
                store_schema=False,  # or pandas would read the text as categories
                use_dictionary=[name for name in schema.names if name not in counters],
                column_encoding=dict.fromkeys(counters, "DELTA_BINARY_PACKED"),
                write_statistics=False,
            )
        group = self._arrow.concat_tables(map(self._conformed, held)).unify_dictionaries()
        self._file.write_table(group)

    def _type(self, tables: list[Any], name: str) -> Any:
        """The type that holds a column of all the tables; failing any other, text."""
        arrow = self._arrow
        schemas = [table.select([name]).schema for table in tables if len(table)]
        try:
            kind = arrow.unify_schemas(
                schemas or [tables[0].select([name]).schema], promote_options="permissive"
            )[0].type
        except arrow.ArrowException:
            kind = arrow.null()
        is_text = kind in (arrow.null(), arrow.string())
        return arrow.dictionary(arrow.int32(), arrow.string()) if is_text else kind

    def _conformed(self, table: Any) -> Any:
        arrow, columns = self._arrow, []
        for field, column in zip(self._file.schema, table.columns, strict=True):
            was_text = arrow.types.is_dictionary(column.type) or column.type == arrow.string()
            try:
                if column.type != field.type and arrow.types.is_dictionary(field.type):
                    column = column.cast(arrow.string()).dictionary_encode()
                elif column.type != field.type and was_text and len(column):
                    raise arrow.ArrowInvalid  # a cast would turn 007 into 7
                columns.append(column if column.type == field.type else column.cast(field.type))
            except arrow.ArrowException:
                raise InputError(
                    f"The column {field.name!r} starts as {field.type} and goes on as "
                    f"{'text' if was_text else column.type}, which Parquet cannot hold. "
                    "Write CSV or JSON lines."
                ) from None
        return arrow.table(columns, schema=self._file.schema)


PARQUET = Format(
    "parquet",
    (".parquet", ".pq"),
    recognise,
    read,
    ParquetWriter,
    default_columns=ANALYSES,
    has_columns=True,
    has_fields=True,
    is_binary=True,
)
