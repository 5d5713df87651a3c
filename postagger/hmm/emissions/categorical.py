"""One symbol out of a fixed number."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from postagger.hmm import checks, distributions
from postagger.hmm.emissions.base import Emissions, Place, Scored, refuse_values
from postagger.kernels.arrays import Array, Floats, Ids
from postagger.kernels.jit import kernel
from postagger.lattice.dense import Scores


@dataclass(frozen=True, eq=False, init=False)
class Categorical(Emissions):
    """`probabilities[state, symbol]`, where symbols are numbered from 0."""

    kind = "categorical"
    probabilities: Floats

    def __init__(self, probabilities: ArrayLike) -> None:
        rows = checks.probabilities("probabilities", probabilities, "(states, symbols)", 2)
        checks.require_sums_of_one("probabilities", rows.sum(axis=1))
        vars(self).update(probabilities=rows)

    @classmethod
    def blank(cls, states: int, symbols: int) -> Self:
        """Emissions that give only a shape, for `starting_model`."""
        checks.require_shape(states, symbols=symbols)
        return cls(np.full((states, symbols), 1 / symbols))

    @property
    def states(self) -> int:
        return len(self.probabilities)

    @property
    def symbols(self) -> int:
        return int(self.probabilities.shape[1])

    @property
    def free_parameters(self) -> int:
        return distributions.free_parameters(self.probabilities)

    def encode(self, values: Array, place: Place) -> Ids:
        """A missing step becomes the symbol after the last."""
        if values.dtype.kind == "f":
            wrong = (values < 0) | (values >= self.symbols) | (values > np.floor(values))
        elif len(values) and not 0 <= values.min() <= values.max() < self.symbols:
            wrong = (values < 0) | (values >= self.symbols)
        else:
            return np.ascontiguousarray(values[:, 0], np.int32)
        fault = f"is not one of the symbols 0 to {self.symbols - 1}. A missing step is None or NaN"
        refuse_values(wrong, values, place, fault)
        return np.where(np.isnan(values[:, 0]), self.symbols, values[:, 0]).astype(np.int32)

    @cached_property
    def _scores(self) -> Scores:
        table = np.ones((self.symbols + 1, self.states))
        table[:-1] = self.probabilities.T
        return Scores(table, logs=False)

    def score(self, observations: Ids) -> Scored:
        return Scored(self._scores, observations)

    def statistics(
        self, observations: Ids, scored: Scored, posteriors: Array, totals: Floats | None
    ) -> Floats:
        """(symbols + 1, states) expected counts; the last row is of missing steps."""
        if totals is None:
            totals = np.zeros((self.symbols + 1, self.states))
        _add_rows(posteriors, observations, totals)
        return totals

    def reestimate(self, totals: Floats, smoothing: float) -> Self:
        return type(self)(distributions.reestimated(self.probabilities, totals[:-1].T, smoothing))

    def sample(self, states: Ids, random: np.random.Generator) -> Ids:
        return distributions.draw(self.probabilities, states, random)

    def log_prior(self, smoothing: float) -> float:
        return smoothing * distributions.sum_of_logs(self.probabilities)

    def guess(self, observations: Ids, groups: Ids, random: np.random.Generator) -> Self:
        counts = np.zeros((self.states + 1, self.symbols + 1))  # the last row is group -1
        np.add.at(counts, (groups, observations), 1)
        overall = counts[:, :-1].sum(axis=0) + 1
        shaken = overall / overall.sum() * random.exponential(size=self.probabilities.shape)
        allowed = (counts[:-1, :-1] + shaken) * (self.probabilities > 0)
        return type(self)(distributions.reestimated(self.probabilities, allowed, 0))

    def summary(self, names: Sequence[str]) -> list[str]:
        return [f"{names[0]}: one of {self.symbols:,} symbols"]


@kernel
def _add_rows(posteriors: Array, symbols: Ids, totals: Floats) -> None:
    for step in range(len(symbols)):
        symbol = symbols[step]
        for state in range(posteriors.shape[1]):
            totals[symbol, state] += posteriors[step, state]
