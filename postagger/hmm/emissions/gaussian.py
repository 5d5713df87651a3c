"""Mixtures of Gaussians over one or more features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from postagger.basics.errors import InputError
from postagger.hmm import checks, distributions
from postagger.hmm.distributions import NO_COUNTS
from postagger.hmm.emissions import densities
from postagger.hmm.emissions.base import Emissions, Scored
from postagger.hmm.emissions.clusters import cluster, completed, tamed
from postagger.hmm.emissions.covariances import (
    GREATEST_CONDITION,
    checked_covariances,
    checked_tree,
    chow_liu_tree,
    floored,
    on_tree,
    refit_tree,
    variance_floors,
)
from postagger.hmm.emissions.densities import Blocks, Moments, Scratch
from postagger.kernels.arrays import Array, Floats, Ids, Indices
from postagger.lattice.dense import Scores, log_of

COVARIANCES = ("diagonal", "full", "tree")


@dataclass(frozen=True, eq=False, init=False)
class GaussianMixture(Emissions):
    """A mixture for each state.

    `weights` is (states, components) and `means` (states, components, features). `covariances`
    holds variances, shaped like the means, or full matrices. With `covariance="tree"` the matrices
    keep only the dependences along `tree`, which fitting learns. `floor` is each feature's least
    variance while fitting; by default it is set from the training data.
    """

    kind = "gaussian-mixture"
    weights: Floats
    means: Floats
    covariances: Floats
    tree: Indices | None  # (features - 1, 2) parent and child, parents first
    floor: Floats | None

    def __init__(
        self,
        weights: ArrayLike,
        means: ArrayLike,
        covariances: ArrayLike,
        covariance: str | None = None,
        *,
        tree: ArrayLike | None = None,
        floor: ArrayLike | None = None,
    ) -> None:
        shares = checks.probabilities("weights", weights, "(states, components)", 2)
        checks.require_sums_of_one("weights", shares.sum(axis=1))
        centres = checks.parameter("means", means, "(states, components, features)", 3)
        features = centres.shape[2]
        spreads = checked_covariances(covariances, shares, centres)
        if covariance not in (None, *(COVARIANCES[:1] if spreads.ndim == 3 else COVARIANCES[1:])):
            raise InputError(
                f"covariance is {covariance!r}, but must be 'diagonal' with variances, "
                "or 'full' or 'tree' with matrices."
            )
        if covariance == "tree" and tree is None:
            matrices = spreads.reshape(-1, features, features)
            tree = chow_liu_tree(matrices, shares.ravel())
            spreads = checked_covariances(
                on_tree(matrices, tree).reshape(spreads.shape), shares, centres
            )
        if floor is not None:
            floor = checks.parameter("floor", floor, "(features,)", 1)
            checks.refuse_where(floor <= 0, "floor", floor, "must be positive")
            if len(floor) != features:
                raise InputError(f"floor has {len(floor)} values for {features} features.")
        edges = None if tree is None else checked_tree(tree, spreads)
        vars(self).update(
            weights=shares, means=centres, covariances=spreads, tree=edges, floor=floor
        )

    @classmethod
    def blank(
        cls,
        states: int,
        features: int,
        components: int = 1,
        covariance: str = "diagonal",
        floor: ArrayLike | None = None,
    ) -> Self:
        """Emissions that give only a shape, for `starting_model`."""
        row = 1 if covariance == "diagonal" else features
        checks.require_shape(states, row, features=features, components=components)
        ones = np.ones((states, components, features))
        spreads = ones if covariance == "diagonal" else ones[..., None] * np.eye(features)
        return cls(ones[..., 0] / components, 0 * ones, spreads, covariance, floor=floor)

    @property
    def states(self) -> int:
        return len(self.means)

    @property
    def components(self) -> int:
        return int(self.means.shape[1])

    @property
    def columns(self) -> int:
        return int(self.means.shape[2])

    @property
    def covariance(self) -> str:
        if self.covariances.ndim == 3:
            return "diagonal"
        return "full" if self.tree is None else "tree"

    @property
    def free_parameters(self) -> int:
        features = self.columns
        pairs = {"diagonal": 0, "tree": features - 1, "full": features * (features - 1) // 2}
        each, used = 2 * features + pairs[self.covariance], int(np.count_nonzero(self.weights))
        return distributions.free_parameters(self.weights) + each * used

    def score(self, observations: Floats) -> Scored:
        means, covariances = self._flat()
        shares, blocks = np.zeros((len(means), len(observations))), None
        if self.covariance == "diagonal":
            precisions, log_normalisers = 1 / covariances, np.log(2 * np.pi * covariances)
            densities.diagonal_densities(observations, means, precisions, log_normalisers, shares)
        else:
            blocks, scratch = Blocks.of(observations), Scratch.of(self.columns)
            densities.full_densities(observations, blocks, means, covariances, scratch, shares)
        if self.components == 1:
            return Scored(Scores(shares.T), notes=(None, blocks))
        table = np.empty((len(observations), self.states))
        densities.mix(log_of(self.weights), shares, table)
        return Scored(Scores(table), notes=(shares, blocks))

    def statistics(
        self, observations: Floats, scored: Scored, posteriors: Array, totals: Moments | None
    ) -> Moments:
        (shares, blocks), (means, covariances) = scored.notes, self._flat()
        posteriors = np.ascontiguousarray(posteriors.T, np.float64)
        if shares is None:
            shares = np.ones(posteriors.shape)
        totals = totals or Moments.zero(means, covariances)
        if self.covariance == "diagonal":
            densities.diagonal_moments(observations, means, shares, posteriors, totals)
        else:
            room = Scratch.of(self.columns)
            densities.full_moments(
                observations, blocks, means, covariances, shares, posteriors, room, totals
            )
        return totals

    def reestimate(self, totals: Moments, smoothing: float) -> Self:
        (means, old), tree, floor = self._flat(), self.tree, self._floor
        if self.covariance == "diagonal":
            counted = totals.counts > NO_COUNTS
            seen = np.where(counted, totals.counts, np.inf)
            shifts = totals.firsts / seen
            new = np.where(counted, np.maximum(totals.seconds / seen - shifts**2, floor), old)
        else:
            seen = np.where(totals.weights > NO_COUNTS, totals.weights, np.inf)[:, None]
            shifts = totals.firsts / seen
            scatter = totals.seconds / seen[:, None] - shifts[:, :, None] * shifts[:, None, :]
            scatter = np.where(np.isfinite(seen[:, None]), scatter, old)
            # Where a mean has leapt, as to an outlier, a smaller scatter is only rounding error.
            least = np.maximum(floor, shifts**2 / GREATEST_CONDITION)
            if tree is None:
                new = floored(scatter, least)
            else:
                new, tree = refit_tree(scatter, totals.weights, least, old, tree)
        counts = totals.weights.reshape(self.weights.shape)
        weights = distributions.reestimated(self.weights, counts, smoothing)
        return self._with(weights, means + shifts, new, tree, floor)

    def sample(self, states: Ids, random: np.random.Generator) -> Floats:
        means, covariances = self._flat()
        chosen = states * self.components + distributions.draw(self.weights, states, random)
        noise = random.standard_normal((len(states), self.columns))
        if self.covariance == "diagonal":
            noise *= np.sqrt(covariances)[chosen]
        else:
            for component, factor in enumerate(np.linalg.cholesky(covariances)):
                noise[chosen == component] @= factor.T
        noise += means[chosen]
        return noise

    def log_prior(self, smoothing: float) -> float:
        return smoothing * distributions.sum_of_logs(self.weights)

    def prepared(self, observations: Floats) -> Self:
        names = [f"{column}" for column in range(self.columns)]
        floor = variance_floors(observations, names) if self.floor is None else self.floor
        means, covariances = self._flat()
        if self.covariance == "diagonal":
            covariances = np.maximum(covariances, floor)
        elif self.tree is None:
            covariances = floored(covariances, floor)
        else:
            covariances = on_tree(floored(covariances, floor), self.tree)
        return self._with(self.weights, means, covariances, self.tree, floor)

    def guess(self, observations: Floats, groups: Ids, random: np.random.Generator) -> Self:
        floor = self.prepared(observations)._floor
        groups = completed(groups, observations, self.states, random)
        tame, present = tamed(observations), ~np.isnan(observations).all(axis=1)
        means, variances = np.empty((2, *self.means.shape))
        counts = np.ones(self.weights.shape)
        for state in range(self.states):
            chosen, own = (groups == state) & present, tame
            if chosen.any():
                cells = observations[chosen]
                own = np.where(np.isnan(cells).all(axis=0), tame[chosen], tamed(cells))
            variances[state] = np.maximum(own.var(axis=0), floor)
            means[state] = own[random.integers(len(own), size=self.components)]
            members = cluster(own, self.components, random)
            for component in np.unique(members):
                means[state, component] = own[members == component].mean(axis=0)
                counts[state, component] += np.count_nonzero(members == component)
        if self.covariance != "diagonal":
            variances = variances[..., None] * np.eye(self.columns)
        weights = distributions.reestimated(self.weights, counts * (self.weights > 0), 0)
        return self._with(weights, means, variances, self.tree, floor)

    def summary(self, names: Sequence[str]) -> list[str]:
        size = "one Gaussian" if self.components == 1 else f"{self.components} Gaussians"
        lines = [f"{', '.join(names)}: {size} a state, {self.covariance} covariance"]
        if self.tree is not None and len(self.tree):
            edges = (f"{names[parent]} - {names[child]}" for parent, child in self.tree)
            lines.append(f"dependence tree: {', '.join(edges)}")
        return lines

    @property
    def _floor(self) -> Floats:
        if self.floor is None:
            raise InputError("These emissions have no variance floor yet. Call `prepared` first.")
        return self.floor

    def _flat(self) -> tuple[Floats, Floats]:
        """Writable means and covariances, with one axis for the components of all states."""
        covariances = self.covariances.reshape(-1, *self.covariances.shape[2:])
        return self.means.reshape(-1, self.columns).copy(), covariances.copy()

    def _with(
        self,
        weights: Floats,
        means: Floats,
        covariances: Floats,
        tree: Indices | None,
        floor: Floats,
    ) -> Self:
        spreads = covariances.reshape(self.covariances.shape)
        return type(self)(weights, means.reshape(self.means.shape), spreads, tree=tree, floor=floor)
