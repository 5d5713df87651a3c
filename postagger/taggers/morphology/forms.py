"""What lemmas and features need of a word's spelling: its letters without case, and its ends."""

from functools import cache
from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Ids, Indices, starts_of
from postagger.kernels.jit import kernel, signed
from postagger.kernels.keys import NO_KEY
from postagger.kernels.spans import SEPARATOR, Spans
from postagger.text.typography import normalise

LONGEST_ENDING, LONGEST_BEGINNING = 10, 4
_SCANNED, _LONGEST_INNER_RUN, _LONGEST_OUTER_RUN = 16, 4, 7
MOST_RUNS = 1 + _SCANNED * _LONGEST_INNER_RUN + 2 * _LONGEST_OUTER_RUN
LOWER, TITLE, UPPER, MIXED = range(4)
_OTHER, _SMALL, _LETTER, _DIGIT = range(4)
_LAST_LETTER = 0x323AF  # of Unicode's
_AT, _HASH, _STOP, _SLASH = map(ord, "@#./")
_MULTIPLIER = 0x2545F4914F6CDD1D


class Letters(NamedTuple):
    """Strings as code points, each followed by a zero."""

    codes: Ids
    starts: Indices  # (strings + 1,) into codes

    @classmethod
    def of(cls, joined: str, count: int) -> Letters:
        codes = np.frombuffer(bytearray(joined + SEPARATOR, "utf-32-le", "surrogatepass"), np.int32)
        return cls(codes, np.append(0, np.flatnonzero(codes == 0)[:count] + 1))

    def pieces(self, starts: Indices, ends: Indices) -> Letters:
        """The codes between these places, as strings of their own."""
        new_starts = starts_of(ends + 1 - starts)
        shifts = (starts - new_starts[:-1]).repeat(ends + 1 - starts)
        codes = self.codes[np.arange(new_starts[-1]) + shifts]
        codes[new_starts[1:] - 1] = 0
        return Letters(codes, new_starts)

    def take(self, strings: Array) -> Letters:
        return self.pieces(self.starts[strings], self.starts[strings + 1] - 1)

    def strings(self) -> list[str]:
        return str(self.codes.data, "utf-32-le", "surrogatepass").split(SEPARATOR)[:-1]

    def keys(self) -> Indices:
        """A hash of each string. Model files hold some, so it must not change."""
        return _hash_strings(self)


class Forms(NamedTuple):
    """Words in plain typography. To fold a word is to put it in lower case, letter for letter."""

    written: Letters
    folded: Letters
    keys: Indices  # (words,) of the folded word
    casings: Ids  # (words,)
    has_letters: Array  # (words,) bool
    is_literal: Array  # (words,) bool: a number, an address or a hashtag

    @classmethod
    def of(cls, words: Spans, dotless: bool) -> Forms:
        """`dotless`: whether the small letter of I is ı, as in Turkish."""
        count, joined = len(words.starts), normalise(words.joined())
        written = Letters.of(joined, count)
        # İ is the one letter that `lower` makes two of.
        joined = (joined.replace("I", "ı") if dotless else joined).replace("İ", "i").lower()
        folded = Letters.of(joined, count)
        return cls(written, folded, folded.keys(), *_classify(written, folded, _kinds_of_code()))

    def endings(self, words: Array) -> Indices:
        """(words, LONGEST_ENDING + 1) keys of the last 0, 1, ... letters; NO_KEY if too long."""
        return _hash_ends(self.folded, words, LONGEST_ENDING, True)

    def beginnings(self, words: Array) -> Indices:
        return _hash_ends(self.folded, words, LONGEST_BEGINNING, False)


def combined(keys: Array, *numbers: Array | int) -> Indices:
    """A key for each combination. NO_KEY stays so. Model files hold some: it must not change."""
    mixed: Array = keys.astype(np.int64)
    for number in numbers:
        mixed = ((mixed ^ mixed >> 29) * _MULTIPLIER + number) * (mixed != NO_KEY)
    return mixed


@cache
def _kinds_of_code() -> Array:
    characters = np.arange(_LAST_LETTER + 2, dtype=np.uint32).view("U1")
    tests = np.strings.islower, np.strings.isalpha, np.strings.isdigit
    kinds = np.select([test(characters) for test in tests], [_SMALL, _LETTER, _DIGIT], _OTHER)
    return kinds.astype(np.uint8)


@kernel(no_cpython_wrapper=True)
def _mix(key: int, code: int) -> int:
    mixed: int = (key + signed(code)) * _MULTIPLIER
    return mixed ^ mixed >> 29


@kernel
def _hash_strings(letters: Letters) -> Indices:
    keys = np.empty(len(letters.starts) - 1, np.int64)
    for string in range(len(keys)):
        key = signed(1)
        for place in range(letters.starts[string], letters.starts[string + 1]):
            key = _mix(key, letters.codes[place])
        keys[string] = key
    return keys


@kernel
def _hash_ends(letters: Letters, words: Ids, longest: int, from_last: bool) -> Indices:
    keys = np.zeros((len(words), longest + 1), np.int64)
    for row in range(len(words)):
        first, last = letters.starts[words[row]], letters.starts[words[row] + 1] - 2
        keys[row, 0] = key = signed(2 + from_last)
        for size in range(min(last - first + 1, longest)):
            key = _mix(key, letters.codes[last - size if from_last else first + size])
            keys[row, size + 1] = key
    return keys


@kernel(no_cpython_wrapper=True)
def hash_runs(forms: Forms, word: int, keys: Indices) -> int:
    """Fill the keys of a word's casing, endings, beginnings and inner runs. Returns how many."""
    codes, starts = forms.folded
    first, end = starts[word], starts[word + 1] - 1
    keys[0], count = _mix(signed(4), forms.casings[word]), 1
    ending, beginning = signed(3), signed(2)
    for size in range(min(end - first, _LONGEST_OUTER_RUN)):
        keys[count] = ending = _mix(ending, codes[end - 1 - size])
        count += 1
        if size < LONGEST_BEGINNING:
            keys[count] = beginning = _mix(beginning, codes[first + size])
            count += 1
    for start in range(max(first + 1, end - _SCANNED), end - 2):
        key = _mix(signed(5), codes[start])
        for place in range(start + 1, min(start + _LONGEST_INNER_RUN, end - 1)):
            keys[count] = key = _mix(key, codes[place])
            count += 1
    return count


@kernel
def _classify(written: Letters, folded: Letters, kinds: Array) -> tuple[Ids, Array, Array]:
    """Each word's casing, whether it has letters, and whether it is literal."""
    words, codes = len(written.starts) - 1, written.codes
    casings = np.empty(words, np.int32)
    has_letters, is_literal = np.empty(words, np.bool_), np.empty(words, np.bool_)
    for word in range(words):
        first, end = written.starts[word], written.starts[word + 1] - 1
        capitals = smalls = letters = digits = slashes = since_stop = 0
        is_address, has_stop = codes[first] == _HASH, False
        for place in range(first, end):
            code = codes[place]
            kind = kinds[min(code, len(kinds) - 1)]
            capitals += code != folded.codes[place]
            smalls += kind == _SMALL
            letters += (kind == _SMALL) | (kind == _LETTER)
            digits += kind == _DIGIT
            slashes += code == _SLASH
            is_address |= code == _AT
            has_stop |= code == _STOP
            since_stop = 0 if code == _STOP else since_stop + 1
        # Unlike "e.g" and "U.S.", a host or a file has a few letters after its last stop.
        is_address |= (has_stop and since_stop > 1) or slashes > 1
        if capitals == 0:
            casings[word] = LOWER
        elif capitals == 1 and codes[first] != folded.codes[first]:
            casings[word] = TITLE
        else:
            casings[word] = MIXED if smalls else UPPER
        has_letters[word] = letters > 0
        is_literal[word] = is_address if letters else digits > 0
    return casings, has_letters, is_literal
