"""Outcomes counted in a chain of ever narrower contexts, and blended by Witten-Bell smoothing."""

from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import (
    Array,
    Floats32,
    Ids,
    Indices,
    grown,
    rows_of,
    starts_of,
    take_rows,
)
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.keys import ABSENT, KeyIndex, numbered


class Outcomes(NamedTuple):
    """A few outcomes for each row, with their probabilities."""

    starts: Indices  # (rows + 1,) into the others
    ids: Ids
    shares: Floats32

    def take(self, rows: Array) -> Outcomes:
        places, starts = take_rows(self.starts, rows)
        return Outcomes(starts, self.ids[places], self.shares[places])

    def best_places(self) -> Indices:
        """The place of the first highest share in each row that is not empty."""
        rows, firsts = rows_of(self.starts), self.starts[:-1][np.diff(self.starts) > 0]
        highest = np.zeros(len(self.starts), self.shares.dtype)
        highest[rows[firsts]] = np.maximum.reduceat(self.shares, firsts)
        places = np.flatnonzero(self.shares == highest[rows])
        return places[np.diff(rows[places], prepend=-1) > 0]


class OutcomeBackoff:
    """A context keeps n / (n + doubt * kinds) of the probability, after n sightings of that many
    kinds of outcome, and leaves the rest to the wider contexts. Threads may share it.
    """

    def __init__(self, contexts: Indices, outcomes: Ids, weights: Array, doubt: float) -> None:
        """`contexts` is (sightings, levels) keys, widest first; the others broadcast to it."""
        keys, ids = numbered(contexts)
        self._index, self._outcomes = KeyIndex(keys), int(outcomes.max(initial=0)) + 1
        seen = ids != ABSENT
        cells, cell_ids = numbered(((ids.astype(np.int64) + 1) << 32 | outcomes)[seen])
        counts = np.bincount(cell_ids, np.broadcast_to(weights, ids.shape)[seen])
        owners = (cells >> 32) - 1
        kinds = np.bincount(owners)
        totals = np.bincount(owners, counts) + doubt * kinds
        shares = counts / totals[owners]
        order = np.argsort(owners - shares, kind="stable")  # by context, and the likeliest first
        self._rests = (doubt * kinds / totals).astype(np.float32)
        self._counted = Outcomes(
            starts_of(kinds), cells[order].astype(np.int32), shares[order].astype(np.float32)
        )

    def has_seen(self, contexts: Indices) -> Array:
        seen: Array = self._index.find(contexts) != ABSENT
        return seen

    def likeliest(self, contexts: Indices, odds: float, base: Outcomes | None = None) -> Outcomes:
        """For each row of keys, the outcomes that are within `odds` of its likeliest.

        `base` shares out what the widest context leaves.
        """
        found, sums = self._index.find(contexts), np.zeros(self._outcomes, np.float32)
        starts, room, done = np.zeros(len(found) + 1, np.int64), 2 * len(found), 0
        result = Outcomes(starts, np.empty(0, np.int32), np.empty(0, np.float32))
        base = base or result._replace(starts=starts.copy())
        while done < len(found):
            room = max(room, len(result.ids)) + self._outcomes
            result = Outcomes(starts, grown(result.ids, room), grown(result.shares, room))
            done = _blend(self._counted, self._rests, found, base, odds, sums, result, done)
        return Outcomes(starts, result.ids[: starts[-1]], result.shares[: starts[-1]])


class Commonest:
    """The commonest outcome of each key."""

    def __init__(self, keys: Indices, outcomes: Array, weights: Array) -> None:
        """`outcomes` are keys too. `find` gives the place of a sighting of the commonest."""
        _, cells = numbered(keys ^ outcomes * 3)
        order = np.argsort(-np.bincount(cells + 1, weights)[cells + 1], kind="stable")
        self._index = KeyIndex(keys[order])
        self._places = np.append(order, ABSENT).astype(np.int32)

    def find(self, keys: Indices) -> Ids:
        return self._places[self._index.find(keys)]


@kernel
def _blend(
    counted: Outcomes,
    rests: Floats32,
    contexts: Ids,
    base: Outcomes,
    odds: float,
    sums: Floats32,
    result: Outcomes,
    first: int,
) -> int:
    """Fill `result` from row `first` until it is full, and return how far that was.

    `sums` is scratch: a zero for each outcome, before and after.
    """
    for row in range(first, len(contexts)):
        start = end = result.starts[row]
        if start + len(sums) > len(result.ids):
            return row
        weight, best = 1.0, 0.0
        for level in range(contexts.shape[1] - 1, -1, -1):
            context = contexts[row, level]
            if context == ABSENT:
                continue
            for cell in range(counted.starts[context], counted.starts[context + 1]):
                outcome, share = unsigned(counted.ids[cell]), weight * counted.shares[cell]
                if share * odds < best / 4:  # a few such shares could add up to enough
                    break
                if sums[outcome] == 0:
                    result.ids[end] = outcome
                    end += 1
                sums[outcome] += share
                best = max(best, sums[outcome])
            weight *= rests[context]
            if weight * odds < best:
                break
        for cell in range(base.starts[row], base.starts[row + 1]):
            outcome, share = unsigned(base.ids[cell]), weight * base.shares[cell]
            if share * odds >= best / 4:
                if sums[outcome] == 0:
                    result.ids[end] = outcome
                    end += 1
                sums[outcome] += share
                best = max(best, sums[outcome])
        kept = start
        for place in range(start, end):
            outcome = unsigned(result.ids[place])
            result.ids[kept], result.shares[kept] = outcome, sums[outcome]
            kept += sums[outcome] * odds >= best
            sums[outcome] = 0
        result.starts[row + 1] = kept
    return len(contexts)
