"""Columns of several families, independent given the state."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from postagger.basics.errors import InputError
from postagger.hmm.emissions.base import Emissions, Place, Scored
from postagger.hmm.emissions.categorical import Categorical
from postagger.hmm.emissions.clusters import completed
from postagger.kernels.arrays import Array, Floats, Ids
from postagger.lattice.dense import Scores


@dataclass(frozen=True, eq=False, init=False)
class Product(Emissions):
    """An observation is the first part's columns, then the second's, and so on."""

    kind = "product"
    parts: tuple[Emissions, ...]

    def __init__(self, parts: Iterable[Emissions]) -> None:
        flat = [each for part in parts for each in parts_of(part)]
        sizes = [part.states for part in flat]
        if len(set(sizes)) != 1:
            raise InputError(f"A product needs parts with the same number of states, not {sizes}.")
        vars(self).update(parts=tuple(flat))

    @property
    def states(self) -> int:
        return self.parts[0].states

    @property
    def columns(self) -> int:
        return sum(part.columns for part in self.parts)

    @property
    def components(self) -> int:
        return sum(part.components for part in self.parts)

    @property
    def free_parameters(self) -> int:
        return sum(part.free_parameters for part in self.parts)

    def encode(self, values: Array, place: Place) -> Floats:
        for part, columns in self._spans():
            part.encode(values[:, columns], place)
        return values.astype(np.float64)

    def score(self, observations: Floats) -> Scored:
        notes = [(own, part.score(own)) for part, own in self._shares(observations)]
        return Scored(Scores(np.add.reduce([scored.by_step() for _, scored in notes])), notes=notes)

    def statistics(
        self, observations: Floats, scored: Scored, posteriors: Array, totals: list[Any] | None
    ) -> list[Any]:
        each = zip(self.parts, scored.notes, totals or [None] * len(self.parts), strict=True)
        return [part.statistics(cells, own, posteriors, sums) for part, (cells, own), sums in each]

    def reestimate(self, totals: list[Any], smoothing: float) -> Self:
        each = zip(self.parts, totals, strict=True)
        return type(self)(part.reestimate(own, smoothing) for part, own in each)

    def sample(self, states: Ids, random: np.random.Generator) -> Floats:
        return np.column_stack([part.sample(states, random) for part in self.parts]).astype(float)

    def log_prior(self, smoothing: float) -> float:
        return sum(part.log_prior(smoothing) for part in self.parts)

    def prepared(self, observations: Floats) -> Self:
        return type(self)(part.prepared(own) for part, own in self._shares(observations))

    def guess(self, observations: Floats, groups: Ids, random: np.random.Generator) -> Self:
        # All parts must mean the same rows by a state, so the rows are grouped here, once.
        shares = list(self._shares(observations))
        if numeric := [own for part, own in shares if not isinstance(part, Categorical)]:
            groups = completed(groups, np.hstack(numeric), self.states, random)
        return type(self)(part.guess(own, groups, random) for part, own in shares)

    def summary(self, names: Sequence[str]) -> list[str]:
        return [line for part, columns in self._spans() for line in part.summary(names[columns])]

    def _spans(self) -> Iterator[tuple[Emissions, slice]]:
        first = 0
        for part in self.parts:
            yield part, slice(first, first + part.columns)
            first += part.columns

    def _shares(self, observations: Floats) -> Iterator[tuple[Emissions, Array]]:
        for part, columns in self._spans():
            yield part, part.encode(observations[:, columns], str)


def parts_of(emissions: Emissions) -> tuple[Emissions, ...]:
    return emissions.parts if isinstance(emissions, Product) else (emissions,)


def categorical_parts(emissions: Emissions) -> list[Categorical]:
    return [part for part in parts_of(emissions) if isinstance(part, Categorical)]
