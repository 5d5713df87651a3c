"""From expected counts to probabilities that allow for text yet unseen."""

import numpy as np

from postagger.kernels.arrays import Array, Floats, Floats32, Indices
from postagger.textmodel.words import UNKNOWN, KnownWords

# Chosen on held-out sentences of a novel, with 12 and 75 states.
_MOST_FREED, _HALF_FREED_AT = 1.5, 2.0  # a count c gives up 1.5 c / (c + 2)
_SHARE_OF_GUESS, _POWER_OF_GUESS = 0.2, 0.5
_LONGEST_ENDING = 3
_WORDS_TO_TRUST = 16  # an ending that so many words have counts as much as the shorter one
_TRACE = 1e-9  # keeps every probability above zero


class WordSmoother:
    """Estimates how often each word occurs, and apart from that, which states it occurs in."""

    def __init__(self, vocabulary: KnownWords, frequencies: Indices) -> None:
        # As Good-Turing has it, new text has fewer of the words that we know: the count of those
        # seen twice passes to the unknown word.
        discount = min(2 * np.mean(frequencies[1:] == 2), 1)
        self._kept = (frequencies - discount).astype(np.float32)
        self._kept[UNKNOWN], self._discount = frequencies[UNKNOWN] + 1, float(discount)
        capitals = np.array([spelling[:1].isupper() for spelling in vocabulary.spellings])
        kinds = 2 * vocabulary.is_word + capitals
        self._groups = [kinds]  # of words that are spelt alike, ever more so
        for length in range(1, _LONGEST_ENDING + 1):
            endings = [key[-length:] if len(key) > length + 1 else "" for key in vocabulary.keys]
            self._groups.append(4 * np.unique(endings, return_inverse=True)[1] + kinds)

    def guess(self, counts: Floats32) -> Array:
        """(states, words): P(state | word), by the other words with its capital and ending."""
        votes = _columns(_freed(counts + _TRACE))
        guess = _columns(votes.sum(axis=1, keepdims=True))
        for groups in self._groups:
            totals = np.array([np.bincount(groups, row) for row in votes], np.float32)
            others = (totals.take(groups, axis=1) - votes).clip(0)
            guess = _columns(others + _WORDS_TO_TRUST * guess)
        return guess + _TRACE

    def probabilities(self, counts: Array, guess: Array) -> Floats:
        """(states, words): P(word | state).

        What a word's counts give up goes to the states that share words with its own, so a noun
        seen in one state for nouns becomes likely in the others, and to those that it is spelt for.
        """
        counts = counts + 1e-6 * guess  # a word with no counts has only its spelling
        freed, totals = _freed(counts), counts.sum(axis=0)
        likeness = rows(freed @ _columns(freed).T)
        hint = rows(guess) ** _POWER_OF_GUESS
        shares = (1 - _SHARE_OF_GUESS) * _columns(likeness.T @ (counts / totals) * hint)
        shares += _SHARE_OF_GUESS * guess
        states = (counts - freed + freed.sum(axis=0) * shares) / totals
        joint = (states * self._kept).astype(np.float64)
        joint[:, UNKNOWN] += self._discount * states[:, 1:].sum(axis=1)
        return rows(joint)


def move_probabilities(counts: Floats) -> Floats:
    """What each count gives up goes to the moves of states that lead to the same places."""
    freed = _freed(counts + _TRACE)
    onward = rows(freed)
    shares = 0.9 * onward @ rows(freed.T) + 0.1 * rows(freed.sum(axis=1))
    return rows(counts + _TRACE - freed + freed.sum(axis=1, keepdims=True) * shares @ onward)


def _freed(counts: Array) -> Array:
    """Kneser-Ney's discount, for counts that are not whole."""
    return _MOST_FREED * counts / (counts + _HALF_FREED_AT)


def rows(weights: Array) -> Array:
    shares: Array = weights / weights.sum(axis=-1, keepdims=True)
    return shares


def _columns(weights: Array) -> Array:
    return rows(weights.T).T
