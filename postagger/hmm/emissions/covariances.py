"""Limits on covariance matrices: valid input, a floor beneath variances, and a tree's shape."""

import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from postagger.basics.errors import InputError
from postagger.hmm import checks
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


def variance_floors(observations: Floats, names: Sequence[str]) -> Floats:
    """Each column's least variance. A constant column is named, and gets 1 in every state."""
    floors = np.array([variance_floor(cells) for cells in observations.T])
    for column in np.flatnonzero(floors == 0).tolist():
        logging.getLogger("postagger").warning(
            "Column %s is constant, so it says nothing about the states.", names[column]
        )
    return np.where(floors > 0, floors, 1.0)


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


def checked_covariances(covariances: ArrayLike, weights: Floats, means: Floats) -> Floats:
    layout = "like the means, or (states, components, features, features)"
    array = checks.parameter("covariances", covariances, layout, 3, 4)
    if weights.shape != means.shape[:2] or array.shape not in (
        means.shape,
        (*means.shape, means.shape[2]),
    ):
        raise InputError(
            f"weights {weights.shape}, means {means.shape} and covariances {array.shape} "
            "do not fit each other. All begin with (states, components)."
        )
    variances = array if array.ndim == 3 else np.diagonal(array, axis1=2, axis2=3)
    checks.refuse_where(variances < 1e-300, "variances", variances, "must be positive")
    if array.ndim == 4:
        deviations = np.sqrt(variances)
        bounds = deviations[..., None] * deviations[..., None, :]
        correlations = array.clip(-2 * bounds, 2 * bounds) / bounds
        lopsided = abs(correlations - correlations.mT) > 1e-6
        checks.refuse_where(lopsided, "covariances", array, "the matrix must be symmetric")
        for place in np.argwhere(np.linalg.eigvalsh(correlations)[..., 0] < 1e-15)[:1]:
            raise InputError(f"covariances{place.tolist()} is not positive definite.")
    return array


def checked_tree(tree: ArrayLike, covariances: Floats) -> Indices:
    edges, features = np.array(tree).reshape(-1, 2), covariances.shape[2]
    nodes = [*edges[:1, 0].tolist(), *edges[:, 1].tolist()] or [0]
    if (
        covariances.ndim != 4
        or sorted(nodes) != list(range(features))
        or any(parent not in nodes[: edge + 1] for edge, parent in enumerate(edges[:, 0].tolist()))
    ):
        raise InputError("tree needs matrices, and (parent, child) pairs that span the features.")
    edges = edges.astype(np.int64)
    edges.flags.writeable = False
    return edges
