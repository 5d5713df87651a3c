"""One tagger's scores on a corpus. Each is worked out when it is first asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from postagger.evaluation import statistics
from postagger.evaluation.agreement import NO_TAG
from postagger.evaluation.answers import Answers, CurvePoint
from postagger.evaluation.flat import FlatCorpus
from postagger.evaluation.statistics import Calibration, CoveragePoint, Interval, ratio
from postagger.kernels.arrays import Array, Floats, Indices

_EXAMPLES, _CONTEXT = 3, 40  # for each kind of error; words on each side


class GroupScore(NamedTuple):
    words: int
    accuracy: float | None


class TagScore(NamedTuple):
    gold: int
    predicted: int
    precision: float | None
    recall: float | None
    f1: float | None


class ErrorExample(NamedTuple):
    """A word in its sentence, and how many `times` the corpus has this error on this word."""

    word: str
    times: int
    sentence: int  # from 1
    before: list[str]
    after: list[str]


class ErrorKind(NamedTuple):
    gold: str
    predicted: str
    times: int
    examples: list[ErrorExample]


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """Accuracies are fractions of 1. A figure that has no words to rest on is None."""

    name: str
    corpus: FlatCorpus
    answers: Answers
    seed: int
    trained_on: str | None  # None for another tool's predictions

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
        wrong = self.corpus.count_by_sentence(self._wrong)[self._tagged_by_sentence > 0]
        return self.sentence_lengths - wrong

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
        tags, gold = self.corpus.tags, self.corpus.tag_ids
        rights = np.bincount(gold, minlength=len(tags))
        rights -= np.bincount(gold[self._wrong], minlength=len(tags))
        rights[NO_TAG] = 0
        table = {tags[tag]: {tags[tag]: int(rights[tag])} for tag in np.flatnonzero(rights)}
        for pair, count in zip(*(x.tolist() for x in self._error_counts), strict=True):
            table.setdefault(tags[pair // len(tags)], {})[tags[pair % len(tags)]] = count
        return dict(sorted(table.items()))

    @cached_property
    def tags(self) -> dict[str, TagScore]:
        """Each tag that is gold or predicted, the commonest first."""
        gold = {tag: sum(row.values()) for tag, row in self.confusion.items()}
        predicted = dict.fromkeys(gold, 0)
        for row in self.confusion.values():
            for tag, count in row.items():
                predicted[tag] = predicted.get(tag, 0) + count
        predicted.pop(self.corpus.tags[NO_TAG], None)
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
    def learning_curve(self) -> Sequence[CurvePoint]:
        return self.answers.learning_curve

    @property
    def training_seconds(self) -> float | None:
        return self.answers.training_seconds

    @property
    def words_per_second(self) -> float | None:
        return ratio(self.answers.timed_words, self.answers.timed_seconds)

    def errors(self, most: int = 20) -> list[ErrorKind]:
        """The commonest confusions, each with the words that it most often befalls."""
        tags, (pairs, counts) = self.corpus.tags, self._error_counts
        places = np.flatnonzero(self._wrong)[np.argsort(self._error_pairs, kind="stable")]
        ends = np.cumsum(counts)
        errors = []
        for kind in np.argsort(-counts, kind="stable")[:most]:
            gold, predicted = divmod(int(pairs[kind]), len(tags))
            examples = self._examples(places[ends[kind] - counts[kind] : ends[kind]])
            errors.append(ErrorKind(tags[gold], tags[predicted], int(counts[kind]), examples))
        return errors

    def _examples(self, places: Indices) -> list[ErrorExample]:
        corpus = self.corpus
        _, firsts, counts = np.unique(corpus.word_ids[places], True, return_counts=True)
        examples = []
        for chosen in np.argsort(-counts, kind="stable")[:_EXAMPLES]:
            place = int(places[firsts[chosen]])
            sentence = corpus.sentence_of(place)
            start, end = corpus.sentence_starts[sentence : sentence + 2].tolist()
            start = max(start, place - _CONTEXT)
            words, at = corpus.words(start, min(end, place + 1 + _CONTEXT)), place - start
            times = int(counts[chosen])
            examples.append(
                ErrorExample(words[at], times, sentence + 1, words[:at], words[at + 1 :])
            )
        return examples

    @cached_property
    def _tagged(self) -> Array:
        tagged: Array = self.corpus.tag_ids != NO_TAG
        return tagged

    @cached_property
    def _wrong(self) -> Array:
        wrong: Array = self._tagged & (self.corpus.tag_ids != self.answers.tag_ids)
        return wrong

    @cached_property
    def _tagged_by_sentence(self) -> Indices:
        return np.diff(self.corpus.sentence_starts) - self.corpus.count_by_sentence(~self._tagged)

    @cached_property
    def _error_pairs(self) -> Indices:
        """Each error's gold and predicted tag, as one number."""
        gold = self.corpus.tag_ids[self._wrong].astype(np.int64)
        return gold * len(self.corpus.tags) + self.answers.tag_ids[self._wrong]

    @cached_property
    def _error_counts(self) -> tuple[Indices, Indices]:
        return np.unique(self._error_pairs, return_counts=True)

    @cached_property
    def _confidence(self) -> tuple[Floats, Array] | None:
        """The confidence in each word that has a gold tag, and whether the word is right."""
        if (confidence := self.answers.confidence) is None:
            return None
        tagged = slice(None) if self._tagged.all() else self._tagged
        return confidence[tagged], ~self._wrong[tagged]
