"""Chunks: the runs of text between whitespace, and what kind of gap is before each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.kernels.arrays import Bytes, Indices
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.spans import Spans
from postagger.tokenize.sentences import BREAK, SPACED

LONGEST_CHUNK = 1_000_000  # bytes
_LINE_FEED, _RETURN, _SPACE = 10, 13, 32
# For each mode, the gap that 0, 1 and 2 line breaks make.
_GAPS = {
    "text": np.array([SPACED, SPACED, BREAK], np.uint8),
    "lines": np.array([SPACED, BREAK, BREAK], np.uint8),
    "tokens": np.array([SPACED, BREAK, BREAK], np.uint8),
}
_FIRST_TAIL = 2048  # bytes


class Chunks(NamedTuple):
    spans: Spans
    # (chunks + 1,) the line breaks before each chunk and after the last, counted up to 2
    line_breaks: Bytes


def find_chunks(data: Bytes) -> Chunks:
    """Split where `str.split` would, refusing a chunk of over LONGEST_CHUNK bytes."""
    most = len(data) // 2 + 2  # pages that are never written cost nothing
    starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
    line_breaks = np.empty(most, np.uint8)
    count, whole = _find(data, starts, ends, line_breaks)
    if not whole:
        opening = data[starts[count] :][:30].tobytes().decode("utf-8", "ignore")
        raise InputError(
            f"the text that starts {opening!r} runs for over {LONGEST_CHUNK:,} bytes without "
            "whitespace, so it is not prose. Remove it, or break it up."
        )
    return Chunks(Spans(data, starts[:count], ends[:count]), line_breaks[: count + 1])


def gaps_of(line_breaks: Bytes, mode: str) -> Bytes:
    if mode not in _GAPS:
        raise InputError(f"There is no mode {mode!r}. Choose from {', '.join(_GAPS)}.")
    return _GAPS[mode].take(line_breaks)


def tails(data: Bytes) -> Iterator[int]:
    """Where ever longer ends of the data start, down to 0: a cut is usually near the end."""
    size = _FIRST_TAIL
    while size < len(data):
        yield len(data) - size
        size *= 32
    yield 0


def after_last_break(chunks: Chunks, mode: str) -> int:
    """The offset after the last break that follows a chunk, or 0. Any tokenizer may cut there."""
    spans, gaps = chunks.spans, gaps_of(chunks.line_breaks, mode)
    if gaps[-1] == BREAK:
        return len(spans.data)
    breaks = np.flatnonzero(gaps[1:-1] == BREAK)
    return int(spans.starts[breaks[-1] + 1]) if len(breaks) else 0


@kernel(allocates=False)
def _find(data: Bytes, starts: Indices, ends: Indices, line_breaks: Bytes) -> tuple[int, bool]:
    """Returns the number of chunks, and False if the next is too long."""
    size, count, start, place, breaks = len(data), 0, 0, 0, 0
    while place <= size:
        while place < size and _SPACE < data[unsigned(place)] < 0xC2:
            place += 1
        code, width = (int(data[place]) if place < size else _SPACE), 1
        if code == 0xC2 and place + 1 < size:
            code, width = int(data[place + 1]), 2
        elif 0xE1 <= code <= 0xE3 and place + 2 < size:
            code = (code & 15) << 12 | (data[place + 1] & 63) << 6 | data[place + 2] & 63
            width = 3
        if (
            code == _SPACE
            or 9 <= code <= 13
            or 28 <= code <= 31
            or (width == 2 and code in (0x85, 0xA0))
            or 0x2000 <= code <= 0x200A
            or (width == 3 and code in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000))
        ):
            if place > start:
                starts[count], ends[count], line_breaks[count] = start, place, min(breaks, 2)
                if place - start > LONGEST_CHUNK:
                    return count, False
                count, breaks = count + 1, 0
            if code == _RETURN:
                breaks += 1
            elif code == _LINE_FEED:
                breaks += int(place == 0 or data[place - 1] != _RETURN)
            elif code == 0x2029:  # the paragraph separator
                breaks += 2
            start = place + width
        place += width
    line_breaks[count] = min(breaks, 2)
    return count, True
