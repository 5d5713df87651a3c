"""A column's cells as numbers or as names. Each distinct spelling is read once."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from postagger.hmm.emissions.base import LARGEST_VALUE
from postagger.kernels.arrays import Array, Floats, Indices, objects
from postagger.series.tables import GivenTable
from postagger.text.typography import normalise

# "None" and "-" can be a category's name, so they are missing only among numbers.
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "<na>"})
_MISSING_NUMBER = MISSING | {"none", "-", "--", ".", "?"}
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '](?=\d{3}(?!\d))")
_EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1.234 may be a thousand and more
_WITH_MARK = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?"
    )
    for mark, other in (".,", ",.")
}


def distinct(column: pd.Series) -> tuple[Indices, list[str]]:
    """Each row's place in a list of trimmed spellings. An empty cell is ""."""
    codes, cells = pd.factorize(column)
    return codes, [*map(str.strip, map(str, cells.tolist())), ""]


def names(column: pd.Series) -> Array:
    """Labels or categories as strings, with "" where missing.

    3, 3.0 and 3,0 are one name. So are Good and good, spelt the commoner way.
    """
    codes, cells = distinct(column)
    spellings, counts = list(map(name_of, cells)), np.bincount(codes + 1, minlength=len(cells))
    rarest_first = sorted(zip(np.roll(counts, -1).tolist(), spellings, strict=True))
    usual = {key_of(name): name for _, name in rarest_first}
    return objects([usual[key_of(name)] for name in spellings])[codes]


def key_of(name: str) -> str:
    """What two spellings of a name share. In short codes, such as Aa and AA, case counts."""
    return name.casefold().removesuffix(".") if len(name) > 2 else name


def name_of(cell: str) -> str:
    cell = _plain_text(cell).strip()
    if number := re.fullmatch(r"(-?\d+)[.,](?:0{1,2}|(\d+))", cell):
        whole, fraction = number[1], (number[2] or "").rstrip("0")
        return f"{whole}.{fraction}" if fraction else whole
    return "" if cell.casefold() in MISSING else cell


def _plain_text(text: str) -> str:
    """With ordinary letters and digits for the full-width ones of East Asian keyboards."""
    return text if text.isascii() else normalise(text).translate(_NARROW)


def numbers(table: GivenTable, columns: Sequence[pd.Series], decimal: str | None) -> Floats:
    """(rows, columns), with NaN where missing. One column may show the decimal mark for all."""
    spelt = {
        place: _Numerals(column)
        for place, column in enumerate(columns)
        if column.dtype.kind not in "biuf"
    }
    shown = {each.mark for each in spelt.values()} - {None}
    common = shown.pop() if len(shown) == 1 else None
    values = np.empty((len(table.frame), len(columns)))
    for place, column in enumerate(columns):
        if place in spelt:
            values[:, place] = spelt[place].values(table, decimal or spelt[place].mark or common)
        else:
            values[:, place] = column.to_numpy(float, na_value=np.nan)
        table.refuse(
            abs(values[:, place]) > LARGEST_VALUE, column, "is too large. Correct or empty it."
        )
    return values


class _Numerals:
    def __init__(self, column: pd.Series) -> None:
        self._column = column
        self._codes, cells = distinct(column)
        joined = _plain_text("\0".join(cells)).lower()
        if " " in joined or "'" in joined:
            joined = _SPACED_THOUSANDS.sub("", joined)
        self._has_commas = "," in joined
        self._cells = ["" if cell in _MISSING_NUMBER else cell for cell in joined.split("\0")]
        # The decimal mark, as the first cell that can be read in only one way has it.
        readings = (
            [mark for mark in ".," if _WITH_MARK[mark].fullmatch(cell)] for cell in self._cells
        )
        self.mark = next((marks[0] for marks in readings if len(marks) == 1), None)

    def values(self, table: GivenTable, mark: str | None) -> Floats:
        cells = self._cells
        if mark is None:
            doubtful = [
                bool(_EITHER_MARK.fullmatch(cell)) and ("," in cell or table.separator == ";")
                for cell in cells
            ]
            fault = "may have a decimal or a thousands mark. Use --decimal . or --decimal ,"
            table.refuse(np.array(doubtful)[self._codes], self._column, fault)
        plain = cells
        if mark == "," or self._has_commas:
            plain = [_plain(cell, mark or ".") for cell in cells]
        values = pd.to_numeric(pd.Series(plain, dtype=object), errors="coerce").to_numpy(float)
        unread = np.isnan(values) & (objects(cells) != "")
        table.refuse(
            unread[self._codes],
            self._column,
            "is not a number. Correct it, or leave the cell empty.",
        )
        by_row: Floats = values[self._codes]
        return by_row


def _plain(cell: str, usual_mark: str) -> str:
    """With a decimal point and no thousands marks. A cell typed the other way is still clear."""
    for mark in (usual_mark, *".,"):
        if _WITH_MARK[mark].fullmatch(cell):
            return cell.replace("," if mark == "." else ".", "").replace(",", ".")
    return ""
