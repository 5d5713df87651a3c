"""Words that may have only some labels: by a lexicon, or one by one."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from postagger.decoding.spelling import FORM, Spellings
from postagger.kernels.arrays import Array, Ids, Indices, starts_of
from postagger.kernels.keys import KeyIndex
from postagger.kernels.spans import Spans

MOST_ALLOWED = 255  # labels for a word of a lexicon: an hmm's time grows with their cube


class Pins(NamedTuple):
    """An entry is a set of labels."""

    entries: Ids  # (words,) each word's entry, or ABSENT; empty if no word has one
    starts: Indices  # (entries + 1,) into labels
    labels: Ids

    def take(self, words: Array | slice) -> Pins:
        return Pins(self.entries[words], self.starts, self.labels)


class Lexicon:
    """The labels that some normalised words are allowed."""

    def __init__(self, allowed: Mapping[str, Sequence[int]], labels: int) -> None:
        most, known = min(MOST_ALLOWED, labels), set(range(labels))
        for word, some in allowed.items():
            if not (0 < len(some) <= most and known.issuperset(some)):
                raise ValueError(f"its lexicon's tags for {word!r} are not its own")
        self._pins = Pins(
            np.empty(0, np.int32),
            starts_of(list(map(len, allowed.values()))),
            np.fromiter(chain.from_iterable(allowed.values()), np.int32),
        )
        self._forms = None
        if allowed:
            self._forms = KeyIndex(Spellings.of(Spans.of(list(allowed)).joined()).keys[:, FORM])

    def pins(self, words: Spellings) -> Pins:
        if self._forms is None:
            return self._pins
        return self._pins._replace(entries=self._forms.find(words.keys[:, FORM]))
