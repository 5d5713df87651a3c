"""Models for Baum-Welch to start from."""

from collections.abc import Collection

import numpy as np

from postagger.hmm import checks, distributions
from postagger.hmm.emissions.base import Emissions
from postagger.hmm.learning import Objective
from postagger.hmm.model import HMM, Times
from postagger.hmm.sequences import UNKNOWN, Data, Labels, Many

# A state's chance of being kept from one observation to the next, the usual one first.
_PERSISTENCES = 0.5, 0.9, 0.99
_MOST_PARAMETERS_TRIED, _STEPS_TRIED = 1000, 30_000
_SETTLING, _ITERATIONS_TRIED, _TOLERANCE, _SMOOTHING = 15, 25, 0.02, 0.1
_CLEAR_GAIN = 0.5  # in log likelihood; rounding must not choose between equal trials


def starting_model(
    emissions: Emissions,
    sequences: Many,
    *,
    times: Times = None,
    states: Labels | None = None,
    seed: int = 0,
) -> HMM:
    """A model shaped like `emissions`, placed by the known states, or else by short trial fits."""
    count = emissions.states
    checks.require_count("The number of states", count, most=checks.MOST_STATES)
    data = Data.of(emissions, sequences, times, states).for_training()
    guessed = _guessed(emissions, data, np.random.default_rng(seed))
    is_placed = data.states is not None and np.isin(range(count), data.states).all()
    if is_placed or count == 1 or guessed.free_parameters + count**2 > _MOST_PARAMETERS_TRIED:
        return _persisting(guessed, _PERSISTENCES[0], data)
    return _best_of_trials(guessed, data.sample(_STEPS_TRIED))


def restarted(model: HMM, data: Data, frozen: Collection[str], random: np.random.Generator) -> HMM:
    """A new random start, with the same zeros and frozen parts."""
    start, moves, emissions = model.start, model.moves, model.emissions
    if "start" not in frozen:
        start = distributions.randomised(start, random)
    if "transitions" not in frozen:
        moves = moves.copy()  # the end keeps its share, so that the lengths stay plausible
        onward = model.transitions.sum(axis=1, keepdims=True)
        moves[:, : model.states] = distributions.randomised(model.transitions, random) * onward
    if "emissions" not in frozen:
        emissions = _guessed(emissions, data, random)
    return HMM.of_moves(start, moves, emissions)


def _best_of_trials(emissions: Emissions, data: Data) -> HMM:
    """States that differ little show only over many steps, or only in their order.

    So the emissions first settle under each of a few fixed chains: some that stay, and a cycle.
    """
    settling = Objective([(1, data)], frozenset({"start", "transitions"}), _SMOOTHING)
    free = Objective([(1, data)], smoothing=_SMOOTHING)
    staying = [_persisting(emissions, persistence, data) for persistence in _PERSISTENCES]
    cycling = HMM(staying[0].start, np.roll(staying[0].transitions, 1, axis=1), emissions)
    highest, best = -np.inf, staying[0]
    for model in (*staying, cycling):
        settled = settling.climb(model, _SETTLING, _TOLERANCE).model
        fit = free.climb(settled, _ITERATIONS_TRIED, _TOLERANCE)
        if fit.history[-1] > highest + _CLEAR_GAIN:
            highest, best = fit.history[-1], fit.model
    return best


def _persisting(emissions: Emissions, persistence: float, data: Data) -> HMM:
    """Across the usual gap between observations, a state is kept or else drawn evenly."""
    even = np.full(emissions.states, 1 / emissions.states)
    kept = persistence ** (1 / data.usual_gap())
    return HMM(even, kept * np.eye(len(even)) + (1 - kept) * even, emissions)


def _guessed(emissions: Emissions, data: Data, random: np.random.Generator) -> Emissions:
    groups = np.full(len(data.values), UNKNOWN, np.int32) if data.states is None else data.states
    return emissions.guess(data.observations, groups, random)
