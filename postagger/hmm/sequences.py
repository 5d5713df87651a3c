"""Callers' sequences as flat arrays, checked once."""

import math
from collections.abc import Iterable, Iterator, Sized
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from postagger.basics.errors import InputError
from postagger.hmm.emissions.base import Emissions, Place, refuse_values
from postagger.kernels.arrays import Array, Ids, Indices, row_runs, starts_of, take_rows

UNKNOWN = -1
_SAMPLED_STRETCH = 1000
LONGEST_GAP = 10**9  # beyond it, the rounding of the transitions would show in their power


class ImpossibleSequenceError(InputError):
    """No path of the model gives this sequence."""

    def __init__(self, sequence: int, step: int, at_end: bool = False) -> None:
        super().__init__(sequence, step, at_end)
        self.sequence, self.step, self.at_end = sequence, step, at_end

    def __str__(self) -> str:
        fault = "end" if self.at_end else "give this observation"
        return (
            f"Sequence {self.sequence}, step {self.step}: no path of the model can {fault} here. "
            "Check the data, and the model's zero probabilities."
        )


class Sequences(NamedTuple):
    """Many sequences end to end. Wherever a list of sequences is taken, this is taken too."""

    values: Array  # (steps,) or (steps, columns), with NaN where missing
    starts: Indices  # (sequences + 1,) into values
    times: Array | None = None  # (steps,) whole numbers that rise within a sequence
    states: Array | None = None  # (steps,) the known states, and -1 or NaN elsewhere


Many = Iterable[ArrayLike] | Sequences
Labels = Iterable[ArrayLike | None]


class Data(NamedTuple):
    """Checked sequences."""

    values: Array  # (steps, columns)
    starts: Indices  # (sequences + 1,)
    gaps: Indices | None  # (steps,) how many moves of the chain lead into each
    states: Ids | None  # (steps,) or UNKNOWN
    observations: Array  # the values as the emissions encode them
    numbers: Indices | None = None  # (sequences,) among the caller's, if not in order

    @classmethod
    def of(
        cls,
        emissions: Emissions,
        sequences: Many,
        times: Iterable[ArrayLike] | None = None,
        states: Labels | None = None,
    ) -> Data:
        if not isinstance(sequences, Sequences):
            sequences = _joined(sequences, times, states, emissions.columns)
        elif times is not None or states is not None:
            raise InputError("With `Sequences`, give the times and states inside it.")
        values = _numbers(sequences.values, emissions.columns)
        starts = np.asarray(sequences.starts, np.int64)
        if (
            not len(starts)
            or starts[0]
            or starts[-1] != len(values)
            or (starts[1:] < starts[:-1]).any()
        ):
            raise InputError(f"starts must rise from 0 to the number of steps, {len(values)}.")

        def place(step: int) -> str:
            sequence = np.searchsorted(starts, step, side="right") - 1
            return f"Sequence {sequence}, step {step - starts[sequence]}"

        def column(name: str, given: ArrayLike) -> Array:
            array = _numbers(given, 1)
            if len(array) != len(values):
                raise InputError(f"There are {len(array)} {name} for {len(values)} steps.")
            return array

        gaps = known = None
        if sequences.times is not None:
            gaps = _gaps(column("times", sequences.times), starts, place)
        if sequences.states is not None:
            known = _known_states(column("states", sequences.states), emissions.states, place)
        return cls(values, starts, gaps, known, emissions.encode(values, place))

    def for_training(self) -> Data:
        if not len(self.values):
            raise InputError("There are no steps to learn from.")
        return self

    def usual_gap(self) -> float:
        """The median number of moves from one step of a sequence to the next."""
        if self.gaps is None:
            return 1.0
        gaps = np.delete(np.append(self.gaps, 1), self.starts)
        return float(np.median(gaps)) if len(gaps) else 1.0

    def labelled(self) -> Data:
        """As if the steps of unknown state had been deleted, leaving gaps."""
        if self.states is None or (self.states == UNKNOWN).all():
            raise InputError("An unlabelled_weight below 1 needs some known states.")
        steps = np.flatnonzero(self.states != UNKNOWN)
        times = steps if self.gaps is None else self.gaps.cumsum()[steps]
        starts, gaps = steps.searchsorted(self.starts), np.diff(times, prepend=0)
        gaps[starts[starts < len(gaps)]] = 1
        return self.take(steps, starts, None)._replace(gaps=gaps)

    def sample(self, most: int) -> Data:
        """About so many steps, in stretches from all through the data."""
        if len(self.values) <= most:
            return self
        stretches = np.arange(len(self.values)) // _SAMPLED_STRETCH
        steps = np.flatnonzero(stretches % math.ceil(len(self.values) / most) == 0)
        starts = np.union1d(steps.searchsorted(self.starts), range(0, len(steps), _SAMPLED_STRETCH))
        return self.take(steps, starts, None)

    def take(self, steps: Indices | slice, starts: Indices, numbers: Indices | None) -> Data:
        return Data(
            self.values[steps],
            starts,
            None if self.gaps is None else self.gaps[steps],
            None if self.states is None else self.states[steps],
            self.observations[steps],
            numbers,
        )

    def piece(self, first: int, end: int) -> Data:
        """These steps as one sequence."""
        return self.take(slice(first, end), np.array([0, end - first]), np.zeros(1, np.int64))

    def runs(self, steps: int) -> Iterator[Data]:
        """Batches of about this many steps, in order."""
        if len(self.values) <= steps:
            yield self
            return
        for first, last in row_runs(self.starts, steps):
            starts = self.starts[first : last + 1]
            yield self.take(
                slice(starts[0], starts[-1]), starts - starts[0], np.arange(first, last)
            )

    def batches(self, steps: int) -> Iterator[Data]:
        """Batches of about this many steps, of sequences of like length to keep lanes full."""
        lengths = np.diff(self.starts)
        order = np.argsort(lengths, kind="stable")
        for first, last in row_runs(starts_of(lengths[order]), steps):
            places, starts = take_rows(self.starts, order[first:last])
            yield self.take(places, starts, order[first:last])


def _gaps(times: Array, starts: Indices, place: Place) -> Indices:
    whole = (np.floor(times) == times) & (abs(times) < 2.0**63)
    refuse_values(~whole, times, place, "is not a whole time")
    gaps: Array = np.diff(times[:, 0].astype(np.int64), prepend=0)
    gaps[starts[starts < len(gaps)]] = 1
    fault = f"is not 1 to {LONGEST_GAP:,} steps after the time before it"
    refuse_values(((gaps < 1) | (gaps > LONGEST_GAP))[:, None], times, place, fault)
    return gaps


def _known_states(labels: Array, states: int, place: Place) -> Ids:
    wrong = (labels < UNKNOWN) | (labels >= states) | (labels > np.floor(labels))
    fault = f"is not one of the states 0 to {states - 1}, or -1 for unknown"
    refuse_values(wrong, labels, place, fault)
    return np.where(np.isnan(labels[:, 0]), UNKNOWN, labels[:, 0].astype(float)).astype(np.int32)


def _joined(
    sequences: Iterable[ArrayLike],
    times: Iterable[ArrayLike] | None,
    states: Labels | None,
    columns: int,
) -> Sequences:
    # An array or frame with a row for each step is how hmmlearn's users hold one sequence.
    is_single = getattr(sequences, "shape", ())[1:] == (columns,)
    values, lengths = _end_to_end([sequences] if is_single else list(sequences), columns)

    def beside(name: str, given: Labels | None) -> Array | None:
        if given is None:
            return None
        rows: list[Any] = list(given)
        if is_single and isinstance(given, Sized) and len(given) == len(values):
            rows = [given]
        if len(rows) != len(lengths):
            raise InputError(f"There are {len(rows)} lists of {name} for {len(lengths)} sequences.")
        filled = [
            np.full(n, np.nan) if row is None else row for row, n in zip(rows, lengths, strict=True)
        ]
        flat, own_lengths = _end_to_end(filled, 1)
        for number in np.flatnonzero(np.not_equal(own_lengths, lengths))[:1]:
            raise InputError(
                f"Sequence {number} has {lengths[number]} steps, but {own_lengths[number]} {name}."
            )
        return flat

    return Sequences(values, starts_of(lengths), beside("times", times), beside("states", states))


def _end_to_end(sequences: list[Any], columns: int) -> tuple[Array, list[int]]:
    try:
        lengths = list(map(len, sequences))
    except TypeError:
        raise InputError(
            "Expected a list of sequences. Put a single one in a list: [sequence]."
        ) from None
    if len(sequences) == 1:
        return _numbers(sequences[0], columns), lengths
    types = set(map(type, sequences))
    if types <= {list, tuple}:
        return _numbers(list(chain.from_iterable(sequences)), columns), lengths
    if types == {np.ndarray}:
        with suppress(ValueError):  # shapes differ, which the slower way mends or names
            return _numbers(np.concatenate(sequences), columns), lengths
    return np.concatenate([_numbers(sequence, columns) for sequence in sequences]), lengths


def _numbers(sequence: Any, columns: int) -> Array:
    """(steps, columns) numbers, with NaN for None and for what is masked."""
    if isinstance(sequence, np.ma.MaskedArray):
        sequence = np.ma.filled(sequence.astype(np.float64), np.nan)
    try:
        try:
            array = np.asarray(sequence)
        except ValueError:  # None may stand for a whole row
            array = np.asarray([[np.nan] * columns if row is None else row for row in sequence])
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"A sequence must hold numbers, {columns} a step: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(
            f"A sequence must hold numbers, not {array.ravel()[:1].tolist()}. Number them from 0."
        )
    if array.ndim == 1 and (columns == 1 or np.isnan(array).all()):
        return array[:, None] if columns == 1 else np.full((len(array), columns), np.nan)
    if array.shape[1:] != (columns,):
        raise InputError(
            f"A sequence has shape {array.shape}, but must be shaped (steps, {columns})."
        )
    return array
