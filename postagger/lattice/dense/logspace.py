"""Forward and backward passes on logs, for one sequence.

They give log alpha and log beta however far apart the states' weights lie, and take over the rare
sequence for which the range of the scaled passes is too narrow.
"""

from functools import cached_property

import numpy as np

from postagger.kernels.arrays import Floats, Ids
from postagger.kernels.jit import REORDER_SUMS, kernel
from postagger.lattice.dense.lattice import DenseLattice

_TRUSTED = 1e-280  # a sum above this has lost nothing that counts to underflow


class LogPasses:
    """The passes over one sequence of a lattice, which must not be empty.

    Each step's logs are kept apart from a common offset, which would cost them their precision.
    """

    def __init__(self, lattice: DenseLattice, sequence: int) -> None:
        self._lattice, self.steps = lattice, lattice.steps_of(sequence)
        self._rows, self._kinds = lattice.rows[self.steps], lattice.moves.kinds[self.steps]
        self._scores = lattice.scores.exact[self._rows]

    def log_alpha(self) -> Floats:
        predicted, offsets = self._forward
        return predicted + self._scores + offsets[:, None]

    def log_beta(self) -> Floats:
        beta, offsets = self._backward
        return beta + offsets[:, None]

    def log_likelihood(self) -> float:
        predicted, offsets = self._forward
        last = predicted[-1] + self._scores[-1] + self._lattice.chain.log_end
        return float(np.logaddexp.reduce(last) + offsets[-1])

    def filtered(self) -> Floats:
        return _normalised(self._forward[0] + self._scores)

    def posteriors(self) -> Floats:
        return _normalised(self._forward[0] + self._scores + self._backward[0])

    def add_counts(self, posteriors: Floats, counts: Floats) -> None:
        """Add the expected moves to `counts` (kinds, states, states)."""
        log_moves = self._lattice.log_moves
        _add_counts(self._forward[0], self._scores, log_moves, self._kinds, posteriors, counts)

    @cached_property
    def _forward(self) -> tuple[Floats, Floats]:
        into = np.ascontiguousarray(self._lattice.log_moves.transpose(0, 2, 1))
        return self._swept(self._lattice.chain.log_start, into, self._rows, self._kinds[1:])

    @cached_property
    def _backward(self) -> tuple[Floats, Floats]:
        rows, kinds = self._rows[::-1].copy(), self._kinds[:0:-1].copy()
        beta, offsets = self._swept(
            self._lattice.chain.log_end, self._lattice.log_moves, rows, kinds
        )
        return beta[::-1], offsets[::-1]

    def _swept(self, first: Floats, moves: Floats, rows: Ids, kinds: Ids) -> tuple[Floats, Floats]:
        arriving, offsets = np.empty(self._scores.shape), np.empty(len(rows))
        table, scratch = self._lattice.scores.exact, np.empty((2, len(first)))
        _sweep(first, moves, np.exp(moves), table, rows, kinds, scratch, arriving, offsets)
        return arriving, offsets


def _normalised(logs: Floats) -> Floats:
    weights: Floats = np.exp(logs - logs.max(axis=1, keepdims=True, initial=np.finfo(float).min))
    # The greatest weight is 1, or else the step is impossible and all are 0.
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
    return weights


@kernel(fastmath=REORDER_SUMS)
def _sweep(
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
def _add_counts(
    predicted: Floats,  # (steps, states) from the forward sweep
    scores: Floats,  # (steps, states)
    log_moves: Floats,  # (kinds, from, to)
    kinds: Ids,  # (steps,) the move into each step; empty if all are 0
    posteriors: Floats,  # (steps, states)
    counts: Floats,  # (kinds, from, to)
) -> None:
    steps, states = posteriors.shape
    for step in range(1, steps):
        kind = kinds[step] if len(kinds) else 0
        top = -np.inf
        for i in range(states):
            top = max(top, predicted[step - 1, i] + scores[step - 1, i])
        for j in range(states):
            if posteriors[step, j] > 0:
                for i in range(states):
                    leaving = predicted[step - 1, i] + scores[step - 1, i] - top
                    log_share = leaving + log_moves[kind, i, j] - predicted[step, j]
                    if log_share > -np.inf:
                        counts[kind, i, j] += posteriors[step, j] * np.exp(min(log_share, 0.0))
