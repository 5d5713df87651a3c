"""`evaluate`: from taggers and corpora to a report."""

import inspect
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.basics.progress import progress_bar
from postagger.corpus import Corpus, read_corpus
from postagger.evaluation import raw as raw_text
from postagger.evaluation.agreement import NO_TAG, Inventory, lacking
from postagger.evaluation.answers import Answers, TaggerAnswers, check_same_words
from postagger.evaluation.flat import FlatCorpus
from postagger.evaluation.inputs import GivenCorpus, Inputs, open_inputs
from postagger.evaluation.raw import RawScores, Segmentation
from postagger.evaluation.report import Report
from postagger.evaluation.scores import Scores
from postagger.evaluation.training import (
    CURVE_SHARES,
    KIND_OF_OPTION,
    Trainer,
    share_repeated,
    trials,
)
from postagger.taggers import Tagger, as_tagger
from postagger.taggers import train as train_tagger

GivenTagger = Tagger | PathLike

_MUCH_OVERLAP = 0.1  # of words; short sentences such as "Thanks!" recur in any corpus


def evaluate(
    tagger: GivenTagger | Sequence[GivenTagger] | Mapping[str, GivenTagger] | None,
    corpus: GivenCorpus,
    *,
    kinds: Sequence[str] = (),
    train: GivenCorpus | None = None,
    folds: int | None = None,
    learning_curve: bool = False,
    predictions: PathLike | Sequence[PathLike] | Mapping[str, GivenCorpus] = (),
    raw: bool = False,
    tagset: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    seed: int = 0,
    progress: bool = False,
    **training: Any,
) -> Report:
    """Score taggers on a corpus: any iterable of (words, tags), a path, or a name like ewt:test.

    What to score, in any mix:
        tagger: a tagger or a model's name or path; several in a list, or in a dict by name.
        kinds: kinds of tagger to train, on `train` or by cross-validation over `folds`.
            Further keywords, such as `order`, go to `postagger.train`. With no kinds, `train`
            is only searched for the test corpus's sentences.
        predictions: other tools' tags for the same words, as paths or in a dict by name.
    learning_curve: also train the `kinds` on a half, a quarter... of their corpus.
    raw: also score from the corpus's own text, tokenizing included.
    tagset: the tagset to score in. By default, one that the corpus and all taggers have.
    format, encoding: for corpora that are given as paths.
    """
    if isinstance(corpus, Tagger) or isinstance(tagger, Corpus):
        raise TypeError("evaluate takes the tagger first, and then the corpus.")
    inspect.signature(train_tagger).bind_partial(**training)  # refuses a misspelt keyword
    kinds = list(dict.fromkeys([kinds] if isinstance(kinds, str) else kinds))
    names = set(kinds)
    taggers = {name: as_tagger(model) for name, model in _named(tagger, names).items()}
    others: dict[str, GivenCorpus] = _named(predictions, names)
    if not names:
        raise InputError(
            "There is nothing to score. Give a tagger, kinds to train, or predictions."
        )
    _check_plan(kinds, train is not None, folds, learning_curve, raw, training)
    read = partial(read_corpus, format=format, encoding=encoding)
    inputs = open_inputs(taggers, corpus, train, others, tagset, read)
    agreement = inputs.agreement
    test = inputs.test.numbered(agreement)
    gold = raw_text.read_gold(inputs.test.source, test) if raw else None

    # Whatever can be refused comes before the training, which can be long.
    predicted = {} if raw else _predicted(inputs, test)
    answers: dict[str, Answers] = {
        name: TaggerAnswers(model.with_tagset(agreement.tagset), test, agreement)
        for name, model in taggers.items()
    }
    learnt = inputs.training.numbered(agreement) if inputs.training else None
    notes = agreement.notes + _lacking_tags(inputs, taggers, kinds)
    warnings = _overlap(test, learnt, folds or 1) if inputs.training or folds is not None else []
    if kinds:
        notes += _left_out_of_training(test if learnt is None else learnt)
        trainings = len(kinds) * (folds or 1) * (1 + learning_curve * len(CURVE_SHARES))
        options = training | {"seed": seed, "progress": progress}
        with progress_bar("Training", trainings, " taggers", shown=progress) as advance:
            for kind in kinds:
                trainer = Trainer(kind, options, agreement, advance)
                answers[kind] = trainer.answers(trials(test, learnt, folds or 1), learning_curve)
    own_data = learnt.name if learnt else f"the other folds, in {folds}-fold cross-validation"
    trained_on = dict.fromkeys(kinds, own_data) | {x: _training_data(taggers[x]) for x in taggers}
    return Report(
        corpus=test,
        tagset=agreement.tagset,
        scores=[
            Scores(name, test, found, seed, trained_on.get(name))
            for name, found in (answers | predicted).items()
        ],
        raw={} if gold is None else _raw_scores(inputs, *gold, answers),
        training=inputs.training.flat.name if inputs.training else None,
        folds=folds,
        input_notes=notes,
        input_warnings=warnings,
    )


def _training_data(tagger: Tagger) -> str:
    fields = tagger.file.fields
    return str(fields.get("source") or f"{fields['words']:,} words that the model does not name")


def _named(given: Any, taken: set[str]) -> dict[str, Any]:
    """One thing, several, or a dict of them, under names that are added to `taken`."""
    pairs: Iterable[tuple[str, Any]]
    if isinstance(given, Mapping):
        pairs = given.items()
    else:
        is_one = isinstance(given, str) or not isinstance(given, Iterable)
        items = [] if given is None else [given] if is_one else list(given)
        for item in items:
            if not isinstance(item, Tagger | str | os.PathLike):
                raise TypeError(
                    f"Expected a tagger or a path, not a {type(item).__name__}. Give another "
                    'tool\'s (words, tags) as predictions={"its name": sentences}.'
                )
        pairs = [(x.kind if isinstance(x, Tagger) else os.fspath(x), x) for x in items]
    named = {}
    for name, item in pairs:
        unique, count = name, 1
        while unique in taken:
            count += 1
            unique = f"{name} ({count})"
        taken.add(unique)
        named[unique] = item
    return named


def _check_plan(
    kinds: Sequence[str],
    has_train: bool,
    folds: int | None,
    learning_curve: bool,
    raw: bool,
    training: Mapping[str, Any],
) -> None:
    if has_train and folds is not None:
        raise InputError("--folds trains on parts of the test corpus. Leave out it or --train.")
    if raw and folds is not None:
        raise InputError("--raw needs one tagger for the whole text. Use --train, not --folds.")
    if kinds and not has_train and folds is None:
        raise InputError("--tagger is for training. Add --train CORPUS or --folds K.")
    asked = {"folds": folds, "learning-curve": learning_curve or None, **training}
    for option, value in asked.items():
        if value is not None and not kinds:
            raise InputError(
                f"--{option} is for training. Name a --tagger, with --train CORPUS or --folds K."
            )
        if value is not None and (kind := KIND_OF_OPTION.get(option)) and kind not in kinds:
            raise InputError(f"--{option} is an option of --tagger {kind}.")


def _predicted(inputs: Inputs, test: FlatCorpus) -> dict[str, Answers]:
    answers = {}
    for name, opened in inputs.predictions.items():
        check_same_words(opened.flat, test)
        answers[name] = Answers(opened.numbered(inputs.agreement).tag_ids)
    return answers


def _raw_scores(
    inputs: Inputs, gold: Segmentation, text: str, answers: Mapping[str, Answers]
) -> dict[str, RawScores]:
    scores = {}
    for name, given in answers.items():
        if given.tagger:
            found = Segmentation.of_tagger(given.tagger, text, inputs.agreement)
            scores[name] = raw_text.score(gold, found)
    for name, opened in inputs.predictions.items():
        found = Segmentation.of_corpus(opened.source, opened.numbered(inputs.agreement))
        scores[name] = raw_text.score(gold, found)
    return scores


def _lacking_tags(inputs: Inputs, taggers: Mapping[str, Tagger], kinds: Sequence[str]) -> list[str]:
    parties = [(name, Inventory.of_tagger(name, tagger)) for name, tagger in taggers.items()]
    if inputs.training and kinds:
        learners = f"{' or '.join(kinds)}, trained on {inputs.training.flat.name},"
        parties.append((learners, inputs.training.inventory))
    parties += [(name, opened.inventory) for name, opened in inputs.predictions.items()]
    notes = (
        lacking(inputs.test.inventory, x, inputs.agreement.tagset, name) for name, x in parties
    )
    return list(filter(None, notes))


def _left_out_of_training(corpus: FlatCorpus) -> list[str]:
    sentences = np.count_nonzero(corpus.count_by_sentence(corpus.tag_ids == NO_TAG))
    note = f"Sentences left out of training because a word has no tag: {sentences:,}."
    return [note] if sentences else []


def _overlap(test: FlatCorpus, training: FlatCorpus | None, folds: int) -> list[str]:
    share = share_repeated(test, training, folds)
    warning = (
        f"{share:.0%} of the test corpus's words are in sentences that also stand in "
        f"{training.name if training else 'another fold'}, so taggers trained on that score higher "
        "than they would on new text."
    )
    return [warning] if share >= _MUCH_OVERLAP else []
