"""The two models that are built from counts: `simple` and `hmm`."""

from typing import Any

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.modelfile import ModelFile
from postagger.decoding.candidates import gather
from postagger.decoding.model import Analysis, Candidates, Shortlists
from postagger.decoding.spelling import LOWERED, Spellings
from postagger.kernels.arrays import Array, Floats, Floats32, Ids, Indices
from postagger.kernels.jit import kernel
from postagger.kernels.keys import ABSENT, KeyIndex
from postagger.lattice.sparse import Lattice, best_answers
from postagger.taggers.coded import CodedCorpus
from postagger.taggers.labels import MOST_TAGS
from postagger.taggers.markov import word_tags
from postagger.taggers.markov.transitions import independent_chain, smoothed_chain
from postagger.taggers.vocabulary import Vocabulary

PRIORS = ("counts", "uniform")
LEXICALISED, MOST_LEXICALISED = 300, 1000
_MOST_STATES = 2 * MOST_TAGS
_PLAIN, _CAPITALISED, _FIRST_LEXICAL = range(3)  # the classes of words
_CELLS_AT_ONCE = 1 << 17
# Chosen on the dev files of six corpora in five languages.
_MERIT_OF_A_SIGHTING, _LEAST_MERIT = 0.3, 5
_ODDS, _MOST_CANDIDATES = 60.0, 8


def train_simple(
    counts: CodedCorpus, fields: dict[str, Any], prior: str = "counts", **_: Any
) -> ModelFile:
    if prior not in PRIORS:
        raise InputError(f"There is no prior {prior!r}. Choose from {', '.join(PRIORS)}.")
    return ModelFile("simple", fields | {"options": {"prior": prior}}, counts.emissions.arrays())


def train_hmm(
    counts: CodedCorpus,
    fields: dict[str, Any],
    order: int = 2,
    lexicalise: int = LEXICALISED,
    **_: Any,
) -> ModelFile:
    if order not in (1, 2):
        raise InputError(f"The order must be 1 or 2, not {order}.")
    if not 0 <= lexicalise <= MOST_LEXICALISED:
        raise InputError(f"Lexicalise 0 to {MOST_LEXICALISED} words, not {lexicalise}.")
    vocabulary, labels = counts.emissions, len(counts.tags)
    lexical_keys = _words_to_lexicalise(vocabulary, labels, lexicalise)
    classes = _classes_of(vocabulary.spellings, KeyIndex(lexical_keys)) * (lexicalise > 0)

    exists = np.zeros((_FIRST_LEXICAL + len(lexical_keys), labels), np.bool_)
    exists[_PLAIN] = exists[classes[vocabulary.words], vocabulary.labels] = True
    state_classes, state_labels = np.array(np.nonzero(exists), np.int32)
    if len(state_labels) > _MOST_STATES:
        raise InputError(f"This needs over {_MOST_STATES:,} states. Lexicalise fewer words.")
    states = _state_table(state_classes, state_labels, exists.shape)
    token_states = states[classes.take(counts.word_ids), counts.tag_ids]
    runs, run_counts = counts.transitions(token_states, len(state_labels), order)
    arrays = vocabulary.arrays() | {
        "lexical_keys": lexical_keys,
        "state_classes": state_classes,
        "state_labels": state_labels,
        "runs": runs,
        "run_counts": run_counts,
    }
    options = {"order": order, "lexicalise": lexicalise}
    return ModelFile("hmm", fields | {"options": options}, arrays)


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


def _classes_of(words: Spellings, lexical_keys: KeyIndex) -> Ids:
    """Plain, capitalised, or a class of its own for each lexicalised word."""
    lexical = lexical_keys.find(words.keys[:, LOWERED])
    return np.where(lexical == ABSENT, words.capitalised, lexical + _FIRST_LEXICAL)


class MarkovModel:
    """P(words, labels) as a product of transitions and emissions; `simple` is the chain of order 0.

    Emissions come by Bayes' rule: P(word | state) = count(word) P(label | word) / mass(state).
    A word never seen counts once, and the mass holds a share for as many as were seen once,
    and one more.
    """

    conditional = False
    row_bytes = 0

    def __init__(self, file: ModelFile, vocabulary: Vocabulary, labels: int) -> None:
        options = file.fields["options"]
        self.words_at_once = min(max(_CELLS_AT_ONCE // labels, 256), 2048)
        if file.kind == "simple":
            lexical_keys = np.empty(0, np.int64)
            self.state_labels = np.arange(labels, dtype=np.int32)
            state_classes = np.full(labels, _PLAIN, np.int32)
        else:
            lexical_keys = file.array("lexical_keys", np.int64, None)
            self.state_labels = file.array("state_labels", np.int32, None, below=labels)
            states, classes = len(self.state_labels), _FIRST_LEXICAL + len(lexical_keys)
            state_classes = file.array("state_classes", np.int32, states, below=classes)
            plain_first = np.array_equal(self.state_labels[:labels], np.arange(labels))
            if not plain_first or states > _MOST_STATES or len(lexical_keys) > MOST_LEXICALISED:
                raise ValueError("its states do not fit its tags")
        self._lexical_keys = KeyIndex(lexical_keys)
        shape = (_FIRST_LEXICAL + len(lexical_keys), labels)
        table = _state_table(state_classes, self.state_labels, shape)
        self._word_tags = word_tags.WordTags(vocabulary, labels)
        contexts = self._word_tags.contexts(vocabulary.spellings)
        forms = contexts[:, word_tags.FORM]
        # By the context of a word's form. The extra count at the end is where ABSENT points.
        frequencies = np.bincount(forms, vocabulary.frequencies, len(self._word_tags))
        self._frequencies = np.append(frequencies, 1).astype(np.float32)

        mass = self._state_mass(vocabulary, contexts, table)
        self._mass = mass.astype(np.float32)
        self._uniform = file.kind == "simple" and options["prior"] == "uniform"
        # With a uniform prior, the mass must also count in choosing the candidates.
        state_scores = np.zeros_like(self._mass) if self._uniform else -np.log(self._mass)
        self.candidates = Candidates(
            in_logs=False,
            odds=_ODDS,
            most=_MOST_CANDIDATES,
            states=table,
            state_scores=state_scores,
        )
        if file.kind == "simple":
            self.chain = independent_chain(np.ones(labels) if self._uniform else mass)
        else:
            runs = file.array("runs", np.int32, None, 3, below=len(mass) + 1)
            counts = file.counts("run_counts", len(runs))
            self.chain = smoothed_chain(runs, counts, self.state_labels, mass, options["order"])

    def _state_mass(self, vocabulary: Vocabulary, contexts: Ids, table: Ids) -> Floats:
        weights = (vocabulary.frequencies + (vocabulary.frequencies == 1)).astype(np.float32)
        classes = _classes_of(vocabulary.spellings, self._lexical_keys)
        by_class = np.zeros(table.shape)
        by_class[_PLAIN] = self._word_tags.prior
        for first in range(0, len(weights), self.words_at_once):
            some = slice(first, first + self.words_at_once)
            joint = self._word_tags.probabilities(contexts[some], weights[some])
            _add_rows(joint, classes[some], by_class)
        mass: Array = np.bincount(table.ravel(), by_class.ravel(), len(self.state_labels))
        return mass + 1e-30

    def analyse(self, words: Spellings, rows: Array) -> Analysis:
        contexts = self._word_tags.contexts(words)
        frequencies = self._frequencies.take(contexts[:, word_tags.FORM])
        joint = self._word_tags.probabilities(contexts, frequencies)
        if self._uniform:
            joint /= self._mass
        return Analysis(joint, _classes_of(words, self._lexical_keys))

    def score_in_context(
        self, lattice: Lattice, word_ids: Ids, rows: Array, *, prune: bool
    ) -> Lattice:
        return lattice

    def best_labels(self, word_ids: Ids, shortlists: Shortlists, rows: Array) -> Ids:
        lattice = Lattice(np.array((0, len(word_ids)), np.int64), *gather(word_ids, *shortlists))
        return best_answers(lattice, self.chain, self.state_labels)


@kernel
def _add_rows(rows: Floats32, groups: Ids, sums: Floats) -> None:
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            sums[groups[row], column] += rows[row, column]
