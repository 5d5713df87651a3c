"""Training taggers in order to score them: on one corpus or by folds, on all of it or on parts."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.evaluation.agreement import NO_TAG, Agreement
from postagger.evaluation.answers import Answers, CurvePoint
from postagger.evaluation.flat import FlatCorpus
from postagger.taggers import train

MOST_FOLDS = 1000
CURVE_SHARES = (1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2)  # together, one more training


class Split(NamedTuple):
    training: FlatCorpus
    test: FlatCorpus


def splits(test: FlatCorpus, training: FlatCorpus | None, folds: int) -> Iterator[Split]:
    """Folds are runs of sentences: shuffling would put each document on both sides."""
    if training is not None:
        yield Split(_fully_tagged(training), test)
        return
    most = min(len(test), MOST_FOLDS)
    if not 2 <= folds <= most:
        raise InputError(
            f"Cannot make {folds} folds of {len(test):,} sentences. Choose from 2 to "
            f"{MOST_FOLDS:,} folds, and no more than there are sentences."
        )
    sentences = np.arange(len(test))
    for held_out in np.array_split(sentences, folds):
        yield Split(_fully_tagged(test.take(np.delete(sentences, held_out))), test.take(held_out))


def _fully_tagged(corpus: FlatCorpus) -> FlatCorpus:
    untagged = corpus.count_by_sentence(corpus.tag_ids == NO_TAG)
    usable = np.flatnonzero((untagged == 0) & (np.diff(corpus.sentence_starts) > 0))
    if not len(usable):
        raise InputError(
            f"No sentence of {corpus.name} is left to train on: each needs a tag on every word."
        )
    return corpus.take(usable)


@dataclass(frozen=True)
class Trainer:
    kind: str
    options: dict[str, Any]  # of `postagger.train`
    agreement: Agreement
    advance: Callable[[int], object]  # told of each training

    def answers(self, splits: Iterator[Split], learning_curve: bool) -> Answers:
        folds: list[Answers] = []
        tallies = []  # (folds, points): words trained on, words right, words tagged
        for split in splits:
            if not folds:
                self._load_kernels(split)
            answers = self._answers(split)
            # Of many folds' models only the first is kept, for showing sentences.
            folds.append(answers.without_tagger() if folds else answers)
            if learning_curve:
                smaller = [_tally(part, self._answers(part)) for part in self._smaller(split)]
                tallies.append([*smaller, _tally(split, answers)])
        answers = Answers.joined(folds) if len(folds) > 1 else folds[0]
        totals = np.sum(tallies, axis=0).tolist() if tallies else []
        points = {round(words / len(folds)): right / tagged for words, right, tagged in totals}
        return replace(answers, learning_curve=[CurvePoint(*point) for point in points.items()])

    def _load_kernels(self, split: Split) -> None:
        """Keep loading and compiling out of the training time."""
        few = split.training.take(np.arange(min(len(split.training), 3)))
        briefly: dict[str, Any] = {**self.options, "epochs": 1, "progress": False}
        train(few.sentences(), self.kind, **briefly)

    def _answers(self, split: Split) -> Answers:
        sentences = split.training.sentences()
        began = time.perf_counter()
        tagger = train(sentences, self.kind, **self.options)
        seconds = time.perf_counter() - began
        if self.agreement.tagset == "both":
            tagger = tagger.with_tagset("both")
        self.advance(1)
        answers = Answers.of_tagger(tagger, split.test, self.agreement)
        return replace(answers, training_seconds=seconds)

    def _smaller(self, split: Split) -> Iterator[Split]:
        """The split with random parts of its training corpus, each part inside the next."""
        order = np.random.default_rng(self.options["seed"]).permutation(len(split.training))
        for share in CURVE_SHARES:
            chosen = np.sort(order[: max(round(share * len(order)), 1)])
            yield Split(split.training.take(chosen), split.test)


def _tally(split: Split, answers: Answers) -> tuple[int, int, int]:
    gold = split.test.tag_ids
    right = np.sum((gold == answers.tag_ids) & (gold != NO_TAG))
    return len(split.training.word_ids), int(right), int(np.sum(gold != NO_TAG))
