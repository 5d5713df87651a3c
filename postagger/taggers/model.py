"""What a tagger needs from a model: scores. Everything else is the lattice's work."""

from typing import NamedTuple, Protocol

from postagger.basics.arrays import Array, Floats32, Ids
from postagger.lattice.sparse import Chain, Lattice
from postagger.taggers.spelling import Spellings


class Analysis(NamedTuple):
    """All that follows from the spelling of some distinct words."""

    plausibility: Floats32  # (words, labels) log scores, by which candidates are chosen
    vectors: Array  # (words, ...) whatever else the model needs to score each word


class Model(Protocol):
    """A label is what the model was trained to predict; a state is a label or a finer class."""

    chain: Chain
    state_labels: Ids  # (states,)
    conditional: bool  # whether a path's score must be divided by that of all paths
    margin: float  # labels this far below a word's most plausible are not its candidates
    most_candidates: int
    words_at_once: int  # so that an analysis stays inside the processor's cache

    def analyse(self, words: Spellings) -> Analysis: ...

    def score_alone(self, analysis: Analysis, words: Ids, labels: Ids) -> tuple[Ids, Floats32]:
        """The state and the score of each (word, label), before any context is seen."""

    def score_in_context(
        self, lattice: Lattice, word_ids: Ids, vectors: Array, *, prune: bool
    ) -> Lattice:
        """The lattice with its final scores. `prune` allows hopeless candidates to be dropped."""
