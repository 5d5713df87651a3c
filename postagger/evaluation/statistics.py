"""Intervals, a paired test, calibration and coverage.

A sentence's errors go together, so sentences are resampled and not words. Sentences with the same
counts are interchangeable, so only how many of each sort are drawn: that is the same distribution
as scipy.stats.bootstrap's, whose time and memory would grow with sentences times resamples.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Floats, Indices

RESAMPLES, PERMUTATIONS = 1000, 9999
COVERAGES = (1.0, 0.99, 0.98, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5)
_BINS = 10


class Interval(NamedTuple):
    low: float
    high: float


class CalibrationBin(NamedTuple):
    """The words whose confidence is from `low` to `high`."""

    low: float
    high: float
    words: int
    confidence: float | None
    accuracy: float | None


class Calibration(NamedTuple):
    error: float  # the gap between confidence and accuracy in a word's bin, on average
    bins: list[CalibrationBin]


class CoveragePoint(NamedTuple):
    """Keeping the words of at least this `confidence` keeps this share of them."""

    coverage: float
    confidence: float
    accuracy: float


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def count_by_row(marked: Array, starts: Indices) -> Indices:
    """How many of each row's items are marked True."""
    return np.diff(np.searchsorted(np.flatnonzero(marked), starts))


def ratio_interval(parts: Array, wholes: Array, seed: int) -> Interval:
    """The 95% percentile bootstrap interval of sum(parts) / sum(wholes), given each sentence's."""
    least, base = int(parts.min()), int(wholes.max()) + 1
    sorts, counts = np.unique((parts.astype(np.int64) - least) * base + wholes, return_counts=True)
    sort_parts, sort_wholes = np.divmod(sorts, base)
    drawn = np.random.default_rng(seed).multinomial(len(parts), counts / len(parts), RESAMPLES)
    ratios = (drawn @ (sort_parts + least)) / (drawn @ sort_wholes)
    return Interval(*np.quantile(ratios, [0.025, 0.975]).tolist())


def paired_p_value(differences: Indices, seed: int) -> float:
    """How often swapping two taggers' answers in random sentences leaves as wide a gap."""
    sizes, counts = np.unique(np.abs(differences), return_counts=True)
    kept = np.random.default_rng(seed).binomial(counts, 0.5, (PERMUTATIONS, len(counts)))
    as_wide = np.abs((2 * kept - counts) @ sizes) >= abs(differences.sum())
    return (int(as_wide.sum()) + 1) / (PERMUTATIONS + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values adjusted for their number, by Holm's step-down method."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return [float(p) for p in np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)]]


def calibration(confidence: Floats, right: Array) -> Calibration:
    bins = np.minimum((confidence * _BINS).astype(np.intp), _BINS - 1)
    wrong = np.bincount(bins[~right], minlength=_BINS)
    words, claimed = np.bincount(bins, minlength=_BINS), np.bincount(bins, confidence, _BINS)
    rows = zip(words.tolist(), claimed, words - wrong, strict=True)
    return Calibration(
        float(np.abs(claimed - (words - wrong)).sum() / len(right)),
        [
            CalibrationBin(n / _BINS, (n + 1) / _BINS, size, ratio(sure, size), ratio(hit, size))
            for n, (size, sure, hit) in enumerate(rows)
        ],
    )


def coverage(confidence: Floats, right: Array) -> list[CoveragePoint]:
    """A point for each of COVERAGES. Words that tie with the last one kept are kept too."""
    ranked, ranked_wrong = np.sort(confidence), np.sort(confidence[~right])
    wanted = np.ceil(np.round(np.array(COVERAGES) * len(ranked), 6)).astype(np.intp)
    bars = ranked[len(ranked) - wanted]
    kept, wrong = (len(x) - np.searchsorted(x, bars) for x in (ranked, ranked_wrong))
    columns = (kept / len(ranked), bars, 1 - wrong / kept)
    return list(map(CoveragePoint, *(column.tolist() for column in columns)))
