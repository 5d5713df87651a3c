"""Lemmas and features, compared as UD's official scorer compares them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from postagger.evaluation.agreement import NO_TAG
from postagger.evaluation.errors import ErrorKind, commonest_errors
from postagger.evaluation.statistics import Interval, count_by_row, ratio, ratio_interval
from postagger.kernels.arrays import Array, Ids
from postagger.kernels.column import Column, paired
from postagger.kernels.numbering import Numbering
from postagger.taggers.morphology.dictionary import MORPHOLOGY
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import Text

# The features that the CoNLL 2018 shared task scored. Others, such as Typo, are passed over.
_UNIVERSAL = {
    *("Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender"),
    *("Mood", "Number", "NumType", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex"),
    *("Tense", "VerbForm", "Voice"),
}


def universal_features(feats: Column) -> Column:
    """Each word's universal features in order, or `_` if it has none."""

    def kept(features: str) -> str:
        found = (x for x in features.split("|") if x.partition("=")[0] in _UNIVERSAL)
        return "|".join(sorted(found)) or UNTAGGED

    return feats.renamed(kept)


def analyses(text: Text) -> dict[str, Column]:
    """Those of `lemma` and `feats` that some word has, ready to be compared."""
    found = {name: text.columns[name] for name in MORPHOLOGY if name in text.columns}
    if "feats" in found:
        found["feats"] = universal_features(found["feats"])
    return {name: x for name, x in found.items() if not x.equals(UNTAGGED).all()}


@dataclass(frozen=True, eq=False, repr=False)
class MorphologyScores:
    """One tagger's lemmas, or its features: a word's are right if all of them are."""

    column: str  # lemma or feats
    text: Text  # the gold one
    gold: Column
    predicted: Column
    training_tag_counts: Ids | None
    seed: int

    def __repr__(self) -> str:
        return f"<Scores of {self.column}: {self.accuracy:.2%} of words>"

    @property
    def words(self) -> int:
        """How many were scored: all but those with no gold value and no gold tag either."""
        return int(np.count_nonzero(self._scored))

    @property
    def unlabelled_words(self) -> int:
        """How many of those have no gold value. Any lemma is right for them, but no feature."""
        return int(np.count_nonzero(self._scored & self._blank))

    @property
    def accuracy(self) -> float:
        return 1 - int(np.count_nonzero(self._wrong)) / self.words

    @cached_property
    def interval(self) -> Interval:
        starts = self.text.sentence_starts
        words, wrong = count_by_row(self._scored, starts), count_by_row(self._wrong, starts)
        return ratio_interval((words - wrong)[words > 0], words[words > 0], self.seed)

    @property
    def unknown_accuracy(self) -> float | None:
        """On the words that were not in the training corpus."""
        if self.training_tag_counts is None:
            return None
        unknown = self._scored & (self.training_tag_counts == 0)
        return ratio(np.sum(unknown & ~self._wrong), np.sum(unknown))

    def errors(self, most: int = 20) -> list[ErrorKind]:
        """The commonest errors. Of features, each names only those that differ."""
        gold, predicted = self.gold.take(self._wrong), self.predicted.take(self._wrong)
        if self.column == "feats":
            gold, predicted = paired(gold, predicted, _without), paired(predicted, gold, _without)
        places = np.flatnonzero(self._wrong)
        return commonest_errors(self.text, places, gold.compact(), predicted.compact(), most)

    @cached_property
    def _blank(self) -> Array:
        return self.gold.equals(UNTAGGED)

    @cached_property
    def _scored(self) -> Array:
        scored: Array = (self.text.columns["tag"].ids != NO_TAG) | ~self._blank
        return scored

    @cached_property
    def _wrong(self) -> Array:
        values = Numbering()
        due, given = (values.add(x.values).take(x.ids) for x in (self.gold, self.predicted))
        wrong: Array = (due != given) & (~self._blank if self.column == "lemma" else self._scored)
        return wrong


def _without(features: str, others: str) -> str:
    return "|".join(sorted(set(features.split("|")) - set(others.split("|")))) or UNTAGGED
