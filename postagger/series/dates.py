"""A column of dates or day numbers as whole days. The order of day and month is never guessed."""

import re
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from postagger.kernels.arrays import Array, Floats, Indices
from postagger.series import cells
from postagger.series.tables import Table
from postagger.text.typography import normalise

# The date counts as written, whatever the time of day and zone after it.
_TIME_OF_DAY = re.compile(r"(?:T|,? +(?:at )?)\d{1,2}:\d\d.*")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* +", re.IGNORECASE)
_THREE_NUMBERS = re.compile(r"(\d{4}|\d\d?)[-/. 年]{1,2}(\d\d?)[-/. 月]{1,2}(\d{4}|\d\d?)[.日]?")
_COMPACT = re.compile(r"((?:19|20)\d\d)([01]\d)([0-3]\d)(?:\.0)?")
_WITH_MONTH_NAME = re.compile(r"(?=.*[A-Za-z]{3})\D*\d+\D+\d+\D*")
_ORDERS = ("dmy", "mdy", "ymd")


class Days(NamedTuple):
    numbers: Indices  # (rows,) for dates, days since 1970
    are_dates: bool


def days(table: Table, column: "pd.Series", order: str | None, decimal: str | None) -> Days:
    codes, spellings = cells.distinct(column)
    spellings = [_WEEKDAY.sub("", _TIME_OF_DAY.sub("", normalise(cell))) for cell in spellings]
    missing = np.array([cell.casefold() in cells.MISSING for cell in spellings])
    table.refuse(missing[codes], column, "gives no time. Fill it in, or delete the row.")
    present = [cell for cell, lacking in zip(spellings, missing, strict=True) if not lacking]
    numeric = sum(bool(re.fullmatch(r"[+-]?\d+(?:[.,]\d+)?", cell)) for cell in present)
    if 2 * numeric > len(present) and not _COMPACT.fullmatch(present[0]):
        values = cells.numbers(table, [column], decimal)[:, 0]
        table.refuse(
            ~(values == values.round()) | (abs(values) > 1e15), column, "is not a whole day."
        )
        return Days(values.astype(np.int64), are_dates=False)

    readings = {each: _read(spellings, each) for each in ([order] if order else _ORDERS)}
    readings = {each: found[codes] for each, found in readings.items()}
    whole = {each: found for each, found in readings.items() if not np.isnan(found).any()}
    if not whole:
        nearest = min(readings.values(), key=lambda found: int(np.isnan(found).sum()))
        fault = "is not a date, or not in the order of the others. Write it like 2024-03-17."
        table.refuse(np.isnan(nearest), column, fault)
    # 17/03/20 could be in 2017. That is rare, so it counts only if it packs the dates closer.
    if (
        len(whole) > 1
        and "ymd" in whole
        and np.ptp(whole["ymd"]) >= min(np.ptp(whole[each]) for each in whole if each != "ymd")
    ):
        del whole["ymd"]
    first, *others = whole.values()
    for other in others:
        options = " or ".join(f"--date-order {each}" for each in whole)
        table.refuse(
            first != other,
            column,
            f"does not show which number is the day and which the month. Use {options}.",
        )
    return Days(first.astype(np.int64), are_dates=True)


def as_dates(numbers: Array) -> Array:
    return numbers.astype("datetime64[D]")


def _read(spellings: list[str], order: str) -> Floats:
    """Days since 1970, or NaN, where dates that begin with no full year are in this order."""
    standard = pd.Series([_standard(cell, order) for cell in spellings], dtype=object)
    dates = pd.to_datetime(standard, format="%Y-%m-%d", errors="coerce")
    named = [bool(_WITH_MONTH_NAME.fullmatch(cell)) for cell in spellings]
    if any(named):
        with warnings.catch_warnings(action="ignore"):  # of words that might be time zones
            worded = pd.Series(spellings, dtype=object)[named]
            dates = dates.combine_first(
                pd.to_datetime(worded, format="mixed", errors="coerce", utc=True).dt.tz_localize(
                    None
                )
            )
    return np.where(dates.isna(), np.nan, as_dates(dates.to_numpy()).astype(np.int64))


def _standard(cell: str, order: str) -> str | None:
    found = _THREE_NUMBERS.fullmatch(cell) or _COMPACT.fullmatch(cell)
    if not found:
        return None
    parts = dict(zip("ymd" if len(found[1]) == 4 else order, found.groups(), strict=True))
    if len(parts["y"]) == 2:  # as POSIX reads them
        parts["y"] = ("20" if parts["y"] < "69" else "19") + parts["y"]
    return "{y}-{m}-{d}".format(**parts) if len(parts["y"]) == 4 else None
