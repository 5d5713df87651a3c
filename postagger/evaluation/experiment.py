"""`evaluate`: from taggers and corpora to a report."""

import inspect
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.corpus import Corpus
from postagger.evaluation import raw as raw_text
from postagger.evaluation.agreement import Agreement, Inventory
from postagger.evaluation.answers import Answers, TaggerAnswers
from postagger.evaluation.inputs import CorpusOpener, GivenCorpus, check_same_words
from postagger.evaluation.morphology import analyses
from postagger.evaluation.report import Report
from postagger.evaluation.scores import Scores
from postagger.evaluation.training import NO_TOKENIZER, Trials
from postagger.taggers import Tagger, as_tagger
from postagger.taggers import train as train_tagger
from postagger.taggers.kinds import KIND_OF_OPTION
from postagger.taggers.morphology.dictionary import MORPHOLOGY
from postagger.text.text import Text

GivenTagger = Tagger | PathLike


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
    models = [Inventory.of_tagger(*named) for named in taggers.items()]
    offered = {column for model in taggers.values() for column in model.columns}
    columns = [name for name in MORPHOLOGY if kinds or others or name in offered]
    opened = CorpusOpener(tagset, format, encoding, models, columns, raw)
    gold = opened(corpus, "the test corpus")
    learnt = None if train is None else opened(train, "the training corpus")
    dev = None if training.get("dev") is None else opened(training["dev"], "the dev corpus")
    predicted = {name: opened(source, name) for name, source in others.items()}
    parties = [*models, *filter(None, [learnt, dev]), *predicted.values()]
    agreement = Agreement(gold, parties, tagset)
    test, notes, warnings = agreement.gold, list(agreement.notes), []
    notes += [note for party in (*models, *predicted.values()) for note in agreement.lacking(party)]

    # Whatever can be refused comes before the training, which can be long.
    written = raw_text.written(test) if raw else ""
    raw_scores, given = {}, {}
    for name, party in predicted.items():
        text = agreement.text_of(party)
        if raw:
            raw_scores[name] = raw_text.score(test, text, gold.name, party.name)
        else:
            check_same_words(text, test, party.name, gold.name)
            given[name] = Answers(text.columns["tag"], analyses(text))
    answers: dict[str, Answers] = {
        name: TaggerAnswers(model.with_tagset(agreement.tagset), test, agreement)
        for name, model in taggers.items()
    }
    if learnt or folds is not None:
        options = {"seed": seed, "progress": progress, "dev": dev and agreement.text_of(dev)}
        options |= {} if raw else NO_TOKENIZER
        trainer = Trials(agreement, learnt, folds or 0, training | options)
        notes += trainer.notes(kinds)
        warnings += trainer.warnings()
        answers |= trainer.answers(kinds, learning_curve)
    split = {
        name: raw_text.score(test, _annotated(found.tagger, written, agreement), gold.name, name)
        for name, found in answers.items()
        if raw and found.tagger
    }
    return Report(
        corpus=gold.name,
        gold=test,
        tagset=agreement.tagset,
        scores=[Scores(name, test, found, seed) for name, found in (answers | given).items()],
        raw=split | raw_scores,
        training=learnt.name if learnt else None,
        folds=folds,
        readers=gold.readers.union(*(party.readers for party in parties)),
        input_notes=notes,
        input_warnings=warnings,
    )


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


def _annotated(tagger: Tagger, written: str, agreement: Agreement) -> Text:
    text = tagger.annotate(written)
    return text.with_columns(tag=agreement.numbered(text.columns["tag"]))
