"""From a corpus's lemmas and features to the morphology part of a model file."""

from dataclasses import replace

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.kernels.arrays import Array, Ids
from postagger.kernels.column import Column
from postagger.kernels.spans import Spans
from postagger.network.choices import Choices
from postagger.taggers.coded import CodedCorpus
from postagger.taggers.morphology.dictionary import NOT_GIVEN, Dictionary, Entries
from postagger.taggers.morphology.forms import Forms, combined
from postagger.taggers.morphology.morphemes import learn_weights
from postagger.taggers.morphology.neighbours import Neighbours
from postagger.taggers.morphology.part import Morphology
from postagger.taggers.morphology.questions import FEATURES, Questions

_LEAST_SHARE_UNINFLECTED = 0.9


class Syllabus:
    """A dictionary, and what it leaves for context to decide."""

    def __init__(self, dictionary: Dictionary, more_lemmas: Dictionary | None = None) -> None:
        """`more_lemmas` only make the guesses that lead to them likelier."""
        self._entries, self._more_lemmas = Entries(dictionary, dictionary.is_dotless()), more_lemmas
        self._questions = Questions(self._entries)
        self.attribute_keys = self._questions.attribute_keys()

    @classmethod
    def adapted(cls, earlier: Morphology, added: Dictionary) -> Syllabus:
        """Where a word and label get an analysis that is news, their old ones are forgotten.

        So a few sentences can correct a lemma, or bring in another convention.
        """
        old, new = (Entries(x, earlier.dotless) for x in (earlier.dictionary, added))
        old_words, new_words = (combined(x.word_keys, x.labels) for x in (old, new))

        def kept(column: Column, is_news: Array) -> Column:
            values = Spans.concatenate([Spans.of([NOT_GIVEN]), column.values])
            return Column(values, (column.ids + 1) * ~np.isin(old_words, new_words[is_news]))

        lemmas = combined(new_words, new.lemmas_as_spelt), combined(old_words, old.lemmas_as_spelt)
        feats = combined(new.feats_keys, new.labels), combined(old.feats_keys, old.labels)
        corrected = replace(
            earlier.dictionary,
            lemmas=kept(earlier.dictionary.lemmas, added.has_lemma & ~np.isin(*lemmas)),
            feats=kept(earlier.dictionary.feats, added.has_feats & ~np.isin(*feats)),
        )
        syllabus = cls(corrected + added, earlier.more_lemmas)
        keys = np.union1d(syllabus.attribute_keys, earlier.attribute_keys)
        syllabus.attribute_keys = keys
        return syllabus

    def choices(self) -> Choices:
        """For the network's `fit`."""
        return self._questions.choices(self.attribute_keys)

    def answers(self, analysed: Dictionary, rows: Ids) -> Ids:
        """(rows, questions) for the network's `Examples`, from what any `Dictionary.of` gives."""
        return self._questions.answers(Entries(analysed, self._entries.dotless))[rows]

    def uninflected(self, analysed: Dictionary) -> Dictionary:
        """Those entries whose label and features nearly always mark a word as its own lemma.

        So a text that has only been tagged tells which words are lemmas.
        """
        own, other = self._entries, Entries(analysed, self._entries.dotless)
        kinds = own.uninflected(combined(own.feats_keys, own.labels), _LEAST_SHARE_UNINFLECTED)
        found = analysed.take(np.isin(combined(other.feats_keys, other.labels), kinds))
        return Dictionary(found.words, found.labels, found.words, found.feats, found.counts)

    def for_network(self) -> ModelFile:
        """The part for a `crf`."""
        return self._part(None)

    def for_counts(self, corpus: CodedCorpus, answers: Ids) -> ModelFile:
        """The part for a tagger that has no network."""
        keys = Forms.of(corpus.word_column().values, self._entries.dotless).keys[corpus.word_ids]
        starts = corpus.sentence_starts
        return self._part(Neighbours.of(self._questions, keys, corpus.tag_ids, starts, answers))

    def _part(self, neighbours: Neighbours | None) -> ModelFile:
        entries, (words, options, _) = self._entries, self._questions.sightings(FEATURES)
        choices = self._questions.choices_by_word(self.attribute_keys)
        return Morphology(
            dictionary=entries.dictionary,
            more_lemmas=self._more_lemmas,
            dotless=entries.dotless,
            attribute_keys=self.attribute_keys,
            run_weights=learn_weights(choices, words.forms, words.words, options),
            neighbours=neighbours,
        ).as_part()


def counted_morphology(corpus: CodedCorpus) -> ModelFile:
    dictionary, rows = corpus.dictionary()
    syllabus = Syllabus(dictionary)
    return syllabus.for_counts(corpus, syllabus.answers(dictionary, rows))
