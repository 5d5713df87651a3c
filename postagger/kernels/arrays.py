"""Array types, and ragged rows as a flat array with offsets.

Kernels take writable, C-ordered arrays of exactly these types; any other compiles them again.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Bytes = NDArray[np.uint8]
Ids = NDArray[np.int32]  # words, tags, states
Indices = NDArray[np.int64]  # places in other arrays
Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]


def starts_of(lengths: ArrayLike) -> Indices:
    """The (rows + 1,) offsets of rows with these lengths."""
    sizes = np.asarray(lengths, dtype=np.int64)
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=starts[1:])
    return starts


def rows_of(starts: Indices) -> Indices:
    """For each item of the flat array, the row that it is in."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def ranges(firsts: Array, lengths: Array) -> tuple[Indices, Indices]:
    """The `lengths[i]` numbers from each `firsts[i]` on, end to end, and each range's offset."""
    starts = starts_of(lengths)
    return np.arange(starts[-1]) + (firsts - starts[:-1]).repeat(lengths), starts


def take_rows(starts: Indices, rows: Array) -> tuple[Indices, Indices]:
    """The places in the flat array of the chosen rows' items, and the chosen rows' new offsets."""
    firsts = starts[rows]
    return ranges(firsts, starts[rows + 1] - firsts)


def row_runs(starts: Indices, items: int) -> Iterator[tuple[int, int]]:
    """Cut rows into runs [first, last) of at most `items` items; a longer row is its own run."""
    first, rows = 0, len(starts) - 1
    while first < rows:
        fitting = int(np.searchsorted(starts, starts[first] + items, side="right")) - 1
        last = max(fitting, first + 1)
        yield first, last
        first = last


def split_rows[Item](items: list[Item], starts: Indices) -> list[list[Item]]:
    """A flat list as a list of rows."""
    return [items[start:end] for start, end in pairwise(starts.tolist())]


def objects(items: Sequence[Any]) -> Array:
    """An array of Python objects: `objects(names)[ids].tolist()` is the fastest way to names."""
    return np.fromiter(items, dtype=object, count=len(items))


def aligned(array: Array) -> Array:
    """A C-ordered copy that starts on a cache line, so that no SIMD load straddles two."""
    room = np.empty(array.nbytes + 64, np.uint8)
    first = -room.ctypes.data % 64
    copy = room[first : first + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def grown(array: Array, size: int) -> Array:
    """The array with room for at least `size` rows, doubling so that growth takes linear time."""
    if size <= len(array):
        return array
    larger = np.empty((max(size, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def appended(array: Array, filled: int, rows: Array) -> Array:
    """The array, grown if need be, with these rows after its first `filled`."""
    array = grown(array, filled + len(rows))
    array[filled : filled + len(rows)] = rows
    return array
