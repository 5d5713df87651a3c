"""Rows of probabilities: estimating, counting and drawing. A zero is structural, and stays zero."""

from collections.abc import Sequence

import numpy as np

from postagger.kernels.arrays import Array, Floats, Ids
from postagger.kernels.jit import kernel

# Expected counts below this are rounding, or the lattice's floor, and no evidence.
NO_COUNTS = 1e-12
_MOST_LISTED = 20


def reestimated(old: Floats, counts: Floats, smoothing: float) -> Floats:
    """Counts as probabilities along the last axis. A row with no counts keeps its value."""
    if smoothing:
        counts = counts + smoothing * (old > 0)
    totals = counts.sum(axis=-1, keepdims=True)
    rows = old.copy()
    np.divide(counts, totals, out=rows, where=totals > NO_COUNTS)
    return rows


def sum_of_logs(rows: Floats) -> float:
    """The log prior that a pseudo-count of 1 stands for, up to a constant."""
    return float(np.log(rows[rows > 0]).sum())


def free_parameters(rows: Floats) -> int:
    return int(np.maximum(np.count_nonzero(rows, axis=-1) - 1, 0).sum())


def randomised(rows: Floats, random: np.random.Generator) -> Floats:
    """Rows drawn evenly from all those with the same zeros."""
    return reestimated(rows, random.exponential(size=rows.shape) * (rows > 0), 0)


def listing(title: str, rows: Floats, states: Sequence[str], names: Sequence[str]) -> list[str]:
    """For `postagger info`: each state's probabilities, in order, or of many the greatest."""
    lines, width = ["", f"{title}, by state"], max(map(len, states))
    for state, row in zip(states, rows, strict=True):
        others = max(len(row) - _MOST_LISTED, 0)
        shown = np.argsort(-row, kind="stable")[:_MOST_LISTED] if others else range(len(row))
        cells = "  ".join(f"{names[column]}: {row[column]:.3f}" for column in shown)
        lines.append(f"{state:>{width}} | {cells}" + (f"  and {others:,} more" if others else ""))
    return lines


def cumulative(rows: Floats) -> Floats:
    """Running sums that end at exactly 1, so that a draw never lands on a zero."""
    sums = rows.cumsum(axis=-1)
    sums /= sums[..., -1:]
    return sums


def draw(rows: Floats, chosen: Array, random: np.random.Generator) -> Ids:
    """A column from each chosen row."""
    columns = np.empty(len(chosen), np.int32)
    _draw(cumulative(rows), chosen.astype(np.int32), random.random(len(chosen)), columns)
    return columns


def walk(start: Floats, moves: Floats, steps: int, random: np.random.Generator) -> Ids:
    """States in turn. If `moves` has an extra column, drawing it ends the walk."""
    states = np.empty(steps, np.int32)
    return states[: _walk(cumulative(start), cumulative(moves), random.random(steps), states)]


@kernel
def _draw(sums: Floats, chosen: Ids, uniforms: Floats, columns: Ids) -> None:
    for step in range(len(chosen)):
        columns[step] = np.searchsorted(sums[chosen[step]], uniforms[step], side="right")


@kernel
def _walk(start_sums: Floats, move_sums: Floats, uniforms: Floats, states: Ids) -> int:
    for step in range(len(states)):
        sums = move_sums[states[step - 1]] if step else start_sums
        states[step] = np.searchsorted(sums, uniforms[step], side="right")
        if states[step] == len(start_sums):
            return step
    return len(states)
