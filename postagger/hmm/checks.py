"""Checks of the numbers that callers give. Each refusal names the value."""

import math
from collections.abc import Collection
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from postagger.basics.errors import InputError
from postagger.kernels.arrays import Array, Floats

PARTS = ("start", "transitions", "emissions")
MOST_STATES, MOST_RESTARTS = 10_000, 10_000
MOST_NUMBERS = 100_000_000  # in a blank model, a sample or a forecast
_LARGEST_PARAMETER = 1e250  # above the variance of any measurements; sums stay finite
_SUM_TOLERANCE = 1e-5  # lets through float32, and figures copied with six digits


def parameter(name: str, values: ArrayLike, layout: str, *dimensions: int) -> Floats:
    """A finite, read-only copy with one of the given numbers of dimensions."""
    try:
        array = np.array(values, dtype=np.float64, order="C")
    except TypeError, ValueError:
        raise InputError(f"{name} must be an array of numbers, shaped {layout}.") from None
    if array.ndim not in dimensions or not array.size:
        raise InputError(f"{name} has shape {array.shape}, but must be shaped {layout}.")
    if not -_LARGEST_PARAMETER <= array.min() <= array.max() <= _LARGEST_PARAMETER:
        wrong = ~(abs(array) <= _LARGEST_PARAMETER)
        refuse_where(wrong, name, array, f"must be a number within ±{_LARGEST_PARAMETER:g}")
    array.flags.writeable = False
    return array


def refuse_where(wrong: Array, name: str, array: Array, rule: str) -> None:
    if wrong.any():
        place = np.argwhere(wrong)[0]
        raise InputError(f"{name}{place.tolist()} is {array[*place]:g}, but {rule}.")


def probabilities(name: str, values: ArrayLike, layout: str, dimensions: int) -> Floats:
    array = parameter(name, values, layout, dimensions)
    refuse_where(array < 0, name, array, "a probability cannot be negative")
    return array


def require_sums_of_one(name: str, totals: Array | np.floating) -> None:
    for row in np.flatnonzero(abs(totals - 1) > _SUM_TOLERANCE)[:1]:
        place = f"Row {row} of {name}" if np.ndim(totals) else name
        raise InputError(f"{place} sums to {np.ravel(totals)[row]:.8g}, but must sum to 1.")


def require_count(name: str, value: object, least: int = 1, most: float = np.inf) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        span = f"from {least} to {most:,}" if most < np.inf else f"of at least {least}"
        raise InputError(f"{name} is {value!r}, but must be a whole number {span}.")


def require_shape(states: int, times: int = 1, **sizes: int) -> None:
    """For blank emissions, which hold the product of all these numbers."""
    require_count("states", states, most=MOST_STATES)
    for name, size in sizes.items():
        require_count(name, size)
    if (numbers := math.prod(map(int, (states, times, *sizes.values())))) > MOST_NUMBERS:
        named = ", ".join(f"{size:,} {name}" for name, size in sizes.items())
        raise InputError(
            f"{states:,} states with {named} need {numbers:,} numbers, "
            f"but the limit is {MOST_NUMBERS:,}. Use fewer."
        )


def require_amount(name: str, value: float, most: float = np.inf) -> None:
    if not 0 <= value <= most or value == np.inf:
        span = f"from 0 to {most:g}" if most < np.inf else "0 or a positive number"
        raise InputError(f"{name} is {value!r}, but must be {span}.")


def frozen_parts(frozen: Collection[str]) -> frozenset[str]:
    parts = frozenset([frozen] if isinstance(frozen, str) else frozen)
    for part in sorted(parts - {*PARTS, "end"}):
        raise InputError(f"{part!r} cannot be frozen. The parts are {', '.join(PARTS)} and end.")
    return parts
