"""Products of rows of states in SIMD lanes, which make the dense kernels up to three times as fast.

Rows are padded to whole packs. With few states one pack is the whole row, and the kernels compile
once for each such size; otherwise a pack is one register.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from llvmlite.binding import get_host_cpu_features
from numpy.typing import DTypeLike

from postagger.kernels.arrays import Array
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.lanes import REGISTER_BYTES, Pack, load, store, width_of, zeros

_MOST_REGISTERS = 4
_TILE_BYTES = 128  # two registers of AVX-512
# With AVX-512, small products by tiles are twice as fast as in a BLAS that keeps to AVX2. Wider
# matrices need BLAS's blocking for the cache. numba keeps compiled code apart by processor.
_WIDEST_TILED = 160 if get_host_cpu_features().get("avx512f") else 0


@cache
def pack_for(states: int, dtype: DTypeLike) -> Pack:
    register = REGISTER_BYTES // np.dtype(dtype).itemsize
    if states <= 2 and register == 4:
        return 0, 0
    needed = math.ceil(states / register)
    return (0,) * register * (needed if needed <= _MOST_REGISTERS else 1)


def width_for(states: int, dtype: DTypeLike) -> int:
    """The length of a padded row."""
    return states + -states % len(pack_for(states, np.dtype(dtype)))


def tile_for(dtype: DTypeLike) -> Pack:
    return (0,) * (_TILE_BYTES // np.dtype(dtype).itemsize)


@kernel
def matrix_product(left: Array, right: Array, out: Array, tile: Pack) -> None:
    """out = left @ right"""
    if len(tile) <= right.shape[1] <= _WIDEST_TILED:
        tiled_product(left, right, out, tile)
    else:
        np.dot(left, right, out)


@kernel
def tiled_product(left: Array, right: Array, out: Array, tile: Pack) -> None:
    """Four rows of a tile stay in registers. At the edges, tiles overlap and rows repeat."""
    last = len(left) - 1
    for strip in range(0, right.shape[1], len(tile)):
        j = min(strip, right.shape[1] - len(tile))
        for i in range(0, len(left), 4):
            a, b = unsigned(i), unsigned(min(i + 1, last))
            c, d = unsigned(min(i + 2, last)), unsigned(min(i + 3, last))
            sum_a = sum_b = sum_c = sum_d = zeros(out.dtype, tile)
            for k in range(unsigned(len(right))):
                entries = load(right, (k, j), tile)
                sum_a += entries * left[a, k]
                sum_b += entries * left[b, k]
                sum_c += entries * left[c, k]
                sum_d += entries * left[d, k]
            store(out, (a, j), sum_a)
            store(out, (b, j), sum_b)
            store(out, (c, j), sum_c)
            store(out, (d, j), sum_d)


@kernel(forceinline=True)
def vector_times_matrix(
    vectors: Array,  # (rows, width)
    row: int,
    matrices: Array,  # (kinds, width, width)
    kind: int,
    out: Array,  # (rows, width)
    out_row: int,
    states: int,
    time: int,
    pack: Pack,
    best_path: bool,
) -> None:
    """out[out_row] = vectors[row] @ matrices[kind]; for the best path, with max and + on logs."""
    width, size, row = width_of(matrices, pack), len(pack), unsigned(row)
    nothing = zeros(out.dtype, pack) - (np.inf if best_path else 0.0)
    if width == size:
        result = other = nothing  # with two running results, each waits half as long
        for pair in range(size // 2):
            if 2 * pair < states:
                for i in range(2 * pair, 2 * pair + 2):
                    entries = load(matrices, (kind, i, 0), pack)
                    result, other = other, _gather(result, entries, vectors[row, i], best_path)
        store(out, (out_row, 0), max(result, other) if best_path else result + other)
        return
    for j in range(0, width, size):
        store(out, (out_row, j), nothing)
    blocks = (states + 3) // 4
    for block in range(blocks):
        # Going up and down by turns, a product begins with the rows that are still in the cache.
        i = 4 * (blocks - 1 - block if time & 1 else block)
        factors = vectors[row, i], vectors[row, i + 1], vectors[row, i + 2], vectors[row, i + 3]
        for j in range(0, width, size):
            result = load(out, (out_row, j), pack)
            for k in range(4):
                entries = load(matrices, (kind, i + k, j), pack)
                result = _gather(result, entries, factors[k], best_path)
            store(out, (out_row, j), result)


@kernel(forceinline=True)
def _gather(so_far: Any, entries: Any, factor: float, best_path: bool) -> Any:
    return max(so_far, entries + factor) if best_path else so_far + entries * factor
