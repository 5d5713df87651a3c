"""What a tagger needs from a model: scores. Everything else is the lattice's work."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from postagger.decoding.spelling import Spellings
from postagger.kernels.arrays import Array, Floats32, Ids, Indices
from postagger.lattice.sparse import Chain, Lattice

# Scores a lattice from its words' rows, as `Model.score_in_context` does.
Rescorer = Callable[[Lattice, Ids, Array], Lattice]


class Analysis(NamedTuple):
    """What the spellings of some words say of their labels."""

    plausibility: Floats32  # (words, labels or more) scores; any further ones are -inf
    classes: Ids  # (words,)


class Candidates(NamedTuple):
    """How a word's analysis becomes its candidates in the lattice."""

    in_logs: bool  # else plausibility is a weight: with many labels, its logarithms are slow
    odds: float  # labels this many times less plausible than the best are left out
    most: int
    states: Ids  # (classes, labels)
    state_scores: Floats32  # (states,) added to the log of the plausibility


class Shortlists(NamedTuple):
    """The candidates of distinct words, in compressed rows with room to grow."""

    starts: Indices  # (words + 1,) into states and scores
    states: Ids
    scores: Floats32


class Model(Protocol):
    """A label is what the model was trained to predict; a state is a label or a finer class."""

    chain: Chain
    state_labels: Ids  # (states,)
    candidates: Candidates
    conditional: bool  # whether a path's score must be divided by that of all paths
    row_bytes: int  # what it keeps of each word, to score it in context
    words_at_once: int  # so that an analysis stays inside the processor's cache

    def analyse(self, words: Spellings, rows: Array) -> Analysis:
        """Also fills the (words, row_bytes) `rows`."""

    def score_in_context(
        self, lattice: Lattice, word_ids: Ids, rows: Array, *, prune: bool
    ) -> Lattice:
        """The lattice with its final scores. `prune` allows hopeless candidates to be dropped."""

    def best_labels(self, word_ids: Ids, shortlists: Shortlists, rows: Array) -> Ids:
        """The best path through one sentence's lattice, in as few calls as the model can."""
