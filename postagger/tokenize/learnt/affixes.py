"""Rules that turn a token into words by its prefix and suffix, and finding those that fit."""

import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Indices, rows_of, starts_of, take_rows
from postagger.kernels.keys import ABSENT, KeyIndex, numbered
from postagger.kernels.spans import SEPARATOR

WORD_BREAK = "\t"
LONGEST_TOKEN = 64  # characters; a longer one is never split
_SHORTEST_STEM = 2
_BASE = 0x2545F4914F6CDD1D  # odd, so that it has an inverse in 64 bits
_POWERS, _INVERSE_POWERS = (
    np.array([pow(_BASE, sign * n, 1 << 64) for n in range(4 * LONGEST_TOKEN)], "u8").view("i8")
    for sign in (1, -1)
)


def folded(text: str) -> str:
    """In lower case, letter for letter."""
    return text.replace("İ", "i").lower()


class Rule(NamedTuple):
    """Put `head` for a token's prefix and `tail` for its suffix. They hold the word breaks."""

    prefix: str
    suffix: str
    head: str
    tail: str

    @classmethod
    def between(cls, token: str, words: Sequence[str], stem: int) -> Rule:
        """The rule that keeps as much as it can of one of the words."""
        start, kept, size = SequenceMatcher(None, token, words[stem]).find_longest_match()
        head = WORD_BREAK.join([*words[:stem], words[stem][:kept]])
        tail = WORD_BREAK.join([words[stem][kept + size :], *words[stem + 1 :]])
        return cls(token[:start], token[start + size :], head, tail)

    def words(self, token: str) -> list[str]:
        """In the token's letter case."""
        stem = token[len(self.prefix) : len(token) - len(self.suffix)]
        words = (self.head + stem + self.tail).split(WORD_BREAK)
        if token.islower():
            return words
        if folded("".join(words)) == folded(token):
            return [token[a:b] for a, b in pairwise(accumulate(map(len, words), initial=0))]
        if len(token) > 1 and token.isupper():
            return [word.upper() for word in words]
        if token[0].isupper():
            if not self.prefix and WORD_BREAK in self.head:  # the capital moves to a new word
                words = list(map(folded, words))
            words[0] = words[0][:1].upper() + words[0][1:]
        return words


class KeyedStrings:
    """Strings whose every part has a key, by polynomial hashing: keys join as the parts do."""

    def __init__(self, strings: Sequence[str]) -> None:
        text = SEPARATOR.join([*strings, ""]).encode("utf-32-le", "surrogatepass")
        self._codes = np.frombuffer(text, np.int32)
        bounds = np.append(0, np.flatnonzero(self._codes == 0) + 1)
        self._starts, self.lengths = bounds[:-1], np.diff(bounds) - 1
        places = np.arange(len(self._codes)) - self._starts.repeat(self.lengths + 1)
        self._sums = starts_of(self._codes * _POWERS.take(places, mode="clip"))
        self.keys = self.part(np.arange(len(strings)), 0, self.lengths)

    def part(self, strings: Array, first: Array | int, last: Array | int) -> Indices:
        starts = self._starts[strings]
        keys: Indices = self._sums[starts + last] - self._sums[starts + first]
        keys *= _INVERSE_POWERS[first]
        return keys

    def is_mark(self, strings: Array, places: Array) -> Array:
        codes, rows = np.unique(self._codes[self._starts[strings] + places], return_inverse=True)
        return np.array([unicodedata.category(chr(x))[0] == "M" for x in codes], np.bool_)[rows]


class Fits(NamedTuple):
    """A row for each token and rule that fits it."""

    tokens: Indices
    rules: Indices
    stem_words: Indices  # the key of the word that the stem becomes
    edges: tuple[Indices, Indices]  # the keys of the stem's letter beside the affix, and of two


class Affixes:
    def __init__(self, rules: Sequence[Rule]) -> None:
        if max(len(part) for rule in rules for part in rule) > 2 * LONGEST_TOKEN:
            raise ValueError("a rule of its tokenizer is too long")
        self._prefixes = KeyedStrings([rule.prefix for rule in rules])
        self._suffixes = KeyedStrings([rule.suffix for rule in rules])
        self._heads = KeyedStrings([rule.head.rpartition(WORD_BREAK)[2] for rule in rules])
        self._tails = KeyedStrings([rule.tail.partition(WORD_BREAK)[0] for rule in rules])
        # A rule is found by its suffix, or if it has none by its prefix.
        has_suffix = self._suffixes.lengths > 0
        sizes = np.where(has_suffix, -self._suffixes.lengths, self._prefixes.lengths)
        keys = np.where(has_suffix, self._suffixes.keys, self._prefixes.keys)
        distinct, groups = numbered(keys * _BASE + sizes + (1 << 32))
        self._sizes, self._groups = np.unique(sizes).tolist(), KeyIndex(distinct)
        self._group_starts, self._members = starts_of(np.bincount(groups)), groups.argsort()

    def fitting(self, letters: KeyedStrings, some: Indices) -> Fits:
        """For some of the tokens."""
        tokens, rules = self._by_one_affix(letters, some)
        first = self._prefixes.lengths[rules]
        last = letters.lengths[tokens] - self._suffixes.lengths[rules]
        fits = np.flatnonzero(last - first >= _SHORTEST_STEM)
        fits = fits[letters.part(tokens[fits], 0, first[fits]) == self._prefixes.keys[rules[fits]]]
        fits = fits[~letters.is_mark(tokens[fits], first[fits])]
        tokens, rules, first, last = tokens[fits], rules[fits], first[fits], last[fits]

        rest = letters.part(tokens, first, last) + _POWERS[last - first] * self._tails.keys[rules]
        stem_words = self._heads.keys[rules] + _POWERS[self._heads.lengths[rules]] * rest

        def edge(size: int) -> Indices:
            start = np.where(self._suffixes.lengths[rules] > 0, last - size, first)
            return letters.part(tokens, start, start + size)

        return Fits(tokens, rules, stem_words, (edge(1), edge(2)))

    def _by_one_affix(self, letters: KeyedStrings, some: Indices) -> tuple[Indices, Indices]:
        tokens, groups = [], []
        for size in self._sizes:  # negative for suffixes
            long = some[letters.lengths[some] >= abs(size) + _SHORTEST_STEM]
            first = letters.lengths[long] + size if size < 0 else 0
            keys = letters.part(long, first, first + abs(size))
            found = self._groups.find(keys * _BASE + size + (1 << 32))
            tokens.append(long[found != ABSENT])
            groups.append(found[found != ABSENT])
        members, starts = take_rows(self._group_starts, np.concatenate(groups))
        return np.concatenate(tokens)[rows_of(starts)], self._members[members]
