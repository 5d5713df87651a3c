"""P(label | word) from counts, for words seen and unseen."""

import numpy as np

from postagger.basics.arrays import Floats32, Indices
from postagger.basics.jit import REORDER_SUMS, kernel
from postagger.taggers import spelling
from postagger.taggers.smoothing import Backoff
from postagger.taggers.spelling import FORM, KIND, LOWERED, SHAPE, Spellings
from postagger.taggers.vocabulary import Vocabulary

# Chosen on the dev files of six corpora in five languages.
_RARE = 30  # words seen at most this often stand for those never seen
_SUFFIX_DOUBT, _PREFIX_DOUBT, _LOWERED_DOUBT, _FORM_DOUBT = 2.5, 4.0, 3.0, 0.4
_LONGEST_PREFIX = 4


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
        self._endings, self._openings = (
            Backoff(contexts, outcomes, shares, np.full(contexts.shape[1], doubt))
            for contexts, doubt in ((_ending(keys), _SUFFIX_DOUBT), (_opening(keys), _PREFIX_DOUBT))
        )

    def probabilities(self, words: Spellings) -> Floats32:
        """(words, labels), all positive, with rows that sum to 1."""
        keys, endings = words.keys, _ending(words.keys)
        of_kind = self._endings.refine(endings[:, :1], self.prior[None].repeat(len(keys), axis=0))
        guess = self._endings.refine(endings[:, 1:], of_kind.copy())
        _weigh(guess, self._openings.refine(_opening(keys), of_kind.copy()), of_kind)
        self._seen.refine(_identity(keys), guess)
        return np.maximum(guess, np.finfo(np.float32).tiny, out=guess)


def _identity(keys: Indices) -> Indices:
    return keys.take([LOWERED, FORM], axis=1)


def _ending(keys: Indices) -> Indices:
    return _within(keys, KIND, spelling.SUFFIXES.start, spelling.LONGEST_AFFIX)


def _opening(keys: Indices) -> Indices:
    return _within(keys, SHAPE, spelling.PREFIXES.start, _LONGEST_PREFIX)


@kernel
def _within(keys: Indices, group: int, first_affix: int, affixes: int) -> Indices:
    """The key in the group's column, then one for each affix among the words of that group."""
    within = np.empty((len(keys), 1 + affixes), np.int64)
    for word in range(len(keys)):
        within[word, 0] = keys[word, group]
        for size in range(affixes):
            affix = keys[word, first_affix + size]
            within[word, 1 + size] = affix and affix ^ keys[word, group]  # no key stays no key
    return within


@kernel(fastmath=REORDER_SUMS)
def _weigh(by_ending: Floats32, by_opening: Floats32, by_kind: Floats32) -> None:
    """Multiply `by_ending` by the root of what the opening adds to the kind, and normalise it."""
    for word in range(len(by_ending)):
        total = np.float32(0)
        for label in range(by_ending.shape[1]):
            by_ending[word, label] *= np.sqrt(by_opening[word, label] / by_kind[word, label])
            total += by_ending[word, label]
        for label in range(by_ending.shape[1]):
            by_ending[word, label] /= total
