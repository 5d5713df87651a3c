"""What was said of each word of the test corpus: by a tagger, by several folds, or in a file."""

import time
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from postagger.evaluation.agreement import Agreement
from postagger.kernels.arrays import Floats, Ids, row_runs
from postagger.kernels.column import Column
from postagger.taggers import Tagger
from postagger.taggers.morphology.dictionary import MORPHOLOGY
from postagger.text.text import Text

_WORDS_AT_ONCE = 1 << 15
_TIMED_RUNS = 3  # about 100,000 words


class CurvePoint(NamedTuple):
    training_words: int
    word_accuracy: float


class Answers:
    """What is not known of some answers is None. Another tool's are only what its file holds."""

    tagger: Tagger | None = None
    tagger_sentences = 0  # it answered this many, from the first; other folds the rest
    confidence: Floats | None = None  # (words,)
    training_tag_counts: Ids | None = None  # (words,)
    timed_words, timed_seconds = 0, 0.0
    trained_on: str | None = None
    training_seconds: float | None = None
    learning_curve: Sequence[CurvePoint] = ()

    def __init__(self, tags: Column, morphology: Mapping[str, Column]) -> None:
        self.tags = tags  # in the agreement's numbers
        self.morphology = morphology  # those of lemma and feats that were given

    def finish(self) -> None:
        """Work out now all that waits to be asked for, which is quicker than a part at a time."""
        _ = self.confidence, self.training_tag_counts, self.tags

    @staticmethod
    def joined(folds: Sequence[Answers]) -> Answers:
        """The answers of taggers for consecutive parts of a corpus, as one."""
        for fold in folds:
            fold.finish()
        # The agreement's list of tags only grows, so the longest serves for all.
        names = max((fold.tags.values for fold in folds), key=lambda values: len(values.starts))
        tags = Column(names, np.concatenate([fold.tags.ids for fold in folds]))
        shared = (name for name in MORPHOLOGY if all(name in fold.morphology for fold in folds))
        whole = Answers(
            tags, {x: Column.concatenate([f.morphology[x] for f in folds]) for x in shared}
        )
        for field in ("confidence", "training_tag_counts"):
            setattr(whole, field, np.concatenate([getattr(fold, field) for fold in folds]))
        whole.tagger, whole.tagger_sentences = folds[0].tagger, folds[0].tagger_sentences
        whole.timed_words = sum(fold.timed_words for fold in folds)
        whole.timed_seconds = sum(fold.timed_seconds for fold in folds)
        whole.training_seconds = sum(fold.training_seconds or 0 for fold in folds) / len(folds)
        return whole


class TaggerAnswers(Answers):
    """Only the start of the corpus is tagged at once, to time it. The rest waits to be asked for,
    because confidence, lemmas and features are more work, and bring the tags with them."""

    tagger: Tagger

    def __init__(self, tagger: Tagger, gold: Text, agreement: Agreement) -> None:
        self.tagger, self.tagger_sentences = tagger, len(gold)
        self._words, self._agreement = gold.columns["word"], agreement
        fields = tagger.file.fields
        unnamed = f"{fields['words']:,} words from an unnamed corpus"
        self.trained_on = str(fields.get("source") or unnamed)
        self._wanted = [x for x in MORPHOLOGY if x in gold.columns and x in tagger.columns]
        bounds = row_runs(gold.sentence_starts, _WORDS_AT_ONCE)
        bare = Text(gold.words, gold.sentence_starts)  # the tagger must not see the answers
        self._runs = [bare.sentences(first, last) for first, last in bounds]
        tagger.annotate([["Loading", "kernels", "is", "not", "tagging"]], columns=())
        began = time.perf_counter()
        self._tagged = [tagger.annotate(run, columns=()) for run in self._runs[:_TIMED_RUNS]]
        self.timed_seconds = time.perf_counter() - began
        self.timed_words = sum(run.word_count for run in self._tagged)

    @cached_property
    def tags(self) -> Column:  # type: ignore[override]
        rest = (self.tagger.annotate(run, columns=()) for run in self._runs[len(self._tagged) :])
        tags = Column.concatenate([run.columns["tag"] for run in (*self._tagged, *rest)])
        return self._agreement.numbered(tags)

    @cached_property
    def confidence(self) -> Floats:  # type: ignore[override]
        return np.concatenate([run.confidence for run in self._annotated])

    @cached_property
    def morphology(self) -> Mapping[str, Column]:  # type: ignore[override]
        return {
            x: Column.concatenate([run.columns[x] for run in self._annotated]) for x in self._wanted
        }

    @cached_property
    def _annotated(self) -> list[Text]:
        annotate = partial(self.tagger.annotate, columns=self._wanted, confidence=True)
        self._tagged = list(map(annotate, self._runs))
        return self._tagged

    @cached_property
    def training_tag_counts(self) -> Ids:  # type: ignore[override]
        return self.tagger.training_tag_counts(self._words.values).take(self._words.ids)
