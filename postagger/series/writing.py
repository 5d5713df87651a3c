"""Tables as CSV in which text stays text."""

import re
from collections.abc import Iterator, Sequence

import pandas as pd

from postagger.basics.files import PathLike, atomic_write
from postagger.kernels.arrays import Array, objects
from postagger.series.tables import plain_name

_ROWS_AT_ONCE = 10_000
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"\s*[+-][.,]?\d[\d.,]*(?:[eE][+-]?\d+)?\s*")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def write_table(
    frame: pd.DataFrame, path: PathLike, text_columns: Sequence[str] = (), digits: int | None = None
) -> None:
    """Write CSV, to standard output for "-". Text that a spreadsheet would run gets a ' before it.

    A signed number is left a number, except in `text_columns`. Floats keep all their significant
    digits unless `digits` says how many, which is much faster.
    """
    with atomic_write(path) as file:
        for lines in _lines(frame, set(map(plain_name, text_columns)), digits):
            file.write(lines.encode(errors="backslashreplace"))
        file.flush()


def _lines(frame: pd.DataFrame, text_columns: set[str], digits: int | None) -> Iterator[str]:
    """Each distinct cell is spelt once: `to_csv` takes three times as long over a decoded table."""
    columns: list[Array] = []
    formats, empty = [], '""' if frame.shape[1] == 1 else ""  # a blank line would be no row
    for name, column in frame.items():
        if digits and column.dtype.kind == "f" and not column.hasnans:
            columns.append(column.to_numpy())
            formats.append(f"%.{digits}g")
        else:
            codes, cells = pd.factorize(column)
            is_text = plain_name(name) in text_columns
            spelt = cells.astype(str).tolist()
            if column.dtype.kind not in "biufM":
                spelt = [_cell(cell, is_text) for cell in spelt]
            columns.append(objects([*spelt, empty])[codes])
            formats.append("%s")
    line = ",".join(formats) + "\r\n"
    yield ",".join(_cell(str(name), is_text=True) for name in frame.columns) + "\r\n"
    for first in range(0, len(frame), _ROWS_AT_ONCE):
        parts = (column[first : first + _ROWS_AT_ONCE].tolist() for column in columns)
        yield "".join(map(line.__mod__, zip(*parts, strict=True)))


def _cell(text: str, is_text: bool) -> str:
    if _FORMULA.match(text) and (is_text or not _SIGNED_NUMBER.fullmatch(text)):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
