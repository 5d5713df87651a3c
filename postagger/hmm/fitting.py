"""Baum-Welch: expectation-maximisation for hidden Markov models."""

from collections.abc import Collection

import numpy as np
from numpy.typing import DTypeLike

from postagger.basics.errors import InputError
from postagger.basics.progress import progress_bar
from postagger.hmm import checks
from postagger.hmm.learning import Anchor, Fit, Objective
from postagger.hmm.model import HMM, Times
from postagger.hmm.sequences import Data, Labels, Many, Sequences
from postagger.hmm.starting import restarted

_MOST_LONE_STEPS = 50  # a longer list of one-step sequences is surely one sequence, a row a step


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
    unlabelled_weight: float = 1.0,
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
    unlabelled_weight: how much the steps of unknown state count, from 0 (as if deleted) to 1.
    restarts: how many random starts to try besides `model`. The best fit is returned.
    anchor: hold the fit near `model`, as if each state had this many more steps drawn from it.
    dtype: float32 makes the lattice nearly twice as fast with many states, and keeps 6 digits.
    """
    checks.require_count("iterations", iterations)
    checks.require_count("restarts", restarts, least=0, most=checks.MOST_RESTARTS)
    for name, amount in {"tolerance": tolerance, "smoothing": smoothing, "anchor": anchor}.items():
        checks.require_amount(name, amount)
    checks.require_amount("unlabelled_weight", unlabelled_weight, most=1)
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise InputError(f"dtype is {np.dtype(dtype)}, but must be float32 or float64.")
    fixed, random = checks.frozen_parts(frozen), np.random.default_rng(seed)
    data = Data.of(model.emissions, sequences, times, states).for_training()
    is_column = len(data.values) > _MOST_LONE_STEPS and np.diff(data.starts).max() == 1
    if is_column and "transitions" not in fixed and not isinstance(sequences, Sequences):
        raise InputError(
            f"These are {len(data.values):,} sequences of one step, which show no transitions. "
            'If they are one sequence, put it in a list: [sequence]. If not, freeze "transitions".'
        )
    if "emissions" not in fixed:
        model = HMM.of_moves(model.start, model.moves, model.emissions.prepared(data.observations))
    terms = [(unlabelled_weight, data)] if unlabelled_weight else []
    if unlabelled_weight < 1:
        terms.append((1 - unlabelled_weight, data.labelled()))
    prior = Anchor(model, anchor, random) if anchor else None
    objective = Objective(terms, fixed, smoothing, prior, dtype)

    runs = restarts + 1
    starts = (restarted(model, data, fixed, random) if run else model for run in range(runs))
    with progress_bar("Fitting", iterations * runs, "iteration", shown=progress) as advance:
        fits = (objective.climb(start, iterations, tolerance, advance) for start in starts)
        if not restarts:
            return next(fits)
        return max(fits, key=lambda fit: objective.expected_counts(fit.model).objective)
