"""A user's table, from a DataFrame or a file, and messages that point into it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.formats.cells import unprotected
from postagger.formats.delimited import Sheet, find_column
from postagger.formats.paths import is_gzip
from postagger.formats.source import Reading, Source
from postagger.kernels.arrays import Array, objects

TableSource = pd.DataFrame | PathLike
_CELLS_SHARED = 1 << 14
_MOST_CELLS_A_BYTE = 10  # short rows are padded, so a small file could fill the memory
_GZIP_RATIO = 100


@dataclass(frozen=True)
class GivenTable:
    """A file's cells are all text, and its index is the numbers of the lines where rows start."""

    frame: pd.DataFrame
    name: str = "table"
    separator: str = ","

    @classmethod
    def of(cls, source: TableSource, wanted: Sequence[str], encoding: str) -> GivenTable:
        """`wanted` names columns, which helps to tell the header from a title above it."""
        table = cls(source) if isinstance(source, pd.DataFrame) else _read(source, wanted, encoding)
        if table.frame.empty:
            raise InputError(f"{table.name}: there are no rows of data.")
        return table

    def column(self, name: str) -> pd.Series:
        """The column of this name, in any letter case and spacing."""
        return self.frame.iloc[:, find_column(list(self.frame.columns), name, self.name)]

    def row_name(self, row: int) -> str:
        return f"row {self.frame.index[row]}"

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.name}, {self.row_name(row)}: {message}")

    def refuse(self, wrong: Array, column: pd.Series, fault: str) -> None:
        """Name the first cell of the column that is wrong, if any is."""
        if wrong.any():
            row = int(wrong.argmax())
            cell = str(column.iloc[row]).strip()[:60]
            raise self.error(row, f"{cell!r} in column {str(column.name).strip()!r} {fault}")


def _read(path: PathLike, wanted: Sequence[str], encoding: str) -> GivenTable:
    sizes: list[int] = []
    source = Source(os.fspath(path), Reading(encoding=encoding), sizes.append)
    names, separator, rows = Sheet.of(source, wanted)
    most_a_byte = _MOST_CELLS_A_BYTE * (_GZIP_RATIO if is_gzip(source.path) else 1)
    lines, cells = list[int](), list[str]()
    shared = lru_cache(_CELLS_SHARED)(unprotected)  # so cells that are alike share one string
    for line, row in rows:
        if any(map(str.strip, row)):
            lines.append(line)
            cells += map(shared, row)
        if not len(lines) % 256 and len(cells) > most_a_byte * max(sum(sizes), 1 << 20):
            raise InputError(
                f"{source.name}: the header has {len(names):,} cells, and most rows have far "
                "fewer. Check the separators."
            )
    if lines and not wanted and not any(map(str.isalpha, "".join(names))):
        raise InputError(f"{source.name}: there is no header. Put the names in the first row.")
    grid = objects(cells).reshape(len(lines), len(names))
    frame = pd.DataFrame(grid, np.array(lines), dtype=object)
    kept = [place for place, name in enumerate(names) if name or any(frame[place])]
    frame = frame[kept].set_axis([unprotected(names[place]) for place in kept], axis=1)
    table = GivenTable(frame, source.name, separator)
    if len(kept) > 1 and not names[kept[-1]]:  # the header only ends in a separator
        last = frame.iloc[:, -1]
        table.refuse(last.to_numpy() != "", last, "is beyond the header. Name every column.")
    return table
