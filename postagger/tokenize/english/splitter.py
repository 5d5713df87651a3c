"""English chunks to tokens, running the rules as seldom as possible.

A chunk's shape is the chunk with x or X for each letter of a word that the rules do not know, and
9 for each digit of a longer number. Chunks of a shape split alike, so the rules run once for it.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Bytes, Ids, Indices, appended
from postagger.kernels.jit import kernel
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans, to_utf8
from postagger.tokenize import sentences as trait
from postagger.tokenize.english import words
from postagger.tokenize.english.rules import split_chunk
from postagger.tokenize.sentences import FlaggedTokens

_MOST_CHUNKS, _MOST_BYTES, _MOST_TOKENS = 110_000, 4_000_000, 1_000_000  # in the cache
_HASHES = 1 << 18
_ALWAYS_KNOWN = 2  # letters: the patterns spell out words as short as this
_END, _TRAITS = 0, 1  # the columns of a token of a shape; it ends so many bytes into its chunk
_LOWER_CASE_BIT = 32
_AMPERSAND, _SEMICOLON, _LONGEST_ENTITY = ord("&"), ord(";"), 10


class _Marks(NamedTuple):
    """Traits and gaps, passed to a kernel because numba's cache would miss their changing."""

    before_number: int = trait.BEFORE_NUMBER
    cited: int = trait.CITED
    measure: int = trait.MEASURE
    number: int = trait.NUMBER
    citation: int = trait.CITATION
    lower: int = trait.LOWER
    title: int = trait.TITLE
    tight: int = trait.TIGHT
    spaced: int = trait.SPACED


_MARKS = _Marks()


class EnglishSplitter:
    """Holds the cache of chunks and shapes. For one thread at a time."""

    def __init__(self) -> None:
        self._forget()

    def _forget_chunks(self) -> None:
        self._chunks = Numbering()
        self._chunk_rows: Ids = np.empty((0, 2), np.int32)  # its first token and past its last

    def _forget(self) -> None:
        self._forget_chunks()
        self._shapes = Numbering()
        self._shape_starts: Indices = np.zeros(1, np.int64)  # (shapes + 1,) into _tokens
        self._tokens: Indices = np.empty((0, 2), np.int64)

    def split(self, chunks: Spans, gaps: Bytes) -> FlaggedTokens:
        known = len(self._chunks)
        try:
            ids = self._chunks.add(chunks)
            if len(self._chunks) > known:
                self._learn(known)
        except BaseException:  # an interrupt must not leave chunks that have no tokens
            self._forget()
            raise
        most = _count_tokens(ids, self._chunk_rows)
        starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
        traits, token_gaps = np.empty(most, np.int64), np.empty(most, np.uint8)
        rows, tokens = self._chunk_rows, self._tokens
        count = _expand(
            chunks.starts, gaps, ids, rows, tokens, _MARKS, starts, ends, traits, token_gaps
        )
        if self._shapes.size_in_bytes > _MOST_BYTES or len(self._tokens) > _MOST_TOKENS:
            self._forget()
        elif len(self._chunks) > _MOST_CHUNKS or self._chunks.size_in_bytes > _MOST_BYTES:
            self._forget_chunks()  # they are quick to learn again, and their shapes are not
        spans = Spans(chunks.data, starts[:count], ends[:count])
        return FlaggedTokens(spans, traits[:count], token_gaps[:count])

    def _learn(self, first_chunk: int) -> None:
        known = len(self._shapes)
        shapes = self._shapes.add(shapes_of(self._chunks.spans(first_chunk)))
        if len(self._shapes) > known:
            ends, traits, bounds = list[int](), list[int](), [0]
            for shape in self._shapes.spans(known).strings():
                its_ends, its_traits = split_chunk(shape)
                ends += its_ends
                traits += its_traits
                bounds.append(len(ends))
            starts = self._shape_starts[known] + bounds
            self._shape_starts = appended(self._shape_starts, known, starts)
            self._tokens = appended(self._tokens, starts[0], np.array([ends, traits]).T)
        rows = self._shape_starts.take((shapes, shapes + 1)).T
        self._chunk_rows = appended(self._chunk_rows, first_chunk, rows)


def shapes_of(chunks: Spans) -> Spans:
    """The shapes of chunks that lie end to end."""
    first = chunks.starts[0]
    shapes = Spans(
        chunks.data[first : chunks.ends[-1]].copy(), chunks.starts - first, chunks.ends - first
    )
    _mask(*shapes, _known_hashes(), False)
    return shapes


@cache
def _known_hashes() -> Bytes:
    """Marks the hash of each known word. Another word with that hash only misses the short cut."""
    hashes, data = np.zeros(_HASHES, np.uint8), to_utf8(" ".join(words.KNOWN))
    _mask(data, np.array([0], np.int64), np.array([len(data)], np.int64), hashes, True)
    return hashes


@kernel(allocates=False)
def _mask(data: Bytes, starts: Indices, ends: Indices, known: Bytes, learning: bool) -> None:
    """Overwrite unknown words and longer numbers; or, when learning, make every word known."""
    for chunk in range(len(starts)):
        place, end = starts[chunk], ends[chunk]
        while place < end:
            start, key = place, 0
            while place < end and 97 <= data[place] | _LOWER_CASE_BIT <= 122:  # a to z
                key = (key * 31 + (data[place] | _LOWER_CASE_BIT)) & (_HASHES - 1)
                place += 1
            if learning:
                known[key] = True
            elif place - start > _ALWAYS_KNOWN and not known[key]:
                for letter in range(start, place):
                    data[letter] = 88 | data[letter] & _LOWER_CASE_BIT  # X or x
            if place == start:
                place += 1
                if data[start] == _AMPERSAND:  # an entity's name or number says what it is
                    for close in range(place, min(start + _LONGEST_ENTITY, end)):
                        if data[close] == _SEMICOLON:
                            place = close
                while place < end and 48 <= data[start] <= 57 and 48 <= data[place] <= 57:
                    data[start] = data[place] = 57  # 9
                    place += 1


@kernel(allocates=False)
def _count_tokens(ids: Ids, rows: Ids) -> int:
    count = 0
    for chunk in range(len(ids)):
        count += rows[ids[chunk], 1] - rows[ids[chunk], 0]
    return count


@kernel(allocates=False)
def _expand(
    chunk_starts: Indices,
    chunk_gaps: Bytes,
    ids: Ids,
    rows: Ids,
    tokens: Indices,
    marks: _Marks,
    starts: Indices,
    ends: Indices,
    traits: Indices,
    gaps: Bytes,
) -> int:
    """Write each chunk's tokens, and return their count."""
    doubtful = marks.before_number | marks.cited | marks.measure
    count = 0
    for chunk in range(len(ids)):
        first, last = rows[ids[chunk], 0], rows[ids[chunk], 1]
        start, gap = chunk_starts[chunk], chunk_gaps[chunk]
        if count > 1 and traits[count - 2] & doubtful and gap == marks.spaced:
            word, following = traits[count - 2], tokens[first, _TRAITS]
            counted = count > 2 and traits[count - 3] & marks.number != 0
            counted = counted and gaps[count - 2] <= marks.spaced
            if (
                (word & marks.before_number and following & marks.number)  # No. 5
                or (word & marks.cited and following & (marks.citation | marks.lower))  # Matt. 5:9
                or (word & marks.measure and counted and following & marks.lower)  # 5 mg. daily
            ):
                count -= 1  # the full stop rejoins its word
                ends[count - 1] = ends[count]
                traits[count - 1] = word & ~doubtful | marks.title
        for token in range(first, last):
            end = chunk_starts[chunk] + tokens[token, _END]
            starts[count], ends[count] = start, end
            traits[count], gaps[count] = tokens[token, _TRAITS], gap
            count, start, gap = count + 1, end, np.uint8(marks.tight)
    return count
