"""What an evaluation found, from which the terminal, JSON and HTML reports are all drawn."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.files import Readers
from postagger.evaluation import statistics
from postagger.evaluation.agreement import NO_TAG
from postagger.evaluation.raw import RawScores
from postagger.evaluation.scores import Scores
from postagger.evaluation.statistics import Interval, count_by_row
from postagger.text.text import Text

SIGNIFICANCE = 0.05
_FEW_SENTENCES = 100
_SURELY_A_NEW_WORD = 1000  # in this many words of new text


class Comparison(NamedTuple):
    """How far the word accuracy of `second` is above that of `first`, and whether by chance."""

    first: str
    second: str
    difference: float
    interval: Interval
    p_value: float
    p_holm: float  # adjusted for the number of comparisons in the report

    @property
    def better(self) -> str | None:
        """The name of the more accurate of the two, or None if they are level."""
        return None if not self.difference else self.second if self.difference > 0 else self.first

    def swapped(self) -> Comparison:
        gain, interval = -self.difference, Interval(-self.interval.high, -self.interval.low)
        return Comparison(self.second, self.first, gain, interval, self.p_value, self.p_holm)


class Labelling(NamedTuple):
    name: str
    tags: list[str]
    log_probabilities: dict[str, float | None]  # under each model; None if it lacks a tag


class ShownSentence(NamedTuple):
    words: list[str]
    labellings: list[Labelling]  # the gold one first


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    corpus: str  # its name
    gold: Text
    tagset: str
    scores: list[Scores]  # on the corpus's own words
    raw: dict[str, RawScores]  # from its text
    training: str | None
    folds: int | None
    readers: Readers  # of all that was scored, whose words a saved report quotes
    input_notes: list[str]
    input_warnings: list[str]

    def __getitem__(self, name: str) -> Scores:
        named = {scores.name: scores for scores in self.scores}
        if name not in named:
            raise KeyError(f"The report has no tagger {name!r}. It has {list(named)}.")
        return named[name]

    @property
    def word_accuracy(self) -> float:
        """Of the first tagger, as a fraction of 1."""
        return self._first.word_accuracy

    @property
    def sentence_accuracy(self) -> float:
        """The share of sentences in which the first tagger has every word right."""
        return self._first.sentence_accuracy

    @property
    def _first(self) -> Scores:
        if not self.scores:
            raise InputError("Predictions from raw text have F1 and no accuracy: see report.raw.")
        return self.scores[0]

    @cached_property
    def words(self) -> int:
        """How many were scored."""
        return int(np.count_nonzero(self.gold.columns["tag"].ids != NO_TAG))

    @property
    def untagged_words(self) -> int:
        return self.gold.word_count - self.words

    @cached_property
    def sentences(self) -> int:
        is_tagged = self.gold.columns["tag"].ids != NO_TAG
        return int(np.count_nonzero(count_by_row(is_tagged, self.gold.sentence_starts)))

    @property
    def notes(self) -> list[str]:
        """What was done to the input to score it."""
        left_out = f"Words left out because they have no gold tag: {self.untagged_words:,}."
        blank = max((s.lemmas.unlabelled_words for s in self.scores if s.lemmas), default=0)
        free = f"Words with no gold lemma, for which any counts as right: {blank:,}."
        return self.input_notes + [left_out] * bool(self.untagged_words) + [free] * bool(blank)

    @property
    def warnings(self) -> list[str]:
        """Reasons to doubt the figures."""
        warnings = list(self.input_warnings)
        for scores in self.scores:
            # A saved model does not keep its sentences, but it does keep its words.
            is_saved = scores.groups and scores.training_seconds is None
            if is_saved and self.words >= _SURELY_A_NEW_WORD and not scores.groups["unknown"].words:
                warnings.append(
                    f"{scores.name} knows every word of the test corpus. If this was part of its "
                    "training corpus, it scores higher than it would on new text."
                )
        if self.scores and self.sentences < _FEW_SENTENCES:
            warnings.append(f"With under {_FEW_SENTENCES} sentences, intervals are too narrow.")
        return warnings

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """A paired test for each two taggers."""
        tests = []
        for first, second in combinations(self.scores, 2):
            gains, lengths = second.sentence_rights - first.sentence_rights, first.sentence_lengths
            interval = statistics.ratio_interval(gains, lengths, first.seed)
            p_value = statistics.paired_p_value(gains, first.seed)
            gain = float(gains.sum() / lengths.sum())
            tests.append((first.name, second.name, gain, interval, p_value))
        adjusted = statistics.holm([test[-1] for test in tests])
        return [Comparison(*test, p) for test, p in zip(tests, adjusted, strict=True)]

    @property
    def leads(self) -> list[Comparison]:
        """The comparisons, turned so that no difference is negative, and ranked by accuracy."""
        ranked = sorted(self.scores, key=lambda scores: -scores.word_accuracy)
        tests = {
            (turned.second, turned.first): turned
            for test in self.comparisons
            for turned in (test, test.swapped())
        }
        return [tests[ahead.name, behind.name] for ahead, behind in combinations(ranked, 2)]

    @property
    def verdict(self) -> str | None:
        """Which of several taggers is best, by how much, and whether that could be chance."""
        if not self.comparisons:
            return None
        runner_up, best, gain, _, _, p_value = self.leads[0]
        accuracy = f"{self[best].word_accuracy:.2%} of words right"
        if not gain:
            return f"{best} and {runner_up} are level at the top, with {accuracy}."
        words = round(gain * self.words)
        lead = f"{100 * gain:.2f} points ({words:,} word{'s' * (words != 1)})"
        chance = "is unlikely to be" if p_value < SIGNIFICANCE else "could be"
        return (
            f"{best} is best, with {accuracy}: it leads {runner_up} by {lead}, "
            f"which {chance} chance (p = {p_value:.4f})."
        )

    def below(self, least: float) -> dict[str, float]:
        """The taggers whose word accuracy, or from raw text tag F1, is under this fraction."""
        figures = {name: raw.tags.f1 or 0.0 for name, raw in self.raw.items()} or {
            scores.name: scores.word_accuracy for scores in self.scores
        }
        return {name: x for name, x in figures.items() if not round(x - least, 12) >= 0}

    def show(self, count: int) -> list[ShownSentence]:
        """The first sentences, with every labelling's log probability under every model."""
        rows = [
            ("gold", self.gold.columns["tag"]),
            *((s.name, s.answers.tags) for s in self.scores),
        ]
        shown = []
        for sentence in range(min(count, len(self.gold))):
            places = slice(*self.gold.sentence_starts[sentence : sentence + 2])
            words, labellings = self.gold.words.take(places).strings(), []
            for name, column in rows:
                tags = column.take(places).spans().strings()
                labellings.append(Labelling(name, tags, self._weigh(sentence, words, tags)))
            shown.append(ShownSentence(words, labellings))
        return shown

    def _weigh(self, sentence: int, words: list[str], tags: list[str]) -> dict[str, float | None]:
        weights: dict[str, float | None] = {}
        for scores in self.scores:
            if tagger := scores.answers.tagger:
                weights[scores.name] = None
                if sentence < scores.answers.tagger_sentences:
                    with suppress(InputError):  # the model lacks one of the tags
                        weights[scores.name] = tagger.log_probability(words, tags)
        return weights
