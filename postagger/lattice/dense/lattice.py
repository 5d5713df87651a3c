"""What the dense kernels are given: a chain, a table of scores, and where sequences begin."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from postagger.kernels.arrays import Array, Floats, Ids, Indices
from postagger.kernels.jit import kernel
from postagger.lattice.dense.gaps import Moves
from postagger.lattice.dense.products import width_for


def floor_of(dtype: DTypeLike) -> float:
    """The least positive weight that the scaled kernels hold: a product of two is still normal."""
    return 1e-18 if dtype == np.float32 else 1e-150


def log_of(weights: Array) -> Floats:
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(weights, dtype=np.float64, order="C")
    return logs


class Scaled(NamedTuple):
    """Padded weights whose greatest is 1 and least is 0 or the floor, and what was divided out."""

    weights: Array  # (items, width) for vectors, or (items, width, width) for matrices
    log_scales: Floats  # (items,)

    @classmethod
    def of(cls, items: Array, dtype: DTypeLike, *, logs: bool) -> Scaled:
        """From (items, states) or (items, states, states) weights, or their logs."""
        matrices, states = items.ndim == 3, items.shape[-1]
        width, nothing = width_for(states, dtype), np.array(-np.inf if logs else 0, dtype)[()]
        items = _for_kernel(items if matrices else items[:, None], items.dtype)
        weights, tops, sound = _scaled(
            items, width if matrices else 1, width, nothing, floor_of(dtype)
        )
        if not sound:
            raise ValueError("A score is NaN or infinitely large.")
        if logs:
            np.exp(weights, out=weights)
        return cls(weights if matrices else weights[:, 0], tops)


def _for_kernel(array: ArrayLike, dtype: DTypeLike) -> Array:
    """As `np.require(array, dtype, "CW")`, which would be a tenth of a short call's time."""
    ordered = np.ascontiguousarray(array, dtype)
    return ordered if ordered.flags.writeable else ordered.copy()


class DenseChain:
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

    def between(self, log_start: Floats, log_end: Floats | None = None) -> DenseChain:
        """The same transitions with another start and end. By default any state may be the last."""
        return DenseChain(
            log_start, self.transitions, np.zeros(len(log_start)) if log_end is None else log_end
        )

    def scaled(self, dtype: DTypeLike) -> tuple[Scaled, Scaled, Scaled]:
        if dtype not in self._scaled:
            self._scaled[dtype] = (
                Scaled.of(self.log_start[None], dtype, logs=True),
                Scaled.of(self.transitions[None], dtype, logs=False),
                Scaled.of(self.log_end[None], dtype, logs=True),
            )
        return self._scaled[dtype]


class Scores:
    """A (rows, states) table of log scores. Steps that show the same symbol share a row."""

    def __init__(self, table: Array, *, logs: bool = True) -> None:
        """Probabilities are best given as they are, with `logs=False`: most passes take no logs."""
        dtype = np.float32 if table.dtype == np.float32 else np.float64
        self._given, self._logs = _for_kernel(table, dtype), logs
        self.shape = self._given.shape
        self._scaled: dict[DTypeLike, Scaled] = {}

    @cached_property
    def table(self) -> Array:
        return self._given if self._logs else log_of(self._given)

    @cached_property
    def exact(self) -> Floats:
        return self.table.astype(np.float64, copy=False)

    def scaled(self, dtype: DTypeLike) -> Scaled:
        if dtype not in self._scaled:
            self._scaled[dtype] = Scaled.of(self._given, dtype, logs=self._logs)
        return self._scaled[dtype]


class DenseLattice:
    """Sequences of steps over one chain.

    `rows` (steps,) is each step's row of the scores; by default each has its own. `gaps` (steps,)
    is how many moves of the chain lead into each step; by default one.
    """

    def __init__(
        self,
        chain: DenseChain,
        scores: Scores,
        sequence_starts: Indices,
        rows: Ids | None = None,
        gaps: Indices | None = None,
    ) -> None:
        table_rows, self.states = scores.shape
        if rows is None:
            rows = np.arange(table_rows, dtype=np.int32)
        self.chain, self.scores, self.moves = chain, scores, Moves(gaps)
        self.rows: Ids = _for_kernel(rows, np.int32)
        self.sequence_starts: Indices = _for_kernel(sequence_starts, np.int64)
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
def _scaled(
    items: Array,  # (items, rows, states)
    height: int,
    width: int,
    nothing: Any,  # 0, or -inf if the items are logs; of the result's type
    floor: float,
) -> tuple[Array, Floats, bool]:
    """Each item over its greatest weight, padded; that weight's log; is no value NaN or +inf?"""
    (count, rows, states), logs, sound = items.shape, nothing < 0, True
    scaled, log_tops = np.empty((count, height, width), type(nothing)), np.zeros(count)
    scaled.fill(nothing)
    least = items.dtype.type(np.log(floor) if logs else floor)
    for item in range(count):
        top = nothing
        for i in range(rows):
            for j in range(states):
                top = items[item, i, j] if items[item, i, j] > top else top
        if top > nothing:
            log_tops[item] = top if logs else np.log(np.float64(top))
        for i in range(rows):
            for j in range(states):
                value = items[item, i, j]
                sound &= value < np.inf
                share = value - top if logs else value / top
                scaled[item, i, j] = max(share, least) if value > nothing else nothing
    return scaled, log_tops, sound
