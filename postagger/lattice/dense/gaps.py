"""Moves of several steps of the chain at once.

A move of k steps is a move of k // 2 and a move of the rest, so it costs about 2 log k matrix
products, which all gaps share. They are kept as logs, and a weight too small for plain
arithmetic is found in logs, so no power underflows.
"""

import numpy as np

from postagger.kernels.arrays import Floats, Ids, Indices
from postagger.kernels.jit import kernel

_TRUSTED = 1e-280  # a sum above this has lost nothing that counts to underflow
_NO_GAPS: Ids = np.empty(0, np.int32)


class Moves:
    """The kinds of move that some gaps need, shortest first. Kind 0 is a single step."""

    def __init__(self, gaps: Indices | None) -> None:
        self.count = 1
        self.kinds = _NO_GAPS  # (steps,): the move that leads into each step
        if gaps is None or gaps.max(initial=1) == 1:
            return
        needed, new = {1}, set(np.unique(gaps[gaps > 1]).tolist())
        while new := new - needed:
            needed |= new
            new = {half for length in new for half in (length // 2, length - length // 2)}
        lengths = np.array(sorted(needed))
        self.count, self.kinds = len(lengths), np.searchsorted(lengths, gaps).astype(np.int32)
        # (kinds, 2): the two shorter moves that make each one
        self._halves = lengths.searchsorted(np.column_stack([lengths // 2, (lengths + 1) // 2]))

    def log_weights(self, log_transitions: Floats, best_path: bool = False) -> Floats:
        """(kinds, states, states): the weight of all paths across each move, or of the best."""
        if self.count == 1:
            return log_transitions[None]
        log_moves = np.repeat(log_transitions[None], self.count, axis=0)
        _join_halves(self._halves, best_path, log_moves)
        return log_moves

    def split_counts(self, log_moves: Floats, counts: Floats) -> None:
        """Add to `counts[0]` the expected single steps within the longer moves."""
        _split_in_halves(self._halves, log_moves, np.exp(log_moves), counts)


@kernel
def _join_halves(halves: Indices, best_path: bool, log_moves: Floats) -> None:
    kinds, states, _ = log_moves.shape
    sums, second = np.empty(states), np.empty((states, states))
    for kind in range(1, kinds):
        log_first, log_second = log_moves[halves[kind, 0]], log_moves[halves[kind, 1]]
        for middle in range(states):
            for j in range(states):
                second[middle, j] = np.exp(log_second[middle, j])
        for i in range(states):
            sums.fill(0.0)
            for middle in range(0 if best_path else states):
                first = np.exp(log_first[i, middle])
                for j in range(states):
                    sums[j] += first * second[middle, j]
            for j in range(states):
                total, top = sums[j], 0.0
                if not total > _TRUSTED:
                    total, top = 0.0, -np.inf
                    for middle in range(states):
                        top = max(top, log_first[i, middle] + log_second[middle, j])
                    if best_path or top == -np.inf:
                        total = 1.0
                    else:
                        for middle in range(states):
                            total += np.exp(log_first[i, middle] + log_second[middle, j] - top)
                log_moves[kind, i, j] = top + np.log(total)


@kernel
def _split_in_halves(halves: Indices, log_moves: Floats, moves: Floats, counts: Floats) -> None:
    kinds, states, _ = log_moves.shape
    for kind in range(kinds - 1, 0, -1):
        first, second = halves[kind, 0], halves[kind, 1]
        for i in range(states):
            for j in range(states):
                count, whole = counts[kind, i, j], moves[kind, i, j]
                for middle in range(states if count > 0 else 0):
                    if whole > _TRUSTED:
                        share = count / whole * moves[first, i, middle] * moves[second, middle, j]
                    else:
                        through = log_moves[first, i, middle] + log_moves[second, middle, j]
                        share = count * np.exp(through - log_moves[kind, i, j])
                    counts[first, i, middle] += share
                    counts[second, middle, j] += share
