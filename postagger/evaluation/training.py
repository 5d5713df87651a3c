"""Training taggers in order to score them: on one corpus or by folds, on all of it or on parts."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.evaluation.agreement import NO_TAG, Agreement
from postagger.evaluation.answers import Answers, CurvePoint, TaggerAnswers
from postagger.evaluation.statistics import count_by_row
from postagger.kernels.arrays import Indices, rows_of, starts_of
from postagger.taggers import Tagger, train
from postagger.taggers.kinds import KIND_OF_OPTION
from postagger.text.joining import take_sentences
from postagger.text.repeats import sentence_ids
from postagger.text.text import Text

MOST_FOLDS = 1000
CURVE_SHARES = (1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2)  # together, one more training


class Trial(NamedTuple):
    training: Text
    test: Text


def fold_starts(sentences: int, folds: int) -> Indices:
    """Folds are runs of sentences: shuffling would put each document on both sides."""
    if not 2 <= folds <= min(sentences, MOST_FOLDS):
        raise InputError(
            f"Cannot make {folds} folds of {sentences:,} sentences. Choose from 2 to "
            f"{MOST_FOLDS:,} folds, and no more than there are sentences."
        )
    return starts_of(sentences // folds + (np.arange(folds) < sentences % folds))


def trials(test: Text, training: Text | None, folds: int) -> Iterator[Trial]:
    if training is not None:
        yield Trial(_fully_tagged(training), test)
        return
    for first, last in pairwise(fold_starts(len(test), folds)):
        rest = take_sentences(test, np.r_[:first, last : len(test)])
        yield Trial(_fully_tagged(rest), test.sentences(first, last))


def share_repeated(test: Text, training: Text | None, folds: int) -> float:
    """The share of the test words that are in sentences which their tagger is trained on too."""
    if training is not None:
        is_repeated = np.isin(*sentence_ids(test, training))
    else:
        (ids,), fold = sentence_ids(test), rows_of(fold_starts(len(test), folds))
        one_fold = np.empty(len(test), np.int64)
        one_fold[ids] = fold
        is_repeated = np.isin(ids, ids[one_fold[ids] != fold])
    return float(np.diff(test.sentence_starts)[is_repeated].sum() / test.word_count)


def untagged_by_sentence(text: Text) -> Indices:
    return count_by_row(text.columns["tag"].ids == NO_TAG, text.sentence_starts)


def _fully_tagged(text: Text) -> Text:
    usable = np.flatnonzero((untagged_by_sentence(text) == 0) & (np.diff(text.sentence_starts) > 0))
    if not len(usable):
        raise InputError("No sentence is left to train on: each needs a tag on every word.")
    return text if len(usable) == len(text) else take_sentences(text, usable)


@dataclass(frozen=True)
class Trainer:
    kind: str
    options: dict[str, Any]  # of `postagger.train`
    agreement: Agreement
    advance: Callable[[int], object]  # told of each training

    def answers(self, trials: Iterator[Trial], learning_curve: bool) -> Answers:
        folds: list[Answers] = []
        tallies = []  # (folds, points): words trained on, words right, words tagged
        for trial in trials:
            if not folds:
                self._load_kernels(trial)
            answers = self._answers(trial)
            if folds:  # only the first fold's model is kept, for showing sentences
                answers = Answers.joined([answers])
                answers.tagger = None
            folds.append(answers)
            if learning_curve:
                smaller = [_tally(part, self._answers(part)) for part in self._smaller(trial)]
                tallies.append([*smaller, _tally(trial, answers)])
        answers = Answers.joined(folds) if len(folds) > 1 else folds[0]
        totals = np.sum(tallies, axis=0).tolist() if tallies else []
        points = {round(words / len(folds)): right / tagged for words, right, tagged in totals}
        answers.learning_curve = [CurvePoint(*point) for point in points.items()]
        return answers

    def _load_kernels(self, trial: Trial) -> None:
        """Keep loading and compiling out of the training time."""
        few = take_sentences(trial.training, np.arange(min(len(trial.training), 3)))
        self._train(few, epochs=1, progress=False)

    def _train(self, corpus: Text, **changes: Any) -> Tagger:
        options = self.options | changes
        own = {x: options[x] for x in options if KIND_OF_OPTION.get(x, self.kind) == self.kind}
        return train(corpus.with_columns(tag=corpus.columns["tag"].compact()), self.kind, **own)

    def _answers(self, trial: Trial) -> Answers:
        began = time.perf_counter()
        tagger = self._train(trial.training)
        seconds = time.perf_counter() - began
        if self.agreement.tagset == "both":
            tagger = tagger.with_tagset("both")
        self.advance(1)
        answers = TaggerAnswers(tagger, trial.test, self.agreement)
        answers.training_seconds = seconds
        return answers

    def _smaller(self, trial: Trial) -> Iterator[Trial]:
        """The trial with random parts of its training corpus, each part inside the next."""
        order = np.random.default_rng(self.options["seed"]).permutation(len(trial.training))
        for share in CURVE_SHARES:
            chosen = np.sort(order[: max(round(share * len(order)), 1)])
            yield Trial(take_sentences(trial.training, chosen), trial.test)


def _tally(trial: Trial, answers: Answers) -> tuple[int, int, int]:
    gold = trial.test.columns["tag"].ids
    right = np.sum((gold == answers.tags.ids) & (gold != NO_TAG))
    return trial.training.word_count, int(right), int(np.sum(gold != NO_TAG))
