"""A tag for each word of the test corpus: from a tagger, from several folds, or from a file."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from postagger.basics.arrays import Floats, Ids
from postagger.basics.batch import Batch
from postagger.basics.errors import InputError
from postagger.evaluation.agreement import Agreement
from postagger.evaluation.flat import FlatCorpus
from postagger.taggers import Tagger


class CurvePoint(NamedTuple):
    training_words: int
    word_accuracy: float


@dataclass(frozen=True, eq=False)
class Answers:
    tag_ids: Ids  # (words,) into the agreement's tags
    tagger: Tagger | None = None
    tagger_sentences: int = 0  # it answered this many, from the first; other folds the rest
    # These two cost more than the tags did, so they wait until a report needs them.
    confidence: Callable[[], Floats] | None = None
    training_tag_counts: Callable[[], Ids] | None = None
    tagging_seconds: float | None = None
    training_seconds: float | None = None
    learning_curve: Sequence[CurvePoint] = ()

    @classmethod
    def of_tagger(cls, tagger: Tagger, corpus: FlatCorpus, agreement: Agreement) -> "Answers":
        batch = corpus.batch()
        tagger.decode(Batch.of([["Loading", "kernels", "is", "not", "tagging"]]))
        began = time.perf_counter()
        labels = tagger.decode(batch).labels
        seconds = time.perf_counter() - began
        return cls(
            agreement.numbers(tagger.label_tags()).take(labels),
            tagger,
            len(corpus),
            partial(_confidence, tagger, corpus),
            partial(_training_tag_counts, tagger, corpus),
            seconds,
        )

    def without_tagger(self) -> "Answers":
        """The same, with all that needs the tagger worked out now."""
        assert self.confidence and self.training_tag_counts
        return replace(
            self,
            tagger=None,
            confidence=self.confidence().copy,
            training_tag_counts=self.training_tag_counts().copy,
        )

    @classmethod
    def joined(cls, folds: Sequence["Answers"]) -> "Answers":
        """The answers for consecutive parts of a corpus, as one."""
        confidences = [fold.confidence() for fold in folds if fold.confidence]
        counts = [fold.training_tag_counts() for fold in folds if fold.training_tag_counts]
        return replace(
            folds[0],
            tag_ids=np.concatenate([fold.tag_ids for fold in folds]),
            confidence=np.concatenate(confidences).copy,
            training_tag_counts=np.concatenate(counts).copy,
            tagging_seconds=sum(fold.tagging_seconds or 0 for fold in folds),
            training_seconds=sum(fold.training_seconds or 0 for fold in folds) / len(folds),
        )


def _confidence(tagger: Tagger, corpus: FlatCorpus) -> Floats:
    confidence = tagger.decode(corpus.batch(), confidence=True).confidence
    assert confidence is not None
    return confidence


def _training_tag_counts(tagger: Tagger, corpus: FlatCorpus) -> Ids:
    return tagger.training_tag_counts(corpus.vocabulary.spans()).take(corpus.word_ids)


def check_same_words(predicted: FlatCorpus, gold: FlatCorpus) -> None:
    common = min(len(predicted.word_ids), len(gold.word_ids))
    differing = np.flatnonzero(predicted.word_ids_in(gold)[:common] != gold.word_ids[:common])
    if not len(differing) and len(predicted.word_ids) == len(gold.word_ids):
        return
    word = int(differing[0]) if len(differing) else common
    counted_in = gold if word < len(gold.word_ids) else predicted
    sentence = counted_in.sentence_of(word)
    found, due = (
        repr(corpus.words(word, word + 1)[0][:60]) if word < len(corpus.word_ids) else "ended"
        for corpus in (predicted, gold)
    )
    raise InputError(
        f"Sentence {sentence + 1}, word {word - counted_in.sentence_starts[sentence] + 1}: "
        f"{predicted.name} has {found} where {gold.name} has {due}. Tag the gold file's own "
        "words, or use --raw if the tool split the text itself."
    )
