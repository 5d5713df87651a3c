"""Which words and sentences of several texts are the same, typography aside."""

import numpy as np

from postagger.kernels.arrays import Array, Ids
from postagger.kernels.column import Column
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.text.text import Text
from postagger.text.typography import normalise


def word_ids(*texts: Text) -> list[Ids]:
    """For each text, a number for each word."""
    spellings = Numbering()
    return [
        spellings.add(Spans.cut(normalise(words.values.joined()))).take(words.ids)
        for words in (text.columns.get("word") or Column.of(text.words) for text in texts)
    ]


def sentence_ids(*texts: Text) -> list[Ids]:
    """For each text, a number for each sentence."""
    sentences = Numbering()
    return [
        sentences.add(Spans.of_numbers(ids, text.sentence_starts))
        for text, ids in zip(texts, word_ids(*texts), strict=True)
    ]


def are_repeated(text: Text, other: Text) -> Array:
    """Whether each sentence of the text is also in the other."""
    ours, theirs = sentence_ids(text, other)
    return np.isin(ours, theirs)
