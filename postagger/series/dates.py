"""A column of dates, periods or numbers as times. The order of day and month is never guessed."""

import re
import warnings
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd

from postagger.kernels.arrays import Floats, Indices, objects
from postagger.series import cells
from postagger.series.options import Options
from postagger.series.steps import DAY, Step
from postagger.series.tables import GivenTable
from postagger.text.typography import normalise

_TIME_OF_DAY = re.compile(
    r"(?:T|,? +(?:at )?)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d))?[.,\d]* *"
    r"(?P<half>[ap](?=\.?m))?(?:\D*?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?.*",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* +", re.IGNORECASE)
_THREE_NUMBERS = re.compile(r"(\d{4}|\d\d?)[-/. 年]{1,2}(\d\d?)[-/. 月]{1,2}(\d{4}|\d\d?)[.日]?")
_COMPACT = re.compile(r"((?:19|20)\d\d)([01]\d)([0-3]\d)(?:\.0)?")
_WITH_MONTH_NAME = re.compile(r"(?=.*[A-Za-z]{3})\D*\d+\D+\d+\D*")
_ORDERS = ("dmy", "mdy", "ymd")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<month>0?[1-9]|1[012]|{'|'.join(_MONTHS)})(?:(?<=[a-z])[a-z]*\.?)?"
_PERIODS = [
    re.compile(form)
    for form in (
        rf"(?P<year>\d{{4}})[-/ m年]{_MONTH}月?",
        rf"{_MONTH}(?:[-/.]|,? )(?P<year>\d{{4}})",
        rf"{_MONTH}(?<=[a-z])-(?P<year>\d\d)",  # as spreadsheets show a month
        r"(?P<year>(?:19|20)\d\d)\.?(?P<month>0[1-9]|1[012])",
        r"(?P<year>\d{4})[-/ ]?q(?P<quarter>[1-4])",
        r"q(?P<quarter>[1-4])[-/ ]?(?P<year>\d{4})",
        r"(?P<year>\d{4})[- ]?w(?P<week>\d\d?)",
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)/[\d-]{10}",  # a week of pandas
    )
]
# With fewer, a second row on some day is a slip in a daily table.
_LEAST_REPEATED_DAYS, _LEAST_REPEATED_SHARE = 2, 0.2


def read_times(table: GivenTable, options: Options, subjects: Indices) -> tuple[Indices, bool]:
    """Each row's time, and whether those are dates, in seconds since 1970, or plain numbers.

    A date counts as written, whatever time and zone follow, unless the step is under a day.
    """
    column, step = table.column(str(options.time)), Step.parse(options.step or "month")
    codes, spellings = cells.distinct(column)
    spellings = list(map(normalise, spellings))
    missing = np.array([cell.casefold() in cells.MISSING for cell in spellings])
    table.refuse(missing[codes], column, "gives no time. Fill it in, or delete the row.")
    del spellings[-1]  # stands for an empty cell
    if step.unit not in ("", "day") and all(map(_first_day, spellings)):
        spellings = list(map(_first_day, spellings))
    numeric = sum(bool(re.fullmatch(r"[+-]?\d+(?:[.,]\d+)?", cell)) for cell in spellings)
    if 2 * numeric > len(spellings) and not _COMPACT.fullmatch(spellings[0]):
        values = cells.numbers(table, [column], options.decimal)[:, 0]
        wrong = ~(values == values.round()) | (abs(values) > 1e15)
        table.refuse(wrong, column, "is not a date or a whole number.")
        return values.astype(np.int64), False

    places, found = pd.factorize(objects([_TIME_OF_DAY.sub("", cell) for cell in spellings]))
    dates = [_WEEKDAY.sub("", cell) for cell in found]
    times = DAY * _days(table, column, dates, places[codes], options.date_order)
    if options.step:
        is_within_days = step.unit in ("hour", "minute", "second")
    else:
        repeated = pd.DataFrame({"subject": subjects, "day": times}).duplicated().sum()
        is_within_days = repeated >= max(_LEAST_REPEATED_DAYS, _LEAST_REPEATED_SHARE * len(times))
    if is_within_days:
        clocks, zones = np.array(list(map(_clock_and_zone, spellings)))[codes].T
        times += clocks - zones + zones[times.argmax()]  # all in the latest zone
    return times, True


def _first_day(cell: str) -> str:
    """Of a month, quarter or week, or "" if the cell names none."""
    for found in filter(None, (form.fullmatch(cell.lower()) for form in _PERIODS)):
        parts = found.groupdict()
        year, month = _full_year(parts["year"]), parts.get("month", "")
        if "quarter" in parts:
            month = 3 * int(parts["quarter"]) - 2
        elif month in _MONTHS:
            month = _MONTHS.index(month) + 1
        if month:
            return f"{year}-{month}-{parts.get('day', 1)}"
        with suppress(ValueError):  # the year has no such week
            return str(date.fromisocalendar(int(year), int(parts["week"]), 1))
    return ""


def _clock_and_zone(cell: str) -> tuple[int, int]:
    """Seconds since midnight, and seconds ahead of UTC."""
    if not (found := _TIME_OF_DAY.search(cell)):
        return 0, 0
    parts = found.groupdict("0")
    hour = int(parts["hour"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] in "pP")
    zone = 3600 * int(parts["hours"]) + 60 * int(parts["minutes"])
    clock = 3600 * hour + 60 * int(parts["minute"]) + int(parts["second"])
    return clock, -zone if parts["sign"] == "-" else zone


def _days(
    table: GivenTable, column: pd.Series, spellings: list[str], codes: Indices, order: str | None
) -> Indices:
    """Since 1970, for each row."""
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
    return first.astype(np.int64)


def _read(spellings: list[str], order: str) -> Floats:
    """Days since 1970, or NaN, where dates that begin with no full year are in this order."""
    standard = pd.Series([_standard(cell, order) for cell in spellings], dtype=object)
    dates = pd.to_datetime(standard, format="%Y-%m-%d", errors="coerce")
    named = [bool(_WITH_MONTH_NAME.fullmatch(cell)) for cell in spellings]
    if any(named):
        with warnings.catch_warnings(action="ignore"):  # of words that might be time zones
            worded = pd.Series(spellings, dtype=object)[named]
            parsed = pd.to_datetime(worded, format="mixed", errors="coerce", utc=True)
            dates = dates.combine_first(parsed.dt.tz_localize(None))
    return np.where(dates.isna(), np.nan, dates.to_numpy("datetime64[D]").astype(np.int64))


def _standard(cell: str, order: str) -> str | None:
    found = _THREE_NUMBERS.fullmatch(cell) or _COMPACT.fullmatch(cell)
    if not found:
        return None
    parts = dict(zip("ymd" if len(found[1]) == 4 else order, found.groups(), strict=True))
    parts["y"] = _full_year(parts["y"])
    return "{y}-{m}-{d}".format(**parts) if len(parts["y"]) == 4 else None


def _full_year(year: str) -> str:
    """Two digits as POSIX reads them."""
    return ("20" if year < "69" else "19") + year if len(year) == 2 else year
