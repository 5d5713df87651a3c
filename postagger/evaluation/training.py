"""Training taggers in order to score them: on one corpus or by folds, on all of it or on parts."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.progress import progress_bar
from postagger.evaluation.agreement import NO_TAG, Agreement, Inventory
from postagger.evaluation.answers import Answers, CurvePoint, TaggerAnswers
from postagger.evaluation.statistics import count_by_row
from postagger.kernels.arrays import rows_of
from postagger.taggers import Tagger, train
from postagger.taggers.kinds import KIND_OF_OPTION
from postagger.text.joining import take_sentences
from postagger.text.repeats import are_repeated, sentence_ids
from postagger.text.text import Text

MOST_FOLDS = 1000
CURVE_SHARES = (1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2)  # together, one more training
NO_TOKENIZER: dict[str, Any] = {"tokenizer": "neutral"}  # which takes no learning
_MUCH_OVERLAP = 0.1  # of words; short sentences such as "Thanks!" recur in any corpus


class Trials:
    """Training on the `corpus`, or if there is none by cross-validation on the test corpus."""

    def __init__(
        self, agreement: Agreement, corpus: Inventory | None, folds: int, options: dict[str, Any]
    ) -> None:
        """`options` are those of `postagger.train`."""
        self._agreement, self._corpus, self._options = agreement, corpus, options
        self._test = agreement.gold
        self._text = agreement.text_of(corpus) if corpus else self._test
        self._fold_starts = [0, len(self._test)] if corpus else _fold_starts(len(self._test), folds)
        untagged = count_by_row(self._text.columns["tag"].ids == NO_TAG, self._text.sentence_starts)
        self._is_tagged = untagged == 0

    def notes(self, kinds: Sequence[str]) -> list[str]:
        notes = []
        if kinds and self._corpus:
            learners = f"{' or '.join(kinds)}, trained on {self._corpus.name},"
            notes += self._agreement.lacking(self._corpus._replace(name=learners))
        if kinds and (left_out := np.count_nonzero(~self._is_tagged)):
            notes.append(f"Sentences left out of training because a word has no tag: {left_out:,}.")
        return notes

    def warnings(self) -> list[str]:
        """Of test sentences that their tagger has met."""
        if self._corpus:
            repeats = [(self._corpus.name, are_repeated(self._test, self._text))]
        else:
            (ids,), fold = sentence_ids(self._test), rows_of(np.asarray(self._fold_starts))
            one_fold = np.empty(len(ids), np.int64)
            one_fold[ids] = fold
            repeats = [("another fold", np.isin(ids, ids[one_fold[ids] != fold]))]
        if (dev := self._options.get("dev")) is not None:
            repeats.append(("the dev corpus", are_repeated(self._test, dev)))
        lengths = np.diff(self._test.sentence_starts)
        return [
            f"{share:.0%} of the test corpus's words are in sentences that also stand in {name}, "
            "so taggers that learnt from that score higher than they would on new text."
            for name, is_repeated in repeats
            if (share := np.average(is_repeated, weights=lengths)) >= _MUCH_OVERLAP
        ]

    def answers(self, kinds: Sequence[str], learning_curve: bool) -> dict[str, Answers]:
        shares = CURVE_SHARES if learning_curve else ()
        total = len(kinds) * (len(self._fold_starts) - 1) * (1 + len(shares))
        shown = self._options["progress"] and bool(kinds)
        with progress_bar("Training", total, " taggers", shown=shown) as advance:
            return {kind: self._pooled(kind, shares, advance) for kind in kinds}

    def _pooled(self, kind: str, shares: Sequence[float], advance: Callable[[int], Any]) -> Answers:
        folds: list[Answers] = []
        tallies = np.zeros((len(shares) + 1, 2))  # at each size: words trained on, words right
        for training, test in self._trials():
            if not folds:  # keep loading and compiling out of the training time
                few = take_sentences(training, np.arange(min(len(training), 3)))
                self._train(kind, few, epochs=1, progress=False, dev=None, **NO_TOKENIZER)
            for size, part in enumerate(chain(self._parts(training, shares), [training])):
                began = time.perf_counter()
                tagger = self._train(kind, part, **({} if part is training else NO_TOKENIZER))
                seconds = time.perf_counter() - began
                answers: Answers = TaggerAnswers(tagger, test, self._agreement)
                answers.training_seconds = seconds
                advance(1)
                if shares:
                    is_right = test.columns["tag"].ids == answers.tags.ids  # none gives NO_TAG
                    tallies[size] += part.word_count, np.count_nonzero(is_right)
            if folds:  # only the first fold's model is kept, for showing sentences
                answers = Answers.joined([answers])
                answers.tagger = None
            folds.append(answers)
        whole = Answers.joined(folds) if len(folds) > 1 else folds[0]
        by_folds = f"the other folds, in {len(folds)}-fold cross-validation"
        whole.trained_on = self._corpus.name if self._corpus else by_folds
        if shares:
            tagged = int(np.count_nonzero(self._test.columns["tag"].ids != NO_TAG))
            points = {
                round(words / len(folds)): right / tagged for words, right in tallies.tolist()
            }
            whole.learning_curve = [CurvePoint(*point) for point in points.items()]
        return whole

    def _trials(self) -> Iterator[tuple[Text, Text]]:
        """Each text to train on, with the one to tag."""
        for first, last in pairwise(self._fold_starts):
            is_used = self._is_tagged & (np.diff(self._text.sentence_starts) > 0)
            if not self._corpus:
                is_used[first:last] = False
            if not is_used.any():
                raise InputError("No sentence is left to train on: each needs a tag on every word.")
            text = (
                self._text if is_used.all() else take_sentences(self._text, np.flatnonzero(is_used))
            )
            yield text, self._test.sentences(first, last)

    def _parts(self, text: Text, shares: Sequence[float]) -> Iterator[Text]:
        """Random parts of the text, each inside the next. Only their tags are scored or learnt."""
        order = np.random.default_rng(self._options["seed"]).permutation(len(text))
        tagged = text.replace(columns={"tag": text.columns["tag"]})
        for share in shares:
            yield take_sentences(tagged, np.sort(order[: max(round(share * len(order)), 1)]))

    def _train(self, kind: str, text: Text, **changes: Any) -> Tagger:
        options = self._options | changes
        own = {name: options[name] for name in options if KIND_OF_OPTION.get(name, kind) == kind}
        tagger = train(text.with_columns(tag=text.columns["tag"].compact()), kind, **own)
        return tagger.with_tagset("both") if self._agreement.tagset == "both" else tagger


def _fold_starts(sentences: int, folds: int) -> list[int]:
    """Folds are runs of sentences: shuffling would put each document on both sides."""
    if not 2 <= folds <= min(sentences, MOST_FOLDS):
        raise InputError(
            f"Cannot make {folds} folds of {sentences:,} sentences. Choose from 2 to "
            f"{MOST_FOLDS:,} folds, and no more than there are sentences."
        )
    return [fold * (sentences // folds) + min(fold, sentences % folds) for fold in range(folds + 1)]
