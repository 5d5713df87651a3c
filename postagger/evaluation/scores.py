"""One tagger's scores on a corpus. Each is worked out when it is first asked for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from postagger.evaluation import statistics
from postagger.evaluation.agreement import NO_TAG
from postagger.evaluation.answers import Answers, CurvePoint
from postagger.evaluation.errors import ErrorKind, commonest_errors
from postagger.evaluation.morphology import MorphologyScores, analyses, universal_features
from postagger.evaluation.statistics import (
    Calibration,
    CoveragePoint,
    Interval,
    count_by_row,
    ratio,
)
from postagger.kernels.arrays import Array, Floats, Indices
from postagger.kernels.column import Column, combinations
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import Text


class GroupScore(NamedTuple):
    words: int
    accuracy: float | None


class TagScore(NamedTuple):
    gold: int
    predicted: int
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """Accuracies are fractions of 1. A figure that has no words to rest on is None."""

    name: str
    gold: Text  # its tags have the numbers of the answers'
    answers: Answers
    seed: int

    def __repr__(self) -> str:
        return f"<Scores of {self.name}: {self.word_accuracy:.2%} of words>"

    @cached_property
    def word_accuracy(self) -> float:
        return float(self.sentence_rights.sum() / self.sentence_lengths.sum())

    @cached_property
    def sentence_accuracy(self) -> float:
        return float(np.mean(self.sentence_rights == self.sentence_lengths))

    @cached_property
    def word_interval(self) -> Interval:
        return statistics.ratio_interval(self.sentence_rights, self.sentence_lengths, self.seed)

    @cached_property
    def sentence_interval(self) -> Interval:
        whole = self.sentence_rights == self.sentence_lengths
        return statistics.ratio_interval(whole, np.ones(len(whole), np.int64), self.seed)

    @cached_property
    def sentence_lengths(self) -> Indices:
        """The words with a gold tag, in each sentence that has one."""
        return self._tagged_by_sentence[self._tagged_by_sentence > 0]

    @cached_property
    def sentence_rights(self) -> Indices:
        wrong = count_by_row(self._wrong, self.gold.sentence_starts)
        return self.sentence_lengths - wrong[self._tagged_by_sentence > 0]

    @cached_property
    def groups(self) -> dict[str, GroupScore]:
        """Known, unknown and ambiguous words. Empty for predictions, whose training is unknown."""
        if (counts := self.answers.training_tag_counts) is None:
            return {}
        scores = {}
        for name, group in (
            ("known", counts > 0),
            ("unknown", counts == 0),
            ("ambiguous", counts > 1),
        ):
            words, wrong = (int(np.count_nonzero(group & x)) for x in (self._tagged, self._wrong))
            scores[name] = GroupScore(words, ratio(words - wrong, words))
        return scores

    @cached_property
    def confusion(self) -> dict[str, dict[str, int]]:
        """`confusion[gold][predicted]` is a number of words. Zeros are left out."""
        tags, gold = self.answers.tags.names(), self.gold.columns["tag"].ids
        rights = np.bincount(gold, minlength=len(tags))
        rights -= np.bincount(self._errors[0].ids, minlength=len(tags))
        rights[NO_TAG] = 0
        table = {tags[tag]: {tags[tag]: int(rights[tag])} for tag in np.flatnonzero(rights)}
        kinds, rows = combinations(self._errors)
        due, given = (column.take(rows).strings() for column in self._errors)
        for tag, other, count in zip(due, given, np.bincount(kinds).tolist(), strict=True):
            table.setdefault(tag, {})[other] = count
        return dict(sorted(table.items()))

    @cached_property
    def tags(self) -> dict[str, TagScore]:
        """Each tag that is gold or predicted, the commonest first."""
        gold = {tag: sum(row.values()) for tag, row in self.confusion.items()}
        predicted = Counter(dict.fromkeys(gold, 0))
        for row in self.confusion.values():
            predicted.update(row)
        del predicted[UNTAGGED]
        scores = {}
        for tag in sorted(predicted, key=lambda tag: (-gold.get(tag, 0), tag)):
            right = self.confusion.get(tag, {}).get(tag, 0)
            due, given = gold.get(tag, 0), predicted[tag]
            f1 = ratio(2 * right, due + given)
            scores[tag] = TagScore(due, given, ratio(right, given), ratio(right, due), f1)
        return scores

    @property
    def macro_f1(self) -> float:
        return float(np.mean([score.f1 or 0 for score in self.tags.values()]))

    @cached_property
    def calibration(self) -> Calibration | None:
        return self._confidence and statistics.calibration(*self._confidence)

    @cached_property
    def coverage(self) -> list[CoveragePoint]:
        return statistics.coverage(*self._confidence) if self._confidence else []

    @property
    def lemmas(self) -> MorphologyScores | None:
        """None unless the corpus and the tagger both have them."""
        return self.morphology.get("lemma")

    @property
    def features(self) -> MorphologyScores | None:
        return self.morphology.get("feats")

    @cached_property
    def morphology(self) -> dict[str, MorphologyScores]:
        given = dict(self.answers.morphology)
        if not given:
            return {}
        if "feats" in given:
            given["feats"] = universal_features(given["feats"])
        counts = self.answers.training_tag_counts
        return {
            column: MorphologyScores(column, self.gold, gold, given[column], counts, self.seed)
            for column, gold in analyses(self.gold).items()
            if column in given
        }

    @property
    def learning_curve(self) -> Sequence[CurvePoint]:
        return self.answers.learning_curve

    @property
    def trained_on(self) -> str | None:
        """None for another tool's predictions."""
        return self.answers.trained_on

    @property
    def training_seconds(self) -> float | None:
        return self.answers.training_seconds

    @property
    def words_per_second(self) -> float | None:
        return ratio(self.answers.timed_words, self.answers.timed_seconds)

    def errors(self, most: int = 20) -> list[ErrorKind]:
        """The commonest confusions, each with the words that it most often befalls."""
        return commonest_errors(self.gold, np.flatnonzero(self._wrong), *self._errors, most)

    @cached_property
    def _tagged(self) -> Array:
        return np.not_equal(self.gold.columns["tag"].ids, NO_TAG)

    @cached_property
    def _wrong(self) -> Array:
        wrong: Array = self._tagged & (self.gold.columns["tag"].ids != self.answers.tags.ids)
        return wrong

    @cached_property
    def _tagged_by_sentence(self) -> Indices:
        starts = self.gold.sentence_starts
        return np.diff(starts) - count_by_row(~self._tagged, starts)

    @cached_property
    def _errors(self) -> tuple[Column, Column]:
        """The gold and the predicted tag of each wrong word."""
        return self.gold.columns["tag"].take(self._wrong), self.answers.tags.take(self._wrong)

    @cached_property
    def _confidence(self) -> tuple[Floats, Array] | None:
        """The confidence in each word that has a gold tag, and whether the word is right."""
        if (confidence := self.answers.confidence) is None:
            return None
        tagged = slice(None) if self._tagged.all() else self._tagged
        return confidence[tagged], ~self._wrong[tagged]
