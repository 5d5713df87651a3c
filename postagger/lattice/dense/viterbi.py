"""The best path through each sequence.

The way forward keeps only the best scores, since a plain maximum is vectorised and an argmax is
not. After each block of steps the predecessors are found again, for the surviving paths alone,
which as a rule merge into one within a few steps.
"""

from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Floats, Ids, Indices
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.lanes import Pack, load, load_clipped, store, width_of
from postagger.lattice.dense.lattice import DenseLattice
from postagger.lattice.dense.products import pack_for, vector_times_matrix

_BLOCK_STEPS = 1024
_UNDECIDED = -1
_DRIFT = 1e6  # scores are brought back to 0 before they grow large enough to lose precision


class BestPaths(NamedTuple):
    states: Ids  # (steps,) arbitrary in an impossible sequence
    log_probabilities: Floats  # (sequences,) -inf for an impossible one


def best_paths(lattice: DenseLattice) -> BestPaths:
    chain, states = lattice.chain, lattice.states
    longest = int(lattice.lengths.max(initial=0))
    paths = BestPaths(np.empty(lattice.steps, np.int32), np.zeros(len(lattice.lengths)))
    _viterbi(
        pack_for(states, np.float64),
        chain.log_start[None],
        lattice.moves.log_weights(chain.log_transitions, best_path=True),
        chain.log_end,
        lattice.scores.exact,
        lattice.rows,
        lattice.moves.kinds,
        lattice.sequence_starts,
        np.empty((longest, states), np.int16),
        *paths,
    )
    return paths


@kernel
def _padded(log_moves: Floats, width: int) -> Floats:
    kinds, states, _ = log_moves.shape
    padded = np.full((kinds, width, width), -np.inf)
    for kind in range(kinds):
        for i in range(states):
            for j in range(states):
                padded[kind, i, j] = log_moves[kind, i, j]
    return padded


@kernel(inline="always")
def _greater(a: float, b: float) -> float:
    return a if a > b else b  # unlike max(), this is one instruction


@kernel(forceinline=True)
def _source(best: Floats, row: int, log_moves: Floats, kind: int, state: int, states: int) -> int:
    """The best predecessor of a state; among equals, the last."""
    source, top = 0, best[row, 0] + log_moves[kind, 0, unsigned(state)]
    for i in range(1, states):
        through = best[row, i] + log_moves[kind, i, unsigned(state)]
        source = i if through >= top else source
        top = _greater(through, top)
    return source


@kernel
def _viterbi(
    pack: Pack,
    log_start: Floats,  # (1, states)
    unpadded_moves: Floats,  # (kinds, states, states) logs
    log_end: Floats,  # (states,)
    scores: Floats,  # (rows, states)
    rows: Ids,  # (steps,) into scores
    kinds: Ids,  # (steps,) into the moves; empty if all are 0
    sequence_starts: Indices,
    came_from: Array,  # (longest, states) scratch, touched only where paths have yet to merge
    path: Ids,
    log_probabilities: Floats,
) -> None:
    states, block = len(log_end), min(len(came_from), _BLOCK_STEPS)
    log_moves = _padded(unpadded_moves, states + -states % len(pack))
    width = width_of(log_moves, pack)
    best = np.empty((block + 1, width))  # row 0 is the step before the block
    survivors = np.empty((3, states), np.int64)  # lists for odd and even steps; when last listed
    for j in range(states):
        survivors[2, j] = -1
    for sequence in range(len(log_probabilities)):
        first, end = sequence_starts[sequence], sequence_starts[sequence + 1]
        offset, state = 0.0, 0
        for begin in range(first, end, max(block, 1)):
            size = min(block, end - begin)
            for now in range(1, size + 1):
                step = begin + now - 1
                row, kind = unsigned(rows[step]), kinds[step] if len(kinds) else 0
                if step == first:
                    for j in range(0, width, len(pack)):
                        store(best, (now, j), load_clipped(log_start, (0, j), pack))
                else:
                    vector_times_matrix(
                        best, now - 1, log_moves, kind, best, now, states, now, pack, True
                    )
                for j in range(0, width, len(pack)):
                    score = load_clipped(scores, (row, j), pack)
                    store(best, (now, j), load(best, (now, j), pack) + score)
                if abs(best[now, 0]) > _DRIFT:
                    top = -np.inf
                    for j in range(states):
                        top = _greater(top, best[now, j])
                    if _DRIFT < abs(top) < np.inf:
                        offset += top
                        for j in range(states):
                            best[now, j] -= top

            alive = states
            for j in range(states):
                survivors[size & 1, j] = j
            if begin + size == end:
                for j in range(states):
                    if best[size, j] + log_end[j] > best[size, state] + log_end[state]:
                        state = j
                log_probabilities[sequence] = offset + best[size, state] + log_end[state]
                alive, path[end - 1] = 1, state
            for now in range(size, 1 if begin == first else 0, -1):
                step = begin + now - 1
                kind = kinds[step] if len(kinds) else 0
                if alive == 1:
                    path[step - 1] = state = _source(best, now - 1, log_moves, kind, state, states)
                    continue
                found, path[step - 1] = 0, _UNDECIDED
                for survivor in range(alive):
                    j = survivors[now & 1, survivor]
                    state = came_from[step - first, j] = _source(
                        best, now - 1, log_moves, kind, j, states
                    )
                    if survivors[2, state] != step:
                        survivors[2, state], survivors[~now & 1, found] = step, state
                        found += 1
                alive = found
            state = 0
            for j in range(width):
                best[0, j] = best[size, j]

        for step in range(end - 1, first, -1):
            if path[step - 1] == _UNDECIDED:
                path[step - 1] = came_from[step - first, path[step]]
