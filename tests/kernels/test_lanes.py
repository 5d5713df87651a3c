"""Each operation on lanes against numpy."""

import numba
import numpy as np
import pytest

from postagger.kernels import lanes
from postagger.kernels.lanes import load, store


def test_integers_stay_exact():
    @numba.njit
    def work(a, b, small, out, pairs):
        x, y = load(a, 0, 16), load(b, 0, 16)
        store(out, (0, 0), max(x - load(small, 3, 16), 0))
        store(out, (1, 0), lanes.halved(x, 3))
        store(out, (2, 0), lanes.high_product(x, y))
        store(out, (3, 0), min(0.3 * x, 100))
        left, right = load(a.view(np.int32), 0, 8), b.view(np.int32)
        store(pairs, 0, lanes.pair_products(left, right[1]))
        return lanes.total(lanes.pair_products(left, load(right, 0, 8)))

    rng = np.random.default_rng(0)
    a, b = rng.integers(-9000, 9000, (2, 16), dtype=np.int16)
    small, out, pairs = np.arange(-9, 10, dtype="b"), np.empty((4, 16), "h"), np.empty(8, "i")
    x, y = a.astype(int), b.astype(int)
    assert work(a, b, small, out, pairs) == x @ y
    assert pairs.tolist() == (x.reshape(8, 2) @ y[2:4]).tolist()
    rounded = np.rint(np.minimum(np.float32(0.3) * a, 100))
    assert (out == [np.maximum(x - small[3:], 0), (x + 4) // 8, x * y // 65536, rounded]).all()


def test_floats_keep_the_wider_type():
    @numba.njit
    def work(a, b, out):
        x, y = load(a, 0, 8), load(b, 0, 8)
        store(out, 0, lanes.halved(y / lanes.root(1 + x * y), 2) + lanes.high_product(y, y))

    a, b, out = np.arange(8, dtype=np.float32), np.linspace(0.1, 9, 8), np.empty(8)
    work(a, b, out)
    assert out == pytest.approx(b / np.sqrt(1 + a * b) / 4 + b * b / 65536, rel=1e-14)


def test_bounds_checks_see_the_last_lane():
    @numba.njit(boundscheck=True)
    def copy(array, first):
        store(array, 0, load(array, first, 8))

    copy(np.zeros(10), 2)
    with pytest.raises(IndexError):
        copy(np.zeros(10), 3)


@pytest.mark.parametrize("count, width", [(2, 1), (12, 9), (12, 12), (4, 7)])
def test_a_pack_is_clipped_at_the_end_of_its_row(count, width):
    @numba.njit(boundscheck=True)
    def work(rows, pack, out):
        sums, any_negative = lanes.zeros(rows.dtype, pack), False
        for column in range(0, rows.shape[1], len(pack)):
            some = lanes.load_clipped(rows, (1, column), pack)
            lanes.store_clipped(out, (1, column), lanes.zero_unless(some + 1, some - 2))
            sums += some + 1
            any_negative |= lanes.any_positive(0 - some)
        return lanes.total(sums), any_negative

    rows, out = np.full((3, width), -5.0), np.full((3, width), 9.0)
    rows[1] = np.arange(1, width + 1)
    padded = width + -width % count
    assert work(rows, (0,) * count, out) == (rows[1].sum() + padded, False)
    assert (out[1] == np.where(rows[1] > 2, rows[1] + 1, 0)).all() and (out[[0, 2]] == 9).all()
    rows[1, -1] = -1
    assert work(rows, (0,) * count, out)[1]
