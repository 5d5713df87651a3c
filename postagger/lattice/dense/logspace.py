"""Forward and backward passes on logs, for one sequence.

They give log alpha and log beta however far apart the states' weights lie, and take over the rare
sequence for which the range of the scaled passes is too narrow.
"""

import numpy as np

from postagger.basics.arrays import Floats, Ids
from postagger.basics.jit import REORDER_SUMS, kernel

_TRUSTED = 1e-280  # a sum above this has lost nothing that counts to underflow


@kernel(fastmath=REORDER_SUMS)
def sweep(
    log_first: Floats,  # (states,)
    log_moves: Floats,  # (kinds, to, from)
    moves: Floats,  # the same, not as logs
    scores: Floats,  # (rows, states)
    rows: Ids,  # (steps,) into scores
    kinds: Ids,  # (steps - 1,) the move out of each step; empty if all are 0
    scratch: Floats,  # (2, states)
    arriving: Floats,  # (steps, states) out: log weights before the step's score, less its offset
    offsets: Floats,  # (steps,) out
) -> None:
    """Forward, or backward if given the steps in reverse and the moves transposed."""
    states = len(log_first)
    logs, weights = scratch[0], scratch[1]
    offsets[0] = 0.0
    for j in range(states):
        arriving[0, j] = log_first[j]
    for step in range(len(rows) - 1):
        kind = kinds[step] if len(kinds) else 0
        top = -np.inf
        for i in range(states):
            logs[i] = arriving[step, i] + scores[rows[step], i]
            top = max(top, logs[i])
        offsets[step + 1] = offsets[step] + top
        for i in range(states):
            logs[i] = logs[i] - top if top > -np.inf else top
            weights[i] = np.exp(logs[i])
        for j in range(states):
            total, shift = 0.0, 0.0
            for i in range(states):
                total += moves[kind, j, i] * weights[i]
            if total < _TRUSTED:
                total, shift = 0.0, -np.inf
                for i in range(states):
                    shift = max(shift, log_moves[kind, j, i] + logs[i])
                for i in range(states):
                    if log_moves[kind, j, i] + logs[i] > -np.inf:
                        total += np.exp(log_moves[kind, j, i] + logs[i] - shift)
            arriving[step + 1, j] = shift + np.log(total)


@kernel
def add_counts(
    log_filtered: Floats,  # (steps, states)
    log_predicted: Floats,  # (steps, states) from log_filtered, by log_moves
    log_moves: Floats,  # (kinds, from, to)
    kinds: Ids,  # (steps,) the move into each step; empty if all are 0
    posteriors: Floats,  # (steps, states)
    counts: Floats,  # (kinds, from, to)
) -> None:
    steps, states = posteriors.shape
    for step in range(1, steps):
        kind = kinds[step] if len(kinds) else 0
        for j in range(states):
            if posteriors[step, j] > 0:
                for i in range(states):
                    through = log_filtered[step - 1, i] + log_moves[kind, i, j]
                    if through > -np.inf:
                        share = np.exp(through - log_predicted[step, j])
                        counts[kind, i, j] += posteriors[step, j] * share
