"""Counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.special import gammaln

from postagger.hmm import checks
from postagger.hmm.distributions import NO_COUNTS
from postagger.hmm.emissions.base import Emissions, Place, Scored, refuse_values
from postagger.hmm.emissions.clusters import completed
from postagger.kernels.arrays import Array, Floats, Ids
from postagger.lattice.dense import Scores

# A state that met only zeros must still be able to score a 1.
_LEAST_RATE, _LARGEST_RATE = 1e-6, 1e18
_LARGEST_COUNT = 1e12  # beyond it, rounding in log(count!) would show in the scores


@dataclass(frozen=True, eq=False, init=False)
class Poisson(Emissions):
    """`rates[state]`, or `rates[state, column]` for several counts. A rate of 0 stays 0."""

    kind = "poisson"
    rates: Floats

    def __init__(self, rates: ArrayLike) -> None:
        array = checks.parameter("rates", rates, "(states,) or (states, columns)", 1, 2)
        checks.refuse_where(array < 0, "rates", array, "a rate cannot be negative")
        checks.refuse_where(array > _LARGEST_RATE, "rates", array, "no count is so large")
        vars(self).update(rates=array)

    @classmethod
    def blank(cls, states: int, columns: int = 1) -> Self:
        """Emissions that give only a shape, for `starting_model`."""
        checks.require_shape(states, columns=columns)
        return cls(np.ones((states, columns)))

    @property
    def states(self) -> int:
        return len(self.rates)

    @property
    def columns(self) -> int:
        return self.rates.size // self.states

    @property
    def free_parameters(self) -> int:
        return int(np.count_nonzero(self.rates))

    @property
    def _table(self) -> Floats:
        return self.rates.reshape(self.states, self.columns)

    def encode(self, values: Array, place: Place) -> Floats:
        values = values.astype(np.float64)
        fault = f"is not a count: a whole number from 0 to {_LARGEST_COUNT:g}"
        refuse_values(are_not_counts(values), values, place, fault)
        return values

    def score(self, observations: Floats) -> Scored:
        seen, rates = ~np.isnan(observations), self._table.T
        counts = np.where(seen, observations, 0)
        table = counts @ np.log(np.where(rates > 0, rates, 1)) - seen @ rates
        table -= gammaln(counts + 1).sum(axis=1, keepdims=True)
        if not rates.all():
            table[counts @ (rates == 0) > 0] = -np.inf
        return Scored(Scores(table), notes=(seen, counts))

    def statistics(
        self, observations: Floats, scored: Scored, posteriors: Array, totals: Floats | None
    ) -> Floats:
        """(2, states, columns): the weight of the cells seen, and the sum of their counts."""
        batch = np.stack([posteriors.T @ part for part in scored.notes], dtype=np.float64)
        return batch if totals is None else totals + batch

    def reestimate(self, totals: Floats, smoothing: float) -> Self:
        seen, sums = totals
        return self._with(np.divide(sums, seen, out=self._table.copy(), where=seen > NO_COUNTS))

    def sample(self, states: Ids, random: np.random.Generator) -> Array:
        return np.asarray(random.poisson(self.rates[states]))

    def prepared(self, observations: Floats) -> Self:
        return self._with(self._table)

    def guess(self, observations: Floats, groups: Ids, random: np.random.Generator) -> Self:
        groups = completed(groups, np.sqrt(observations), self.states, random)
        seen = ~np.isnan(observations)
        counts = np.where(seen, observations, 0)
        # Each state also gets one row near the overall mean, in case it has no other.
        weights, sums = np.ones((2, self.states + 1, self.columns))
        sums *= counts.sum(axis=0) / seen.sum(axis=0).clip(1) * random.uniform(0.5, 1.5, sums.shape)
        np.add.at(weights, groups, seen)
        np.add.at(sums, groups, counts)
        return self._with((sums / weights)[:-1])

    def summary(self, names: Sequence[str]) -> list[str]:
        return [f"{', '.join(names)}: Poisson counts"]

    def _with(self, table: Floats) -> Self:
        rates = table.reshape(self.rates.shape).clip(_LEAST_RATE)
        return type(self)(np.where(self.rates > 0, rates, 0))


def are_not_counts(values: Floats) -> Array:
    return (values < 0) | (values > np.floor(values)) | (values > _LARGEST_COUNT)
