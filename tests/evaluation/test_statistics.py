import itertools

import numpy as np
import pytest
import scipy.stats
from sklearn.calibration import calibration_curve

from postagger.evaluation import statistics


def simulated(random, sentences):
    """Sentences differ in how hard they are, so their errors go together. The truth is 0.9."""
    lengths = random.integers(1, 30, sentences)
    return random.binomial(lengths, random.beta(2.7, 0.3, sentences)), lengths


def test_intervals_cover_the_truth_about_95_times_in_100(monkeypatch):
    monkeypatch.setattr(statistics, "RESAMPLES", 300)
    random, trials = np.random.default_rng(0), 400
    word_hits = sentence_hits = naive_hits = 0
    for seed in range(trials):
        rights, lengths = simulated(random, 400)
        low, high = statistics.ratio_interval(rights, lengths, seed)
        word_hits += low <= 0.9 <= high
        naive_hits += (
            abs(rights.sum() / lengths.sum() - 0.9) <= 1.96 * (0.09 / lengths.sum()) ** 0.5
        )
        low, high = statistics.ratio_interval(random.random(400) < 0.6, np.ones(400, int), seed)
        sentence_hits += low <= 0.6 <= high
    assert 0.92 <= word_hits / trials <= 0.975
    assert 0.92 <= sentence_hits / trials <= 0.975
    assert naive_hits / trials < 0.8  # so this data does tell sentences from words


def test_interval_agrees_with_scipy_for_differences():
    random = np.random.default_rng(1)
    rights, lengths = simulated(random, 500)
    gains = rights - random.binomial(lengths, 0.88)
    theirs = scipy.stats.bootstrap(
        (gains, lengths),
        lambda x, y, axis: x.sum(axis) / y.sum(axis),
        paired=True,
        method="percentile",
        n_resamples=2000,
        random_state=0,
    ).confidence_interval
    assert statistics.ratio_interval(gains, lengths, 0) == pytest.approx(theirs, abs=0.003)


@pytest.mark.parametrize("gains", [[1, 2, 0, -1, 3, 1, 1, -2, 2, 1], [1] * 6, [0, 0], [-4, 1, -1]])
def test_p_value_agrees_with_trying_every_swap(gains):
    swaps = np.array(list(itertools.product([1, -1], repeat=len(gains))))
    exact = np.mean(np.abs(swaps @ gains) >= abs(sum(gains)))
    assert statistics.paired_p_value(np.array(gains), 0) == pytest.approx(exact, abs=0.015)


def test_holm():
    assert statistics.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert statistics.holm([]) == []


def test_calibration_agrees_with_scikit_learn():
    random = np.random.default_rng(2)
    confidence = np.append(random.uniform(0.3, 1, 5000), 1.0)
    right = random.random(len(confidence)) < confidence - 0.1
    found = statistics.calibration(confidence, right)
    accuracies, claims = calibration_curve(right, confidence, n_bins=10, strategy="uniform")
    assert [b.accuracy for b in found.bins[:3]] == [None] * 3
    assert [b.accuracy for b in found.bins[3:]] == pytest.approx(accuracies)
    assert [b.confidence for b in found.bins[3:]] == pytest.approx(claims)
    assert found.error == pytest.approx(0.1, abs=0.02)


def test_coverage_keeps_ties_together():
    confidence = np.array([0.2, 0.5, 0.5, 0.5] + [0.9] * 6)
    right = np.array([False, True, False, True] + [True] * 6)
    points = dict(zip(statistics.COVERAGES, statistics.coverage(confidence, right), strict=True))
    assert points[1.0] == pytest.approx((1, 0.2, 0.8))
    assert points[0.7] == pytest.approx((0.9, 0.5, 8 / 9))
    assert points[0.6] == pytest.approx((0.6, 0.9, 1))
