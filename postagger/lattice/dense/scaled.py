"""Forward and backward passes on probabilities that are rescaled at every step.

Sequences, longest first, advance together in lanes, so that a step is one matrix product.
A positive weight is never rounded to zero: it is raised to a floor. So zero always means
impossible, and each pass can tell when the floor may have mattered. docs/hmm.md has the bound.
"""

from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Floats, Ids, Indices
from postagger.kernels.jit import kernel, unsigned
from postagger.lattice.dense.packs import (
    Pack,
    any_positive,
    load,
    load_unpadded,
    store,
    store_unpadded,
    sum_of,
    vector_times_matrix,
    width_of,
    zero_pack,
    zero_unless,
)

_LANES = 128
_PAIRS_AT_ONCE = 384  # moves whose counts are added by one matrix product
_LEAST_LANES_FOR_BLAS = 4


class Weights(NamedTuple):
    """A lattice as padded weights of at most 1, all of one type, with its sequences in order."""

    start: Array  # (1, width)
    moves: Array  # (kinds, width, width)
    end: Array  # (1, width)
    emissions: Array  # (rows, width)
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


@kernel
def forward(
    weights: Weights,
    pack: Pack,
    faint: float,
    filtered: Array,  # (steps, states) out; with no steps, no lattice is stored
    inverses: Array,  # (steps,) out: 1 / each step's normaliser
    log_likelihoods: Floats,  # (sequences,) zeros
    doubts: Array,  # (sequences,) all false: was some prediction or normaliser faint?
) -> Array:
    """Returns the last alpha in each lane."""
    start, moves, end, emissions, move_scales, emission_scales, rows, kinds = weights[:8]
    firsts, lengths, floor = weights[8:]
    zero, one, storing = zero_pack(pack), end.dtype.type(1), len(filtered) > 0
    states, width, size = filtered.shape[1], width_of(end, pack), len(pack)
    alpha = np.empty((max(1, min(_LANES, len(lengths))), width), end.dtype)
    predicted = np.empty(alpha.shape, end.dtype)
    pending = np.empty(len(alpha))  # normalisers whose log is yet to be taken
    for group in range(0, len(lengths), len(alpha)):
        lanes = min(len(alpha), len(lengths) - group)
        for time in range(lengths[group]):
            while lengths[unsigned(group + lanes - 1)] <= time:
                lanes -= 1
            by_blas = lanes >= _LEAST_LANES_FOR_BLAS and width > size
            if time and by_blas:
                _blas_product(alpha, 0, lanes, moves, predicted)
            for lane in range(lanes):
                sequence = unsigned(group + lane)
                step, is_last = unsigned(firsts[sequence] + time), time == lengths[sequence] - 1
                row, kind = unsigned(rows[step]), kinds[step] if len(kinds) else 0
                log_scale = emission_scales[row]
                if time == 0:
                    pending[lane] = 1.0
                    for j in range(0, width, size):
                        store(predicted, (lane, j), pack, load(start, (0, j), pack))
                else:
                    log_scale += move_scales[unsigned(kind)]
                    if kind or not by_blas:
                        vector_times_matrix(
                            alpha, lane, moves, kind, predicted, lane, states, time, pack, False
                        )

                prior, joint, doubtful = zero, zero, False
                for j in range(0, width, size):
                    prior = load(predicted, (lane, j), pack)
                    joint += prior * load(emissions, (row, j), pack)
                    doubtful |= any_positive(min(prior, faint - prior))
                total, inverse = sum_of(joint), one
                # Each step waits on the division, so it is put off where nobody sees alpha.
                if storing or is_last or not 1e-20 < total < 1e20:
                    inverse = one / max(total, floor * floor)
                    pending[lane] *= total
                    if not 1e-100 < pending[lane] < 1e100:
                        log_scale += np.log(pending[lane])
                        pending[lane] = 1.0
                    if storing:
                        inverses[step] = inverse
                    doubtful |= 0 < total < faint
                for j in range(0, width, size):
                    if width > size:  # or else it is still in its registers
                        prior = load(predicted, (lane, j), pack)
                    emitted = load(emissions, (row, j), pack)
                    weight = zero_unless(max(emitted * inverse * prior, floor), min(prior, emitted))
                    store(alpha, (lane, j), pack, weight)
                    if storing:
                        store_unpadded(filtered, (step, j), pack, weight)

                if is_last:
                    joint = zero
                    for j in range(0, width, size):
                        joint += load(alpha, (lane, j), pack) * load(end, (0, j), pack)
                    total = sum_of(joint)
                    doubtful |= 0 < total < faint
                    log_scale += np.log(pending[lane] * total)
                log_likelihoods[sequence] += log_scale
                if doubtful:
                    doubts[sequence] = True
    return alpha


@kernel
def _add_pairs(before: Array, after: Array, filled: int, product: Array, pairs: Floats) -> None:
    np.dot(before[:filled].T, after[:filled], product)
    for i in range(pairs.shape[1]):
        for j in range(pairs.shape[2]):
            pairs[0, i, j] += product[i, j]


@kernel
def backward(
    weights: Weights,
    pack: Pack,
    inverses: Array,  # (steps,) from the forward pass
    posteriors: Array,  # (steps, states) filtered on the way in
    pairs: Floats,  # (kinds, states, states) zeros, or empty: counts, once times the moves
    risks: Floats,  # (sequences,) zeros: times the floor, a bound on the error
) -> None:
    _, moves, end, emissions, _, _, rows, kinds, firsts, lengths, floor = weights
    zero, one, filled = zero_pack(pack), end.dtype.type(1), 0
    states, width, size = posteriors.shape[1], width_of(end, pack), len(pack)
    reverse, product = _transposed(moves), np.empty((width, width), end.dtype)
    beta = np.empty((max(1, min(_LANES, len(lengths))), width), end.dtype)
    # For some moves: alpha on the near side, and emission times beta on the far side.
    before = np.empty((len(beta) + _PAIRS_AT_ONCE, width), end.dtype)
    after = np.empty(before.shape, end.dtype)
    for group in range(0, len(lengths), len(beta)):
        lanes, most_lanes = 0, min(len(beta), len(lengths) - group)
        for time in range(lengths[group] - 1, -1, -1):
            while (
                lanes < most_lanes and lengths[unsigned(group + lanes)] > time
            ):  # a sequence ends here
                step, joint = unsigned(firsts[group + lanes] + time), zero
                for j in range(0, width, size):
                    joint += load_unpadded(posteriors, (step, j), pack) * load(end, (0, j), pack)
                total = sum_of(joint)
                for j in range(0, width, size):
                    store(
                        beta,
                        (lanes, j),
                        pack,
                        load(end, (0, j), pack) * (1 / total if total else 0),
                    )
                lanes += 1

            for lane in range(lanes):
                step = unsigned(firsts[unsigned(group + lane)] + time)
                row, inverse, betas = rows[step], inverses[step], zero
                for j in range(0, width, size):
                    so_far, to_come = (
                        load_unpadded(posteriors, (step, j), pack),
                        load(beta, (lane, j), pack),
                    )
                    onward = max(load(emissions, (row, j), pack) * inverse * to_come, floor)
                    store(
                        after, (filled + lane, j), pack, zero_unless(onward, min(so_far, to_come))
                    )
                    store_unpadded(posteriors, (step, j), pack, so_far * to_come)
                    betas += to_come
                risks[unsigned(group + lane)] += sum_of(betas) * (one + inverse)
            if time == 0:
                break

            by_blas = lanes >= _LEAST_LANES_FOR_BLAS and width > size
            if by_blas:
                _blas_product(after, filled, lanes, reverse, beta)
            for lane in range(lanes):
                step, slot = firsts[unsigned(group + lane)] + time, filled + lane
                kind = kinds[unsigned(step)] if len(kinds) else 0
                if kind or not by_blas:
                    vector_times_matrix(
                        after, slot, reverse, kind, beta, lane, states, time, pack, False
                    )
                if len(pairs):
                    for j in range(0, width, size):
                        so_far = zero if kind else load_unpadded(posteriors, (step - 1, j), pack)
                        store(before, (slot, j), pack, so_far)
                    if kind:
                        _add_pair(posteriors, step - 1, after, slot, pairs, kind)
            if len(pairs):
                filled += lanes
                if filled + len(beta) > len(before):
                    _add_pairs(before, after, filled, product, pairs)
                    filled = 0
    if filled:
        _add_pairs(before, after, filled, product, pairs)


@kernel
def _transposed(matrices: Array) -> Array:
    turned = np.empty(matrices.shape, matrices.dtype)
    for kind in range(len(matrices)):
        for first in range(0, matrices.shape[1], 16):  # by strips, to stay in the cache
            for j in range(matrices.shape[2]):
                for i in range(first, min(first + 16, matrices.shape[1])):
                    turned[kind, j, unsigned(i)] = matrices[kind, unsigned(i), j]
    return turned


@kernel
def _add_pair(before: Array, step: int, after: Array, slot: int, pairs: Floats, kind: int) -> None:
    for i in range(pairs.shape[1]):
        for j in range(pairs.shape[2]):
            pairs[kind, i, j] += before[step, i] * after[slot, j]
