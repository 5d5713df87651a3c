"""Tables as CSV or TSV in which text stays text."""

from collections.abc import Iterator, Sequence

import pandas as pd

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.formats.cells import written
from postagger.formats.delimited import plain_name
from postagger.formats.output import open_output
from postagger.formats.paths import suffix_of
from postagger.kernels.arrays import Array, objects

_ROWS_AT_ONCE = 10_000
_OTHER_TABLES = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl")


def write_table(
    frame: pd.DataFrame, path: PathLike, text_columns: Sequence[str] = (), digits: int | None = None
) -> None:
    """Write CSV, or TSV for .tsv; "-" is standard output. A ' keeps text from being a formula.

    A signed number is left a number, except in `text_columns`. Floats keep all their significant
    digits unless `digits` says how many, which is much faster.
    """
    if (suffix := suffix_of(path)) in _OTHER_TABLES:
        raise InputError(f"{path}: this table cannot be written as {suffix}. Use .csv or .tsv.")
    separator = "\t" if suffix == ".tsv" else ","
    with open_output(path) as write:
        for lines in _lines(frame, separator, set(map(plain_name, text_columns)), digits):
            write(lines.encode(errors="backslashreplace"))


def _lines(
    frame: pd.DataFrame, separator: str, text_columns: set[str], digits: int | None
) -> Iterator[str]:
    """Each distinct cell is spelt once: `to_csv` takes three times as long over a decoded table."""
    columns: list[Array] = []
    formats = []
    for name, column in frame.items():
        if digits and column.dtype.kind == "f" and not column.hasnans:
            columns.append(column.to_numpy())
            formats.append(f"%.{digits}g")
            continue
        codes, cells = pd.factorize(column)
        spelt, is_text = [*cells.astype(str).tolist(), ""], plain_name(name) in text_columns
        if column.dtype.kind not in "biufM":
            spelt = [written(cell, separator, is_text=is_text) for cell in spelt]
        if frame.shape[1] == 1:  # a blank line would be no row
            spelt = [cell if cell.strip() else f'"{cell}"' for cell in spelt]
        columns.append(objects(spelt)[codes])
        formats.append("%s")
    line = separator.join(formats) + "\r\n"
    yield separator.join(written(str(name), separator) for name in frame.columns) + "\r\n"
    for first in range(0, len(frame), _ROWS_AT_ONCE):
        parts = (column[first : first + _ROWS_AT_ONCE].tolist() for column in columns)
        yield "".join(map(line.__mod__, zip(*parts, strict=True)))
