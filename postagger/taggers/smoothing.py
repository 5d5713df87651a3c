"""Witten-Bell smoothing, for transitions, known words and unknown words alike."""

import numpy as np

from postagger.basics.arrays import Array, Floats, Floats32, Ids, Indices, starts_of
from postagger.basics.jit import kernel
from postagger.taggers.spelling import KeyIndex


class Backoff:
    """P(outcome | contexts), for contexts that run from the most general to the most particular.

    Each context refines what the one before it gave (Witten and Bell, 1991):

        P(outcome | context) = (count(context, outcome) + doubt * P(outcome | more general))
                               / (count(context) + doubt)

    where `doubt` is the level's strength times the number of different outcomes in the context.
    """

    def __init__(self, keys: Indices, outcomes: Ids, counts: Array, strengths: Floats) -> None:
        """Learn from events: keys (events, levels), outcomes and counts (events,)."""
        self._contexts = KeyIndex()
        contexts = self._contexts.add(keys)
        self._starts = starts_of(
            np.bincount(contexts.ravel() + 1, minlength=len(self._contexts) + 1)[1:]
        )
        self._outcomes = np.empty(self._starts[-1], np.int32)
        self._shares = np.empty(self._starts[-1], np.float32)
        self._passed_on = np.empty(len(self._contexts), np.float32)
        events = contexts, np.ascontiguousarray(outcomes), counts.astype(np.float64), strengths
        tallies = np.zeros(int(outcomes.max()) + 1)
        _learn(*events, self._starts.copy(), tallies, *self._tables)

    @property
    def _tables(self) -> tuple[Indices, Ids, Floats32, Floats32]:
        return self._starts, self._outcomes, self._shares, self._passed_on

    def refine(self, keys: Indices, probabilities: Floats32) -> Floats32:
        """Turn each row of (queries, outcomes) general probabilities into that of its contexts."""
        _refine(self._contexts.find(keys), *self._tables, probabilities)
        return probabilities


@kernel
def _learn(
    contexts: Ids,
    event_outcomes: Ids,
    counts: Floats,
    strengths: Floats,
    filled: Indices,
    tallies: Floats,
    starts: Indices,
    outcomes: Ids,
    shares: Floats32,
    passed_on: Floats32,
) -> None:
    """Sort the events by context, then merge those of one outcome; `starts` shrinks to match."""
    for event in range(len(contexts)):
        for level in range(contexts.shape[1]):
            context = contexts[event, level]
            if context >= 0:
                outcomes[filled[context]], shares[filled[context]] = (
                    event_outcomes[event],
                    counts[event],
                )
                passed_on[context] = strengths[level]
                filled[context] += 1
    start = kept = 0
    for context in range(len(passed_on)):
        total = 0.0
        for place in range(start, filled[context]):
            outcome = outcomes[place]
            outcomes[kept] = outcome
            kept += int(tallies[outcome] == 0)
            tallies[outcome] += shares[place]
            total += shares[place]
        doubt = passed_on[context] * (kept - starts[context])
        for place in range(starts[context], kept):
            shares[place], tallies[outcomes[place]] = tallies[outcomes[place]] / (total + doubt), 0
        passed_on[context] = doubt / (total + doubt)
        start, starts[context + 1] = filled[context], kept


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
