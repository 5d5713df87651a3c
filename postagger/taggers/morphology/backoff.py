"""Outcomes counted in a chain of ever narrower contexts, and blended by Witten-Bell smoothing."""

from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Floats32, Ids, Indices, grown, starts_of
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.keys import ABSENT, KeyIndex, numbered


class Outcomes(NamedTuple):
    """A few outcomes for each row, with their probabilities."""

    starts: Indices  # (rows + 1,) into the others
    ids: Ids
    shares: Floats32


class Backoff:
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

    def likeliest(self, contexts: Indices, odds: float) -> Outcomes:
        """For each row of keys, the outcomes that are within `odds` of its likeliest."""
        found = self._index.find(contexts)
        starts, room = np.zeros(len(found) + 1, np.int64), 2 * len(found) + self._outcomes
        result, done = Outcomes(starts, np.empty(room, np.int32), np.empty(room, np.float32)), 0
        sums = np.zeros(self._outcomes, np.float32)
        while (done := _blend(self._counted, self._rests, found, odds, sums, result, done)) < len(
            found
        ):
            room = len(result.ids) + self._outcomes
            result = Outcomes(starts, grown(result.ids, room), grown(result.shares, room))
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
        kept = start
        for place in range(start, end):
            outcome = unsigned(result.ids[place])
            result.ids[kept], result.shares[kept] = outcome, sums[outcome]
            kept += sums[outcome] * odds >= best
            sums[outcome] = 0
        result.starts[row + 1] = kept
    return len(contexts)
