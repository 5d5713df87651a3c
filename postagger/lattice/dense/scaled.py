"""Forward and backward passes on probabilities that are rescaled at every step.

Sequences, longest first, advance together in lanes, so that a step is one matrix product.
A positive weight is never rounded to zero: it is raised to a floor. So zero always means
impossible, and each pass can tell when the floor may have mattered. docs/hmm.md has the bound.
"""

from typing import NamedTuple

import numpy as np

from postagger.basics.arrays import Array, Floats, Ids, Indices
from postagger.basics.jit import REORDER_SUMS, kernel
from postagger.lattice.dense.products import sum_product

_LEAST_LANES_FOR_BLAS = 4
_LEAST_STATES_FOR_BLAS = 8


class Weights(NamedTuple):
    """A lattice as weights of at most 1, in one floating type, with its sequences in order."""

    start: Array  # (states,)
    moves: Array  # (kinds, states, states)
    end: Array  # (states,)
    emissions: Array  # (rows, states)
    move_scales: Floats  # (kinds,) logs of what was divided out
    emission_scales: Floats  # (rows,)
    rows: Ids  # (steps,) into emissions
    kinds: Ids  # (steps,) into moves; empty if all are 0
    firsts: Indices  # (sequences,) into steps
    lengths: Indices  # (sequences,) positive and falling
    floor: float  # of the weights' type


@kernel
def _blas_product(vectors: Array, first: int, lanes: int, matrices: Array, products: Array) -> None:
    np.dot(vectors[first : first + lanes], matrices[0], products[:lanes])


@kernel(fastmath=REORDER_SUMS)
def forward(
    weights: Weights,
    unrolled: tuple[int, ...],  # from `unrolling`
    faint: float,
    alpha: Array,  # (lanes, states) scratch
    predicted: Array,  # (lanes, states) scratch
    pending: Floats,  # (lanes,) scratch: normalisers whose log is yet to be taken
    filtered: Array,  # (steps, states) out; empty to store no lattice
    inverses: Array,  # (steps,) out: 1 / each step's normaliser
    log_likelihoods: Floats,  # (sequences,) zeros
    doubts: Indices,  # (sequences,) zeros: how many predictions and normalisers were faint
) -> None:
    start, moves, end, emissions, move_scales, emission_scales, rows, kinds = weights[:8]
    firsts, lengths, floor = weights[8:]
    width, states = len(alpha), len(unrolled) or len(end)
    zero, one, storing = alpha.dtype.type(0), alpha.dtype.type(1), len(filtered) > 0
    # Knowing that all rows are equally long, the compiler keeps one stride, and spills less.
    assert states == alpha.shape[1] == predicted.shape[1] == filtered.shape[1] == emissions.shape[1]
    for group in range(0, len(lengths), width):
        lanes = min(width, len(lengths) - group)
        for time in range(lengths[group]):
            while lengths[group + lanes - 1] <= time:
                lanes -= 1
            by_blas = lanes >= _LEAST_LANES_FOR_BLAS and states >= _LEAST_STATES_FOR_BLAS
            if time and by_blas:
                _blas_product(alpha, 0, lanes, moves, predicted)
            for lane in range(lanes):
                sequence = group + lane
                step = np.uint64(firsts[sequence] + time)  # unsigned needs no test for step < 0
                row, kind = np.uint64(rows[step]), kinds[step] if len(kinds) else 0
                log_scale = emission_scales[row]
                if time == 0:
                    pending[lane] = 1.0
                    for j in range(states):
                        predicted[lane, j] = start[j]
                else:
                    log_scale += move_scales[kind]
                    if kind or not by_blas:
                        sum_product(alpha, lane, moves, kind, predicted, lane, states)

                total, faint_ones = zero, 0
                for j in range(states):
                    total += predicted[lane, j] * emissions[row, j]
                    faint_ones += (predicted[lane, j] > 0) & (predicted[lane, j] < faint)
                doubts[sequence] += faint_ones + ((total > 0) & (total < faint))
                inverse = one
                # Each step waits on the division, so it is put off where nobody sees alpha.
                if storing or not 1e-20 < total < 1e20 or time == lengths[sequence] - 1:
                    inverse = one / max(total, floor * floor)
                    if storing:
                        inverses[step] = inverse
                    pending[lane] *= total
                    if not 1e-100 < pending[lane] < 1e100:
                        log_scale += np.log(pending[lane])
                        pending[lane] = 1.0
                for j in range(states):
                    possible = (predicted[lane, j] > 0) & (emissions[row, j] > 0)
                    joint = predicted[lane, j] * emissions[row, j] * inverse
                    alpha[lane, j] = weight = max(joint, floor) if possible else zero
                    if storing:
                        filtered[step, j] = weight

                if time == lengths[sequence] - 1:
                    total = zero
                    for j in range(states):
                        total += alpha[lane, j] * end[j]
                    doubts[sequence] += (total > 0) & (total < faint)
                    log_scale += np.log(pending[lane] * total)
                log_likelihoods[sequence] += log_scale


@kernel(fastmath=REORDER_SUMS)
def _add_pairs(before: Array, after: Array, filled: int, product: Array, pairs: Floats) -> None:
    np.dot(before[:filled].T, after[:filled], product)
    for i in range(len(product)):
        for j in range(len(product)):
            pairs[0, i, j] += product[i, j]


@kernel(fastmath=REORDER_SUMS)
def backward(
    weights: Weights,
    unrolled: tuple[int, ...],  # from `unrolling`
    reverse: Array,  # (kinds, states, states) the moves, transposed
    beta: Array,  # (lanes, states) scratch
    before: Array,  # (several times lanes, states) scratch: alpha on the near side of a move
    after: Array,  # the same: emission times beta on its far side
    product: Array,  # (states, states) scratch
    inverses: Array,  # (steps,) from the forward pass
    posteriors: Array,  # (steps, states) filtered on the way in
    pairs: Floats,  # (kinds, states, states) zeros, or empty: counts, once times the moves
    risks: Floats,  # (sequences,) zeros: times the floor, a bound on the error
) -> None:
    _, _, end, emissions, _, _, rows, kinds, firsts, lengths, floor = weights
    width, states = len(beta), len(unrolled) or len(end)
    zero, one, filled = beta.dtype.type(0), beta.dtype.type(1), 0
    assert states == beta.shape[1] == after.shape[1] == posteriors.shape[1] == emissions.shape[1]
    for group in range(0, len(lengths), width):
        lanes, most_lanes = 0, min(width, len(lengths) - group)
        for time in range(lengths[group] - 1, -1, -1):
            while lanes < most_lanes and lengths[group + lanes] > time:  # a sequence ends here
                total = zero
                for j in range(states):
                    total += posteriors[firsts[group + lanes] + time, j] * end[j]
                for j in range(states):
                    beta[lanes, j] = end[j] / total if total > 0 else zero
                lanes += 1
            by_blas = lanes >= _LEAST_LANES_FOR_BLAS and states >= _LEAST_STATES_FOR_BLAS

            for lane in range(lanes):
                step, slot = np.uint64(firsts[group + lane] + time), np.uint64(filled + lane)
                row, inverse, total = np.uint64(rows[step]), inverses[step], zero
                for j in range(states):
                    so_far, to_come = posteriors[step, j], beta[lane, j]
                    onward = max(emissions[row, j] * inverse * to_come, floor)
                    after[slot, j] = onward if (so_far > 0) & (to_come > 0) else zero
                    posteriors[step, j] = so_far * to_come
                    total += to_come
                risks[group + lane] += total * (one + inverse)
            if time == 0:
                break

            if by_blas:
                _blas_product(after, filled, lanes, reverse, beta)
            for lane in range(lanes):
                earlier, slot = np.uint64(firsts[group + lane] + time - 1), np.uint64(filled + lane)
                kind = kinds[firsts[group + lane] + time] if len(kinds) else 0
                if kind or not by_blas:
                    sum_product(after, slot, reverse, kind, beta, lane, states)
                if len(pairs):
                    for i in range(states):
                        before[slot, i] = zero if kind else posteriors[earlier, i]
                    if kind:
                        for i in range(states):
                            for j in range(states):
                                pairs[kind, i, j] += posteriors[earlier, i] * after[slot, j]
            if len(pairs):
                filled += lanes
                if filled + width > len(before):
                    _add_pairs(before, after, filled, product, pairs)
                    filled = 0
    if filled:
        _add_pairs(before, after, filled, product, pairs)
