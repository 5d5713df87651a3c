"""Rough groups of rows, for a fit to start from. No shift or scale of a column changes them."""

import warnings

import numpy as np
lazy from scipy.cluster.vq import kmeans2, vq

from postagger.kernels.arrays import Floats, Ids

_SAMPLE_ROWS = 2000
_TRIES = 3


def tamed(values: Floats) -> Floats:
    """The values with each column's extremes drawn in, and its median where they are missing."""
    tame = np.zeros(values.shape)
    for column, cells in enumerate(values.T):
        seen = cells[~np.isnan(cells)]
        if len(seen):
            low, middle, high = np.quantile(seen, [0.01, 0.5, 0.99], method="nearest")
            tame[:, column] = np.where(np.isnan(cells), middle, cells.clip(low, high))
    return tame


def cluster(values: Floats, count: int, random: np.random.Generator) -> Ids:
    """Each row's k-means cluster. Some clusters may be empty."""
    if count == 1 or len(values) <= count:
        return np.arange(len(values), dtype=np.int32) % count
    points = tamed(values)
    points -= points[0].copy()  # makes a constant column exactly 0
    points /= np.where(points.any(axis=0), points.std(axis=0), 1)
    points += random.normal(0, 1e-3, points.shape)  # k-means++ fails on too few distinct points
    sample = points[random.permutation(len(points))[: max(_SAMPLE_ROWS, 10 * count)]]
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of empty clusters
        tries = [kmeans2(sample, count, minit="++", seed=random)[0] for _ in range(_TRIES)]
    centres = min(tries, key=lambda centres: float((vq(sample, centres)[1] ** 2).sum()))
    labels: Ids = vq(points, centres)[0].astype(np.int32)
    return labels


def completed(groups: Ids, values: Floats, states: int, random: np.random.Generator) -> Ids:
    """The groups, with the rows of no group shared out among the states that have no rows."""
    empty = np.setdiff1d(np.arange(states), groups)
    missing = np.isnan(values)
    free = (groups < 0) & ~missing.all(axis=1)
    if not (len(empty) and free.any()):
        return groups
    groups = groups.copy()
    groups[free] = empty[cluster(values[free], len(empty), random)]
    return groups
