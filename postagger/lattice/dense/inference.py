"""Likelihoods, filtered and smoothed probabilities, and expected counts.

Each runs the scaled passes, then redoes in logs any sequence that they cannot vouch for.
An impossible sequence has a log likelihood of -inf, and its probabilities and counts are 0.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from postagger.kernels.arrays import Array, Floats, Indices
from postagger.lattice.dense import scaled
from postagger.lattice.dense.lattice import (
    DenseChain,
    DenseLattice,
    Scaled,
    Scores,
    floor_of,
    log_of,
)
from postagger.lattice.dense.logspace import LogPasses
from postagger.lattice.dense.products import pack_for, tile_for


class Expectations(NamedTuple):
    log_likelihoods: Floats  # (sequences,)
    posteriors: Array  # (steps, states)
    transition_counts: Array  # (states, states) summed over the sequences


def forward_backward(
    start: Array, transitions: Array, end: Array, scores: Array, sequence_starts: Indices
) -> Expectations:
    """Expectations under non-negative weights and (steps, states) log scores, in their type."""
    chain = DenseChain(log_of(start), transitions, log_of(end))
    lattice = DenseLattice(chain, Scores(scores), sequence_starts)
    return expectations(lattice, lattice.scores.table.dtype)


def expectations(
    lattice: DenseLattice, dtype: DTypeLike = np.float64, *, counting: bool = True
) -> Expectations:
    """Without `counting`, which is a third of the work, the transition counts are empty."""
    posteriors = np.empty((lattice.steps, lattice.states), dtype)
    passes = _ScaledPasses(lattice, posteriors)
    counts, doubtful = passes.backward(counting)
    if len(doubtful) and counting:  # their counts are mixed in with the others'
        passes = _ScaledPasses(lattice, posteriors, passes.order[~np.isin(passes.order, doubtful)])
        counts, _ = passes.backward(counting)
    for sequence in doubtful:
        exact = LogPasses(lattice, sequence)
        passes.log_likelihoods[sequence] = exact.log_likelihood()
        posteriors[exact.steps] = exact_posteriors = exact.posteriors()
        if counting:
            exact.add_counts(exact_posteriors, counts)
    if counting and lattice.moves.count > 1:
        lattice.moves.split_counts(lattice.log_moves, counts)
    transition_counts = counts[0].astype(dtype, copy=False) if counting else counts
    return Expectations(passes.log_likelihoods, posteriors, transition_counts)


def log_likelihoods(lattice: DenseLattice) -> Floats:
    """(sequences,), with no stored lattice."""
    passes = _ScaledPasses(lattice, np.empty((0, lattice.states)))
    for sequence in passes.doubtful_forward():
        passes.log_likelihoods[sequence] = LogPasses(lattice, sequence).log_likelihood()
    return passes.log_likelihoods


def filtered(lattice: DenseLattice) -> Floats:
    """(steps, states): each step's probabilities, given it and the steps before it."""
    probabilities = np.empty((lattice.steps, lattice.states))
    for sequence in _ScaledPasses(lattice, probabilities).doubtful_forward():
        exact = LogPasses(lattice, sequence)
        probabilities[exact.steps] = exact.filtered()
    return probabilities


def last_log_alpha(lattice: DenseLattice) -> Floats:
    """The last row of log alpha, for one sequence whose last scores and log end are all 0."""
    passes = _ScaledPasses(lattice, np.empty((0, lattice.states)))
    if len(passes.doubtful_forward()):
        return np.array(log_alpha(lattice)[-1])
    return log_of(passes.alpha[0, : lattice.states]) + float(passes.log_likelihoods[0])


def log_alpha(lattice: DenseLattice) -> Floats:
    """(steps, states) for a lattice of one sequence."""
    return LogPasses(lattice, 0).log_alpha() if lattice.steps else np.empty((0, lattice.states))


def log_beta(lattice: DenseLattice) -> Floats:
    """(steps, states) for a lattice of one sequence."""
    return LogPasses(lattice, 0).log_beta() if lattice.steps else np.empty((0, lattice.states))


class _ScaledPasses:
    """Runs the forward pass over the sequences in `order`, filling `stored` unless it is empty."""

    def __init__(self, lattice: DenseLattice, stored: Array, order: Indices | None = None) -> None:
        if order is None:  # all that are not empty, longest first
            order = (-lattice.lengths).argsort(kind="stable")[: np.count_nonzero(lattice.lengths)]
        dtype = stored.dtype
        start, moves, end = lattice.chain.scaled(dtype)
        if lattice.moves.count > 1:
            moves = Scaled.of(lattice.log_moves, dtype, logs=True)
        emissions, floor = lattice.scores.scaled(dtype), dtype.type(floor_of(dtype))
        self.order, self._stored = order, stored
        self._weights = scaled.ScaledLattice(
            start=start.weights,
            moves=moves.weights,
            end=end.weights,
            emissions=emissions.weights,
            move_scales=moves.log_scales,
            emission_scales=emissions.log_scales,
            rows=lattice.rows,
            kinds=lattice.moves.kinds,
            firsts=lattice.sequence_starts[order],
            lengths=lattice.lengths[order],
            floor=floor,
            tile=tile_for(dtype),
        )
        self._greatest_risk = float(np.finfo(dtype).eps / floor)
        self._pack, self._inverses = pack_for(lattice.states, dtype), np.empty(len(stored), dtype)
        self._doubts, logs = np.zeros(len(order), bool), np.zeros(len(order))
        faint = dtype.type(self._greatest_risk**-0.5)
        self.alpha = scaled.forward(
            self._weights, self._pack, faint, stored, self._inverses, logs, self._doubts
        )
        self.log_likelihoods = np.zeros(len(lattice.lengths))
        self.log_likelihoods[order] = logs + (start.log_scales[0] + end.log_scales[0])

    def doubtful_forward(self) -> Indices:
        """The sequences in doubt as far as the forward pass alone can tell."""
        return self.order[self._doubts.nonzero()]

    def backward(self, counting: bool) -> tuple[Floats, Indices]:
        """Turn what is stored into posteriors. Gives the moves' counts, and doubtful sequences."""
        moves, states = self._weights.moves, self._stored.shape[1]
        pairs, risks = np.zeros((len(moves) * counting, states, states)), np.zeros(len(self.order))
        scaled.backward(self._weights, self._pack, self._inverses, self._stored, pairs, risks)
        if counting:
            pairs *= moves[:, :states, :states]
        possible = self.log_likelihoods[self.order] > -np.inf
        return pairs, self.order[possible & ~(risks < self._greatest_risk)]
