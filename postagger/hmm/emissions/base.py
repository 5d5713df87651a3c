"""The protocol between an HMM and its emissions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from postagger.basics.errors import InputError
from postagger.kernels.arrays import Array, Floats, Ids
from postagger.lattice.dense import Scores

Place = Callable[[int], str]  # a step's number -> where it is, for a message
LARGEST_VALUE = 1e100  # squares and their sums stay finite


class Scored(NamedTuple):
    """The log probability of each step's observation in each state."""

    scores: Scores
    rows: Ids | None = None  # (steps,) into the scores; None if each step has its own
    notes: Any = None  # work that `statistics` can reuse

    def by_step(self) -> Floats:
        return self.scores.table if self.rows is None else self.scores.table[self.rows]


class Emissions(ABC):
    """An immutable distribution over observations for each state.

    A family needs `states`, `score`, `statistics`, `reestimate` and `sample`.
    """

    kind: ClassVar[str] = ""  # its name in a model file

    @property
    @abstractmethod
    def states(self) -> int: ...

    @abstractmethod
    def score(self, observations: Array) -> Scored:
        """Score encoded observations. Whatever is missing adds 0."""

    @abstractmethod
    def statistics(
        self, observations: Array, scored: Scored, posteriors: Array, totals: Any
    ) -> Any:
        """Add a batch, weighted by its (steps, states) posteriors, to `totals` (at first None)."""

    @abstractmethod
    def reestimate(self, totals: Any, smoothing: float) -> Self:
        """The emissions that best explain the totals."""

    @abstractmethod
    def sample(self, states: Ids, random: np.random.Generator) -> Array:
        """An observation from each of the states."""

    @property
    def columns(self) -> int:
        """How many numbers make one observation."""
        return 1

    @property
    def components(self) -> int:
        """How many numbers `score` holds for each step and state."""
        return 1

    @property
    def free_parameters(self) -> int:
        raise NotImplementedError(f"{type(self).__name__} does not count its parameters.")

    def encode(self, values: Array, place: Place) -> Array:
        """Check (steps, columns) numbers, with NaN where missing, and give what `score` takes."""
        values = np.require(values, np.float64, ["C", "W"])
        refuse_values(abs(values) > LARGEST_VALUE, values, place, f"is beyond {LARGEST_VALUE:g}")
        return values

    def log_prior(self, smoothing: float) -> float:
        """What `reestimate` maximises besides the likelihood."""
        return 0.0

    def prepared(self, observations: Array) -> Self:
        """These emissions within any limits that the training data sets."""
        return self

    def guess(self, observations: Array, groups: Ids, random: np.random.Generator) -> Self:
        """Emissions of this shape to start a fit from. `groups` is each step's state, or -1."""
        raise NotImplementedError(f"{type(self).__name__} cannot guess a starting point.")

    def summary(self, names: Sequence[str]) -> list[str]:
        """Lines that describe the family and its size, given the columns' names."""
        return [type(self).__name__]


def refuse_values(wrong: Array, values: Array, place: Place, fault: str) -> None:
    if wrong.any():
        step, column = np.argwhere(wrong)[0]
        raise InputError(f"{place(step)}: {values[step, column]:.15g} {fault}.")
