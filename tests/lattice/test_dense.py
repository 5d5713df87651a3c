from itertools import pairwise, product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp

from postagger.lattice import dense
from postagger.lattice.dense import DenseChain, DenseLattice, Scores, log_of
from postagger.lattice.dense.products import tile_for, tiled_product


def enumerated(start, transitions, end, scores, starts):
    """Log likelihoods, posteriors, counts and best paths' scores, from every path in turn."""
    states = len(start)
    logs, bests, posteriors = [], [], np.zeros(scores.shape)
    counts = np.zeros((states, states))
    for first, last in pairwise(starts):
        if first == last:
            logs.append(0.0), bests.append(0.0)
            continue
        paths = np.array(list(product(range(states), repeat=last - first)))
        steps = np.arange(first, last)
        weights = log_of(start)[paths[:, 0]] + log_of(end)[paths[:, -1]]
        weights += log_of(transitions)[paths[:, :-1], paths[:, 1:]].sum(axis=1)
        weights += scores[steps, paths].sum(axis=1)
        logs.append(logsumexp(weights)), bests.append(weights.max())
        if logs[-1] > -np.inf:
            shares = np.exp(weights - logs[-1])[:, None]
            np.add.at(posteriors, (steps, paths), shares)
            np.add.at(counts, (paths[:, :-1], paths[:, 1:]), shares)
    return logs, posteriors, counts, bests


def random_case(seed, spread, zeros, states=3):
    random = np.random.default_rng(seed)

    def weights(*shape):
        return random.exponential(2, shape) * (random.random(shape) >= zeros)

    starts = np.cumsum([0, *random.integers(0, 6, 9)])
    scores = random.normal(0, spread, (starts[-1], states)) + log_of(weights(starts[-1], states))
    return weights(states), weights(states, states), weights(states), scores, starts


def lattice_of(start, transitions, end, scores, starts, gaps=None):
    chain = DenseChain(log_of(start), transitions, log_of(end))
    return DenseLattice(chain, Scores(scores), starts, gaps=gaps)


@pytest.mark.parametrize(("spread", "zeros"), [(2, 0), (2, 0.3), (300, 0), (300, 0.3), (3000, 0.3)])
def test_everything_agrees_with_enumeration(spread, zeros):
    for seed in range(25):
        case = random_case(seed, spread, zeros, states=2 + seed % 4)
        logs, posteriors, counts, bests = enumerated(*case)
        found = dense.forward_backward(*case)
        assert_allclose(found.log_likelihoods, logs, atol=1e-9)
        assert_allclose(found.posteriors, posteriors, atol=1e-9)
        assert_allclose(found.transition_counts, counts, atol=1e-9)
        assert_allclose(dense.log_likelihoods(lattice_of(*case)), logs, atol=1e-9)
        assert_allclose(dense.best_paths(lattice_of(*case)).log_probabilities, bests, atol=1e-9)


@pytest.mark.parametrize(("spread", "zeros"), [(3, 0), (40, 0.3)])
def test_float32_scores_give_float32_answers(spread, zeros):
    for seed in range(10):
        start, transitions, end, scores, starts = random_case(seed, spread, zeros)
        scores = scores.astype(np.float32)
        found = dense.forward_backward(start, transitions, end, scores, starts)
        assert found.posteriors.dtype == found.transition_counts.dtype == np.float32
        expected = enumerated(start, transitions, end, scores.astype(float), starts)
        for ours, theirs in zip(found, expected, strict=False):
            assert_allclose(ours, theirs, atol=1e-4)


def test_a_batch_of_many_states_equals_its_sequences_alone():
    random = np.random.default_rng(0)
    starts = np.cumsum([0, *random.integers(1, 12, 300)])
    parts = random.random(20), random.random((20, 20)), random.random(20)
    scores = random.normal(size=(starts[-1], 20))
    together = dense.forward_backward(*parts, scores, starts)
    alone = [dense.forward_backward(*parts, scores[a:b], [0, b - a]) for a, b in pairwise(starts)]
    assert_allclose(together.posteriors, np.vstack([each.posteriors for each in alone]))
    assert_allclose(together.transition_counts, sum(each.transition_counts for each in alone))


@pytest.mark.parametrize(
    ("states", "dtype"), [(1, float), (9, float), (12, float), (21, float), (17, "f"), (35, "f")]
)
def test_padding_to_whole_registers_changes_nothing(states, dtype):
    random = np.random.default_rng(0)
    start, end, moves = random.random(states), random.random(states), random.random((states,) * 2)
    scores = random.normal(size=(10, states)).astype(dtype)
    found = dense.forward_backward(start, moves, end, scores, np.arange(0, 11, 2))
    firsts, seconds = np.exp(scores[::2]) * start, np.exp(scores[1::2]) * end
    paths = firsts[:, :, None] * moves * seconds[:, None, :]
    assert_allclose(found.log_likelihoods, np.log(paths.sum(axis=(1, 2))), atol=1e-5)
    paths /= paths.sum(axis=(1, 2), keepdims=True)
    assert_allclose(found.posteriors[::2], paths.sum(axis=2), rtol=1e-5)
    assert_allclose(found.posteriors[1::2], paths.sum(axis=1), rtol=1e-5)
    assert_allclose(found.transition_counts, paths.sum(axis=0), rtol=1e-5)


def test_a_path_that_falls_far_behind_and_wins_is_kept():
    scores = np.zeros((3000, 2))
    scores[:500, 1], scores[500:2500, 0], scores[2500:, 1] = -4, -4, -4
    case = np.ones(2), np.eye(2), np.ones(2), scores, np.array([0, 3000])
    found = dense.forward_backward(*case)
    assert_allclose([*found.log_likelihoods, *dense.log_likelihoods(lattice_of(*case))], -4000)
    assert_allclose(found.transition_counts, [[0, 0], [0, 2999]], atol=1e-9)
    assert_allclose(dense.filtered(lattice_of(*case))[[0, -1], 1], [1 / (1 + np.e**4), 1])
    assert dense.best_paths(lattice_of(*case)).states.all()


@pytest.mark.parametrize(("spread", "zeros"), [(1, 0), (500, 0.2)])
def test_a_gap_equals_steps_with_no_scores(spread, zeros):
    for seed in range(10):
        *parts, scores, starts = random_case(seed, spread, zeros)
        gaps = np.random.default_rng(seed).choice([1, 1, 2, 3, 7, 22], len(scores))
        gaps[starts[starts < len(gaps)]] = 1
        places = gaps.cumsum() - 1
        padded = np.zeros((places[-1] + 1, 3))
        padded[places] = scores
        short = lattice_of(*parts, scores, starts, gaps)
        long = lattice_of(*parts, padded, np.append(places, len(padded))[starts])
        ours, theirs = dense.expectations(short), dense.expectations(long)
        assert_allclose(ours.log_likelihoods, theirs.log_likelihoods)
        assert_allclose(ours.posteriors, theirs.posteriors[places], atol=1e-9)
        assert_allclose(ours.transition_counts, theirs.transition_counts, atol=1e-8)
        assert_allclose(dense.best_paths(short)[1], dense.best_paths(long)[1])


@pytest.mark.parametrize(
    "change",
    [
        {"sequence_starts": [0, 5]},
        {"sequence_starts": [0, 3, 2, 4]},
        {"end": np.ones(3)},
        {"scores": np.zeros((4, 3))},
        {"scores": np.full((4, 2), np.nan)},
    ],
)
def test_arrays_that_do_not_fit_never_reach_a_kernel(change):
    sound = {"start": np.ones(2), "transitions": np.ones((2, 2)), "end": np.ones(2)}
    sound |= {"scores": np.zeros((4, 2)), "sequence_starts": [0, 4]}
    with pytest.raises(ValueError, match=r"fit|NaN"):
        dense.forward_backward(**sound | change)


@pytest.mark.parametrize(("rows", "inner", "width"), [(1, 1, 16), (7, 75, 76), (130, 9, 36)])
def test_a_tiled_product_equals_numpys(rows, inner, width):
    random = np.random.default_rng(0)
    left, right = random.random((rows, inner)), random.random((inner, width))
    for layout in (left, np.asfortranarray(left)):
        out = np.full((rows + 1, width), -1.0)
        tiled_product(layout, right, out[:rows], tile_for(np.float64))
        assert_allclose(out, np.vstack([left @ right, np.full(width, -1)]))
