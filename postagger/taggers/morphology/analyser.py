"""Lemmas and features for a text whose words have their labels."""

from collections.abc import Callable, Collection
from functools import cached_property

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.decoding.decoder import Decoder, markup_apart
from postagger.kernels.arrays import Floats32, Ids, Indices, row_runs, starts_of
from postagger.kernels.column import Column, combinations
from postagger.kernels.jit import kernel
from postagger.kernels.keys import ABSENT
from postagger.kernels.spans import Spans
from postagger.lattice.sparse import Lattice
from postagger.network.choices import NO_ANSWER
from postagger.network.model import CrfModel
from postagger.taggers.morphology.backoff import Outcomes
from postagger.taggers.morphology.dictionary import (
    NO_FEATURES,
    NOT_GIVEN,
    Dictionary,
    Entries,
    keys_of,
)
from postagger.taggers.morphology.forms import LOWER, Forms
from postagger.taggers.morphology.lemmas import Lemmatiser
from postagger.taggers.morphology.neighbours import Neighbours, NeighbourScorer
from postagger.taggers.morphology.questions import (
    CASING,
    FEATURES,
    HOMOGRAPH,
    QUESTIONS,
    LabelledWords,
    Questions,
)
from postagger.text.text import Text

PART = "morphology"
_WORDS_AT_ONCE = 1 << 17
# The weight of a word's own counts. A network sees the word too, and they must not count twice.
_TRUST_BESIDE_A_NETWORK = 0.25

Scorer = Callable[[Decoder, Text, LabelledWords, Lattice], Floats32]


class Analyser:
    """A tagger's morphology. Its tables are built when first needed. Threads may share it."""

    def __init__(self, file: ModelFile, classes: Ids) -> None:
        """`file` is the tagger's, and `classes` each label's word class."""
        part, self._classes = file.parts[PART], classes
        self.dictionary = Dictionary.read(part, len(classes))
        self.dotless = bool(part.fields["dotless"])
        self.more_lemmas = None
        if "more_labels" in part.arrays:
            self.more_lemmas = Dictionary.read(part, len(classes), "more_")
        has_features = set(self.dictionary.feats.names()) - {NOT_GIVEN, NO_FEATURES}
        self.columns = ("lemma",) * bool(self.dictionary.has_lemma.any()) + ("feats",) * bool(
            has_features
        )
        self._neighbours = None
        if "attribute_keys" in part.arrays:
            attributes = len(file.arrays.get("attributes", ()))
            self.attribute_keys = part.array("attribute_keys", np.int64, attributes)
        else:
            keys = part.array("neighbour_keys", np.int64, None)
            weights = part.array("neighbour_weights", np.float32, len(keys))
            self._neighbours = Neighbours(keys, weights)
        self._scorer: Scorer | None = None

    def analyse(
        self, text: Text, labels: Ids, wanted: Collection[str], decoder: Decoder
    ) -> dict[str, Column]:
        """Those of `columns` that are wanted."""
        if len(text.markup):
            apart, order = markup_apart(text)
            found = self.analyse(apart, labels[order], wanted, decoder)
            return {name: column.take(np.argsort(order)) for name, column in found.items()}
        starts = text.sentence_starts
        if text.word_count <= _WORDS_AT_ONCE:
            return self._analyse_run(text, labels, wanted, decoder)
        runs = [
            self._analyse_run(text.sentences(a, b), labels[starts[a] : starts[b]], wanted, decoder)
            for a, b in row_runs(starts, _WORDS_AT_ONCE)
        ]
        return {name: Column.concatenate([run[name] for run in runs]) for name in runs[0]}

    @cached_property
    def _entries(self) -> Entries:
        return Entries(self.dictionary, self.dotless)

    @cached_property
    def _questions(self) -> Questions:
        return Questions(self._entries)

    @cached_property
    def _lemmatiser(self) -> Lemmatiser:
        more = self.more_lemmas and Entries(self.more_lemmas, self.dotless)
        return Lemmatiser(self._entries, more, self._classes)

    @cached_property
    def _feats(self) -> tuple[Spans, Indices, Ids]:
        """The sets of features, their keys, and each option's set. NO_ANSWER has no features."""
        names = [name or NO_FEATURES for name in self.dictionary.feats.names()]
        values = Spans.of([*names, NO_FEATURES])
        sets = np.append(self.dictionary.feats.ids, np.int32(len(names)))[self._questions.examples]
        return values, keys_of(values), sets

    def _analyse_run(
        self, text: Text, labels: Ids, wanted: Collection[str], decoder: Decoder
    ) -> dict[str, Column]:
        column = Column.of(text.words)
        words = LabelledWords(Forms.of(column.values, self.dotless), column.ids, labels)
        pairs, examples = combinations([column, Column(column.values, labels)])
        questions = QUESTIONS if "lemma" in wanted else QUESTIONS[:1]
        answers = self._answer(text, words, pairs, words.take(examples), questions, decoder)
        values, feats_keys, sets = self._feats
        found = {"feats": Column(values, sets[answers[FEATURES]])}
        if "lemma" in wanted:
            cases, examples = combinations([Column(values, ids) for ids in (pairs, *answers)])
            words, entries = words.take(examples), self._questions.examples[answers[:, examples]]
            casings = self._entries.lemma_casings[entries[CASING]]
            casings = np.where(entries[CASING] == ABSENT, words.forms.casings[words.words], casings)
            feats_keys = feats_keys[found["feats"].ids[examples]]
            found["lemma"] = self._lemmatiser.lemmas(
                column.values, words, feats_keys, casings, entries[HOMOGRAPH]
            ).take(cases)
        return {name: found[name] for name in found if name in wanted}

    def _answer(
        self,
        text: Text,
        words: LabelledWords,
        pairs: Ids,
        distinct: LabelledWords,
        questions: range,
        decoder: Decoder,
    ) -> Ids:
        """(questions, words) options. `pairs` is each word's row of `distinct`."""
        found = [self._questions.candidates(question, distinct) for question in questions]
        sizes = np.stack([np.diff(some.starts) for some in found])
        is_open = sizes > 1
        if CASING in questions:  # the counts alone say when a small word has a capital lemma
            is_open[CASING] &= distinct.forms.casings[distinct.words] != LOWER
        options = np.concatenate([some.ids for some in found])
        scores = np.log(np.concatenate([some.shares for some in found]))
        if self._neighbours is None:
            doubt = np.float32(1 - _TRUST_BESIDE_A_NETWORK) * is_open.ravel().repeat(sizes.ravel())
            scores += doubt * (self._questions.log_priors[options] - scores)
        candidates = Outcomes(starts_of(sizes.ravel()), options, scores)
        word_starts, states = _open_options(candidates, is_open, pairs)
        lattice = Lattice(text.sentence_starts, word_starts, states, np.empty(len(states), "f"))
        if self._scorer is None:
            self._scorer = self._new_scorer(decoder)
        return _best_options(
            candidates, is_open, pairs, self._scorer(decoder, text, words, lattice)
        )

    def _new_scorer(self, decoder: Decoder) -> Scorer:
        if self._neighbours is not None:
            neighbours = NeighbourScorer(self._neighbours, self._questions)
            return lambda decoder, text, words, lattice: neighbours.scores(words, lattice)
        assert isinstance(decoder.model, CrfModel)
        score = decoder.model.option_scorer(self._questions.choices(self.attribute_keys))
        return lambda decoder, text, words, lattice: decoder.rescored(text, lattice, score).scores


@kernel
def _open_options(candidates: Outcomes, is_open: Ids, pairs: Ids) -> tuple[Indices, Ids]:
    """Where each word's options start, and the options, for the questions that are open."""
    questions, distinct = is_open.shape
    sizes = np.zeros(distinct, np.int64)
    for question, pair in np.ndindex(is_open.shape):
        row = question * distinct + pair
        sizes[pair] += is_open[question, pair] * (
            candidates.starts[row + 1] - candidates.starts[row]
        )
    word_starts = np.zeros(len(pairs) + 1, np.int64)
    for word in range(len(pairs)):
        word_starts[word + 1] = word_starts[word] + sizes[pairs[word]]
    options, filled = np.empty(word_starts[-1], np.int32), 0
    for pair in pairs:
        for question in range(questions if sizes[pair] else 0):
            if is_open[question, pair]:
                row = question * distinct + pair
                for place in range(candidates.starts[row], candidates.starts[row + 1]):
                    options[filled] = candidates.ids[place]
                    filled += 1
    return word_starts, options


@kernel
def _best_options(candidates: Outcomes, is_open: Ids, pairs: Ids, context: Floats32) -> Ids:
    """(questions, words) the best options, with `context` added to the open questions' scores."""
    questions, distinct = is_open.shape
    answers, used = np.empty((questions, len(pairs)), np.int32), 0
    for word in range(len(pairs)):
        for question in range(questions):
            row, best, answer = question * distinct + pairs[word], -np.inf, NO_ANSWER
            for place in range(candidates.starts[row], candidates.starts[row + 1]):
                score = candidates.shares[place]
                if is_open[question, pairs[word]]:
                    score += context[used]
                    used += 1
                if score > best:
                    best, answer = score, candidates.ids[place]
            answers[question, word] = answer
    return answers
