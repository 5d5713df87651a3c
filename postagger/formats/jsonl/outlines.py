"""JSON lines without their strings. Many lines share one outline, so few need to be parsed."""

from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Bytes, Indices
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.spans import Spans, to_utf8
from postagger.text.tagsets import UNTAGGED

_LF, _CR, _SPACE, _QUOTE, _COLON, _BACKSLASH, _ZERO, _ONE, _NINE = b'\n\r ":\\019'
STRING = 0  # stands for a string in an outline: no file that is read holds this byte


class Outlined(NamedTuple):
    outlines: Spans  # (lines,)
    strings: Spans  # as written, without their quotes; the last is the tag of untagged words
    has_escape: Array  # (strings,)
    first_strings: Indices  # (lines + 1,) into strings

    @classmethod
    def of(cls, data: Bytes) -> Outlined:
        line_end = _LF if (data == _LF).any() else _CR
        lines, quotes = (int(np.count_nonzero(data == byte)) for byte in (line_end, _QUOTE))
        starts, ends = np.empty((2, quotes // 2 + 1), np.int64)
        has_escape, text = np.zeros(len(starts), np.bool_), np.empty(len(data), np.uint8)
        text_starts, first_strings = np.zeros((2, lines + 2), np.int64)
        _outline(data, line_end, text, text_starts, starts, ends, has_escape, first_strings)
        starts[-1], ends[-1] = len(data), len(data) + len(UNTAGGED)
        strings = Spans(np.append(data, to_utf8(UNTAGGED)), starts, ends)
        outlines = Spans(text, text_starts[:-1], text_starts[1:])
        return cls(outlines, strings, has_escape, first_strings)


@kernel
def _outline(
    data: Bytes,
    line_end: int,
    text: Bytes,  # the outlines: STRING for a string that is no key, and 1 for a run of digits
    text_starts: Indices,  # (lines + 1,)
    starts: Indices,  # (strings,) into data, inside the quotes
    ends: Indices,
    has_escape: Array,  # (strings,) or a control character, which JSON forbids
    first_strings: Indices,  # (lines + 1,)
) -> None:
    size, place, filled, lines, strings = len(data), 0, 0, 0, 0
    while place <= size:
        byte = data[unsigned(place)] if place < size else line_end
        place += 1
        if byte == _QUOTE:
            end, is_plain = place, True
            while end < size and data[unsigned(end)] != _QUOTE:
                inside = data[unsigned(end)]
                if inside == _BACKSLASH or inside < _SPACE:
                    if inside == line_end:
                        break
                    is_plain = False
                    end += int(inside == _BACKSLASH and end + 1 < size and data[end + 1] >= _SPACE)
                end += 1
            is_closed = end < size and data[end] == _QUOTE
            after = end = end + int(is_closed)
            while after < size and data[after] <= _SPACE and data[after] != line_end:
                after += 1
            if is_closed and not (after < size and data[after] == _COLON):
                starts[strings], ends[strings], has_escape[strings] = place, end - 1, not is_plain
                strings += 1
                text[filled] = STRING
                filled += 1
            else:
                for kept in range(place - 1, end):
                    text[filled] = data[kept]
                    filled += 1
            place = end
        elif byte == line_end:
            lines += 1
            text_starts[lines], first_strings[lines] = filled, strings
        elif _ZERO <= byte <= _NINE:
            text[filled] = _ONE
            filled += int(filled == text_starts[lines] or text[filled - 1] != _ONE)
        else:
            text[filled] = byte
            filled += 1
