"""The two halves of a Baum-Welch iteration, and their repetition."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from postagger.hmm import distributions, lattices
from postagger.hmm.model import HMM
from postagger.hmm.sequences import Data
from postagger.kernels.arrays import Floats
from postagger.lattice import dense

_IMAGINED_STEPS = 500  # for each state


@dataclass(frozen=True)
class Fit:
    """A fitted model, and how the fit went."""

    model: HMM
    history: list[float]  # log likelihood plus log prior, of the model going into each iteration
    stopped: Literal["tolerance", "iteration limit"]

    @property
    def converged(self) -> bool:
        return self.stopped == "tolerance"


@dataclass
class ExpectedCounts:
    """What the data is expected to hold under a model."""

    objective: float  # log likelihood plus log prior
    start: Floats
    moves: Floats  # shaped like HMM.moves
    emissions: Any = None  # the emissions' statistics


@dataclass(frozen=True)
class Objective:
    """What a fit maximises: the weighted log likelihoods of some data, plus the log priors."""

    terms: Sequence[tuple[float, Data]]
    frozen: frozenset[str] = frozenset()
    smoothing: float = 0.0
    anchor: Anchor | None = None
    dtype: DTypeLike = np.float64

    def climb(
        self, model: HMM, iterations: int, tolerance: float, advance: Callable[[int], object] = int
    ) -> Fit:
        history: list[float] = []
        for done in range(1, iterations + 1):
            counts = self.expected_counts(model)
            history.append(counts.objective)
            model = self._maximised(model, counts)
            advance(1)
            if tolerance and done > 1 and history[-1] - history[-2] < tolerance:
                advance(iterations - done)
                return Fit(model, history, "tolerance")
        return Fit(model, history, "iteration limit")

    def expected_counts(self, model: HMM) -> ExpectedCounts:
        start, moves = np.zeros(model.states), np.zeros(model.moves.shape)
        counts = ExpectedCounts(self._log_prior(model), start, moves)
        for weight, data in self.terms:
            for batch in data.batches(lattices.batch_steps(model.emissions)):
                self._add_batch(counts, model, batch, weight)
        if self.anchor:
            self.anchor.add_to(counts, model)
        return counts

    def _add_batch(self, counts: ExpectedCounts, model: HMM, batch: Data, weight: float) -> None:
        scored = model.emissions.score(batch.observations)
        lattice = lattices.lattice_of(model.chain, scored, batch)
        logs, posteriors, moves = dense.expectations(lattice, self.dtype)
        lattices.refuse_impossible(model.chain, model.emissions, batch, logs)
        if weight != 1:
            posteriors *= weight
        bounds = np.unique(batch.starts)  # of the sequences that are not empty
        counts.objective += weight * float(logs.sum())
        counts.start += posteriors[bounds[:-1]].sum(axis=0)
        counts.moves[:, : model.states] += weight * moves
        if model.end is not None:
            counts.moves[:, -1] += posteriors[bounds[1:] - 1].sum(axis=0)
        if "emissions" not in self.frozen:
            counts.emissions = model.emissions.statistics(
                batch.observations, scored, posteriors, counts.emissions
            )

    def _maximised(self, model: HMM, counts: ExpectedCounts) -> HMM:
        start, moves, emissions = model.start, model.moves, model.emissions
        frozen, smoothing = self.frozen, self.smoothing
        if "start" not in frozen:
            start = distributions.reestimated(start, counts.start, smoothing)
        if "transitions" in frozen:
            pass
        elif "end" in frozen and model.end is not None:
            shares = distributions.reestimated(model.transitions, counts.moves[:, :-1], smoothing)
            onward = distributions.reestimated(shares, shares, 0) * (1 - model.end[:, None])
            moves = np.column_stack([onward, model.end])
        else:
            moves = distributions.reestimated(moves, counts.moves, smoothing)
        if "emissions" not in frozen:
            emissions = emissions.reestimate(counts.emissions, smoothing)
        return HMM.of_moves(start, moves, emissions)

    def _log_prior(self, model: HMM) -> float:
        """What smoothing adds to the objective."""
        if not self.smoothing:
            return 0.0
        parts = {
            "start": self.smoothing * distributions.sum_of_logs(model.start),
            "transitions": self.smoothing * distributions.sum_of_logs(model.moves),
            "emissions": model.emissions.log_prior(self.smoothing),
        }
        return sum(log for part, log in parts.items() if part not in self.frozen)


class Anchor:
    """A prior that holds a fit near a model: `weight` imagined steps in each of its states."""

    def __init__(self, model: HMM, weight: float, random: np.random.Generator) -> None:
        states = np.arange(model.states, dtype=np.int32).repeat(_IMAGINED_STEPS)
        drawn = model.emissions.sample(states, random)
        self._observations = model.emissions.encode(drawn.reshape(len(states), -1), str)
        self._posteriors = np.eye(model.states)[states] * (weight / _IMAGINED_STEPS)
        self._start, self._moves = weight * model.start, weight * model.moves

    def add_to(self, counts: ExpectedCounts, model: HMM) -> None:
        scored = model.emissions.score(self._observations)
        counts.start += self._start
        counts.moves += self._moves
        counts.emissions = model.emissions.statistics(
            self._observations, scored, self._posteriors, counts.emissions
        )
        for weights, logs in (
            (self._start, model.chain.log_start),
            (self._moves, dense.log_of(model.moves)),
            (self._posteriors, scored.by_step()),
        ):
            counts.objective += float(weights[weights > 0] @ logs[weights > 0])
