"""Witten-Bell smoothing, for transitions, known words and unknown words alike."""

from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Floats, Floats32, Ids, Indices, starts_of
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.keys import KeyIndex, numbered


class Refinements(NamedTuple):
    """P(outcome | context) = share + passed_on P(outcome | more general)."""

    starts: Indices  # (contexts + 1,) into outcomes and shares
    outcomes: Ids
    shares: Floats32
    passed_on: Floats32  # (contexts,)


class Backoff:
    """P(outcome | contexts), for contexts that run from the most general to the most particular.

    Each context refines what the one before it gave (Witten and Bell, 1991):

        P(outcome | context) = (count(context, outcome) + doubt * P(outcome | more general))
                               / (count(context) + doubt)

    where `doubt` is the level's strength times the number of different outcomes in the context.
    """

    def __init__(self, keys: Indices, outcomes: Ids, counts: Floats32, strengths: Floats) -> None:
        """Learn from events: outcomes (events,), keys and counts (events, levels)."""
        distinct, contexts = numbered(keys)
        self.contexts = KeyIndex(distinct)
        starts = starts_of(np.bincount(contexts.ravel() + 1, minlength=len(distinct) + 1)[1:])
        self.refinements = Refinements(
            starts,
            outcomes=np.empty(starts[-1], np.int32),
            shares=np.empty(starts[-1], np.float32),
            passed_on=np.empty(len(distinct), np.float32),
        )
        tallies = np.zeros(int(outcomes.max()) + 1)
        outcomes = np.ascontiguousarray(outcomes)
        _learn(contexts, outcomes, counts, strengths, starts.copy(), tallies, self.refinements)

    def probabilities(self, keys: Indices, general: Floats32) -> Floats32:
        """(queries, outcomes), from (queries, levels) keys and the most general probabilities."""
        result = np.empty((len(keys), len(general)), np.float32)
        _refine_each(general, self.contexts.find(keys), self.refinements, result)
        return result


@kernel
def _learn(
    contexts: Ids,
    event_outcomes: Ids,
    counts: Floats32,
    strengths: Floats,
    filled: Indices,
    tallies: Floats,
    refinements: Refinements,
) -> None:
    """Sort the events by context, then merge those of one outcome; `starts` shrinks to match."""
    starts, outcomes, shares, passed_on = refinements
    for event in range(len(contexts)):
        for level in range(contexts.shape[1]):
            context = contexts[event, level]
            if context >= 0:
                outcomes[filled[context]] = event_outcomes[event]
                shares[filled[context]] = counts[event, level]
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


@kernel(no_cpython_wrapper=True, forceinline=True)
def refine(
    general: Floats32,
    contexts: Ids,
    first: int,
    last: int,
    refinements: Refinements,
    refined: Floats32,
) -> None:
    """Fill `refined` with the general probabilities, as `contexts[first:last]` change them.

    A slice would be counted as a reference, which takes longer than the sums.
    """
    left = np.float32(1)
    for level in range(unsigned(first), unsigned(last)):
        if contexts[level] >= 0:
            left *= refinements.passed_on[unsigned(contexts[level])]
    for outcome in range(len(general)):
        refined[outcome] = left * general[outcome]
    left = np.float32(1)
    for level in range(last - 1, first - 1, -1):
        if contexts[unsigned(level)] >= 0:
            context = unsigned(contexts[unsigned(level)])
            start, end = refinements.starts[context], refinements.starts[context + unsigned(1)]
            for pair in range(unsigned(start), unsigned(end)):
                refined[unsigned(refinements.outcomes[pair])] += left * refinements.shares[pair]
            left *= refinements.passed_on[context]


@kernel
def _refine_each(
    general: Floats32, contexts: Ids, refinements: Refinements, result: Floats32
) -> None:
    for query in range(len(contexts)):
        refine(general, contexts[query], 0, contexts.shape[1], refinements, result[query])
