"""Students that answer together. Their mistakes differ, so their average beats each of them."""

from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np
from labelled import TOP_LABELS, Labelled, WordList
from words import Word

import postagger
from postagger.decoding.decoder import Decoder
from postagger.decoding.pins import Lexicon
from postagger.kernels.arrays import Floats32, row_runs, rows_of
from postagger.kernels.spans import Spans
from postagger.network.model import CrfModel
from postagger.text.text import Text

_WORDS_AT_ONCE, _SENTENCES_AT_ONCE = 50_000, 5000


class Panel:
    def __init__(self, paths: Sequence[Path]) -> None:
        students = [postagger.load(path, "both") for path in paths]
        self.first, self.tags = students[0], students[0].label_tags()
        if any(student.label_tags() != self.tags for student in students):
            raise ValueError("The students have different tags.")
        labels = len(self.tags)
        self._decoders = [Decoder(CrfModel(x.file, labels), Lexicon({}, labels)) for x in students]

    def read(self, lines: Sequence[str], known: WordList) -> Labelled:
        """Label lines of words. Their entries have the first student's tags and features."""
        parts = []
        for some in batched(lines, _SENTENCES_AT_ONCE, strict=False):
            text = self.first.annotate([line.split(" ") for line in some])
            upos, xpos, feats = (text.columns[name].strings() for name in ("upos", "xpos", "feats"))
            labels = map("{}|{}".format, upos, xpos)
            entries = known.add(map(Word, text.words.strings(), labels, feats))
            parts.append(Labelled(entries, text.sentence_starts, *_likeliest(self._shares(text))))
        return Labelled.joined(parts)

    def reviewed(self, text: Labelled, spellings: Spans, say: float = 1.0) -> Labelled:
        """With the panel's shares, which have this much `say` against the text's own.

        `spellings` has the word of each entry.
        """
        parts = []
        for first, last in row_runs(text.sentence_starts, _WORDS_AT_ONCE):
            some = text.take(np.arange(first, last))
            shares = say * self._shares(Text(spellings.take(some.entries), some.sentence_starts))
            for labels, own in zip(some.labels.T, some.shares.T, strict=True):
                shares[np.arange(len(shares)), labels] += (1 - say) * own
            parts.append(Labelled(some.entries, some.sentence_starts, *_likeliest(shares)))
        return Labelled.joined(parts)

    def _shares(self, text: Text) -> Floats32:
        """(words, labels)"""
        shares = np.zeros((text.word_count, len(self.tags)), np.float32)
        for decoder in self._decoders:
            starts, labels, probabilities = decoder.marginals(text)
            shares[rows_of(starts), labels] += probabilities / len(self._decoders)
        return shares


def _likeliest(shares: Floats32) -> tuple[np.ndarray, Floats32]:
    """Each word's top labels and their shares. It spoils `shares`, as a sort would be slower."""
    words = np.arange(len(shares))
    labels = np.empty((len(shares), TOP_LABELS), np.int32)
    kept = np.empty(labels.shape, np.float32)
    for rank in range(TOP_LABELS):
        best = labels[:, rank] = shares.argmax(axis=1)
        kept[:, rank], shares[words, best] = shares[words, best], 0
    return labels, kept / kept.sum(axis=1, keepdims=True)
