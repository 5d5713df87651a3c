"""Forward and backward passes on probabilities that are rescaled at every step.

Sequences, longest first, advance together on tracks, so that a step is one matrix product.
A positive weight is never rounded to zero: it is raised to a floor. So zero always means
impossible, and each pass can tell when the floor may have mattered. docs/hmm.md has the bound.
"""

from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Floats, Ids, Indices
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.lanes import (
    Pack,
    any_positive,
    load,
    load_clipped,
    prefetch,
    store,
    store_clipped,
    total,
    width_of,
    zero_unless,
    zeros,
)
from postagger.lattice.dense.products import matrix_product, vector_times_matrix

_TRACKS = 128
_PAIRS_AT_ONCE = 384  # moves whose counts are added by one matrix product
_LEAST_TRACKS_TOGETHER = 4


class ScaledLattice(NamedTuple):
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
    tile: Pack  # for products of matrices


@kernel(forceinline=True)
def _fetch_row(table: Array, row: int) -> None:
    """Ask for a row that the next step will need, so that it arrives during the matrix product."""
    for j in range(0, table.shape[1], 64 // table.itemsize):
        prefetch(table, (row, j))


@kernel
def forward(
    weights: ScaledLattice,
    pack: Pack,
    faint: float,
    filtered: Array,  # (steps, states) out; with no steps, no lattice is stored
    inverses: Array,  # (steps,) out: 1 / each step's normaliser
    log_likelihoods: Floats,  # (sequences,) zeros
    doubts: Array,  # (sequences,) all false: was some prediction or normaliser faint?
) -> Array:
    """Returns the last alpha in each track."""
    start, moves, end, emissions = weights.start, weights.moves, weights.end, weights.emissions
    rows, kinds, firsts, lengths = weights.rows, weights.kinds, weights.firsts, weights.lengths
    move_scales, emission_scales = weights.move_scales, weights.emission_scales
    floor, tile = weights.floor, weights.tile
    zero, one, storing = zeros(end.dtype, pack), end.dtype.type(1), len(filtered) > 0
    states, width, size = filtered.shape[1], width_of(end, pack), len(pack)
    alpha = np.empty((max(1, min(_TRACKS, len(lengths))), width), end.dtype)
    predicted = np.empty(alpha.shape, end.dtype)
    pending = np.empty(len(alpha))  # normalisers whose log is yet to be taken
    for group in range(0, len(lengths), len(alpha)):
        tracks = min(len(alpha), len(lengths) - group)
        for time in range(lengths[group]):
            while lengths[unsigned(group + tracks - 1)] <= time:
                tracks -= 1
            together = tracks >= _LEAST_TRACKS_TOGETHER and width > size
            if time and together:
                matrix_product(alpha[:tracks], moves[0], predicted[:tracks], tile)
            for track in range(tracks):
                sequence = unsigned(group + track)
                step, is_last = unsigned(firsts[sequence] + time), time == lengths[sequence] - 1
                row, kind = unsigned(rows[step]), kinds[step] if len(kinds) else 0
                log_scale = emission_scales[row]
                if together and not is_last:
                    _fetch_row(emissions, rows[firsts[sequence] + time + 1])
                if time == 0:
                    pending[track] = 1.0
                    for j in range(0, width, size):
                        store(predicted, (track, j), load(start, (0, j), pack))
                else:
                    log_scale += move_scales[unsigned(kind)]
                    if kind or not together:
                        vector_times_matrix(
                            alpha, track, moves, kind, predicted, track, states, time, pack, False
                        )

                prior, joint, doubtful = zero, zero, False
                for j in range(0, width, size):
                    prior = load(predicted, (track, j), pack)
                    joint += prior * load(emissions, (row, j), pack)
                    doubtful |= any_positive(min(prior, faint - prior))
                normaliser, inverse = total(joint), one
                # Each step waits on the division, so it is put off where nobody sees alpha.
                if storing or is_last or not 1e-20 < normaliser < 1e20:
                    inverse = one / max(normaliser, floor * floor)
                    pending[track] *= normaliser
                    if not 1e-100 < pending[track] < 1e100:
                        log_scale += np.log(pending[track])
                        pending[track] = 1.0
                    if storing:
                        inverses[step] = inverse
                    doubtful |= 0 < normaliser < faint
                for j in range(0, width, size):
                    if width > size:  # or else it is still in its registers
                        prior = load(predicted, (track, j), pack)
                    emitted = load(emissions, (row, j), pack)
                    weight = zero_unless(max(emitted * inverse * prior, floor), min(prior, emitted))
                    store(alpha, (track, j), weight)
                    if storing:
                        store_clipped(filtered, (step, j), weight)

                if is_last:
                    joint = zero
                    for j in range(0, width, size):
                        joint += load(alpha, (track, j), pack) * load(end, (0, j), pack)
                    normaliser = total(joint)
                    doubtful |= 0 < normaliser < faint
                    log_scale += np.log(pending[track] * normaliser)
                log_likelihoods[sequence] += log_scale
                if doubtful:
                    doubts[sequence] = True
    return alpha


@kernel
def _add_pairs(before: Array, after: Array, product: Array, pairs: Floats, tile: Pack) -> None:
    matrix_product(before.T, after, product, tile)
    for i in range(pairs.shape[1]):
        for j in range(pairs.shape[2]):
            pairs[0, i, j] += product[i, j]


@kernel
def backward(
    weights: ScaledLattice,
    pack: Pack,
    inverses: Array,  # (steps,) from the forward pass
    posteriors: Array,  # (steps, states) filtered on the way in
    pairs: Floats,  # (kinds, states, states) zeros, or empty: counts, once times the moves
    risks: Floats,  # (sequences,) zeros: times the floor, a bound on the error
) -> None:
    moves, end, emissions = weights.moves, weights.end, weights.emissions
    rows, kinds, firsts, lengths = weights.rows, weights.kinds, weights.firsts, weights.lengths
    floor, tile = weights.floor, weights.tile
    zero, one, filled = zeros(end.dtype, pack), end.dtype.type(1), 0
    states, width, size = posteriors.shape[1], width_of(end, pack), len(pack)
    reverse, product = _transposed(moves), np.empty((width, width), end.dtype)
    beta = np.empty((max(1, min(_TRACKS, len(lengths))), width), end.dtype)
    # For some moves: alpha on the near side, and emission times beta on the far side.
    before = np.empty((len(beta) + _PAIRS_AT_ONCE, width), end.dtype)
    after = np.empty(before.shape, end.dtype)
    for group in range(0, len(lengths), len(beta)):
        tracks, most_tracks = 0, min(len(beta), len(lengths) - group)
        for time in range(lengths[group] - 1, -1, -1):
            # The sequences that end here join in.
            while tracks < most_tracks and lengths[unsigned(group + tracks)] > time:
                step, joint = unsigned(firsts[group + tracks] + time), zero
                for j in range(0, width, size):
                    joint += load_clipped(posteriors, (step, j), pack) * load(end, (0, j), pack)
                share = 1 / total(joint) if total(joint) else 0
                for j in range(0, width, size):
                    store(beta, (tracks, j), load(end, (0, j), pack) * share)
                tracks += 1

            for track in range(tracks):
                step = unsigned(firsts[unsigned(group + track)] + time)
                row, inverse, betas = rows[step], inverses[step], zero
                if time and width > size:
                    earlier = firsts[unsigned(group + track)] + time - 1
                    _fetch_row(emissions, rows[earlier])
                    _fetch_row(posteriors, earlier)
                for j in range(0, width, size):
                    so_far = load_clipped(posteriors, (step, j), pack)
                    to_come = load(beta, (track, j), pack)
                    onward = max(load(emissions, (row, j), pack) * inverse * to_come, floor)
                    store(after, (filled + track, j), zero_unless(onward, min(so_far, to_come)))
                    store_clipped(posteriors, (step, j), so_far * to_come)
                    betas += to_come
                risks[unsigned(group + track)] += total(betas) * (one + inverse)
            if time == 0:
                break

            together = tracks >= _LEAST_TRACKS_TOGETHER and width > size
            if together:
                matrix_product(after[filled : filled + tracks], reverse[0], beta[:tracks], tile)
            for track in range(tracks):
                step, slot = firsts[unsigned(group + track)] + time, filled + track
                kind = kinds[unsigned(step)] if len(kinds) else 0
                if kind or not together:
                    vector_times_matrix(
                        after, slot, reverse, kind, beta, track, states, time, pack, False
                    )
                if len(pairs):
                    for j in range(0, width, size):
                        so_far = zero if kind else load_clipped(posteriors, (step - 1, j), pack)
                        store(before, (slot, j), so_far)
                    if kind:
                        _add_pair(posteriors, step - 1, after, slot, pairs, kind)
            if len(pairs):
                filled += tracks
                if filled + len(beta) > len(before):
                    _add_pairs(before[:filled], after[:filled], product, pairs, tile)
                    filled = 0
    if filled:
        _add_pairs(before[:filled], after[:filled], product, pairs, tile)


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
