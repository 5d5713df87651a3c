"""Kernels for Gaussian components: log densities and moments, with missing cells marginalised.

Every square is of a distance from the component's own mean. Expanding the squares would allow one
matrix product, but loses all precision when states lie far apart. Inner loops run along a block of
rows, since they are vectorised only when long.
"""

import math
from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Floats, Indices
from postagger.kernels.jit import REORDER_SUMS, kernel, unsigned
from postagger.kernels.lanes import load, store, zeros

BLOCK_ROWS, _LANES = 256, 32
_LOG_TAU = float(np.log(2 * np.pi))
_TAYLOR = tuple(1 / math.factorial(term) / 256**term for term in range(12, -1, -1))
_NEGLIGIBLE = -64.0  # a component this far below its state's best, in logs, has no share


class Blocks(NamedTuple):
    """The rows that have any cell, in blocks that lack the same cells."""

    rows: Indices
    starts: Indices  # (blocks + 1,) into rows

    @classmethod
    def of(cls, values: Floats) -> Blocks:
        missing = np.isnan(values)
        rows, changes = np.arange(len(values)), np.empty(0, np.int64)
        if missing.any():
            rows = rows[~missing.all(axis=1)]
            patterns = np.packbits(missing[rows], axis=1)
            order = np.lexsort(patterns.T)
            rows, patterns = rows[order], patterns[order]
            changes = np.flatnonzero((patterns[1:] != patterns[:-1]).any(axis=1)) + 1
        return cls(rows, np.union1d(changes, [*range(0, len(rows), BLOCK_ROWS), len(rows)]))


class Moments(NamedTuple):
    """Weighted sums of deviations from the present means, which each batch adds to."""

    weights: Floats  # (components,)
    firsts: Floats  # (components, features)
    seconds: Floats  # of their squares or their products, shaped like the covariances
    counts: Floats  # (components, features) the weight of the cells seen, if those are diagonal

    @classmethod
    def zero(cls, means: Floats, covariances: Floats) -> Moments:
        firsts, seconds = np.zeros(means.shape), np.zeros(covariances.shape)
        return cls(np.zeros(len(means)), firsts, seconds, firsts.copy())


class Scratch(NamedTuple):
    columns: Indices  # (features,) those seen, then those missing
    factor: Floats  # (features, features)
    cells: Floats  # (features, BLOCK_ROWS) in the order of `columns`
    whitened: Floats  # (features, BLOCK_ROWS)
    deviations: Floats  # (features, BLOCK_ROWS)
    line: Floats  # (2, BLOCK_ROWS)

    @classmethod
    def of(cls, features: int) -> Scratch:
        cells, whitened, deviations = np.empty((3, features, BLOCK_ROWS))
        columns, factor = np.empty(features, np.int64), np.empty((features, features))
        return cls(columns, factor, cells, whitened, deviations, np.empty((2, BLOCK_ROWS)))


@kernel(fastmath={"contract"})
def mix(log_weights: Floats, shares: Floats, scores: Floats) -> None:
    """Turn log densities (states * components, rows) into each one's share of its state's score."""
    states, components = log_weights.shape
    top, total = np.empty(BLOCK_ROWS), np.empty(BLOCK_ROWS)
    for first in range(0, len(scores), BLOCK_ROWS):
        size = min(BLOCK_ROWS, len(scores) - first)
        for state in range(states):
            for b in range(size):
                top[b], total[b] = -np.inf, 0.0
            for m in range(components):
                line, log_weight = shares[state * components + m, first:], log_weights[state, m]
                for b in range(size):
                    top[b] = max(top[b], line[b] + log_weight)
            for m in range(components):
                line, log_weight = shares[state * components + m, first:], log_weights[state, m]
                for b in range(size):
                    behind = line[b] + log_weight - top[b]
                    line[b] = _exp(behind) if behind > _NEGLIGIBLE else 0.0
                    total[b] += line[b]
            for b in range(size):
                scores[first + b, state] = top[b] + np.log(total[b])
                total[b] = 1 / max(total[b], 1.0)
            for m in range(components):
                line = shares[state * components + m, first:]
                for b in range(size):
                    line[b] *= total[b]


@kernel(fastmath={"contract"}, forceinline=True)
def _exp(x: float) -> float:
    """exp(x / 256) ** 256, right to 13 digits for x in [-64, 0]. libm's exp is not vectorised."""
    power = 0.0
    for term in range(len(_TAYLOR)):
        power = power * x + _TAYLOR[term]
    for _ in range(8):
        power *= power
    return power


@kernel
def _transpose(values: Floats, first: int, cells: Floats, seen: Floats) -> int:
    """Copy a block of rows, with 0 in both copies where a cell is missing. Returns its size."""
    size = min(BLOCK_ROWS, len(values) - first)
    for d in range(len(cells)):
        for b in range(size):
            value = values[first + b, d]
            seen[d, b], cells[d, b] = (0.0, 0.0) if np.isnan(value) else (1.0, value)
    return size


@kernel
def diagonal_densities(
    values: Floats,  # (rows, features)
    means: Floats,  # (components, features)
    precisions: Floats,  # (components, features) 1 / variance
    log_normalisers: Floats,  # (components, features) log(2 pi variance)
    densities: Floats,  # (components, rows) out
) -> None:
    components, features = means.shape
    cells, seen = np.zeros((features, BLOCK_ROWS)), np.zeros((features, BLOCK_ROWS))
    sums = np.empty(BLOCK_ROWS)
    for first in range(0, len(values), BLOCK_ROWS):
        size = _transpose(values, first, cells, seen)
        for k in range(components):
            for b in range(0, size, _LANES):
                total = zeros(np.float64, _LANES)
                for d in range(features):
                    is_seen = load(seen, (d, b), _LANES)
                    deviation = load(cells, (d, b), _LANES) - is_seen * means[k, d]
                    total += deviation * precisions[k, d] * deviation
                    total += is_seen * log_normalisers[k, d]
                store(sums, b, total)
            for b in range(size):
                densities[k, unsigned(first + b)] = -0.5 * sums[b]


@kernel(fastmath=REORDER_SUMS)
def diagonal_moments(
    values: Floats,  # (rows, features)
    means: Floats,  # (components, features)
    shares: Floats,  # (components, rows)
    posteriors: Floats,  # (states, rows)
    moments: Moments,
) -> None:
    weights, firsts, seconds, counts = moments
    components, features = means.shape
    cells, seen = np.empty((features, BLOCK_ROWS)), np.empty((features, BLOCK_ROWS))
    weight, present = np.empty(BLOCK_ROWS), np.empty(BLOCK_ROWS)
    for first in range(0, len(values), BLOCK_ROWS):
        size = _transpose(values, first, cells, seen)
        present.fill(0.0)
        for d in range(features):
            for b in range(size):
                present[b] = max(present[b], seen[d, b])
        for k in range(components):
            state, total = k // (components // len(posteriors)), 0.0
            of_state, of_component = posteriors[state, first:], shares[k, first:]
            for b in range(size):
                weight[b] = of_state[b] * of_component[b] * present[b]
                total += weight[b]
            weights[k] += total
            for d in range(features):
                mean, count, first_sum, second_sum = means[k, d], 0.0, 0.0, 0.0
                for b in range(size):
                    share, deviation = weight[b] * seen[d, b], cells[d, b] - mean
                    count += share
                    first_sum += share * deviation
                    second_sum += share * deviation * deviation
                counts[k, d] += count
                firsts[k, d] += first_sum
                seconds[k, d] += second_sum


@kernel
def _gather(values: Floats, rows: Indices, columns: Indices, cells: Floats) -> int:
    """Put the columns that a block has first, and copy their cells. Returns how many they are."""
    seen, unseen = 0, len(columns)
    for d in range(len(columns)):
        if np.isnan(values[rows[0], d]):
            unseen -= 1
            columns[unseen] = d
        else:
            for b in range(len(rows)):
                cells[seen, b] = values[rows[b], d]
            columns[seen] = d
            seen += 1
    return seen


@kernel(fastmath=REORDER_SUMS)
def _factorise(covariance: Floats, columns: Indices, seen: int, size: int, factor: Floats) -> None:
    """Cholesky, stopped after the columns seen. Past them stands the conditional covariance."""
    for i in range(size):
        for j in range(i + 1):
            rest = covariance[columns[i], columns[j]]
            for p in range(min(j, seen)):
                rest -= factor[i, p] * factor[j, p]
            if j >= seen:
                factor[i, j] = rest
            elif j < i:
                factor[i, j] = rest / factor[j, j]
            else:
                factor[i, j] = np.sqrt(max(rest, 1e-16 * covariance[columns[i], columns[i]]))


@kernel(fastmath=REORDER_SUMS)
def _whiten(mean: Floats, seen: int, size: int, scratch: Scratch) -> None:
    """Solve factor @ whitened = cells - mean, for `size` rows at once."""
    columns, factor, cells, whitened = scratch[:4]
    for i in range(seen):
        centre, scale = mean[columns[i]], 1 / factor[i, i]
        for b in range(size):
            whitened[i, b] = (cells[i, b] - centre) * scale
        for j in range(0, i, 2):  # two columns at a time halve the stores
            k = min(j + 1, i - 1)
            by_j, by_k = factor[i, j] * scale, factor[i, k] * scale if k > j else 0.0
            for b in range(size):
                whitened[i, b] -= by_j * whitened[j, b] + by_k * whitened[k, b]


@kernel(fastmath=REORDER_SUMS)
def full_densities(
    values: Floats,  # (rows, features)
    blocks: Blocks,
    means: Floats,  # (components, features)
    covariances: Floats,  # (components, features, features)
    scratch: Scratch,
    densities: Floats,  # (components, rows) zeros
) -> None:
    columns, factor, cells, whitened, _, line = scratch
    for block in range(len(blocks.starts) - 1):
        rows = blocks.rows[blocks.starts[block] : blocks.starts[block + 1]]
        seen = _gather(values, rows, columns, cells)
        for k in range(len(means)):
            _factorise(covariances[k], columns, seen, seen, factor)
            _whiten(means[k], seen, len(rows), scratch)
            log_determinant = 0.0
            for i in range(seen):
                log_determinant += _LOG_TAU + 2 * np.log(factor[i, i])
            for b in range(len(rows)):
                line[0, b] = log_determinant
            for i in range(seen):
                for b in range(len(rows)):
                    line[0, b] += whitened[i, b] * whitened[i, b]
            for b in range(len(rows)):
                densities[k, unsigned(rows[b])] = -0.5 * line[0, b]


@kernel(fastmath=REORDER_SUMS)
def full_moments(
    values: Floats,  # (rows, features)
    blocks: Blocks,
    means: Floats,  # (components, features)
    covariances: Floats,  # (components, features, features)
    shares: Floats,  # (components, rows)
    posteriors: Floats,  # (states, rows)
    scratch: Scratch,
    moments: Moments,  # of missing cells, what is expected is added
) -> None:
    weights, firsts, seconds, _ = moments
    columns, factor, cells, whitened, deviations, line = scratch
    components, features = means.shape
    weight, weighted = line[0], line[1]
    for block in range(len(blocks.starts) - 1):
        rows = blocks.rows[blocks.starts[block] : blocks.starts[block + 1]]
        seen, size = _gather(values, rows, columns, cells), len(rows)
        for k in range(components):
            state, total = k // (components // len(posteriors)), 0.0
            for b in range(size):
                row = unsigned(rows[b])
                weight[b] = posteriors[state, row] * shares[k, row]
                total += weight[b]
            if total == 0:
                continue
            weights[k] += total
            for i in range(seen):
                centre = means[k, columns[i]]
                for b in range(size):
                    deviations[i, b] = cells[i, b] - centre
            if seen < features:  # regress the missing cells on those seen
                _factorise(covariances[k], columns, seen, features, factor)
                _whiten(means[k], seen, size, scratch)
                for i in range(seen, features):
                    for b in range(size):
                        deviations[i, b] = 0.0
                    for j in range(seen):
                        slope = factor[i, j]
                        for b in range(size):
                            deviations[i, b] += slope * whitened[j, b]
            for i in range(features):
                first = 0.0
                for b in range(size):
                    weighted[b] = weight[b] * deviations[i, b]
                    first += weighted[b]
                firsts[k, columns[i]] += first
                for j in range(i + 1):
                    second = total * factor[i, j] if j >= seen else 0.0
                    for b in range(size):
                        second += weighted[b] * deviations[j, b]
                    seconds[k, columns[i], columns[j]] += second
                    if j < i:
                        seconds[k, columns[j], columns[i]] += second
