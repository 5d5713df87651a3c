"""Named columns as a pandas DataFrame."""

from collections.abc import Mapping
from typing import Any

lazy from pandas import DataFrame

from postagger.basics.errors import needs_extra
from postagger.kernels.arrays import Array
from postagger.kernels.column import Column

# What is written as CSV, Parquet or Excel, or becomes a DataFrame. All have the same length.
NamedColumns = Mapping[str, Column | Array]


def as_frame(table: NamedColumns) -> DataFrame:
    with needs_extra("tables"):
        import pandas as pd

    def cells(column: Column | Array) -> Any:
        if isinstance(column, Column):  # not categories, whose counts would list absent values
            return pd.Series(column.names(), dtype=str).array.take(column.ids)
        return column

    return pd.DataFrame({name: cells(column) for name, column in table.items()}, copy=False)
