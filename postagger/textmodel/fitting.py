"""Learning a text model by Baum-Welch, until held-out text gains no more."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike, readers_of
from postagger.basics.progress import progress_bar
from postagger.formats.source import Reading, Source
from postagger.hmm import Sequences
from postagger.hmm.checks import require_count
from postagger.textmodel.folds import FoldCounts, those
from postagger.textmodel.model import TextModel, Training, perplexity
from postagger.textmodel.smoothing import WordSmoother
from postagger.textmodel.starting import clustered_model
from postagger.textmodel.words import UNKNOWN, CodedText, Utf8Stream

MOST_STATES = 2000
_TOKENS_A_STATE = 10
_HELD_OUT_EVERY = 10
_PATIENCE, _LEAST_GAIN = 5, 0.001  # the fit ends when so many iterations gain less than this share
_TOKENS_OF_A_RUN_ON = 150  # no prose has sentences this long on average


def fit_file(
    path: PathLike, states: int = 75, iterations: int = 200, encoding: str = "utf-8", **options: Any
) -> TextModel:
    """As `fit`, from a file, which may be compressed with gzip. Only its word ids are held."""
    source = Source(str(path), Reading(encoding=encoding))
    model = fit(Utf8Stream(source.name, source.parts()), states, iterations, **options)
    return replace(model, readers=readers_of([path]))


def fit(
    text: str | Utf8Stream,
    states: int = 75,
    iterations: int = 200,
    *,
    source_format: str = "text",
    max_words: int | None = None,
    language: str = "en",
    seed: int = 0,
    progress: bool = False,
) -> TextModel:
    """Learn from a text, or its first `max_words` words. As "lines", each line is a sentence."""
    require_count("states", states, most=MOST_STATES)
    require_count("iterations", iterations)
    if max_words is not None:
        require_count("max_words", max_words)
    if source_format not in ("text", "lines"):
        raise InputError(f"source_format is {source_format!r}, but must be 'text' or 'lines'.")
    coded = CodedText.of(text, language, source_format, max_words)
    _check_size(coded, states, source_format)
    training, held_out = split(Sequences(coded.forms, coded.starts))
    capitals = source_format == "text" or coded.starts_with_capitals()
    vocabulary, tokens = coded.vocabulary(held_out.values, capitals), len(coded.forms)
    if not vocabulary.is_word[1:].any():
        raise InputError(
            f"{coded.name}: no word occurs twice, so there is nothing to learn. "
            "The model is of words, not of their letters."
        )
    log_spellings = vocabulary.log_spellings(coded.keys, held_out.values)
    ids = vocabulary.ids(coded.keys)
    training, held_out = (part._replace(values=ids[part.values]) for part in (training, held_out))
    del coded

    counts = np.zeros(len(vocabulary), np.int64)
    np.add.at(counts, training.values, 1)  # bincount would copy the ids, at twice their size
    smoother, random = WordSmoother(vocabulary, counts), np.random.default_rng(seed)
    best = clustered_model(training, smoother, len(vocabulary), states, random, progress)
    curve: list[float] = []
    with progress_bar("Fitting", iterations, "iteration", shown=progress) as advance:
        folds = FoldCounts.of(best, training, smoother)
        del training
        while len(curve) < iterations and not _has_levelled(curve):
            if curve:
                folds.iterate()
            model = folds.model()
            log_likelihood = model.log_likelihood_many(held_out).sum()
            curve.append(perplexity(log_likelihood + log_spellings, len(held_out.values)))
            if curve[-1] == min(curve):
                best = model
            advance(1)
    counts[UNKNOWN] += 1
    log_likelihood = np.log(counts / counts.sum())[held_out.values].sum()
    unigram = perplexity(log_likelihood + log_spellings, len(held_out.values))
    summary = Training(tokens, curve, unigram, _has_levelled(curve))
    return TextModel(best, vocabulary, language, summary, source_format, capitals)


def _check_size(text: CodedText, states: int, source_format: str) -> None:
    tokens, sentences = len(text.forms), len(text.starts) - 1
    advice = "If it is verse or has one item a line, use --from lines."
    if sentences == 1 and source_format == "lines":
        raise InputError(f"{text.name}: there is only one line, and a fit needs two or more.")
    if sentences == 1 and tokens >= _TOKENS_A_STATE:
        raise InputError(
            f"{text.name}: its {tokens:,} tokens are one sentence, as no full stop or blank line "
            f"parts them, and a fit needs two or more. {advice}"
        )
    if tokens < _TOKENS_A_STATE * states:
        raise InputError(
            f"{text.name}: too short: it has {tokens:,} tokens, and --states {states} needs "
            f"{_TOKENS_A_STATE * states:,}. Use fewer states or more text."
        )
    if source_format == "text" and tokens > _TOKENS_OF_A_RUN_ON * sentences:
        logging.getLogger("postagger").warning(
            "%s: its sentences average %d tokens. %s", text.name, tokens // sentences, advice
        )


def _has_levelled(curve: list[float]) -> bool:
    return len(curve) > _PATIENCE and min(curve) > (1 - _LEAST_GAIN) * min(curve[:-_PATIENCE])


def split(sentences: Sequences) -> tuple[Sequences, Sequences]:
    """The sentences to learn from, and every tenth (or else the last) to hold out."""
    held = np.zeros(len(sentences.starts) - 1, bool)
    held[min(_HELD_OUT_EVERY, len(held)) - 1 :: _HELD_OUT_EVERY] = True
    return those(~held, sentences), those(held, sentences)
