"""Ways that people type any sentence, drawn afresh in each epoch."""

from collections.abc import Callable

import numpy as np
from labelled import Labelled, WordList
from words import Word

from postagger.kernels.arrays import rows_of, starts_of
from postagger.kernels.column import Column
from postagger.kernels.spans import Spans
from postagger.network.trainer import Examples
from postagger.taggers.morphology.dictionary import Dictionary
from postagger.taggers.morphology.learning import Syllabus
from postagger.text.typography import normalise

# Each is the share of sentences written that way.
LOWER_CASE, UPPER_CASE, TITLE_CASE, LOWER_OPENING, NO_FINAL_STOP = 0.06, 0.03, 0.004, 0.04, 0.1
_CASINGS: tuple[Callable[[str], str], ...] = (
    str.lower,
    str.upper,
    lambda text: text if text == "n't" else text[:1].upper() + text[1:],
    str,
)
_LOWER, _AS_WRITTEN = 0, 3


def dictionary_of(
    words: list[Word], label_of: dict[str, int], counts: np.ndarray | None = None
) -> tuple[Dictionary, np.ndarray]:
    texts, labels, feats, lemmas = zip(*words, strict=True)
    texts, lemmas, feats = (Column.of(Spans.of(strings)) for strings in (texts, lemmas, feats))
    labels = np.array([label_of[label] for label in labels], np.int32)
    return Dictionary.of(texts, labels, lemmas, feats, counts)


class Variations:
    """Turns labelled text into examples. Their word ids are into `spellings`."""

    def __init__(self, known: WordList, syllabus: Syllabus) -> None:
        words, self._stop = known.words, known.label_of["PUNCT|."]
        plain = [normalise(word.text) for word in words]
        numbers: dict[str, int] = {}
        ids, answers = [], []
        for casing in _CASINGS:
            texts = list(map(casing, plain))
            ids.append([numbers.setdefault(text, len(numbers)) for text in texts])
            recased = [Word(text, *word[1:]) for text, word in zip(texts, words, strict=True)]
            answers.append(syllabus.answers(*dictionary_of(recased, known.label_of)))
        self._ids, self._answers = np.array(ids, np.int32), np.array(answers)
        self.spellings = list(numbers)

    def __call__(self, text: Labelled, rng: np.random.Generator) -> Examples:
        entries, starts, labels, shares = text
        count, lasts = len(starts) - 1, starts[1:] - 1
        edges = np.cumsum([LOWER_CASE, UPPER_CASE, TITLE_CASE, LOWER_OPENING])
        drawn = np.searchsorted(edges, rng.random(count))
        casings = np.minimum(drawn, _AS_WRITTEN)[rows_of(starts)]
        casings[starts[:-1][drawn == _AS_WRITTEN]] = _LOWER

        unstopped = (labels[lasts, 0] == self._stop) & (np.diff(starts) > 1)
        unstopped &= rng.random(count) < NO_FINAL_STOP
        kept = np.delete(np.arange(len(entries)), lasts[unstopped])
        chosen, starts = (casings[kept], entries[kept]), starts_of(np.diff(starts) - unstopped)
        return Examples(
            self._ids[chosen], starts, labels[kept], shares[kept], self._answers[chosen]
        )
