"""Words as spans of one UTF-8 buffer, so that no Python object is needed for each."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from postagger.basics.arrays import Array, Bytes, Indices, starts_of
from postagger.basics.jit import kernel

# Words are joined, encoded and cut again: five times faster than a dictionary look-up for each.
SEPARATOR = "\0"
_SEQUENCES = {list, tuple}
NO_WORDS: Indices = np.empty(0, np.int64)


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
    def of(cls, strings: Sequence[str]) -> "Spans":
        return _spans_of(strings, len(strings), [strings])

    @classmethod
    def cut(cls, joined: str) -> "Spans":
        """The strings between the separators of `joined`."""
        return _spans_of([joined], joined.count(SEPARATOR) + 1, [])

    @classmethod
    def of_numbers(cls, numbers: Array, starts: Indices) -> "Spans":
        """Rows of a flat array as strings of their bytes, so that a `Numbering` can take them."""
        bounds = starts * numbers.itemsize
        return cls(np.ascontiguousarray(numbers).view(np.uint8), bounds[:-1], bounds[1:])

    def take(self, chosen: Indices | slice) -> "Spans":
        return Spans(self.data, self.starts[chosen], self.ends[chosen])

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


class Batch(NamedTuple):
    """Sentences of words: what a tokenizer gives and a tagger takes."""

    words: Spans
    sentence_starts: Indices  # (sentences + 1,) into words; a sentence may be empty
    # Words that are markup, such as the underscores of _italics_. Each is tagged on its own,
    # and its sentence as if it were absent.
    markup: Indices = NO_WORDS

    @classmethod
    def of(cls, sentences: Iterable[Iterable[str]]) -> "Batch":
        rows = word_lists(sentences)
        starts = np.fromiter(accumulate(map(len, rows), initial=0), np.int64, len(rows) + 1)
        parts = map(SEPARATOR.join, filter(None, rows))
        return cls(_spans_of(parts, starts.item(-1), rows), starts)

    @classmethod
    def of_one(cls, words: Sequence[str]) -> "Batch":
        """One sentence, at half the fixed cost."""
        return cls(_spans_of(words, len(words), (words,)), np.array((0, len(words)), np.int64))

    def sentences(self, first: int, last: int) -> "Batch":
        """The sentences from `first` up to `last`."""
        starts = self.sentence_starts[first : last + 1]
        markup = self.markup[(starts[0] <= self.markup) & (self.markup < starts[-1])]
        return Batch(
            self.words.take(slice(starts[0], starts[-1])), starts - starts[0], markup - starts[0]
        )


def word_lists(sentences: Iterable[Iterable[str]]) -> list[Sequence[str]]:
    """Sentences as lists or tuples, refusing a string where a list of words belongs."""
    rows: list[Sequence[str]] = [sentences] if isinstance(sentences, str) else list(sentences)  # type: ignore[arg-type]
    if set(map(type, rows)) <= _SEQUENCES:
        return rows
    return list(map(word_list, rows))


def word_list(words: Iterable[str]) -> Sequence[str]:
    if type(words) in _SEQUENCES:
        return words  # type: ignore[return-value]
    if isinstance(words, str | bytes):
        raise TypeError(
            f"Expected a list of words, got the string {words[:40]!r}. "
            "Split it into words first, or use tag_text."
        )
    if not isinstance(words, Iterable) and not hasattr(words, "__getitem__"):
        raise TypeError(f"Expected a list of words, got {words!r}.")
    return list(words)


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


@kernel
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
