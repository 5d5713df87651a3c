"""Tables in and out: finding the header of a saved file, its columns by name, and writing CSV."""

import csv
import difflib
import io
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.formats.paths import shown_name
from postagger.formats.source import read_utf8
from postagger.text.typography import normalise

TableSource = pd.DataFrame | PathLike
MOST_COLUMNS = 10_000
_SEPARATORS = ",;\t|"
_ROWS_SEARCHED = 60  # for the header
_MOST_CELLS_A_BYTE = 10  # short rows are padded, so a small file could fill the memory


@dataclass(frozen=True)
class Sheet:
    """A user's rows. A file's cells are all text, and its index is the row numbers."""

    frame: pd.DataFrame
    name: str = "table"
    separator: str = ","

    @classmethod
    def of(cls, source: TableSource, wanted: Sequence[str], encoding: str) -> "Sheet":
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


def _read(path: str, wanted: Sequence[str], encoding: str) -> Sheet:
    name, data = shown_name(path), b"".join(read_utf8(path, encoding))
    try:
        layout = max((_layout(data, each, wanted) for each in _SEPARATORS), key=lambda one: one.fit)
        cells = _cells(data, layout, name)
    except (UnicodeError, pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise InputError(
            f"{name}: not a table: {cause}. Check its quotes and separators."
        ) from None
    if len(cells) <= layout.header + 1:
        return Sheet(pd.DataFrame(), name)
    header = cells.iloc[layout.header]
    names, rows = header.str.strip(), _rows_of_data(cells.iloc[layout.header + 1 :], header)
    if not wanted and not any(map(str.isalpha, "".join(names))):
        raise InputError(f"{name}: there is no header. Put the columns' names in the first row.")

    kept = (names != "").to_numpy(copy=True)
    last_named = np.flatnonzero(kept).max(initial=-1)
    for column in np.flatnonzero(~kept):
        filled = rows[column].to_numpy() != ""
        kept[column] = filled.any()
        if kept[column] and column > last_named:
            raise InputError(
                f"{name}, row {rows.index[filled.argmax()]}: more cells than the header has. "
                f"Name every column, and put quotes around a cell that holds {layout.separator!r}."
            )
    return Sheet(rows.loc[:, kept].set_axis(names[kept].tolist(), axis=1), name, layout.separator)


class _Layout(NamedTuple):
    separator: str
    fit: tuple[int, ...]  # the greater, the likelier this separator
    header: int  # its row
    width: int  # of the widest row


def _cells(data: bytes, layout: _Layout, name: str) -> pd.DataFrame:
    """Every row as text, numbered from 1."""
    if layout.width > MOST_COLUMNS:
        raise InputError(f"{name}: there are more columns than the limit of {MOST_COLUMNS:,}.")
    lines = max(data.count(b"\n"), data.count(b"\r"))
    if lines * layout.width > _MOST_CELLS_A_BYTE * max(len(data), 1 << 20):
        raise InputError(
            f"{name}: one row has {layout.width:,} cells, and most have far fewer. "
            "Check the separators."
        )
    cells = pd.read_csv(
        io.BytesIO(data),
        sep=layout.separator,
        names=range(layout.width + 1),  # one to spare, for a separator at the end of some row
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    return cells.set_axis(pd.RangeIndex(1, len(cells) + 1))


def _rows_of_data(rows: pd.DataFrame, header: "pd.Series") -> pd.DataFrame:
    """Less blank rows, and the header again, as where files were joined end to end."""
    blank = repeated = np.arange(len(rows))
    for (_, column), name in zip(rows.items(), header, strict=True):
        cells = column.to_numpy()
        blank = blank[~np.fromiter(map(str.strip, cells[blank]), bool, len(blank))]
        repeated = repeated[cells[repeated] == name]
    dropped = np.union1d(blank, repeated)
    return rows.drop(rows.index[dropped]) if len(dropped) else rows


def _layout(data: bytes, separator: str, wanted: Sequence[str]) -> _Layout:
    text, rows = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""), []
    with suppress(csv.Error):  # with the wrong separator a long row is one cell, and too long
        for row in csv.reader(text, delimiter=separator, skipinitialspace=True):
            rows.append(row[: MOST_COLUMNS + 1])
            if len(rows) == _ROWS_SEARCHED:
                break
    rows = rows or [[]]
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
    return _Layout(separator, (matches[header], tidy, filled[header]), header, max(map(len, rows)))
