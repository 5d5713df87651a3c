"""Limits on covariance matrices: a floor beneath the variances, and the shape of a tree."""

import numpy as np

from postagger.kernels.arrays import Floats, Indices

_SHARE_OF_SPREAD = 1e-3
_SLICES = 20
_SLICE_OF_NORMAL = 0.157  # the median width of a normal's twenty quantile slices, in deviations
GREATEST_CONDITION = 1e12


def variance_floor(cells: Floats) -> float:
    """The least variance that a component may have in this column; 0 if the column is constant.

    It follows any shift or scale of the column, and neither outliers nor the distance between
    clusters raise it.
    """
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    if len(values) < 2:
        return 0.0
    widths = np.diff(
        np.interp(np.linspace(0, len(values) - 1, _SLICES + 1), np.arange(len(values)), values)
    )
    spread = np.quantile(widths, 0.45, method="lower") / _SLICE_OF_NORMAL
    # The step of a rating scale is read from its usual values: a stray 3.5 does not halve it.
    usual = values[counts >= 0.02 * np.sort(counts)[-2]]
    step = np.quantile(np.diff(usual), 0.5, method="lower")
    # Any narrower, and a component would give one rating a probability above 1.
    certain = step**2 / (2 * np.pi)
    return float(max(_SHARE_OF_SPREAD * spread**2, certain, 1e-100))


def floored(covariances: Floats, floor: Floats) -> Floats:
    """The likeliest (components, features, features) covariances that are at least diag(floor)."""
    variances = np.diagonal(covariances, axis1=1, axis2=2)
    unit = np.sqrt(np.maximum(floor, variances / GREATEST_CONDITION))
    units = unit[:, :, None] * unit[:, None, :]
    sizes, axes = np.linalg.eigh(covariances / units)
    lacking = (axes * (1 - sizes).clip(0)[:, None, :]) @ axes.mT
    raised: Floats = covariances + (lacking + lacking.mT) / 2 * units
    return raised


def chow_liu_tree(covariances: Floats, weights: Floats) -> Indices:
    """The (features - 1, 2) edges, parents first, that keep the most mutual information."""
    from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

    deviations = np.sqrt(np.diagonal(covariances, axis1=1, axis2=2))
    correlations = covariances / deviations[:, :, None] / deviations[:, None, :]
    information = np.tensordot(weights, -np.log((1 - correlations**2).clip(1e-300)) / 2, 1)
    spanning = minimum_spanning_tree(np.triu(-1 - information, 1))  # a cost of 0 would be no edge
    order, parents = breadth_first_order(spanning, 0, directed=False)
    return np.column_stack([parents[order[1:]], order[1:]]).astype(np.int64)


def on_tree(covariances: Floats, tree: Indices) -> Floats:
    """Covariances that agree along the tree's edges, and have no other direct dependence."""
    projected, placed = covariances.copy(), tree[:1, 0].tolist()
    for parent, child in tree.tolist():
        slope = covariances[:, child, parent] / covariances[:, parent, parent]
        inherited = slope[:, None] * projected[:, parent, placed]
        projected[:, child, placed] = projected[:, placed, child] = inherited
        placed.append(child)
    return projected


def refit_tree(
    scatter: Floats, weights: Floats, floor: Floats, old: Floats, old_tree: Indices
) -> tuple[Floats, Indices]:
    """Covariances and a tree that explain the scatter at least as well as the old ones did.

    Flooring and then projecting is not exactly the best under both limits, hence the comparison.
    """

    def cost(covariances: Floats) -> Floats:
        spread = np.trace(np.linalg.solve(covariances, scatter), axis1=1, axis2=2)
        costs: Floats = weights * (np.linalg.slogdet(covariances)[1] + spread)
        return costs

    raised = floored(scatter, floor)
    same_tree = on_tree(raised, old_tree)
    same_tree = np.where((cost(same_tree) <= cost(old))[:, None, None], same_tree, old)
    tree = chow_liu_tree(raised, weights)
    new_tree = on_tree(raised, tree)
    return (
        (new_tree, tree) if cost(new_tree).sum() < cost(same_tree).sum() else (same_tree, old_tree)
    )
