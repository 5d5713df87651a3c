"""Lemmas that a lexicon lays down."""

from collections.abc import Sequence

import numpy as np

from postagger.kernels.arrays import Ids
from postagger.kernels.column import Column
from postagger.kernels.keys import ABSENT, KeyIndex
from postagger.kernels.spans import Spans
from postagger.taggers.morphology.dictionary import keys_of
from postagger.taggers.morphology.forms import combined

ANY_LABEL = -1


class PinnedLemmas:
    def __init__(self, pins: Sequence[tuple[str, int, str]]) -> None:
        """Each pin is a word, a label or ANY_LABEL, and a lemma. The first that fits counts."""
        words, labels, lemmas = zip(*pins, strict=True)
        if not all(lemmas):
            raise ValueError("its lexicon has an empty lemma")
        self._index = KeyIndex(combined(keys_of(Spans.of(words)), np.array(labels, np.int32)))
        self._lemmas = Spans.of(lemmas)

    def over(self, lemmas: Column, words: Spans, labels: Ids) -> Column:
        distinct = Column.of(words)
        keys = keys_of(distinct.values)[distinct.ids]
        own, general = (self._index.find(combined(keys, label)) for label in (labels, ANY_LABEL))
        pins = np.where((own == ABSENT) | ((general != ABSENT) & (general < own)), general, own)
        ids = np.where(pins == ABSENT, lemmas.ids, pins + len(lemmas.values.starts))
        return Column(Spans.concatenate([lemmas.values, self._lemmas]), ids).compact()
