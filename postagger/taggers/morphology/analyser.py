"""Lemmas and features for a text whose words have their labels."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import cast

import numpy as np

from postagger.basics.lending import Lender
from postagger.basics.modelfile import ModelFile
from postagger.decoding.decoder import Decoder, markup_apart
from postagger.decoding.model import Rescorer
from postagger.kernels.arrays import Ids, Indices, appended
from postagger.kernels.column import Column
from postagger.kernels.keys import ABSENT
from postagger.kernels.spans import Spans
from postagger.lattice.sparse import Lattice
from postagger.taggers.morphology.cache import AnalysisCache
from postagger.taggers.morphology.dictionary import (
    NO_FEATURES,
    Entries,
    keys_of,
)
from postagger.taggers.morphology.forms import Forms
from postagger.taggers.morphology.lemmas import Lemmatiser
from postagger.taggers.morphology.morphemes import Morphemes
from postagger.taggers.morphology.neighbours import NeighbourScorer
from postagger.taggers.morphology.part import Morphology
from postagger.taggers.morphology.questions import (
    CASING,
    FEATURES,
    HOMOGRAPH,
    LabelledWords,
    Questions,
)
from postagger.taggers.morphology.shortlists import Shortlister
from postagger.text.text import Text
lazy from postagger.network.model import CrfModel

_LEMMAS_AT_ONCE = 8192


class Analyser:
    """A tagger's morphology. Its tables are built when first needed. Threads may share it."""

    def __init__(self, file: ModelFile, classes: Ids) -> None:
        """`file` is the tagger's, and `classes` each label's word class."""
        self.stored, self._classes = Morphology.read(file, len(classes)), classes
        self.columns = self.stored.columns
        self._rescorer: Rescorer | None = None
        self._caches = Lender(AnalysisCache, AnalysisCache.is_overfull)

    def analyse(
        self, runs: Iterable[tuple[Text, Ids]], wanted: Collection[str], decoder: Decoder
    ) -> dict[str, Column]:
        """The wanted ones of `columns`, for one or more runs of sentences and their labels."""
        with self._caches.loan() as cache:
            analyses, found = [self._analyses(cache, *run, decoder) for run in runs], {}
            if "feats" in wanted:
                (values, _, sets), options = self._feats, cache.analyses.rows[:, 1 + FEATURES]
                ids = np.concatenate([sets.take(options[some]) for some in analyses])
                found["feats"] = Column(values, ids)
            if "lemma" in wanted:
                self._lemmatise(cache)
                found["lemma"] = cache.lemma_column(np.concatenate(analyses))
            return found

    @cached_property
    def _entries(self) -> Entries:
        return Entries(self.stored.dictionary, self.stored.dotless)

    @cached_property
    def _questions(self) -> Questions:
        return Questions(self._entries)

    @cached_property
    def _lemmatiser(self) -> Lemmatiser:
        more = self.stored.more_lemmas
        entries = None if more is None else Entries(more, self.stored.dotless)
        return Lemmatiser(self._entries, entries, self._classes)

    @cached_property
    def _feats(self) -> tuple[Spans, Indices, Ids]:
        """The sets of features, their keys, and each option's set. NO_ANSWER has no features."""
        names = [name or NO_FEATURES for name in self.stored.dictionary.feats.names()]
        values = Spans.of([*names, NO_FEATURES])
        sets = np.append(self.stored.dictionary.feats.ids, np.int32(len(names)))[
            self._questions.examples
        ]
        return values, keys_of(values), sets

    @cached_property
    def _shortlister(self) -> Shortlister:
        choices = self._questions.choices_by_word(self.stored.attribute_keys)
        morphemes, labels = Morphemes(choices, self.stored.run_weights), len(self._classes)
        return Shortlister(self._questions, morphemes, labels, self.stored.neighbours is None)

    @cached_property
    def _neighbour_scorer(self) -> NeighbourScorer | None:
        neighbours = self.stored.neighbours
        return None if neighbours is None else NeighbourScorer(neighbours, self._questions)

    def _analyses(self, cache: AnalysisCache, text: Text, labels: Ids, decoder: Decoder) -> Ids:
        """Each word's number among the cache's analyses."""
        if len(text.markup):
            apart, order = markup_apart(text)
            return self._analyses(cache, apart, labels[order], decoder)[np.argsort(order)]
        table = np.empty((len(labels), 2), np.int32)
        table[:, 0], table[:, 1] = cache.words.add(text.words), labels
        pairs, new = cache.pairs.add(table, len(cache.words))
        if len(new):
            words = self._labelled(cache, new)[1]
            cache.describe_new_pairs(words.forms.keys, self._shortlister.shortlists(words))
        word_starts, options = cache.open_options(pairs)
        lattice = Lattice(text.sentence_starts, word_starts, options, np.empty(len(options), "f"))
        if self._neighbour_scorer is not None:
            scores = self._neighbour_scorer.scores(cache.word_keys[pairs], labels, lattice)
        else:
            scores = decoder.rescored(text, lattice, self._network_scorer(decoder)).scores
        return cache.analyses.add(cache.best_options(pairs, scores), cache.pairs.count)[0]

    def _lemmatise(self, cache: AnalysisCache) -> None:
        for known in range(cache.lemmatised, cache.analyses.count, _LEMMAS_AT_ONCE):
            cache.lemmatised = min(known + _LEMMAS_AT_ONCE, cache.analyses.count)
            new = cache.analyses.rows[known : cache.lemmatised]
            raw, words = self._labelled(cache, cache.pairs.rows[new[:, 0]])
            entries = self._questions.examples[new[:, 1:]]
            casings = self._entries.lemma_casings[entries[:, CASING]]
            casings = np.where(entries[:, CASING] == ABSENT, words.forms.casings, casings)
            _, feats_keys, sets = self._feats
            feats_keys = feats_keys[sets[new[:, 1 + FEATURES]]]
            lemmas = self._lemmatiser.lemmas(raw, words, feats_keys, casings, entries[:, HOMOGRAPH])
            cache.lemma_ids = appended(cache.lemma_ids, known, cache.lemmas.add(lemmas))

    def _labelled(self, cache: AnalysisCache, pairs: Ids) -> tuple[Spans, LabelledWords]:
        raw, labels = cache.words.spans().take(pairs[:, 0]), pairs[:, 1].copy()
        rows = np.arange(len(pairs), dtype=np.int32)
        return raw, LabelledWords(Forms.of(raw, self.stored.dotless), rows, labels)

    def _network_scorer(self, decoder: Decoder) -> Rescorer:
        if self._rescorer is None:
            choices = self._questions.choices(self.stored.attribute_keys)
            self._rescorer = cast("CrfModel", decoder.model).option_scorer(choices)
        return self._rescorer
