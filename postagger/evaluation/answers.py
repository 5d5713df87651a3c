"""A tag for each word of the test corpus: from a tagger, from several folds, or from a file."""

import time
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.evaluation.agreement import Agreement
from postagger.evaluation.flat import FlatCorpus
from postagger.kernels.arrays import Floats, Ids
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.taggers import Tagger
from postagger.text.text import Text
from postagger.text.typography import normalise

_TIMED_RUNS = 3  # about 100,000 words


class CurvePoint(NamedTuple):
    training_words: int
    word_accuracy: float


class Answers:
    """What is not known of some answers is None. Those of another tool have only their tags."""

    tagger: Tagger | None = None
    tagger_sentences = 0  # it answered this many, from the first; other folds the rest
    confidence: Floats | None = None  # (words,)
    training_tag_counts: Ids | None = None  # (words,)
    timed_words, timed_seconds = 0, 0.0
    training_seconds: float | None = None
    learning_curve: Sequence[CurvePoint] = ()

    def __init__(self, tag_ids: Ids) -> None:
        self.tag_ids = tag_ids  # (words,) into the agreement's tags

    def finish(self) -> None:
        """Work out now all that waits to be asked for, which is quicker than a part at a time."""

    @staticmethod
    def joined(folds: Sequence["Answers"]) -> "Answers":
        """The answers of taggers for consecutive parts of a corpus, as one."""
        whole = Answers(np.concatenate([fold.tag_ids for fold in folds]))
        for field in ("confidence", "training_tag_counts"):
            setattr(whole, field, np.concatenate([getattr(fold, field) for fold in folds]))
        whole.tagger, whole.tagger_sentences = folds[0].tagger, folds[0].tagger_sentences
        whole.timed_words = sum(fold.timed_words for fold in folds)
        whole.timed_seconds = sum(fold.timed_seconds for fold in folds)
        whole.training_seconds = sum(fold.training_seconds or 0 for fold in folds) / len(folds)
        return whole


class TaggerAnswers(Answers):
    """Only the start of the corpus is tagged at once, to time it. The rest waits to be asked for,
    because confidence doubles the work, and brings the tags with it."""

    def __init__(self, tagger: Tagger, corpus: FlatCorpus, agreement: Agreement) -> None:
        self.tagger, self.tagger_sentences, self._corpus = tagger, len(corpus), corpus
        self._tag_of_label = agreement.numbers(tagger.label_tags())
        self._tag_ids, self._sentences_tagged = np.empty_like(corpus.tag_ids), 0
        tagger.decode(Text.of([["Loading", "kernels", "is", "not", "tagging"]]))
        for places, batch in islice(corpus.runs(), _TIMED_RUNS):
            began = time.perf_counter()
            self._tag(places, batch, confidence=False)
            self.timed_seconds += time.perf_counter() - began
            self.timed_words = int(places.stop)
            self._sentences_tagged += len(batch.sentence_starts) - 1

    @cached_property
    def tag_ids(self) -> Ids:  # type: ignore[override]
        for run in self._corpus.runs(self._sentences_tagged):
            self._tag(*run, confidence=False)
        return self._tag_ids

    @cached_property
    def confidence(self) -> Floats:  # type: ignore[override]
        confidence = np.empty(len(self._tag_ids))
        for places, batch in self._corpus.runs():
            confidence[places] = self._tag(places, batch, confidence=True)
        self._sentences_tagged = len(self._corpus)
        return confidence

    @cached_property
    def training_tag_counts(self) -> Ids:  # type: ignore[override]
        assert self.tagger
        counts = self.tagger.training_tag_counts(self._corpus.vocabulary.spans())
        return counts.take(self._corpus.word_ids)

    def finish(self) -> None:
        _ = self.confidence, self.training_tag_counts

    def _tag(self, places: slice, batch: Text, confidence: bool) -> Floats | None:
        assert self.tagger
        decoded = self.tagger.decode(batch, confidence)
        self._tag_ids[places] = self._tag_of_label.take(decoded.labels)
        return decoded.confidence


def check_same_words(predicted: FlatCorpus, gold: FlatCorpus) -> None:
    """Tools change quotes and normal forms, so those may differ."""
    spellings, common = Numbering(), min(len(predicted.word_ids), len(gold.word_ids))
    given, due = (
        spellings.add(_plain(corpus.vocabulary.spans())).take(corpus.word_ids[:common])
        for corpus in (predicted, gold)
    )
    differing = np.flatnonzero(given != due)
    if not len(differing) and len(predicted.word_ids) == len(gold.word_ids):
        return
    word = int(differing[0]) if len(differing) else common
    counted_in = gold if word < len(gold.word_ids) else predicted
    sentence = counted_in.sentence_of(word)
    found, wanted = (
        repr(corpus.words(word, word + 1)[0][:60]) if word < len(corpus.word_ids) else "ended"
        for corpus in (predicted, gold)
    )
    raise InputError(
        f"Sentence {sentence + 1}, word {word - counted_in.sentence_starts[sentence] + 1}: "
        f"{predicted.name} has {found} where {gold.name} has {wanted}. Tag the gold file's own "
        "words, or use --raw if the tool split the text itself."
    )


def _plain(words: Spans) -> Spans:
    return Spans.cut(normalise(words.joined()))
