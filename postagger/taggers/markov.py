"""The two models that are built from counts: `simple` and `hmm`."""

from typing import Any

import numpy as np

from postagger.basics.arrays import Array, Floats, Floats32, Ids, Indices
from postagger.basics.errors import InputError
from postagger.basics.modelfile import ModelFile
from postagger.basics.numbering import ABSENT
from postagger.lattice.sparse import Lattice
from postagger.taggers.counts import MOST_TAGS, Counts
from postagger.taggers.model import Analysis
from postagger.taggers.spelling import FORM, LOWERED, KeyIndex, Spellings
from postagger.taggers.transitions import independent_chain, smoothed_chain
from postagger.taggers.vocabulary import Vocabulary
from postagger.taggers.word_tags import WordTags

PRIORS = ("counts", "uniform")
LEXICALISED, MOST_LEXICALISED = 300, 1000
_MOST_STATES = 2 * MOST_TAGS
_PLAIN, _CAPITALISED, _FIRST_LEXICAL = range(3)  # the classes of words
_CELLS_AT_ONCE = 1 << 17
# Chosen on the dev files of six corpora in five languages.
_MERIT_OF_A_SIGHTING, _LEAST_MERIT = 0.3, 5


def count_simple(prior: str) -> tuple[dict[str, Any], dict[str, Array]]:
    """The options and arrays of a `simple` model file, beside the vocabulary."""
    if prior not in PRIORS:
        raise InputError(f"There is no prior {prior!r}. Choose from {', '.join(PRIORS)}.")
    return {"prior": prior}, {}


def count_hmm(
    counts: Counts, order: int, lexicalise: int
) -> tuple[dict[str, Any], dict[str, Array]]:
    """The options and arrays of an `hmm` model file, beside the vocabulary."""
    if order not in (1, 2):
        raise InputError(f"The order must be 1 or 2, not {order}.")
    if not 0 <= lexicalise <= MOST_LEXICALISED:
        raise InputError(f"Lexicalise 0 to {MOST_LEXICALISED} words, not {lexicalise}.")
    vocabulary, labels = counts.emissions, len(counts.tags)
    lexical_keys = _words_to_lexicalise(vocabulary, labels, lexicalise)
    classes = _WordClasses(lexical_keys).of(vocabulary.spellings) * (lexicalise > 0)

    exists = np.zeros((_FIRST_LEXICAL + len(lexical_keys), labels), np.bool_)
    exists[_PLAIN] = exists[classes[vocabulary.words], vocabulary.labels] = True
    state_classes, state_labels = np.array(np.nonzero(exists), np.int32)
    if len(state_labels) > _MOST_STATES:
        raise InputError(f"This needs over {_MOST_STATES:,} states. Lexicalise fewer words.")
    states = _state_table(state_classes, state_labels, exists.shape)
    token_states = states[classes.take(counts.word_ids), counts.tag_ids]
    runs, run_counts = counts.transitions(token_states, len(state_labels), order)
    return {"order": order, "lexicalise": lexicalise}, {
        "lexical_keys": lexical_keys,
        "state_classes": state_classes,
        "state_labels": state_labels,
        "runs": runs,
        "run_counts": run_counts,
    }


def _words_to_lexicalise(vocabulary: Vocabulary, labels: int, limit: int) -> Indices:
    """The keys of the lower-cased words that gain most from states of their own.

    Those are the ones that their commonest label often gets wrong, and the very frequent.
    """
    keys, lowered = np.unique(vocabulary.spellings.keys[:, LOWERED], return_inverse=True)
    pairs, pair_of_entry = np.unique(
        lowered[vocabulary.words] * labels + vocabulary.labels, return_inverse=True
    )
    counts = np.bincount(pair_of_entry, vocabulary.counts)
    firsts = np.searchsorted(pairs // labels, np.arange(len(keys)))
    totals, commonest = np.add.reduceat(counts, firsts), np.maximum.reduceat(counts, firsts)
    merits = totals - commonest + _MERIT_OF_A_SIGHTING * totals
    best = np.argsort(-merits, kind="stable")[:limit]
    chosen: Indices = keys[best[merits[best] >= _LEAST_MERIT]]
    return chosen


def _state_table(state_classes: Ids, state_labels: Ids, shape: tuple[int, ...]) -> Ids:
    """(classes, labels) states. A class that never had a label takes the plain state for it."""
    table = np.tile(np.arange(shape[1], dtype=np.int32), (shape[0], 1))
    table[state_classes, state_labels] = np.arange(len(state_labels))
    return table


class _WordClasses:
    """Sorts words into plain, capitalised, and a class of its own for each lexicalised word."""

    def __init__(self, lexical_keys: Indices) -> None:
        self._lexical = KeyIndex()
        self._lexical.add(lexical_keys)

    def of(self, words: Spellings) -> Ids:
        lexical = self._lexical.find(words.keys[:, LOWERED])
        return np.where(lexical == ABSENT, words.capitalised, lexical + _FIRST_LEXICAL)


class MarkovModel:
    """P(words, labels) as a product of transitions and emissions; `simple` is the chain of order 0.

    Emissions come by Bayes' rule: P(word | state) = count(word) P(label | word) / mass(state).
    A word never seen counts once, and the mass holds a share for as many as were seen once,
    and one more.
    """

    conditional = False
    margin = float(np.log(60))
    most_candidates = 8

    def __init__(self, file: ModelFile, vocabulary: Vocabulary, labels: int) -> None:
        options = file.fields["options"]
        self.words_at_once = min(max(_CELLS_AT_ONCE // labels, 256), 2048)
        if file.kind == "simple":
            lexical_keys, self.state_labels = (
                np.empty(0, np.int64),
                np.arange(labels, dtype=np.int32),
            )
            state_classes = np.full(labels, _PLAIN, np.int32)
        else:
            lexical_keys = file.array("lexical_keys", np.int64, None)
            self.state_labels = file.array("state_labels", np.int32, None, below=labels)
            states, classes = len(self.state_labels), _FIRST_LEXICAL + len(lexical_keys)
            state_classes = file.array("state_classes", np.int32, states, below=classes)
            plain_first = np.array_equal(self.state_labels[:labels], np.arange(labels))
            if not plain_first or states > _MOST_STATES or len(lexical_keys) > MOST_LEXICALISED:
                raise ValueError("its states do not fit its tags")
        self._classes = _WordClasses(lexical_keys)
        shape = (_FIRST_LEXICAL + len(lexical_keys), labels)
        self._states = _state_table(state_classes, self.state_labels, shape)
        self._word_tags = WordTags(vocabulary, labels)
        self._forms = KeyIndex()
        forms = self._forms.add(vocabulary.spellings.keys[:, FORM])
        # The extra count at the end is where ABSENT points.
        self._frequencies = np.append(np.bincount(forms, vocabulary.frequencies), 1)

        mass = self._state_mass(vocabulary)
        self._log_mass = np.log(mass).astype(np.float32)
        self._uniform = file.kind == "simple" and options["prior"] == "uniform"
        if file.kind == "simple":
            self.chain = independent_chain(np.ones(labels) if self._uniform else mass)
        else:
            runs = file.array("runs", np.int32, None, 3, below=len(mass) + 1)
            counts = file.counts("run_counts", len(runs))
            self.chain = smoothed_chain(runs, counts, self.state_labels, mass, options["order"])

    def _state_mass(self, vocabulary: Vocabulary) -> Floats:
        weights = vocabulary.frequencies + (vocabulary.frequencies == 1)
        mass = np.full(len(self.state_labels), 1e-30)
        mass[: self._states.shape[1]] += self._word_tags.prior  # the plain states come first
        for first in range(0, len(weights), self.words_at_once):
            some = slice(first, first + self.words_at_once)
            words = vocabulary.spellings.take(some)
            joint = self._word_tags.probabilities(words) * weights[some, None]
            states = self._states[self._classes.of(words)]
            mass += np.bincount(states.ravel(), joint.ravel(), len(mass))
        return mass

    def analyse(self, words: Spellings) -> Analysis:
        joint = self._word_tags.probabilities(words)
        joint *= self._frequencies[self._forms.find(words.keys[:, [FORM]])].astype(np.float32)
        np.log(joint, out=joint)
        if self._uniform:
            joint -= self._log_mass
        return Analysis(joint, self._classes.of(words))

    def score_alone(self, analysis: Analysis, words: Ids, labels: Ids) -> tuple[Ids, Floats32]:
        states = self._states[analysis.vectors[words], labels]
        scores = analysis.plausibility[words, labels]
        return states, scores if self._uniform else scores - self._log_mass[states]

    def score_in_context(
        self, lattice: Lattice, word_ids: Ids, vectors: Array, *, prune: bool
    ) -> Lattice:
        return lattice
