"""The sparse kernels against enumeration of every path."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import logsumexp

from postagger.kernels.arrays import starts_of
from postagger.lattice import sparse

STATES = 5
EACH = np.arange(STATES, dtype=np.int32)
cases = pytest.mark.parametrize("seed, second_order", list(product(range(12), (False, True))))


def random_problem(seed, second_order, lengths):
    rng = np.random.default_rng(seed)
    if second_order:
        contexts = rng.integers(20, size=(STATES + 1, STATES + 1), dtype=np.int32)
        chain = sparse.Chain(contexts, rng.standard_normal((20, STATES + 1), np.float32), True)
    else:
        chain = sparse.Chain.first_order(rng.standard_normal((STATES + 1,) * 2, np.float32))
    counts = rng.integers(1, 4, sum(lengths))
    states = np.concatenate([rng.permutation(STATES)[:count] for count in counts]).astype(np.int32)
    scores = 2 * rng.standard_normal(len(states), np.float32)
    return sparse.Lattice(starts_of(lengths), starts_of(counts), states, scores), chain


def every_path(lattice, chain, first, last):
    scores = {}
    for path in product(
        *(range(*ends) for ends in pairwise(lattice.word_starts[first : last + 1]))
    ):
        states = [STATES, STATES, *lattice.states[list(path)], STATES]
        steps = zip(states, states[1:], states[2:], strict=False)
        scores[path] = sum(float(chain.rows[chain.contexts[a, b], c]) for a, b, c in steps)
        scores[path] += sum(float(lattice.scores[candidate]) for candidate in path)
    return scores


@cases
def test_best_paths_totals_and_marginals(seed, second_order):
    lattice, chain = random_problem(seed, second_order, [0, 5, 1, 0, 2, 4, 0])
    best, totals, marginals = [], [], np.zeros(len(lattice.states))
    for first, last in pairwise(lattice.sentence_starts):
        scores = every_path(lattice, chain, first, last)
        best += max(scores, key=scores.get)
        totals.append(logsumexp(list(scores.values())))
        for path, score in scores.items():
            marginals[list(path)] += np.exp(score - totals[-1])
    assert sparse.best_answers(lattice, chain, -EACH).tolist() == (-lattice.states[best]).tolist()
    assert sparse.log_totals(lattice, chain) == pytest.approx(totals, abs=1e-5)
    assert sparse.marginals(lattice, chain) == pytest.approx(marginals, abs=1e-6)


@cases
@pytest.mark.parametrize("n", [1, 4, 1000])
def test_nbest(seed, second_order, n):
    lattice, chain = random_problem(seed, second_order, [6])
    scores = every_path(lattice, chain, 0, 6)
    ranked = sorted(scores, key=scores.get, reverse=True)[:n]
    found, log_weights = sparse.nbest(lattice, chain, lattice.states, n)
    assert found.tolist() == [lattice.states[list(path)].tolist() for path in ranked]
    assert log_weights == pytest.approx([scores[path] for path in ranked], abs=1e-5)


@cases
def test_nbest_sums_the_paths_of_one_answer(seed, second_order):
    lattice, chain = random_problem(seed, second_order, [6])
    answers = lattice.states // 2
    sums = Counter()
    for path, score in every_path(lattice, chain, 0, 6).items():
        sums[tuple(answers[list(path)])] += np.exp(score)
    found, log_weights = sparse.nbest(lattice, chain, answers, 1000)
    assert list(map(tuple, found)) == [answer for answer, _ in sums.most_common()]
    assert np.exp(log_weights) == pytest.approx([sum_ for _, sum_ in sums.most_common()], rel=1e-5)


def test_a_long_sentence_neither_underflows_nor_overflows():
    lattice, chain = random_problem(0, True, [5000])
    best = sparse.best_answers(lattice, chain, EACH)
    found, log_weights = sparse.nbest(lattice, chain, lattice.states, 2)
    assert found[0].tolist() == best.tolist()
    assert log_weights[1] <= log_weights[0] < sparse.log_totals(lattice, chain)[0] < np.inf
    assert sparse.marginals(lattice, chain).sum() == pytest.approx(5000)
