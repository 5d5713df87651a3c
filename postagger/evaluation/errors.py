"""The kinds of error that a tagger makes, with examples."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Indices, starts_of
from postagger.kernels.column import Column, combinations
from postagger.text.text import Text

_EXAMPLES, _CONTEXT = 3, 40  # for each kind of error; words on each side


class ErrorExample(NamedTuple):
    """A word in its sentence, and how many `times` the corpus has this error on this word."""

    word: str
    times: int
    sentence: int  # from 1
    before: list[str]
    after: list[str]


class ErrorKind(NamedTuple):
    gold: str
    predicted: str
    times: int
    examples: list[ErrorExample]


def commonest_errors(
    text: Text, places: Indices, gold: Column, predicted: Column, most: int
) -> list[ErrorKind]:
    """The columns have a row for each wrong word, and `places` says where it is in the text."""
    kinds, rows = combinations([gold, predicted])
    counts = np.bincount(kinds)
    chosen, starts = np.argsort(-counts, kind="stable")[:most], starts_of(counts)
    places = places[np.argsort(kinds, kind="stable")]
    examples = (_examples(text, places[starts[kind] : starts[kind + 1]]) for kind in chosen)
    due, given = (column.take(rows[chosen]).spans().strings() for column in (gold, predicted))
    return list(map(ErrorKind, due, given, counts[chosen].tolist(), examples))


def _examples(text: Text, places: Array) -> list[ErrorExample]:
    """The first place of each of the commonest words."""
    words = Counter(spellings := text.words.take(places).strings())
    examples = []
    for word, times in words.most_common(_EXAMPLES):
        place = int(places[spellings.index(word)])
        sentence = int(text.sentence_starts.searchsorted(place, side="right"))
        start, end = text.sentence_starts[sentence - 1 : sentence + 1].tolist()
        start, end = max(start, place - _CONTEXT), min(end, place + 1 + _CONTEXT)
        around = text.words.take(slice(start, end)).strings()
        before, after = around[: place - start], around[place - start + 1 :]
        examples.append(ErrorExample(word, times, sentence, before, after))
    return examples
