"""Lines of fields: what every format but JSON is made of."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Bytes, Indices, starts_of
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.spans import Spans

_TAB, _LF, _CR, _SPACE, _POINT, _ZERO, _ONE, _NINE = b"\t\n\r .019"
_SLASH = ord("/")


class Fields(NamedTuple):
    """Fields without the blanks around them. A blank line has none."""

    spans: Spans
    line_starts: Indices  # (lines + 1,) into spans

    @classmethod
    def of(cls, data: Bytes, *, at_spaces: bool) -> Fields:
        """Split lines at every tab, or with `at_spaces` at every run of spaces and tabs."""
        most = int(np.count_nonzero(data <= _SPACE)) + 1
        starts, ends, line_starts = (np.empty(most + 1, np.int64) for _ in range(3))
        fields, lines = _split(data, at_spaces, starts, ends, line_starts)
        return cls(Spans(data, starts[:fields], ends[:fields]), line_starts[: lines + 1])

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]]) -> Fields:
        line_starts = starts_of(list(map(len, rows)))
        return cls(Spans.of_rows(rows, line_starts[-1]), line_starts)

    @property
    def widths(self) -> Indices:
        return np.diff(self.line_starts)

    def column(self, column: int, lines: Indices) -> Spans:
        return self.spans.take(self.line_starts[lines] + column)

    def cells(self, column: int, lines: Indices) -> Spans:
        """As `column`, but empty where a line is too short."""
        places, last = self.line_starts[lines] + column, self.line_starts[lines + 1] - 1
        cells = self.spans.take(np.minimum(places, last))
        return cells._replace(ends=np.where(places <= last, cells.ends, cells.starts))

    def whole(self, lines: Indices) -> Spans:
        """From each line's first field to its last."""
        ends = self.spans.ends[self.line_starts[lines + 1] - 1]
        return self.column(0, lines)._replace(ends=ends)

    def line_of(self, field: int) -> int:
        return int(np.searchsorted(self.line_starts, field, side="right")) - 1

    def follow_blank_lines(self, lines: Indices) -> np.typing.NDArray[np.bool_]:
        """Which of these lines are the first of them, or the first since a blank line."""
        return np.diff(np.cumsum(self.widths == 0)[lines], prepend=-1) > 0


def last_place(strings: Spans, byte: int) -> Indices:
    """Where each string last has this byte with something after it, or else the string's start."""
    places = np.empty_like(strings.starts)
    _find_last(*strings, byte, places)
    return places


def without_confidence(strings: Spans) -> Spans:
    """The strings without an ending such as `/0.987`."""
    ends = strings.ends.copy()
    _drop_confidence(strings.data, strings.starts, ends)
    return strings._replace(ends=ends)


def first_true(flags: np.typing.NDArray[np.bool_]) -> int | None:
    return int(flags.argmax()) if flags.any() else None


def quoted(strings: Spans, index: int) -> str:
    """One string, shortened for a message."""
    return repr(strings.take(slice(index, index + 1)).strings()[0][:40])


@kernel
def _split(
    data: Bytes, at_spaces: bool, starts: Indices, ends: Indices, line_starts: Indices
) -> tuple[int, int]:
    size, place, fields, lines = len(data), 0, 0, 0
    line_starts[0] = 0
    while place < size:
        byte, kept = _TAB, fields
        while byte != _LF and byte != _CR:
            while place < size and data[place] == _SPACE:
                place += 1
            start = end = place
            while True:
                byte = data[unsigned(place)] if place < size else _LF
                place += 1
                if byte > _SPACE:
                    end = place
                elif byte == _SPACE:
                    if at_spaces:
                        break
                elif byte in (_TAB, _LF, _CR):
                    break
                else:
                    end = place
            starts[fields], ends[fields] = start, end
            fields += int(end > start or not at_spaces)
            if end > start:
                kept = fields
        if byte == _CR:  # CRLF is one line end, and so is the CR CR LF of a double conversion
            ahead = place + int(place < size and data[place] == _CR)
            if ahead < size and data[ahead] == _LF:
                place = ahead + 1
        lines += 1
        line_starts[lines] = fields = kept  # spreadsheets pad lines with empty fields
    return fields, lines


@kernel
def _find_last(data: Bytes, starts: Indices, ends: Indices, byte: int, places: Indices) -> None:
    for string in range(len(starts)):
        place = max(ends[string] - 2, starts[string])
        while place > starts[string] and data[place] != byte:
            place -= 1
        places[string] = place


@kernel
def _drop_confidence(data: Bytes, starts: Indices, ends: Indices) -> None:
    for string in range(len(starts)):
        point = ends[string] - 1
        while point > starts[string] and _ZERO <= data[point] <= _NINE:
            point -= 1
        if (
            starts[string] + 2 < point < ends[string] - 1
            and data[point] == _POINT
            and _ZERO <= data[point - 1] <= _ONE
            and data[point - 2] == _SLASH
        ):
            ends[string] = point - 2
