"""Building output from columns of strings, with no Python object for each word."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats.fields import quoted
from postagger.kernels.arrays import Array, Bytes, Floats, Ids, Indices
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.lanes import load, store
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.text.text import Text

_CONFIDENCE_STEPS = 10_000
_ZERO = ord("0")
_SPACE = ord(" ")
_LANES = 32  # bytes that are copied at once; most strings are shorter
_SLACK = np.zeros(_LANES, np.uint8)


class Tagged(NamedTuple):
    """Sentences to write: word i has the tag `tags[labels[i]]`."""

    batch: Text
    labels: Ids
    tags: Sequence[str]
    # CoNLL-U's two columns, by label; None for one that is not known.
    upos: Sequence[str] | None = None
    xpos: Sequence[str] | None = None
    confidence: Floats | None = None
    offsets: tuple[Indices, Indices] | None = None  # in characters, for words of raw text
    from_text: bool = False  # the words are spans of a text, and may touch
    first_sentence: int = 1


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


def tag_column(tagged: Tagged, before: str, before_confidence: str, after: str) -> list[Spans]:
    """What follows each word: its tag, and any confidence."""
    if tagged.confidence is None:
        return [picked([f"{before}{tag}{after}" for tag in tagged.tags], tagged.labels)]
    tags = picked([f"{before}{tag}{before_confidence}" for tag in tagged.tags], tagged.labels)
    return [tags, confidences(tagged.confidence, after=after)]


def sentence_lines(tagged: Tagged, joiner: str) -> Bytes:
    """A line for each sentence, with `joiner` between a word and its tag."""
    items = joined(tagged.batch.words, *tag_column(tagged, joiner, "/", " "))
    return joined(grouped(items, tagged.batch.sentence_starts, trim=1), "\n").data


def filled_sentences(batch: Text) -> Indices:
    """The sentence starts, leaving out empty sentences."""
    starts = batch.sentence_starts
    return starts[np.diff(starts, prepend=-1) > 0]


def escaped(strings: Spans, escapes: dict[str, str]) -> Spans:
    """The strings with some ASCII characters replaced."""
    table = str.maketrans(escapes)
    return rewritten(strings, _holding(strings, "".join(escapes)), lambda s: s.translate(table))


def rewritten(strings: Spans, chosen: Indices, change: Callable[[str], str]) -> Spans:
    """The strings with a few of them changed, each distinct one once."""
    if not len(chosen):
        return strings
    distinct = Numbering()
    ids = distinct.add(strings.take(chosen))
    changed = picked(list(map(change, distinct.spans().strings())), ids)
    starts, ends = strings.starts.copy(), strings.ends.copy()
    starts[chosen] = changed.starts + len(strings.data)
    ends[chosen] = changed.ends + len(strings.data)
    return Spans(np.concatenate([strings.data, changed.data]), starts, ends)


def check_writable(strings: Spans, what: str, format: str, forbidden: str) -> None:
    """Refuse words or tags that would not be read back from a format of lines and fields."""
    data, starts, ends = strings
    faults = [_holding(strings, f"\0\t\n\r{forbidden}"), np.flatnonzero(starts == ends)]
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


@cache
def _confidence_table(before: str, after: str) -> Spans:
    steps = range(_CONFIDENCE_STEPS + 1)
    return Spans.of([f"{before}{step / _CONFIDENCE_STEPS:.4f}{after}" for step in steps])


def _holding(strings: Spans, characters: str) -> Indices:
    """The strings that hold any of these ASCII characters."""
    sought, holds = np.zeros(256, np.uint8), np.empty(len(strings.starts), np.uint8)
    sought[list(characters.encode())] = 1
    _mark_holding(*strings, sought, holds)
    return np.flatnonzero(holds.view(np.bool_))


@kernel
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
