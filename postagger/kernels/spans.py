"""Strings as spans of one UTF-8 buffer, so that no Python object is needed for each."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Bytes, Indices, ranges, starts_of
from postagger.kernels.jit import kernel

# Words are joined, encoded and cut again: five times faster than a dictionary look-up for each.
SEPARATOR = "\0"


def to_utf8(text: str) -> Bytes:
    """A string's bytes, lone surrogates included, as kernels take them."""
    return np.frombuffer(bytearray(text, "utf-8", "surrogatepass"), np.uint8)


def from_utf8(data: Bytes) -> str:
    return str(data.data, "utf-8", "surrogatepass")


class Spans(NamedTuple):
    """Strings inside one buffer: string i is `data[starts[i]:ends[i]]`."""

    data: Bytes
    starts: Indices  # (strings,)
    ends: Indices  # (strings,)

    @classmethod
    def of(cls, strings: Sequence[str]) -> Spans:
        return _spans_of(strings, len(strings), [strings])

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], count: int) -> Spans:
        """The `count` strings of all the rows."""
        return _spans_of(map(SEPARATOR.join, filter(None, rows)), count, rows)

    @classmethod
    def cut(cls, joined: str) -> Spans:
        """The strings between the separators of `joined`."""
        return _spans_of([joined], joined.count(SEPARATOR) + 1, [])

    @classmethod
    def of_numbers(cls, numbers: Array, starts: Indices) -> Spans:
        """Rows of a flat array as strings of their bytes, so that a `Numbering` can take them."""
        bounds = starts * numbers.itemsize
        return cls(np.ascontiguousarray(numbers).view(np.uint8), bounds[:-1], bounds[1:])

    @classmethod
    def concatenate(cls, parts: Sequence[Spans]) -> Spans:
        shifts = starts_of([len(part.data) for part in parts]).tolist()
        return cls(
            np.concatenate([part.data for part in parts]),
            np.concatenate([part.starts + by for part, by in zip(parts, shifts, strict=False)]),
            np.concatenate([part.ends + by for part, by in zip(parts, shifts, strict=False)]),
        )

    def take(self, chosen: Array | slice) -> Spans:
        return Spans(self.data, self.starts[chosen], self.ends[chosen])

    def copied(self) -> Spans:
        """End to end in a buffer of their own, which keeps nothing else alive."""
        places, bounds = ranges(self.starts, self.ends - self.starts)
        return Spans(self.data.take(places), bounds[:-1], bounds[1:])

    def joined(self) -> str:
        """The strings with SEPARATOR between them. One inside a string becomes U+0001."""
        return from_utf8(_pack(*self))

    def strings(self) -> list[str]:
        if not len(self.starts):
            return []
        strings = self.joined()
        if "\1" in strings:  # it may stand for a separator, so take the exact bytes
            return [from_utf8(self.data[a:b]) for a, b in zip(self.starts, self.ends, strict=True)]
        return strings.split(SEPARATOR)


def _spans_of(parts: Iterable[str], count: int, rows: Iterable[Sequence[str]]) -> Spans:
    """The `count` strings of these rows, from parts that hold them between separators."""
    try:
        data = to_utf8(SEPARATOR.join(parts))
    except TypeError:
        word = next(word for row in rows for word in row if not isinstance(word, str))
        kind = type(word).__name__
        raise TypeError(f"A word must be a string, not the {kind} {word!r}.") from None
    starts, ends = np.empty(count, np.int64), np.empty(count, np.int64)
    if count and not _cut(data, starts, ends):  # some word holds the separator itself
        lengths = np.array([len(to_utf8(word)) for row in rows for word in row], np.int64)
        starts = starts_of(lengths + 1)[:-1]
        ends = starts + lengths
    return Spans(data, starts, ends)


@kernel(allocates=False)
def _cut(data: Bytes, starts: Indices, ends: Indices) -> bool:
    """Find the spans between zero bytes. False if there are more than the arrays hold."""
    count, found = len(ends), 0
    for place in range(len(data)):
        ends[found] = place  # written every time: a branch here would be mispredicted
        found += int(data[place] == 0)
        if found == count:
            return False
    ends[count - 1] = len(data)
    starts[0] = 0
    for string in range(1, count):
        starts[string] = ends[string - 1] + 1
    return True


@kernel
def _pack(data: Bytes, starts: Indices, ends: Indices) -> Bytes:
    size = 0
    for string in range(len(starts)):
        size += ends[string] - starts[string] + 1
    packed, filled = np.empty(size, np.uint8), 0
    for string in range(len(starts)):
        for place in range(starts[string], ends[string]):
            packed[filled] = data[place] if data[place] else 1
            filled += 1
        packed[filled] = 0
        filled += 1
    return packed[:-1]
