"""P(label | word) from counts, for words seen and unseen."""

import numpy as np

from postagger.decoding import spelling
from postagger.decoding.spelling import Spellings
from postagger.kernels.arrays import Floats32, Ids, Indices
from postagger.kernels.jit import REORDER_SUMS, kernel, signed, unsigned
from postagger.kernels.lanes import prefetch
from postagger.taggers.markov.smoothing import Backoff, Refinements, refine
from postagger.taggers.vocabulary import Vocabulary

# Chosen on the dev files of six corpora in five languages.
_RARE = 30  # words seen at most this often stand for those never seen
_SUFFIX_DOUBT, _PREFIX_DOUBT, _LOWERED_DOUBT, _FORM_DOUBT = 2.5, 4.0, 3.0, 0.4
_SUFFIXES, _PREFIXES = spelling.LONGEST_AFFIX, 4

# A word's contexts: its kind and its suffixes within that; its shape and its prefixes within that;
# itself in lower case, and as it is. Each is a column of spelling keys, within another or alone.
_KIND, _SHAPE, _LOWERED, FORM, _LEVELS = 0, 7, 12, 13, 14
_COLUMNS = np.array(
    [
        (spelling.KIND, -1),
        *((spelling.FIRST_SUFFIX + size, spelling.KIND) for size in range(_SUFFIXES)),
        (spelling.SHAPE, -1),
        *((spelling.FIRST_PREFIX + size, spelling.SHAPE) for size in range(_PREFIXES)),
        (spelling.LOWERED, -1),
        (spelling.FORM, -1),
    ]
)
_DOUBTS = np.array(
    [_SUFFIX_DOUBT] * _SHAPE + [_PREFIX_DOUBT] * (_LOWERED - _SHAPE) + [_LOWERED_DOUBT, _FORM_DOUBT]
)
_TINY = np.finfo(np.float32).tiny


class WordTags:
    """A word's own counts, backed off to its other casings, and those to its spelling.

    The spelling is judged by rare words: by their suffixes among words of the same kind (capital,
    digit, hyphen, address), as in Brants's TnT (2000), and at half weight by shape and prefixes.
    """

    def __init__(self, vocabulary: Vocabulary, labels: int) -> None:
        frequencies = vocabulary.frequencies[vocabulary.words]
        rare = frequencies <= max(_RARE, frequencies.min())
        keys = _context_keys(vocabulary.spellings.keys, _COLUMNS)[vocabulary.words]
        keys[~rare, :_LOWERED] = 0
        counts = np.empty(keys.shape, np.float32)
        votes = vocabulary.counts / frequencies  # on spelling, each word has one
        counts[:, :_LOWERED], counts[:, _LOWERED:] = votes[:, None], vocabulary.counts[:, None]
        self._backoff = Backoff(keys, vocabulary.labels, counts, _DOUBTS)
        prior = np.bincount(vocabulary.labels[rare], votes[rare], labels) + 1 / labels
        self.prior = (prior / prior.sum()).astype(np.float32)

    def __len__(self) -> int:
        """The number of contexts."""
        return len(self._backoff.refinements.passed_on)

    def contexts(self, words: Spellings) -> Ids:
        """(words, levels) ids, ABSENT for a context never seen."""
        return self._backoff.contexts.find(_context_keys(words.keys, _COLUMNS))

    def probabilities(self, contexts: Ids, weights: Floats32) -> Floats32:
        """(words, labels), all positive, with each row summing to its word's weight."""
        result = np.empty((len(contexts), len(self.prior)), np.float32)
        _fill(contexts, weights, self.prior, self._backoff.refinements, result)
        return result


@kernel
def _context_keys(keys: Indices, columns: Indices) -> Indices:
    contexts = np.empty((len(keys), len(columns)), np.int64)
    for word in range(len(keys)):
        for level in range(len(columns)):
            key, group = keys[word, columns[level, 0]], columns[level, 1]
            # No key stays no key.
            contexts[word, level] = key ^ keys[word, group] if key and group >= 0 else key
    return contexts


@kernel(fastmath=REORDER_SUMS)
def _fill(
    contexts: Ids, weights: Floats32, prior: Floats32, refinements: Refinements, result: Floats32
) -> None:
    labels, last_word = len(prior), len(contexts) - 1
    own, guess = np.empty(_LEVELS, np.int32), np.empty(labels, np.float32)
    by_kind, by_opening = np.empty(labels, np.float32), np.empty(labels, np.float32)
    for word in range(len(contexts)):
        for level in range(_LEVELS):
            own[level] = contexts[word, level]
            later = max(contexts[min(word + 2, last_word), level], 0)
            prefetch(refinements.starts, later)
            prefetch(refinements.passed_on, later)
            pair = refinements.starts[unsigned(max(contexts[min(word + 1, last_word), level], 0))]
            prefetch(refinements.outcomes, pair)
            prefetch(refinements.shares, pair)
        refine(prior, own, signed(_KIND), signed(_KIND + 1), refinements, by_kind)
        refine(by_kind, own, signed(_KIND + 1), signed(_SHAPE), refinements, guess)
        refine(by_kind, own, signed(_SHAPE), signed(_LOWERED), refinements, by_opening)
        total = np.float32(0)
        for label in range(labels):
            by_opening[label] = guess[label] * np.sqrt(by_opening[label] / by_kind[label])
            total += by_opening[label]
        for label in range(labels):
            by_opening[label] *= np.float32(1) / total
        refine(by_opening, own, signed(_LOWERED), signed(_LEVELS), refinements, guess)
        for label in range(labels):
            result[word, label] = max(guess[label], _TINY) * weights[word]
