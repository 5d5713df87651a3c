"""How much room text takes in a terminal."""

import unicodedata

import numpy as np

from postagger.kernels.arrays import Bytes, Indices, starts_of
from postagger.kernels.spans import Spans, from_utf8, to_utf8


def widths(strings: Spans) -> Indices:
    bounds = widths_before(strings.data, np.stack([strings.starts, strings.ends]))
    return np.asarray(bounds[1] - bounds[0])


def widths_before(data: Bytes, places: Indices) -> Indices:
    """The width of text up to each of these bytes. Chinese takes two cells, an accent none."""
    beyond_ascii = np.flatnonzero(data >= 0x80)
    encoded = data[beyond_ascii]
    codes = np.frombuffer(from_utf8(encoded).encode("utf-32-le", "surrogatepass"), "<u4")
    distinct, ids = np.unique(codes, return_inverse=True)
    savings = np.array([len(to_utf8(c)) - _width(c) for c in map(chr, distinct)], np.int64)
    return places - starts_of(savings[ids])[beyond_ascii[encoded >= 0xC0].searchsorted(places)]


def display_width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_width, text))


def _width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
