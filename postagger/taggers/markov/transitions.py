"""Smoothed transition, start and end probabilities, from counted runs of states."""

import numpy as np

from postagger.kernels.arrays import Array, Floats, Floats32, Ids, Indices
from postagger.kernels.jit import kernel, unsigned
from postagger.lattice.sparse import Chain
from postagger.taggers.markov.smoothing import Backoff

# The contexts of a transition, from the most general.
_LEVELS = _NOTHING, _LABEL, _STATE, _LABEL_AND_STATE, _TWO_STATES = range(5)
# Chosen on the dev files of six corpora in five languages.
_LABEL_DOUBTS = np.array([1.0, 4.0, 4.0, 10.0, 16.0])
_STATE_DOUBTS = np.array([1.0, 8.0, 16.0, 48.0, 96.0])
_FEWEST_SIGHTINGS = 10  # a rarer context shares the row of a more general one
_MOST_CELLS = 1 << 24  # in the rows of each second-order level
_TINY = np.finfo(np.float32).tiny


def independent_chain(mass: Floats) -> Chain:
    """Every state follows every other with its prior probability, and the end costs nothing."""
    row = np.log(np.append(mass / mass.sum(), 1)).astype(np.float32)
    return Chain(np.zeros((len(row), len(row)), np.int32), row[None], second_order=False)


def smoothed_chain(
    runs: Ids, counts: Indices, state_labels: Ids, mass: Floats, order: int
) -> Chain:
    """P(state | context) = P(label | context) P(state | label, context), each smoothed apart.

    There are far fewer labels than states, so a context can be trusted sooner about the label.
    `runs` is (runs, 3): the last state but one, the last, and the one that follows.
    """
    label_of = np.append(state_labels, state_labels.max() + 1).astype(np.int32)  # with the end
    keys = _context_keys(runs[:, 0], runs[:, 1], label_of)
    contexts, row_keys = _choose_rows(runs, counts, keys, label_of, order)
    prior = np.append(mass, mass.mean())
    prior /= prior.sum()
    level_counts = counts.astype(np.float32)[:, None].repeat(len(_LEVELS), axis=1)

    def smoothed(outcomes: Ids, base: Array, doubts: Floats) -> Floats32:
        backoff = Backoff(keys, outcomes, level_counts, doubts)
        return backoff.probabilities(row_keys, base.astype(np.float32))

    table = smoothed(runs[:, 2], prior, _STATE_DOUBTS)
    labels = smoothed(label_of[runs[:, 2]], np.bincount(label_of, prior), _LABEL_DOUBTS)
    _share_out(labels, label_of, table)
    return Chain(contexts, np.log(table, out=table), second_order=order == 2)


def _context_keys(last_but_one: Array, last: Array, label_of: Ids) -> Indices:
    size = np.int64(len(label_of))
    contexts = [0 * last, label_of[last], last, label_of[last_but_one] * size + last]
    contexts.append(last_but_one * size + last)
    keys: Indices = np.column_stack(contexts) * len(_LEVELS) + np.array(_LEVELS) + 1
    return keys


def _choose_rows(
    runs: Ids, counts: Indices, keys: Indices, label_of: Ids, order: int
) -> tuple[Ids, Indices]:
    """The row that follows each pair of states, and each row's context keys."""
    states = np.arange(len(label_of), dtype=np.int32)
    contexts = np.tile(states, (len(states), 1))
    row_keys = _context_keys(states, states, label_of) * (np.array(_LEVELS) <= _STATE)
    for level in (_LABEL_AND_STATE, _TWO_STATES) if order == 2 else ():
        _, examples, of_run = np.unique(keys[:, level], return_index=True, return_inverse=True)
        sightings = np.bincount(of_run, counts)
        commonest = np.argsort(-sightings, kind="stable")[: _MOST_CELLS // len(states)]
        kept = examples[commonest[sightings[commonest] >= _FEWEST_SIGHTINGS]]
        rows = len(row_keys) + np.arange(len(kept))
        row_keys = np.vstack([row_keys, keys[kept] * (np.array(_LEVELS) <= level)])
        if level == _LABEL_AND_STATE:
            contexts[label_of[runs[kept, 0]], runs[kept, 1]] = rows
            contexts = contexts[label_of]
        else:
            contexts[runs[kept, 0], runs[kept, 1]] = rows
    return contexts, row_keys


@kernel
def _share_out(labels: Floats32, label_of: Ids, table: Floats32) -> None:
    """Rescale each row of the table so that the states of a label sum to its probability."""
    sums = np.empty(labels.shape[1], np.float64)
    for row in range(len(table)):
        for label in range(len(sums)):
            sums[label] = 1e-300
        for state in range(len(label_of)):
            sums[unsigned(label_of[state])] += table[row, state]
        for label in range(len(sums)):
            sums[label] = labels[row, label] / sums[label]
        for state in range(len(label_of)):
            table[row, state] = max(table[row, state] * sums[unsigned(label_of[state])], _TINY)
