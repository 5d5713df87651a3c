"""Likelihoods, filtered and smoothed probabilities, and expected counts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from postagger.basics.arrays import Array, Floats, Indices
from postagger.lattice.dense import scaled
from postagger.lattice.dense.lattice import Chain, Lattice, Scaled, Scores, floor_of

_LANES = 128
_PAIRS_AT_ONCE = 512  # moves whose counts are added by one matrix product


class Expectations(NamedTuple):
    """An impossible sequence has a log likelihood of -inf, and posteriors and counts of 0."""

    log_likelihoods: Floats  # (sequences,)
    posteriors: Array  # (steps, states)
    transition_counts: Array  # (states, states) summed over the sequences


def forward_backward(
    start: Array, transitions: Array, end: Array, scores: Array, sequence_starts: Indices
) -> Expectations:
    """Expectations under non-negative weights and (steps, states) log scores, in their type."""
    lattice = Lattice(Chain(start, transitions, end), Scores(scores), sequence_starts)
    return expectations(lattice, lattice.scores.table.dtype)


def expectations(lattice: Lattice, dtype: DTypeLike = np.float64) -> Expectations:
    order = _longest_first(lattice)
    weights = _weights(lattice, order, dtype)
    states, lanes = lattice.states, max(1, min(_LANES, len(order)))
    posteriors, inverses = np.empty((lattice.steps, states), dtype), np.empty(lattice.steps, dtype)
    alpha, beta = np.empty((2, lanes, states), dtype)
    logs, doubts = np.zeros(len(order)), np.zeros(len(order), np.int64)
    scaled.forward(
        weights, weights.floor, alpha, beta, np.ones(len(order)), posteriors, inverses, logs, doubts
    )
    before, after = np.empty((2, _PAIRS_AT_ONCE + lanes, states), dtype)
    pairs, risks = np.zeros(weights.moves.shape), np.zeros(len(order))
    reverse = np.ascontiguousarray(weights.moves[0].T)
    scaled.backward(
        weights,
        reverse,
        beta,
        before,
        after,
        np.empty_like(reverse),
        inverses,
        posteriors,
        pairs,
        risks,
    )
    start, _, end = lattice.chain.scaled(dtype)
    log_likelihoods = np.zeros(len(lattice.lengths))
    log_likelihoods[order] = logs + start.log_scales + end.log_scales
    return Expectations(log_likelihoods, posteriors, (pairs[0] * weights.moves[0]).astype(dtype))


def _longest_first(lattice: Lattice) -> Indices:
    return np.argsort(-lattice.lengths, kind="stable")[: np.count_nonzero(lattice.lengths)]


def _weights(lattice: Lattice, order: Indices, dtype: DTypeLike) -> scaled.Weights:
    start, moves, end = lattice.chain.scaled(dtype)
    if lattice.moves.count > 1:
        moves = Scaled.of_logs(lattice.log_moves, dtype)
    emissions = lattice.scores.scaled(dtype)
    return scaled.Weights(
        start.weights[0],
        moves.weights,
        end.weights[0],
        emissions.weights,
        moves.log_scales,
        emissions.log_scales,
        lattice.rows,
        lattice.moves.kinds,
        lattice.sequence_starts[order],
        lattice.lengths[order],
        np.dtype(dtype).type(floor_of(dtype)),
    )
