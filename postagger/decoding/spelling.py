"""What a word's spelling says, as hashed keys. Nothing here is particular to a language.

Model files hold these keys, so a change to any of them needs a new format version.
"""

import sys
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Bytes, Ids, Indices
from postagger.kernels.jit import kernel, signed, unsigned
from postagger.kernels.spans import Spans
from postagger.text.typography import normalise

LONGEST_AFFIX = 6
# The columns of `Spellings.keys`. An affix that is longer than its word has the key 0.
FORM, LOWERED, SHAPE, KIND, LENGTH, FIRST_SUFFIX = range(6)
FIRST_PREFIX = FIRST_SUFFIX + LONGEST_AFFIX
COLUMNS = FIRST_PREFIX + LONGEST_AFFIX

_KEY_MASK = (1 << 56) - 1
_MULTIPLIER = 0x2545F4914F6CDD1D
_LONGEST_SHAPE, _LONGEST_LENGTH = 8, 12

_UPPER, _LOWER, _CASELESS, _DIGIT, _MARK, _HYPHEN, _AT, _STOP = map(ord, "Xxodm-@.")
_A, _Z, _TO_LOWER = ord("A"), ord("Z"), ord("a") - ord("A")
_CLASS_OF_CATEGORY = {"Lu": "X", "Lt": "X", "Ll": "x", "L": "o", "N": "d", "M": "m", "Sc": "$"}
_CLASS_OF_CODE = np.zeros(sys.maxunicode + 1, np.uint8)  # filled as characters are met


class Spellings(NamedTuple):
    keys: Indices  # (words, COLUMNS)
    capitalised: Array  # (words,) bool

    @classmethod
    def of(cls, joined: str) -> Spellings:
        """From normalised words with spans.SEPARATOR between them."""
        # Decomposed, so that an ending inside a Korean syllable or under an accent is a suffix.
        lowered = unicodedata.normalize("NFD", joined.lower())
        text = bytearray(f"{joined}\0{lowered}\0", "utf-32-le", "surrogatepass")
        codes, count = np.frombuffer(text, np.int32), joined.count("\0") + 1
        if not joined.isascii():
            _learn_classes(codes[_CLASS_OF_CODE.take(codes) == 0].tolist())
        spellings = cls(np.zeros((count, COLUMNS), np.int64), np.empty(count, np.bool_))
        _hash_spellings(codes, len(joined) + 1, _CLASS_OF_CODE, *spellings)
        return spellings

    @classmethod
    def of_words(cls, data: Bytes, starts: Indices, ends: Indices) -> Spellings:
        """From the spans of words as they are written. Only those beyond ASCII become strings."""
        others = np.empty(len(starts), np.int64)
        codes, count = _ascii_codes(data, starts, ends, others)
        if 2 * count > len(starts):
            return cls.of(normalise(Spans(data, starts, ends).joined()))
        keys, capitalised = np.zeros((len(starts), COLUMNS), np.int64), np.empty(len(starts), bool)
        _hash_spellings(codes, len(codes) // 2, _CLASS_OF_CODE, keys, capitalised)
        if count:
            others = others[:count]
            keys[others], capitalised[others] = cls.of_words(data, starts[others], ends[others])
        return cls(keys, capitalised)

    def take(self, words: Array | slice) -> Spellings:
        return Spellings(self.keys[words], self.capitalised[words])


def _learn_classes(codes: Iterable[int]) -> None:
    """X for capitals, x for small letters, d for digits; ASCII punctuation stands for itself."""
    for code in set(codes):
        category = unicodedata.category(chr(code))
        other = chr(code) if 0 < code < 128 else "E" if category == "So" else category[0]
        name = _CLASS_OF_CATEGORY.get(category) or _CLASS_OF_CATEGORY.get(category[0], other)
        _CLASS_OF_CODE[code] = ord(name)


_learn_classes(range(128))


@kernel
def _ascii_codes(data: Bytes, starts: Indices, ends: Indices, others: Indices) -> tuple[Ids, int]:
    """The codes for `_hash_spellings`, and how many words were not ASCII, which `others` lists."""
    size = 0
    for word in range(len(starts)):
        size += ends[word] - starts[word] + 1
    codes, filled, count = np.empty(2 * size, np.int32), 0, 0
    for word in range(len(starts)):
        bits = 0
        for place in range(starts[word], ends[word]):
            code = max(signed(data[unsigned(place)]), 1)  # as `Spans.joined` has it
            codes[unsigned(filled)] = code
            codes[unsigned(size + filled)] = code + _TO_LOWER * (_A <= code <= _Z)
            bits, filled = bits | code, filled + 1
        codes[filled] = codes[size + filled] = 0
        others[count], count, filled = word, count + (bits > 127), filled + 1
    return codes, count


@kernel(no_cpython_wrapper=True)
def _mix(key: int, code: int) -> int:
    key = (key + code + 1) * _MULTIPLIER
    return (key ^ key >> 29) & _KEY_MASK


@kernel(allocates=False)
def _hash_spellings(
    codes: Ids, lowered_start: int, classes: Array, keys: Indices, capitalised: Array
) -> None:
    """`codes` holds the words, then the same in lower case, each ending in a zero."""
    start = 0
    for word in range(len(keys)):
        row = keys[word]
        for column in range(FIRST_SUFFIX):
            row[column] = column << 40  # the same letters give another key in another column
        place, runs, last_class = start, 0, 0
        small = letter = digit = hyphen = address = False
        while codes[place]:
            row[FORM] = _mix(row[FORM], signed(codes[place]))
            class_ = signed(classes[codes[place]])
            if (class_ != last_class) & (class_ != _MARK) & (runs < _LONGEST_SHAPE):
                row[SHAPE], runs, last_class = _mix(row[SHAPE], class_), runs + 1, class_
            small |= class_ == _LOWER
            letter |= (class_ == _LOWER) | (class_ == _UPPER) | (class_ == _CASELESS)
            digit |= class_ == _DIGIT
            hyphen |= class_ == _HYPHEN
            address |= class_ == _AT or (class_ == _STOP and classes[codes[place + 1]] == _LOWER)
            place += 1
        capital = classes[codes[start]] == _UPPER
        capitalised[word] = capital
        kind = capital + 2 * small + 4 * letter + 8 * digit + 16 * hyphen + 32 * address
        row[KIND] = _mix(row[KIND], kind)
        row[FORM] = _mix(row[FORM], place - start)
        row[LENGTH] = _mix(row[LENGTH], min(place - start, _LONGEST_LENGTH))
        start = place + 1

        end = lowered_start
        while codes[end]:
            row[LOWERED] = _mix(row[LOWERED], signed(codes[end]))
            end += 1
        suffix, prefix = signed(FIRST_SUFFIX << 40), signed(FIRST_PREFIX << 40)
        for size in range(min(end - lowered_start, LONGEST_AFFIX)):
            suffix = _mix(suffix, signed(codes[end - 1 - size]))
            prefix = _mix(prefix, signed(codes[lowered_start + size]))
            row[FIRST_SUFFIX + size], row[FIRST_PREFIX + size] = suffix, prefix
        lowered_start = end + 1
