"""Building output from columns of strings, with no Python object for each word."""

import json
import re
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats.fields import quoted
from postagger.kernels.arrays import Array, Bytes, Floats, Indices
from postagger.kernels.column import Column
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.lanes import load, store
from postagger.kernels.spans import Spans
from postagger.text.text import Text

_CONFIDENCE_STEPS = 10_000
_SURROGATE = re.compile(rb"\xed[\xa0-\xbf]")
_ZERO = ord("0")
_SPACE = ord(" ")
_LANES = 32  # bytes that are copied at once; most strings are shorter
_SLACK = np.zeros(_LANES, np.uint8)


def picked(strings: Sequence[str], chosen: Array) -> Spans:
    return Spans.of(strings).take(chosen.astype(np.int64, copy=False))


def joined(*columns: Spans | str) -> Spans:
    """For each row, its strings of all the columns in turn. The rows fill their buffer."""
    rows = next(len(column.starts) for column in columns if isinstance(column, Spans))
    sources, size = [], 0
    starts, ends = np.empty((2, len(columns), rows), np.int64)
    for number, column in enumerate(columns):
        data, firsts, lasts = Spans.of([column]) if isinstance(column, str) else column
        np.add(firsts, size, out=starts[number])
        np.add(lasts, size, out=ends[number])
        sources.append(data)
        size += len(data)
    source = np.concatenate([*sources, _SLACK])
    output = np.empty(ends.sum() - starts.sum() + len(_SLACK), np.uint8)
    row_starts = np.zeros(rows + 1, np.int64)
    _join(source, starts, ends, output, row_starts)
    return Spans(output[: -len(_SLACK)], row_starts[:-1], row_starts[1:])


def grouped(rows: Spans, group_starts: Indices, *, trim: int = 0) -> Spans:
    """Runs of `joined` rows as single strings, each without its last `trim` bytes."""
    bounds = np.append(rows.starts, len(rows.data))[group_starts]
    return Spans(rows.data, bounds[:-1], np.maximum(bounds[1:] - trim, bounds[:-1]))


def decimals(numbers: Indices) -> Spans:
    """Numbers from 0 up, written out."""
    width = len(str(numbers.max(initial=0)))
    data, starts = np.empty(width * len(numbers), np.uint8), np.empty_like(numbers)
    ends = np.arange(1, len(numbers) + 1) * width
    _write_digits(numbers, data, starts, ends)
    return Spans(data, starts, ends)


def confidences(probabilities: Floats, before: str = "", after: str = "") -> Spans:
    steps = np.rint(probabilities * _CONFIDENCE_STEPS).astype(np.int64)
    return _confidence_table(before, after).take(steps.clip(0, _CONFIDENCE_STEPS))


def framed(column: Column, before: str = "", after: str = "") -> Spans:
    """Each row's value between two strings, which are added once for each value."""
    return (joined(before, column.values, after) if before or after else column.values).take(
        column.ids
    )


def patched(data: Bytes, changes: Sequence[tuple[Spans, Spans]]) -> bytes:
    """The data with old spans replaced by new. Row by row, the old ones must be in order."""
    if not changes:
        return data.tobytes()
    done = np.append(0, changes[-1][0].ends)  # where the last change before each row ends
    columns, kept_from = [], done[:-1]
    for old, new in changes:
        columns += [Spans(data, kept_from, old.starts), new]
        kept_from = old.ends
    return b"".join([joined(*columns).data.data, data[done[-1] :].data])


def spliced(strings: Spans, rows: Indices, others: Spans) -> Spans:
    """The strings with others in these rows."""
    if not len(rows):
        return strings
    starts, ends = strings.starts.copy(), strings.ends.copy()
    starts[rows], ends[rows] = others.starts + len(strings.data), others.ends + len(strings.data)
    return Spans(np.concatenate([strings.data, others.data]), starts, ends)


def blanks(rows: int) -> Spans:
    zeros = np.zeros(rows, np.int64)
    return Spans(_SLACK[:0], zeros, zeros)


def filled_sentences(text: Text) -> Indices:
    """The sentence starts, leaving out empty sentences."""
    starts = text.sentence_starts
    return starts[np.diff(starts, prepend=-1) > 0]


def escaped(strings: Spans, escapes: dict[str, str]) -> Spans:
    """The strings with some ASCII characters replaced."""
    table = str.maketrans(escapes)
    return rewritten(strings, holding(strings, "".join(escapes)), lambda s: s.translate(table))


def rewritten(strings: Spans, chosen: Indices, change: Callable[[str], str]) -> Spans:
    """The strings with a few of them changed, each distinct one once."""
    if not len(chosen):
        return strings
    return spliced(strings, chosen, Column.of(strings.take(chosen)).renamed(change).spans())


def starting_with(strings: Spans, characters: str) -> Indices:
    """The strings that start with one of these ASCII characters."""
    if not len(strings.data):
        return strings.starts[:0]
    is_sought = _byte_set(characters).take(strings.data.take(strings.starts, mode="clip"))
    return np.flatnonzero(is_sought.view(np.bool_) & (strings.ends > strings.starts))


def between_quotes(strings: Spans, change: Callable[[str], str]) -> Spans:
    """With a change to those that may be a cell in quotes."""
    opened = starting_with(strings, '"')
    return rewritten(strings, opened[strings.ends[opened] - strings.starts[opened] > 2], change)


def field_text(cell: object) -> str:
    """A kept cell, for a format that holds only text."""
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None else str(cell)


def check_writable(strings: Spans | Column, what: str, format: str, forbidden: str = "") -> None:
    """Refuse strings that would not be read back from a format of lines and fields."""
    if isinstance(strings, Column):
        strings = strings.values.take(np.flatnonzero(np.bincount(strings.ids)))
    data, starts, ends = strings
    faults = [holding(strings, f"\0\t\n\r{forbidden}"), np.flatnonzero(starts == ends)]
    if " " not in forbidden and not len(faults[1]):  # readers drop the spaces around a field
        faults.append(np.flatnonzero((data[starts] == _SPACE) | (data[ends - 1] == _SPACE)))
    if len(found := np.concatenate(faults)):
        index = int(found.min())
        string = strings.take(slice(index, index + 1)).strings()[0]
        is_field = string.isprintable() and string == string.strip() != ""
        raise InputError(
            f"The {format} format cannot hold the {what} {quoted(strings, index)}. "
            f"Use --to {'conllu, columns or ' * is_field}jsonl."
        )


def has_surrogate(written: bytes) -> bool:
    return b"\xed" in written and bool(_SURROGATE.search(written))


def valid_utf8(data: Bytes, format: str) -> bytes:
    written = data.tobytes()
    if has_surrogate(written):
        raise InputError(f"The {format} format cannot hold a lone surrogate. Use --to jsonl.")
    return written


@cache
def _confidence_table(before: str, after: str) -> Spans:
    steps = range(_CONFIDENCE_STEPS + 1)
    return Spans.of([f"{before}{step / _CONFIDENCE_STEPS:.4f}{after}" for step in steps])


@cache
def _byte_set(characters: str) -> Bytes:
    sought = np.zeros(256, np.uint8)
    sought[list(characters.encode())] = 1
    return sought


def holding(strings: Spans, characters: str) -> Indices:
    """The strings that hold any of these ASCII characters."""
    holds = np.empty(len(strings.starts), np.uint8)
    _mark_holding(strings.data, strings.starts, strings.ends, _byte_set(characters), holds)
    return np.flatnonzero(holds.view(np.bool_))


@kernel(allocates=False)
def _join(
    source: Bytes, starts: Indices, ends: Indices, output: Bytes, row_starts: Indices
) -> None:
    """`starts` and `ends` are (columns, rows). Bytes copied past an end are overwritten."""
    filled = 0
    for row in range(starts.shape[1]):
        for column in range(len(starts)):
            start, length, done = starts[column, row], ends[column, row] - starts[column, row], 0
            while True:
                store(output, filled + done, load(source, start + done, _LANES))
                done += _LANES
                if done >= length:
                    break
            filled += length
        row_starts[row + 1] = filled


@kernel
def _mark_holding(data: Bytes, starts: Indices, ends: Indices, sought: Bytes, holds: Bytes) -> None:
    before, count = np.empty(len(data) + 1, np.uint32), 0
    for place in range(len(data)):  # a loop over each string would be mispredicted
        before[place] = count
        count += sought[data[place]]
    before[len(data)] = count
    for string in range(len(starts)):
        holds[string] = before[unsigned(ends[string])] != before[unsigned(starts[string])]


@kernel
def _write_digits(numbers: Indices, data: Bytes, starts: Indices, ends: Indices) -> None:
    for row in range(len(numbers)):
        rest, place = np.uint64(numbers[row]), ends[row]
        while True:
            place -= 1
            data[place] = np.uint64(_ZERO) + rest % np.uint64(10)
            rest //= np.uint64(10)
            if not rest:
                break
        starts[row] = place
