"""A hidden Markov model, and the questions it answers."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.basics.modelfile import ModelFile
from postagger.hmm import checks, distributions, lattices
from postagger.hmm.emissions import storage
from postagger.hmm.emissions.base import Emissions
from postagger.hmm.emissions.product import categorical_parts
from postagger.hmm.sequences import Data, Labels, Many
from postagger.kernels.arrays import Array, Floats, Ids
from postagger.lattice import dense
from postagger.lattice.dense import DenseChain, DenseLattice, log_of

KIND = "general-hmm"
Times = Iterable[ArrayLike] | None


@dataclass(frozen=True, eq=False, init=False)
class HMM:
    """`start[i]`, `transitions[i, j]` and what each state emits. It is immutable.

    With `end[i]`, the probability of stopping after state i, each row of the transitions sums to
    1 - end. In a sequence, None or NaN is a missing value. `times` gives each step's place in
    time: a difference of k is k moves of the chain. Methods that end in `_many` take a list of
    sequences, and are much faster than a loop.
    """

    start: Floats
    transitions: Floats
    emissions: Emissions
    end: Floats | None

    def __init__(
        self,
        start: ArrayLike,
        transitions: ArrayLike,
        emissions: Emissions,
        end: ArrayLike | None = None,
    ) -> None:
        if not isinstance(emissions, Emissions):
            raise TypeError("emissions must be Emissions, such as Categorical(probabilities).")
        states = emissions.states
        checks.require_count("The number of states", states, most=checks.MOST_STATES)
        first = checks.probabilities("start", start, "(states,)", 1)
        moves = checks.probabilities("transitions", transitions, "(states, states)", 2)
        last = None if end is None else checks.probabilities("end", end, "(states,)", 1)
        for name, array in {"start": first, "transitions": moves, "end": last}.items():
            if array is not None and set(array.shape) != {states}:
                raise InputError(
                    f"{name} has shape {array.shape}, but the emissions have {states} states."
                )
        vars(self).update(start=first, transitions=moves, emissions=emissions, end=last)
        checks.require_sums_of_one("start", first.sum())
        name = "transitions" if end is None else "transitions, with its end probability,"
        checks.require_sums_of_one(name, self.moves.sum(axis=1))

    @classmethod
    def of_moves(cls, start: Floats, moves: Floats, emissions: Emissions) -> HMM:
        states = len(start)
        end = moves[:, states] if moves.shape[1] > states else None
        return cls(start, moves[:, :states], emissions, end)

    @property
    def states(self) -> int:
        return len(self.start)

    @property
    def moves(self) -> Floats:
        """The transitions, with any end probabilities as a last column, so that rows sum to 1."""
        return (
            self.transitions if self.end is None else np.column_stack([self.transitions, self.end])
        )

    @cached_property
    def chain(self) -> DenseChain:
        log_end = np.zeros(self.states) if self.end is None else log_of(self.end)
        return DenseChain(log_of(self.start), self.transitions, log_end)

    def log_likelihood(self, sequence: ArrayLike, times: ArrayLike | None = None) -> float:
        """log P(sequence): -inf if it is impossible, and 0 if it is empty."""
        return float(self.log_likelihood_many([sequence], _alone(times))[0])

    def forward(self, sequence: ArrayLike, times: ArrayLike | None = None) -> Floats:
        """log alpha[t, i] = log P(the observations up to t, state i at t)."""
        return dense.log_alpha(self._lattice(Data.of(self.emissions, [sequence], _alone(times))))

    def backward(self, sequence: ArrayLike, times: ArrayLike | None = None) -> Floats:
        """log beta[t, i] = log P(the observations after t, and the end | state i at t)."""
        return dense.log_beta(self._lattice(Data.of(self.emissions, [sequence], _alone(times))))

    def posteriors(self, sequence: ArrayLike, times: ArrayLike | None = None) -> Floats:
        """(steps, states): each step's state, given the whole sequence."""
        return self.posteriors_many([sequence], _alone(times))[0]

    def filter(self, sequence: ArrayLike, times: ArrayLike | None = None) -> Floats:
        """(steps, states): each step's state, given only that step and those before it."""
        return self.filter_many([sequence], _alone(times))[0]

    def viterbi(self, sequence: ArrayLike, times: ArrayLike | None = None) -> tuple[Ids, float]:
        """The likeliest states, and the log probability of them and the sequence together."""
        return self.viterbi_many([sequence], _alone(times))[0]

    def log_likelihood_many(self, sequences: Many, times: Times = None) -> Floats:
        data = Data.of(self.emissions, sequences, times)
        return lattices.log_likelihoods(self.chain, self.emissions, data)

    def posteriors_many(self, sequences: Many, times: Times = None) -> list[Floats]:
        results = []
        for batch in self._batches(sequences, times):
            found = dense.expectations(self._lattice(batch), counting=False)
            lattices.refuse_impossible(self.chain, self.emissions, batch, found.log_likelihoods)
            results += _split(found.posteriors, batch)
        return results

    def filter_many(self, sequences: Many, times: Times = None) -> list[Floats]:
        results = []
        for batch in self._batches(sequences, times):
            found = _split(dense.filtered(self._lattice(batch)), batch)
            alive = np.array([not len(rows) or rows[-1].any() for rows in found])
            lattices.refuse_impossible(self.chain, self.emissions, batch, log_of(alive))
            results += found
        return results

    def viterbi_many(self, sequences: Many, times: Times = None) -> list[tuple[Ids, float]]:
        results: list[tuple[Ids, float]] = []
        for batch in self._batches(sequences, times):
            states, logs = dense.best_paths(self._lattice(batch))
            lattices.refuse_impossible(self.chain, self.emissions, batch, logs)
            results += zip(_split(states, batch), logs.tolist(), strict=True)
        return results

    def sample(self, n: int, seed: int | np.random.Generator = 0) -> tuple[Array, Ids]:
        """Observations and their states: n of each, or fewer if the end comes first."""
        checks.require_count("n", n, least=0, most=checks.MOST_NUMBERS // self.emissions.columns)
        random = np.random.default_rng(seed)
        states = distributions.walk(self.start, self.moves, n, random)
        return self.emissions.sample(states, random), states

    def free_parameters(self, frozen: Collection[str] = ()) -> int:
        """How many numbers a fit can choose: not frozen parts, zeros, or the last of each row."""
        fixed = checks.frozen_parts(frozen)
        moves = self.transitions if "end" in fixed else self.moves
        return (
            (0 if "start" in fixed else distributions.free_parameters(self.start))
            + (0 if "transitions" in fixed else distributions.free_parameters(moves))
            + (0 if "emissions" in fixed else self.emissions.free_parameters)
        )

    def bic(
        self,
        sequences: Many,
        times: Times = None,
        states: Labels | None = None,
        frozen: Collection[str] = (),
    ) -> float:
        """The Bayesian information criterion, over the steps that are observed. Lower is better."""
        data = Data.of(self.emissions, sequences, times, states)
        observed = int(np.count_nonzero(~np.isnan(data.values).all(axis=1)))
        log_likelihood = float(lattices.log_likelihoods(self.chain, self.emissions, data).sum())
        return self.free_parameters(frozen) * math.log(max(observed, 1)) - 2 * log_likelihood

    def save(self, path: PathLike) -> None:
        self.to_file().save(path)

    @classmethod
    def load(cls, path: PathLike) -> HMM:
        file = ModelFile.read(path)
        file.require_kind(KIND, wanted="a general HMM")
        return cls.from_file(file)

    def to_file(
        self,
        kind: str = KIND,
        fields: Mapping[str, Any] | None = None,
        arrays: Mapping[str, Array] | None = None,
    ) -> ModelFile:
        """A model that is built on an HMM gives its own kind, and adds fields and arrays."""
        own_fields, own_arrays = storage.to_data(self.emissions)
        own_arrays |= {"start": self.start, "moves": self.moves}
        return ModelFile(kind, {**own_fields, **(fields or {})}, {**own_arrays, **(arrays or {})})

    @classmethod
    def from_file(cls, file: ModelFile) -> HMM:
        with file.checking():
            start, moves = file.arrays["start"], file.arrays["moves"]
            return cls.of_moves(start, moves, storage.from_file(file))

    def _batches(self, sequences: Many, times: Times) -> Iterator[Data]:
        return Data.of(self.emissions, sequences, times).runs(lattices.batch_steps(self.emissions))

    def _lattice(self, data: Data) -> DenseLattice:
        return lattices.lattice_of(self.chain, self.emissions.score(data.observations), data)


def describe(file: ModelFile) -> list[str]:
    """The lines of `postagger info`."""
    model = HMM.from_file(file)
    ending = "" if model.end is None else ", and an end state"
    names = [f"column {column}" for column in range(model.emissions.columns)]
    lines = [
        f"A hidden Markov model with {model.states:,} states{ending}",
        *model.emissions.summary(names),
        f"{model.free_parameters():,} free parameters",
    ]
    states = list(map(str, range(model.states)))
    lines += distributions.listing("Transitions", model.moves, states, [*states, "end"])
    for number, part in enumerate(categorical_parts(model.emissions)):
        symbols = list(map(str, range(part.symbols)))
        title = "Symbols" if part is model.emissions else f"Symbols of categorical part {number}"
        lines += distributions.listing(title, part.probabilities, states, symbols)
    return lines


def _alone(times: ArrayLike | None) -> Times:
    return None if times is None else [times]


def _split(rows: Array, data: Data) -> list[Array]:
    return [rows[first:end] for first, end in pairwise(data.starts.tolist())]
