"""P(label | word) from counts, for words seen and unseen."""

import numpy as np

from postagger.basics.arrays import Floats32, Indices
from postagger.taggers import spelling
from postagger.taggers.smoothing import Backoff
from postagger.taggers.spelling import FORM, KIND, LOWERED, NO_KEY, SHAPE, Spellings
from postagger.taggers.vocabulary import Vocabulary

# Chosen on the dev files of six corpora in five languages.
_RARE = 30  # words seen at most this often stand for those never seen
_SUFFIX_DOUBT, _PREFIX_DOUBT, _LOWERED_DOUBT, _FORM_DOUBT = 2.5, 4.0, 3.0, 0.4


class WordTags:
    """A word's own counts, backed off to its other casings, and those to its spelling.

    The spelling is judged by rare words: by their suffixes among words of the same kind (capital,
    digit, hyphen, address), as in Brants's TnT (2000), and at half weight by shape and prefixes.
    """

    def __init__(self, vocabulary: Vocabulary, labels: int) -> None:
        keys = vocabulary.spellings.keys[vocabulary.words]
        strengths = np.array([_LOWERED_DOUBT, _FORM_DOUBT])
        self._seen = Backoff(_identity(keys), vocabulary.labels, vocabulary.counts, strengths)

        frequencies = vocabulary.frequencies[vocabulary.words]
        rare = frequencies <= max(_RARE, frequencies.min())
        keys, outcomes = keys[rare], vocabulary.labels[rare]
        shares = (vocabulary.counts / frequencies)[rare]  # each word has one vote
        prior = np.bincount(outcomes, shares, labels) + 1 / labels
        self.prior = (prior / prior.sum()).astype(np.float32)
        levels = 1 + spelling.LONGEST_AFFIX
        self._endings = Backoff(_ending(keys), outcomes, shares, np.full(levels, _SUFFIX_DOUBT))
        self._openings = Backoff(_opening(keys), outcomes, shares, np.full(levels, _PREFIX_DOUBT))

    def probabilities(self, words: Spellings) -> Floats32:
        """(words, labels), all positive, with rows that sum to 1."""
        keys = words.keys
        of_kind = self._endings.refine(keys[:, [KIND]], np.tile(self.prior, (len(keys), 1)))
        guess = self._openings.refine(_opening(keys), of_kind.copy())
        guess /= of_kind
        np.sqrt(guess, out=guess)
        guess *= self._endings.refine(_ending(keys)[:, 1:], of_kind)
        guess /= guess.sum(axis=1, keepdims=True)
        self._seen.refine(_identity(keys), guess)
        return np.maximum(guess, np.finfo(np.float32).tiny, out=guess)


def _identity(keys: Indices) -> Indices:
    return keys[:, [LOWERED, FORM]]


def _ending(keys: Indices) -> Indices:
    return _within(keys[:, [KIND]], keys[:, spelling.SUFFIXES])


def _opening(keys: Indices) -> Indices:
    return _within(keys[:, [SHAPE]], keys[:, spelling.PREFIXES])


def _within(group: Indices, affixes: Indices) -> Indices:
    """The group's key, then a key for each affix among the words of that group."""
    return np.hstack([group, (affixes ^ group) * (affixes != NO_KEY)])
