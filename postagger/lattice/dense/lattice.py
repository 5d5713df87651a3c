"""What the dense kernels are given: a chain, a table of scores, and where sequences begin."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from postagger.basics.arrays import Array, Floats, Ids, Indices
from postagger.basics.jit import kernel
from postagger.lattice.dense.gaps import Moves


def floor_of(dtype: DTypeLike) -> float:
    """The least positive weight that the scaled kernels hold: a product of two is still normal."""
    return 1e-18 if dtype == np.float32 else 1e-150


def log_of(weights: Array) -> Floats:
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(weights, dtype=np.float64, order="C")
    return logs


class Scaled(NamedTuple):
    """Weights whose greatest is 1 and whose least is 0 or the floor, and what was divided out."""

    weights: Array
    log_scales: Floats  # one for each item along the first axis

    @classmethod
    def of_logs(cls, logs: Array, dtype: DTypeLike) -> "Scaled":
        weights, log_scales = np.empty(logs.shape, dtype), np.empty(len(logs))
        flat = len(logs), int(np.prod(logs.shape[1:]))
        if not _shift(
            logs.reshape(flat), np.log(floor_of(dtype)), weights.reshape(flat), log_scales
        ):
            raise ValueError("A score is NaN or infinitely large.")
        return cls(np.exp(weights, out=weights), log_scales)

    @classmethod
    def of(cls, weights: Array, dtype: DTypeLike) -> "Scaled":
        """The weights as a single item."""
        top = float(weights.max()) or 1.0
        scaled = np.ascontiguousarray(weights / top, dtype)
        np.maximum(scaled, floor_of(dtype), out=scaled, where=weights > 0)
        return cls(scaled[None], np.log([top]))


class Chain:
    """Weights of starting in, moving between and ending in states. They need not sum to 1."""

    def __init__(self, log_start: Floats, transitions: Array, log_end: Floats) -> None:
        states = len(log_start)
        if (log_start.ndim, log_end.shape, transitions.shape) != (1, (states,), (states, states)):
            raise ValueError("The start, transition and end weights do not fit each other.")
        # Transitions are not logs: with 1,000 states, log and exp would cost as much as a batch.
        self.log_start, self.transitions, self.log_end = log_start, transitions, log_end
        self._scaled: dict[DTypeLike, tuple[Scaled, Scaled, Scaled]] = {}

    @cached_property
    def log_transitions(self) -> Floats:
        return log_of(self.transitions)

    def between(self, log_start: Floats, log_end: Floats | None = None) -> "Chain":
        """The same transitions with another start and end. By default any state may be the last."""
        return Chain(
            log_start, self.transitions, np.zeros(len(log_start)) if log_end is None else log_end
        )

    def scaled(self, dtype: DTypeLike) -> tuple[Scaled, Scaled, Scaled]:
        if dtype not in self._scaled:
            self._scaled[dtype] = (
                Scaled.of_logs(self.log_start[None], dtype),
                Scaled.of(self.transitions, dtype),
                Scaled.of_logs(self.log_end[None], dtype),
            )
        return self._scaled[dtype]


class Scores:
    """A (rows, states) table of log scores. Steps that show the same symbol share a row."""

    def __init__(self, table: Array) -> None:
        dtype = np.float32 if table.dtype == np.float32 else np.float64
        self.table: Array = np.require(table, dtype, ["C", "W"])
        self._scaled: dict[DTypeLike, Scaled] = {}

    @cached_property
    def exact(self) -> Floats:
        return self.table.astype(np.float64, copy=False)

    def scaled(self, dtype: DTypeLike) -> Scaled:
        if dtype not in self._scaled:
            self._scaled[dtype] = Scaled.of_logs(self.table, dtype)
        return self._scaled[dtype]


class Lattice:
    """Sequences of steps over one chain.

    `rows` (steps,) is each step's row of the scores; by default each has its own. `gaps` (steps,)
    is how many moves of the chain lead into each step; by default one.
    """

    def __init__(
        self,
        chain: Chain,
        scores: Scores,
        sequence_starts: Indices,
        rows: Ids | None = None,
        gaps: Indices | None = None,
    ) -> None:
        table_rows, self.states = scores.table.shape
        if rows is None:
            rows = np.arange(table_rows, dtype=np.int32)
        self.chain, self.scores, self.moves = chain, scores, Moves(gaps)
        self.rows: Ids = np.require(rows, np.int32, ["C", "W"])
        self.sequence_starts: Indices = np.require(sequence_starts, np.int64, ["C", "W"])
        self.lengths = self.sequence_starts[1:] - self.sequence_starts[:-1]
        self.steps = len(rows)
        if (
            self.states != len(chain.log_start)
            or (self.steps and self.rows.view(np.uint32).max() >= table_rows)
            or (self.sequence_starts[0], self.sequence_starts[-1]) != (0, self.steps)
            or self.lengths.min(initial=0) < 0
            or (gaps is not None and len(gaps) != self.steps)
        ):
            raise ValueError("The chain, the scores and the sequences do not fit each other.")

    @cached_property
    def log_moves(self) -> Floats:
        return self.moves.log_weights(self.chain.log_transitions)

    def steps_of(self, sequence: int) -> slice:
        return slice(self.sequence_starts[sequence], self.sequence_starts[sequence + 1])


@kernel
def _shift(logs: Array, log_floor: float, shifted: Array, tops: Floats) -> bool:
    """Take each row's greatest from it. False if some value is NaN or +inf."""
    sound = True
    for row in range(len(logs)):
        top = logs[row, 0]
        for column in range(logs.shape[1]):
            top = max(top, logs[row, column])
        tops[row] = top if top > -np.inf else 0.0
        for column in range(logs.shape[1]):
            value = logs[row, column]
            sound &= value < np.inf
            shifted[row, column] = max(value - top, log_floor) if value > -np.inf else value
    return sound
