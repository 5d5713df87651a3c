"""Context for the taggers that have no network: naive Bayes over neighbouring words and labels."""

from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Floats32, Ids, Indices, rows_of
from postagger.kernels.keys import KeyIndex, numbered
from postagger.lattice.sparse import Lattice
from postagger.network.choices import NO_ANSWER
from postagger.taggers.morphology.forms import combined
from postagger.taggers.morphology.questions import Questions

_PRIOR_SIGHTINGS = 5.0  # of each clue, shared out among the options by their priors
_FEWEST_SIGHTINGS = 2
_DAMPING = 0.4  # the clues are far from independent


class Neighbours(NamedTuple):
    """How much more often each clue was seen with each option than chance would have it."""

    keys: Indices  # of a clue with an option
    weights: Floats32

    @classmethod
    def of(
        cls,
        questions: Questions,
        word_keys: Indices,
        labels: Ids,
        sentence_starts: Indices,
        answers: Ids,
    ) -> Neighbours:
        places, asked = np.nonzero(answers != NO_ANSWER)
        options = answers[places, asked]
        pairs = combined(
            _clues(word_keys, labels, sentence_starts)[places], questions.keys[options, None]
        )
        keys, ids = numbered(pairs)
        counts, log_priors = np.bincount(ids.ravel()), np.empty(len(keys), np.float32)
        log_priors[ids] = questions.log_priors[options, None]
        kept = np.flatnonzero(counts >= _FEWEST_SIGHTINGS)
        kept = kept[np.argsort(keys[kept])]
        expected = _PRIOR_SIGHTINGS * np.exp(log_priors[kept])
        return cls(keys[kept], (_DAMPING * np.log1p(counts[kept] / expected)).astype(np.float32))


class NeighbourScorer:
    def __init__(self, neighbours: Neighbours, questions: Questions) -> None:
        self._index, self._option_keys = KeyIndex(neighbours.keys), questions.keys
        self._weights = np.append(neighbours.weights, np.float32(0))  # where ABSENT points

    def scores(self, word_keys: Indices, labels: Ids, lattice: Lattice) -> Floats32:
        clues = _clues(word_keys, labels, lattice.sentence_starts)[rows_of(lattice.word_starts)]
        found = self._index.find(combined(clues, self._option_keys[lattice.states, None]))
        scores: Floats32 = self._weights[found].sum(axis=1)
        return scores


def _clues(word_keys: Indices, labels: Ids, sentence_starts: Indices) -> Indices:
    """(words, clues) keys: the words and labels on each side, and the word before last."""
    sentences = rows_of(sentence_starts)
    places = np.arange(len(sentences)) + 2 * (sentences + 1)  # two blanks stand between sentences
    padded = np.ones((2, len(sentences) + 2 * len(sentence_starts)), np.int64)
    padded[:, places] = word_keys, labels + 2
    rows, offsets = np.array([(0, -2), (0, -1), (0, 1), (1, -1), (1, 1)]).T
    return combined(padded[rows, places[:, None] + offsets], np.arange(len(rows)))
