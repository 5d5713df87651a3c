"""The two halves of a Baum-Welch iteration."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from postagger.hmm import distributions, lattices
from postagger.hmm.model import HMM
from postagger.hmm.sequences import Data
from postagger.kernels.arrays import Floats
from postagger.lattice import dense

_IMAGINED_STEPS = 500  # for each state


@dataclass
class Counts:
    """What the data is expected to hold under a model."""

    log_likelihood: float
    start: Floats
    moves: Floats  # shaped like HMM.moves
    emissions: Any = None  # the emissions' statistics


def expected_counts(
    model: HMM, data: Data, dtype: DTypeLike = np.float64, emitting: bool = True
) -> Counts:
    emissions, states = model.emissions, model.states
    counts = Counts(0.0, np.zeros(states), np.zeros(model.moves.shape))
    for batch in data.batches(lattices.batch_steps(emissions)):
        scored = emissions.score(batch.observations)
        logs, posteriors, moves = dense.expectations(
            lattices.lattice_of(model.chain, scored, batch), dtype
        )
        lattices.refuse_impossible(model.chain, emissions, batch, logs)
        bounds = np.unique(batch.starts)  # of the sequences that are not empty
        counts.log_likelihood += float(logs.sum())
        counts.start += posteriors[bounds[:-1]].sum(axis=0)
        counts.moves[:, :states] += moves
        if model.end is not None:
            counts.moves[:, states] += posteriors[bounds[1:] - 1].sum(axis=0)
        if emitting:
            counts.emissions = emissions.statistics(
                batch.observations, scored, posteriors, counts.emissions
            )
    return counts


def maximised(model: HMM, counts: Counts, frozen: frozenset[str], smoothing: float) -> HMM:
    start, moves, emissions = model.start, model.moves, model.emissions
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


def log_prior(model: HMM, frozen: frozenset[str], smoothing: float) -> float:
    """What smoothing adds to the objective."""
    if not smoothing:
        return 0.0
    rows = {"start": model.start, "transitions": model.moves}
    chain = sum(distributions.sum_of_logs(rows[part]) for part in rows if part not in frozen)
    return smoothing * chain + (
        0 if "emissions" in frozen else model.emissions.log_prior(smoothing)
    )


class Anchor:
    """A prior that holds a fit near a model: `weight` imagined steps in each of its states."""

    def __init__(self, model: HMM, weight: float, random: np.random.Generator) -> None:
        states = np.arange(model.states, dtype=np.int32).repeat(_IMAGINED_STEPS)
        drawn = model.emissions.sample(states, random)
        self._observations = model.emissions.encode(drawn.reshape(len(states), -1), str)
        self._posteriors = np.eye(model.states)[states] * (weight / _IMAGINED_STEPS)
        self._start, self._moves = weight * model.start, weight * model.moves

    def add_to(self, counts: Counts, model: HMM) -> None:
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
            counts.log_likelihood += float(weights[weights > 0] @ logs[weights > 0])
