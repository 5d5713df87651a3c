"""The time that one move of the chain stands for: read from the data, counted and continued."""

import re
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.kernels.arrays import Array, Indices

DAY = 86_400
_MONTH = 2_629_746  # on average
_ONE_DAY, _ONE_MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")
_WORKING_DAY = "working day"
_SECONDS = {"year": 12 * _MONTH, "quarter": 3 * _MONTH, "month": _MONTH, "week": 7 * DAY}
_SECONDS |= {"day": DAY, "hour": 3600, "minute": 60, "second": 1}
_MONDAY = 4 * DAY  # the first of 1970
_JITTER, _USUAL_SHARE = 0.16, 0.9  # a day in a week, or nearly five in a month
_STRAY_SHARE = 0.05
_GAPS_OF_A_PATTERN, _DATES_OF_A_WORKING_WEEK = 3, 10


class Step(NamedTuple):
    """Dates are seconds since 1970. With no unit, the times are plain numbers."""

    size: int = 1
    unit: str = ""

    @classmethod
    def parse(cls, text: object) -> Step:
        found = re.fullmatch(r"([1-9]\d{0,14})? *([a-z _-]*?)s?", str(text).strip().lower())
        size, unit = found.groups() if found else (None, "")
        unit = re.sub(r"^(work|working|week|business)[ _-]?day$", _WORKING_DAY, unit)
        if not (size or unit) or unit not in ("", _WORKING_DAY, *_SECONDS):
            raise InputError(
                f"step is {text!r}, but must be a whole number, or a {', '.join(_SECONDS)} or "
                f"{_WORKING_DAY}, or several, like '2 weeks'."
            )
        if unit and int(size or 1) > 100_000:
            raise InputError(f"step is {text!r}, but can be at most 100,000 {unit}s.")
        return cls(int(size or 1), unit)

    def __str__(self) -> str:
        return f"{self.size} {self.unit}{'s' if self.unit and self.size > 1 else ''}".strip()

    @property
    def length(self) -> int:
        """In seconds, on average, or in plain numbers."""
        return self.size * (_SECONDS.get(self.unit, DAY) if self.unit else 1)

    def moves(self, before: Indices, after: Indices) -> Indices:
        """The nearest whole steps between times. If many are 0, count calendar periods."""
        if self.unit == _WORKING_DAY:
            gaps = np.busday_count(_as(before, "D"), _as(after, "D"))
            return (gaps + self.size // 2) // self.size
        nearest = (after - before + self.length // 2) // self.length
        return nearest if keeps_apart(nearest) else self._period(after) - self._period(before)

    def later(self, times: Indices, steps: Indices, month_ends: bool) -> Indices:
        """The times so many steps on. With `month_ends`, months are stepped from end to end."""
        if self.unit == _WORKING_DAY:
            days = np.busday_offset(_as(times, "D"), steps * self.size, roll="backward")
        elif self._months:
            months = _as(times, "M") + steps * self._months * _ONE_MONTH
            days = (months + _ONE_MONTH).astype("datetime64[D]") - _ONE_DAY
            if not month_ends:
                days = np.minimum(days, months + _day_of_month(times))
        else:
            return times + steps * self.length
        later: Indices = days.astype(np.int64) * DAY
        return later

    @property
    def _months(self) -> int:
        return self.length // _MONTH if self.unit in ("year", "quarter", "month") else 0

    def _period(self, times: Indices) -> Indices:
        if self._months:
            return _as(times, "M").astype(np.int64) // self._months
        return (times - _MONDAY * (self.unit == "week")) // self.length


def step_of(before: Indices, after: Indices, are_dates: bool) -> Step:
    """The longest step that fits the times of rows that follow each other."""
    before, after = before[after > before], after[after > before]
    gaps = after - before
    unit = _unit_of(before, after) if are_dates else ""
    if len(gaps) < _GAPS_OF_A_PATTERN:
        return Step(1, unit)
    return Step(int(np.gcd.reduce(Step(1, unit).moves(before, after))), unit)


def keeps_apart(moves: Indices) -> bool:
    """Does the step part the rows, but for a few strays, such as an extra visit in some month?"""
    return bool(np.sum(moves == 0) <= _STRAY_SHARE * len(moves))


def are_month_ends(times: Indices) -> bool:
    return not _day_of_month(times + DAY).any()


def _unit_of(before: Indices, after: Indices) -> str:
    gaps, dates = after - before, np.unique(np.append(before, after))
    if not len(gaps):
        return "day"
    if whole_days := not (dates % DAY).any():
        on_weekdays = len(dates) >= _DATES_OF_A_WORKING_WEEK and np.is_busday(_as(dates, "D")).all()
        if on_weekdays and np.median(Step(1, _WORKING_DAY).moves(before, after)) == 1:
            return _WORKING_DAY
    units = [unit for unit, length in _SECONDS.items() if (length >= DAY) == whole_days]
    is_regular = len(gaps) >= _GAPS_OF_A_PATTERN and not (gaps % gaps.min()).any()
    if is_regular and (_day_of_month(before) != _day_of_month(after)).any():  # 28 days, not a month
        return next(unit for unit in units if gaps.min() % _SECONDS[unit] == 0)
    for unit in units[:-1]:
        ratios, moves = gaps / _SECONDS[unit], Step(1, unit).moves(before, after)
        is_punctual = np.mean(abs(ratios - moves) <= _JITTER) >= _USUAL_SHARE
        is_once_each = np.mean(moves == 1) >= _USUAL_SHARE and abs(ratios.mean() - 1) <= _JITTER
        if keeps_apart(moves) and (is_punctual or is_once_each):
            return unit
    return next(unit for unit in units if 2 * _SECONDS[unit] <= gaps.min() or unit == units[-1])


def _as(times: Indices, unit: str) -> Array:
    return times.astype("datetime64[s]").astype(f"datetime64[{unit}]")


def _day_of_month(times: Indices) -> Array:
    """From 0."""
    days: Array = _as(times, "D") - _as(times, "M")
    return days
