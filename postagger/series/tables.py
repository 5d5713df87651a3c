"""Tables in and out: finding the header of a saved file, its columns by name, and writing CSV."""

import csv
import difflib
import io
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike, atomic_write
from postagger.basics.typography import normalise
from postagger.corpus.source import STANDARD_STREAM, read_utf8, shown_name

Source = pd.DataFrame | PathLike
MOST_COLUMNS = 10_000
_SEPARATORS = ",;\t|"
_ROWS_SEARCHED = 60  # for the header
_FORMULA = r"\s*[=+\-@]|[\t\r]"
_SIGNED_NUMBER = r"\s*[+-][.,]?\d[\d.,]*(?:[eE][+-]?\d+)?\s*"


@dataclass(frozen=True)
class Table:
    """A user's rows. A file's cells are all text, and its index is the row numbers."""

    frame: pd.DataFrame
    name: str = "table"
    separator: str = ","

    @classmethod
    def of(cls, source: Source, wanted: Sequence[str], encoding: str) -> "Table":
        """`wanted` names columns, which helps to tell the header from a title above it."""
        table = (
            cls(source)
            if isinstance(source, pd.DataFrame)
            else _read(os.fspath(source), wanted, encoding)
        )
        if table.frame.empty:
            raise InputError(f"{table.name}: there are no rows of data.")
        return table

    def has(self, name: str) -> bool:
        return bool(self._places(name))

    def column(self, name: str) -> "pd.Series":
        """The column of this name, in any letter case and spacing."""
        places = self._places(name)
        if len(places) > 1:
            raise InputError(f"{self.name}: {len(places)} columns are called {name!r}. Rename one.")
        if not places:
            names = {plain_name(column): str(column).strip() for column in self.frame.columns}
            nearest = difflib.get_close_matches(plain_name(name), names, 1, cutoff=0.5)
            shown = ", ".join(repr(each[:40]) for each in islice(names.values(), 20))
            hint = f"Did you mean {names[nearest[0]]!r}?" if nearest else f"It has {shown}."
            raise InputError(f"{self.name}: there is no column {name!r}. {hint}")
        return self.frame.iloc[:, places[0]]

    def row_name(self, row: int) -> str:
        return f"row {self.frame.index[row]}"

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.name}, {self.row_name(row)}: {message}")

    def refuse(self, wrong: "np.ndarray", column: "pd.Series", fault: str) -> None:
        """Name the first cell of the column that is wrong, if any is."""
        if wrong.any():
            row = int(wrong.argmax())
            cell = str(column.iloc[row]).strip()[:60]
            raise self.error(row, f"{cell!r} in column {str(column.name).strip()!r} {fault}")

    def _places(self, name: str) -> list[int]:
        names = [str(column) for column in self.frame.columns]
        exact = [place for place, each in enumerate(names) if each == name]
        return exact or [
            place for place, each in enumerate(names) if plain_name(each) == plain_name(name)
        ]


def plain_name(name: object) -> str:
    return re.sub(r"[\s_]+", " ", normalise(str(name))).strip().strip('"').casefold()


def _read(path: str, wanted: Sequence[str], encoding: str) -> Table:
    name, data = shown_name(path), b"".join(read_utf8(path, encoding))
    try:
        _, header, width, separator = max(
            (_layout(data, separator, wanted) for separator in _SEPARATORS),
            key=lambda each: each[0],
        )
        if width > MOST_COLUMNS:
            raise InputError(f"{name}: {width:,} columns, but the limit is {MOST_COLUMNS:,}.")
        cells = pd.read_csv(
            io.BytesIO(data),
            sep=separator,
            names=range(width + 1),  # one to spare, for a separator at the end of some row
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (csv.Error, UnicodeError, pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise InputError(
            f"{name}: not a table: {cause}. Check its quotes and separators."
        ) from None
    cells.index = pd.RangeIndex(1, len(cells) + 1)
    if len(cells) <= header + 1:
        return Table(pd.DataFrame(), name)
    names, rows = cells.iloc[header].str.strip(), cells.iloc[header + 1 :]
    if not wanted and not any(map(str.isalpha, "".join(names))):
        raise InputError(f"{name}: there is no header. Put the columns' names in the first row.")
    blank = rows
    for column in rows:
        blank = blank[blank[column].str.strip() == ""]
    repeated = rows[rows[0] == cells.iat[header, 0]]  # as where files were joined end to end
    repeated = repeated[(repeated == cells.iloc[header]).all(axis=1)]
    rows = rows.drop(blank.index.union(repeated.index))

    named = np.flatnonzero(names != "")
    for column in np.flatnonzero(names == ""):
        filled = rows[column].to_numpy() != ""
        if not filled.any():
            del rows[column]
        elif column > named.max(initial=-1):
            raise InputError(
                f"{name}, row {rows.index[filled.argmax()]}: more cells than the header has. "
                f"Name every column, and put quotes around a cell that holds {separator!r}."
            )
    return Table(rows.set_axis(names[rows.columns].tolist(), axis="columns"), name, separator)


def _layout(
    data: bytes, separator: str, wanted: Sequence[str]
) -> tuple[tuple[int, ...], int, int, str]:
    """How well this separator fits, the header's place, the greatest width, and the separator."""
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    rows = list(
        islice(csv.reader(text, delimiter=separator, skipinitialspace=True), _ROWS_SEARCHED)
    ) or [[]]
    names = set(map(plain_name, wanted))
    matches = [len(names.intersection(map(plain_name, row))) for row in rows]
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    # A title fills few cells, even where a spreadsheet has padded it with separators.
    likely = [
        3 * count > 2 * max(filled) and any(map(str.isalpha, "".join(row)))
        for row, count in zip(rows, filled, strict=True)
    ]
    header = max(range(len(rows)), key=lambda row: (matches[row], likely[row], filled[row] > 0))
    below = [count for count in filled[header + 1 :] if count]
    tidy = 2 * sum(count <= len(rows[header]) for count in below) > len(below)
    return (matches[header], tidy, filled[header]), header, max(map(len, rows)), separator


def write_table(frame: pd.DataFrame, path: PathLike, text_columns: Sequence[str] = ()) -> None:
    """Write CSV, to standard output for "-". Text that a spreadsheet would run gets a ' before it.

    A signed number is left a number, except in `text_columns`.
    """
    texts = set(map(plain_name, text_columns))
    safe = pd.DataFrame(
        {
            place: _inert(frame.iloc[:, place], plain_name(name) in texts)
            for place, name in enumerate(frame.columns)
        }
    )
    header = _inert(pd.Series(frame.columns.astype(str)), is_text=True).tolist()
    # CRLF is the standard's line end, and makes the writer quote a lone CR inside a cell.
    data = safe.to_csv(index=False, header=header, lineterminator="\r\n").encode()
    if path == STANDARD_STREAM:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        with atomic_write(path) as file:
            file.write(data)


def _inert(column: "pd.Series", is_text: bool) -> "pd.Series":
    if column.dtype.kind in "biufM":
        return column
    risky = filter(re.compile(_FORMULA).match, map(str, column.unique()))
    quoted = {
        cell: f"'{cell}" for cell in risky if is_text or not re.fullmatch(_SIGNED_NUMBER, cell)
    }
    return column.astype(object).map(lambda cell: quoted.get(str(cell), cell)) if quoted else column
