"""Models for Baum-Welch to start from."""

from collections.abc import Collection

import numpy as np

from postagger.basics.errors import InputError
from postagger.hmm import checks, distributions
from postagger.hmm.emissions.base import Emissions
from postagger.hmm.model import HMM, Times
from postagger.hmm.sequences import UNKNOWN, Data, Labels, Many


def starting_model(
    emissions: Emissions,
    sequences: Many,
    *,
    times: Times = None,
    states: Labels | None = None,
    seed: int = 0,
) -> HMM:
    """A model shaped like `emissions`, placed by the known states, or else by clustering."""
    count = emissions.states
    checks.require_count("The number of states", count, most=checks.MOST_STATES)
    data = training_data(emissions, sequences, times, states)
    even = np.full(count, 1 / count)
    # States that last are the usual case, and at exactly even transitions learning is slowest.
    sticky = (np.eye(count) + even) / 2
    return HMM(even, sticky, _guessed(emissions, data, np.random.default_rng(seed)))


def training_data(
    emissions: Emissions, sequences: Many, times: Times, states: Labels | None
) -> Data:
    data = Data.of(emissions, sequences, times, states)
    if not len(data.values):
        raise InputError("There are no steps to learn from.")
    return data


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


def _guessed(emissions: Emissions, data: Data, random: np.random.Generator) -> Emissions:
    groups = np.full(len(data.values), UNKNOWN, np.int32) if data.states is None else data.states
    return emissions.guess(data.observations, groups, random)
