"""The two models that are built from counts: `simple` and `hmm`."""

from typing import Any

import numpy as np

from postagger.basics.arrays import Array, Floats, Floats32, Ids, Indices
from postagger.basics.errors import InputError
from postagger.basics.modelfile import ModelFile
from postagger.basics.numbering import ABSENT
from postagger.lattice.sparse import Chain, Lattice
from postagger.taggers.counts import MOST_TAGS, Counts
from postagger.taggers.model import Analysis
from postagger.taggers.smoothing import Backoff
from postagger.taggers.spelling import FORM, LOWERED, NO_KEY, KeyIndex, Spellings
from postagger.taggers.vocabulary import Vocabulary
from postagger.taggers.word_tags import WordTags

PRIORS = ("counts", "uniform")
LEXICALISED, MOST_LEXICALISED = 200, 1000
_MOST_STATES = 2 * MOST_TAGS
_PLAIN, _CAPITALISED, _FIRST_LEXICAL = range(3)  # the classes of words
_CELLS_AT_ONCE = 1 << 18
# Chosen on the dev files of six corpora in five languages.
_TRANSITION_DOUBTS = np.array([1.0, 4.0, 4.0, 6.0, 6.0])
_FEWEST_SIGHTINGS = 3  # a rarer pair of states has no row of its own
_MOST_CELLS = 1 << 25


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
    lexical_keys = _most_mistaken(vocabulary, labels, lexicalise)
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


def _most_mistaken(vocabulary: Vocabulary, labels: int, limit: int) -> Indices:
    """The keys of the lower-cased words that their commonest label most often gets wrong."""
    keys, lowered = np.unique(vocabulary.spellings.keys[:, LOWERED], return_inverse=True)
    pairs, pair_of_entry = np.unique(
        lowered[vocabulary.words] * labels + vocabulary.labels, return_inverse=True
    )
    counts = np.bincount(pair_of_entry, vocabulary.counts)
    firsts = np.searchsorted(pairs // labels, np.arange(len(keys)))
    mistakes = _merit(np.add.reduceat(counts, firsts), np.maximum.reduceat(counts, firsts))
    worst = np.argsort(-mistakes, kind="stable")[:limit]
    chosen: Indices = keys[worst[mistakes[worst] >= _FEWEST_MISTAKES]]
    return chosen


_FEWEST_MISTAKES = 5
_FREQ = 0.0


def _merit(total, best):
    return total - best + _FREQ * total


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
    A word never seen counts once, and the mass holds a share for as many as were seen once.
    """

    conditional = False
    margin = float(np.log(1000))
    most_candidates = 16

    def __init__(self, file: ModelFile, vocabulary: Vocabulary, labels: int) -> None:
        options = file.fields["options"]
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
            self.chain = _independent_chain(np.ones(labels) if self._uniform else mass)
        else:
            self.chain = _smoothed_chain(file, self.state_labels, mass, options["order"] == 2)

    def _state_mass(self, vocabulary: Vocabulary) -> Floats:
        weights = vocabulary.frequencies + (vocabulary.frequencies == 1)
        mass = np.zeros(len(self.state_labels))
        step = max(_CELLS_AT_ONCE // self._states.shape[1], 1)
        for first in range(0, len(weights), step):
            some = slice(first, first + step)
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

    def score_alone(self, analysis: Analysis, words: Indices, labels: Ids) -> tuple[Ids, Floats32]:
        states = self._states[analysis.vectors[words], labels]
        scores = analysis.plausibility[words, labels]
        return states, scores if self._uniform else scores - self._log_mass[states]

    def score_in_context(
        self, lattice: Lattice, word_ids: Ids, vectors: Array, *, prune: bool
    ) -> Lattice:
        return lattice


def _independent_chain(mass: Floats) -> Chain:
    """Every state follows every other with its prior probability, and the end costs nothing."""
    row = np.log(np.append(mass / mass.sum(), 1)).astype(np.float32)
    return Chain(np.zeros((len(row), len(row)), np.int32), row[None], second_order=False)


def _smoothed_chain(file: ModelFile, state_labels: Ids, mass: Floats, second_order: bool) -> Chain:
    """Transitions that back off from two states, through their labels, to no context at all."""
    size = len(state_labels) + 1
    runs = file.array("runs", np.int32, None, 3, below=size).astype(np.int64)
    counts = file.array("run_counts", np.int64, len(runs))
    if counts.min() < 1:
        raise ValueError("a transition's count is not positive")
    label_of = np.append(state_labels, size - 1).astype(np.int64)

    def context_keys(last_but_one: Array, last: Array) -> Indices:
        levels = [0 * last, label_of[last], last]
        levels += [label_of[last_but_one] * size + last, last_but_one * size + last]
        return np.column_stack(levels) * len(levels) + np.arange(1, len(levels) + 1)

    keys = context_keys(runs[:, 0], runs[:, 1])
    # Row `last` follows that state alone. Further rows follow the pairs that are common enough.
    contexts = np.tile(np.arange(size, dtype=np.int32), (size, 1))
    row_keys = [context_keys(np.arange(size), np.arange(size))]
    row_keys[0][:, 3:] = NO_KEY
    for level in (3, 4) if second_order else ():
        _, examples, context_of_run = np.unique(
            keys[:, level], return_index=True, return_inverse=True
        )
        sightings = np.bincount(context_of_run, counts)
        kept = np.argsort(-sightings, kind="stable")[: _MOST_CELLS // size // 2]
        kept = examples[kept[sightings[kept] >= _FEWEST_SIGHTINGS]]
        rows = sum(map(len, row_keys)) + np.arange(len(kept))
        row_keys.append(keys[kept] * (np.arange(5) <= level))
        if level == 3:
            contexts[label_of[runs[kept, 0]], runs[kept, 1]] = rows
            contexts = contexts[label_of]
        else:
            contexts[runs[kept, 0], runs[kept, 1]] = rows

    backoff = Backoff(keys, runs[:, 2].astype(np.int32), counts, _TRANSITION_DOUBTS)
    base = np.append(mass, mass.mean()) / (mass.sum() + mass.mean())
    all_keys = np.vstack(row_keys)
    table = backoff.refine(all_keys, np.tile(base.astype(np.float32), (len(all_keys), 1)))
    np.maximum(table, np.finfo(np.float32).tiny, out=table)
    return Chain(contexts, np.log(table, out=table), second_order)
