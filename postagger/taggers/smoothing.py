"""Witten-Bell smoothing, for transitions, known words and unknown words alike."""

import numpy as np

from postagger.basics.arrays import Array, Floats32, Ids, Indices, starts_of
from postagger.basics.jit import kernel
from postagger.basics.numbering import ABSENT
from postagger.taggers.spelling import KeyIndex


class Backoff:
    """P(outcome | contexts), for contexts that run from the most general to the most particular.

    Each context refines what the one before it gave (Witten and Bell, 1991):

        P(outcome | context) = (count(context, outcome) + doubt * P(outcome | more general))
                               / (count(context) + doubt)

    where `doubt` is the level's strength times the number of different outcomes in the context.
    """

    def __init__(self, keys: Indices, outcomes: Ids, counts: Array, strengths: Array) -> None:
        """Learn from events: keys (events, levels), outcomes and counts (events,)."""
        self._contexts = KeyIndex()
        ids = self._contexts.add(keys)
        events, levels = np.nonzero(ids != ABSENT)
        contexts = ids[events, levels].astype(np.int64)
        pairs, pair_of_event = np.unique(contexts << 32 | outcomes[events], return_inverse=True)
        pair_contexts, pair_counts = pairs >> 32, np.bincount(pair_of_event, counts[events])

        variety = np.bincount(pair_contexts, minlength=len(self._contexts))
        doubts = np.empty(len(variety))
        doubts[contexts] = strengths[levels]
        doubts *= variety
        totals = np.bincount(pair_contexts, pair_counts, len(variety)) + doubts
        self._starts = starts_of(variety)
        self._outcomes = pairs.astype(np.int32)
        self._shares = (pair_counts / totals[pair_contexts]).astype(np.float32)
        self._passed_on = (doubts / totals).astype(np.float32)

    def refine(self, keys: Indices, probabilities: Floats32) -> Floats32:
        """Turn each row of (queries, outcomes) general probabilities into that of its contexts."""
        contexts = self._contexts.find(keys)
        _refine(
            contexts, self._starts, self._outcomes, self._shares, self._passed_on, probabilities
        )
        return probabilities


@kernel
def _refine(
    contexts: Ids,
    starts: Indices,
    outcomes: Ids,
    shares: Floats32,
    passed_on: Floats32,
    probabilities: Floats32,
) -> None:
    queries, levels = contexts.shape
    for query in range(queries):
        left = np.float32(1)
        for level in range(levels):
            if contexts[query, level] >= 0:
                left *= passed_on[contexts[query, level]]
        for outcome in range(probabilities.shape[1]):
            probabilities[query, outcome] *= left
        left = np.float32(1)
        for level in range(levels - 1, -1, -1):
            context = contexts[query, level]
            if context >= 0:
                for pair in range(np.uint64(starts[context]), np.uint64(starts[context + 1])):
                    probabilities[query, np.uint64(outcomes[pair])] += left * shares[pair]
                left *= passed_on[context]
