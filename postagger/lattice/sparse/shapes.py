"""What the sparse kernels take.

They walk *nodes*. In a first-order chain a node is a candidate; in a second-order chain it is a
candidate together with one of the previous word's. A word's nodes are numbered
`candidate * depth + previous`, where `depth` is the previous word's count of candidates, or 1 if
that is not remembered. The nodes that lead to a node are then a run of the previous word's:
`previous * fan` to `(previous + 1) * fan`, where `fan` is that word's node count over `depth`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Floats32, Ids, Indices


class Lattice(NamedTuple):
    """The candidate states of each word in a batch, in compressed rows."""

    sentence_starts: Indices  # (sentences + 1,) into words
    word_starts: Indices  # (words + 1,) into states and scores; at least one each
    states: Ids  # (candidates,)
    scores: Floats32  # (candidates,) finite log emission scores


@dataclass(frozen=True)
class Chain:
    """Transition scores. The last state is the boundary, before and after each sentence.

    Pairs of states share rows, because a row for each would not fit memory with 1,000 tags.
    """

    contexts: Ids  # (states + 1, states + 1) the row that follows [last but one, last]
    rows: Floats32  # (rows, states + 1) finite log scores of the next state
    second_order: bool

    @classmethod
    def first_order(cls, transitions: Floats32) -> Chain:
        """From (states + 1, states + 1) log scores, indexed [last, next]."""
        row_of_last = np.arange(len(transitions), dtype=np.int32)
        return cls(np.tile(row_of_last, (len(transitions), 1)), transitions, second_order=False)

    @cached_property
    def weights(self) -> Floats32:
        return np.exp(self.rows)
