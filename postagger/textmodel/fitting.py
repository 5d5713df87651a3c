"""Learning a text model by Baum-Welch, until held-out text gains no more."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.basics.progress import progress_bar
from postagger.formats.source import read_utf8, shown_name
from postagger.hmm import Sequences
from postagger.hmm.checks import require_count
from postagger.textmodel.folds import Folds, those
from postagger.textmodel.model import TextModel, Training, perplexity
from postagger.textmodel.smoothing import WordSmoother
from postagger.textmodel.starting import starting_model
from postagger.textmodel.words import UNKNOWN, CodedText

MOST_STATES = 2000
_TOKENS_A_STATE = 10
_HELD_OUT_EVERY = 10
_PATIENCE, _LEAST_GAIN = 5, 0.001  # the fit ends when so many iterations gain less than this share


def fit(
    text: str,
    states: int = 75,
    iterations: int = 200,
    *,
    max_words: int | None = None,
    language: str = "en",
    seed: int = 0,
    progress: bool = False,
) -> TextModel:
    """Learn from a string, or from its first `max_words` words."""
    read = partial(CodedText.of, text, language)
    return _fit(read, "The text", states, iterations, max_words, language, seed, progress)


def fit_file(
    path: PathLike,
    states: int = 75,
    iterations: int = 200,
    *,
    max_words: int | None = None,
    language: str = "en",
    encoding: str = "utf-8",
    seed: int = 0,
    progress: bool = False,
) -> TextModel:
    """Learn from a file, which may be compressed with gzip. Only its word ids are held."""
    name = shown_name(str(path))
    read = partial(CodedText.read, read_utf8(str(path), encoding), name, language)
    return _fit(read, f"{name}: the text", states, iterations, max_words, language, seed, progress)


def _fit(
    read: Callable[[int | None], CodedText],
    subject: str,
    states: int,
    iterations: int,
    max_words: int | None,
    language: str,
    seed: int,
    progress: bool,
) -> TextModel:
    require_count("states", states, most=MOST_STATES)
    require_count("iterations", iterations)
    if max_words is not None:
        require_count("max_words", max_words)
    text = read(max_words)
    tokens, sentences = len(text.forms), len(text.starts) - 1
    if tokens < _TOKENS_A_STATE * states:
        raise InputError(
            f"{subject} is too short: it has {tokens:,} tokens, and --states {states} needs "
            f"{_TOKENS_A_STATE * states:,}. Use fewer states or more text."
        )
    training, held_out = split(Sequences(text.forms, text.starts))
    vocabulary = text.vocabulary(held_out.values)
    if sentences < 2 or not vocabulary.is_word[1:].any():
        raise InputError(f"{subject} is too short: it needs two sentences, and a word that recurs.")
    ids = vocabulary.ids(text.keys)
    training, held_out = (part._replace(values=ids[part.values]) for part in (training, held_out))
    del text

    counts = np.zeros(len(vocabulary), np.int64)
    np.add.at(counts, training.values, 1)  # bincount would copy the ids, at twice their size
    smoother, random = WordSmoother(vocabulary, counts), np.random.default_rng(seed)
    best = starting_model(training, smoother, len(vocabulary), states, random, progress)
    curve: list[float] = []
    with progress_bar("Fitting", iterations, "iteration", shown=progress) as advance:
        folds = Folds.of(best, training, smoother)
        del training
        while len(curve) < iterations and not _has_levelled(curve):
            if curve:
                folds.iterate()
            curve.append(perplexity(model := folds.model(), held_out))
            if curve[-1] == min(curve):
                best = model
            advance(1)
    counts[UNKNOWN] += 1
    unigram = math.exp(-np.log(counts / counts.sum())[held_out.values].mean())
    return TextModel(
        best, vocabulary, language, Training(tokens, curve, unigram, _has_levelled(curve))
    )


def _has_levelled(curve: list[float]) -> bool:
    return len(curve) > _PATIENCE and min(curve) > (1 - _LEAST_GAIN) * min(curve[:-_PATIENCE])


def split(sentences: Sequences) -> tuple[Sequences, Sequences]:
    """The sentences to learn from, and every tenth (or else the last) to hold out."""
    held = np.zeros(len(sentences.starts) - 1, bool)
    held[min(_HELD_OUT_EVERY, len(held)) - 1 :: _HELD_OUT_EVERY] = True
    return those(~held, sentences), those(held, sentences)
