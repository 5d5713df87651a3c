"""Baum-Welch: expectation-maximisation for hidden Markov models."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from postagger.basics.errors import InputError
from postagger.basics.progress import progress_bar
from postagger.hmm import checks
from postagger.hmm.learning import Anchor, Counts, expected_counts, log_prior, maximised
from postagger.hmm.model import HMM, Times
from postagger.hmm.sequences import Labels, Many
from postagger.hmm.starting import restarted, training_data


@dataclass(frozen=True)
class Fit:
    """A fitted model, and how the fit went."""

    model: HMM
    history: list[float]  # log likelihood plus log prior, of the model going into each iteration
    stopped: Literal["tolerance", "iteration limit"]

    @property
    def converged(self) -> bool:
        return self.stopped == "tolerance"


def baum_welch(
    model: HMM,
    sequences: Many,
    iterations: int = 100,
    tolerance: float = 1e-4,
    frozen: Collection[str] = (),
    smoothing: float = 0.0,
    *,
    times: Times = None,
    states: Labels | None = None,
    restarts: int = 0,
    anchor: float = 0.0,
    seed: int = 0,
    progress: bool = False,
    dtype: DTypeLike = np.float64,
) -> Fit:
    """Fit a model to a list of sequences. Probabilities that are zero stay zero.

    tolerance: stop when an iteration gains less than this; 0 never stops early.
    frozen: which of "start", "transitions", "end" and "emissions" to leave as they are.
    smoothing: a count added to every probability that is not zero.
    states: for each sequence, None or its steps' known states, with None or -1 where unknown.
    restarts: how many random starts to try besides `model`. The best fit is returned.
    anchor: hold the fit near `model`, as if each state had this many more steps drawn from it.
    dtype: float32 makes the lattice nearly twice as fast with many states, and keeps 6 digits.
    """
    checks.require_count("iterations", iterations)
    checks.require_count("restarts", restarts, least=0, most=checks.MOST_RESTARTS)
    for name, amount in {"tolerance": tolerance, "smoothing": smoothing, "anchor": anchor}.items():
        checks.require_amount(name, amount)
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise InputError(f"dtype is {np.dtype(dtype)}, but must be float32 or float64.")
    fixed, random = checks.frozen_parts(frozen), np.random.default_rng(seed)
    data = training_data(model.emissions, sequences, times, states)
    emitting = "emissions" not in fixed
    if emitting:
        model = HMM.of_moves(model.start, model.moves, model.emissions.prepared(data.observations))
    prior = Anchor(model, anchor, random) if anchor else None

    def expectation(model: HMM) -> tuple[float, Counts]:
        counts = expected_counts(model, data, dtype, emitting)
        if prior:
            prior.add_to(counts, model)
        return counts.log_likelihood + log_prior(model, fixed, smoothing), counts

    def climb(model: HMM) -> Fit:
        history: list[float] = []
        for done in range(1, iterations + 1):
            objective, counts = expectation(model)
            history.append(objective)
            model = maximised(model, counts, fixed, smoothing)
            advance(1)
            if tolerance and done > 1 and history[-1] - history[-2] < tolerance:
                advance(iterations - done)
                return Fit(model, history, "tolerance")
        return Fit(model, history, "iteration limit")

    with progress_bar(
        "Fitting", iterations * (restarts + 1), "iteration", shown=progress
    ) as advance:
        if not restarts:
            return climb(model)
        starts = (
            restarted(model, data, fixed, random) if run else model for run in range(restarts + 1)
        )
        return max(map(climb, starts), key=lambda fit: expectation(fit.model)[0])
