"""Learning a text model by Baum-Welch, until held-out text gains no more."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from postagger.basics.arrays import Array, Floats, Ids, Indices, row_runs, starts_of
from postagger.basics.batch import Batch
from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.basics.progress import progress_bar
from postagger.corpus.source import cut_into_pieces, read_utf8, shown_name
from postagger.hmm import HMM, Categorical, Sequences
from postagger.hmm.checks import require_count
from postagger.hmm.learning import expected_counts
from postagger.hmm.sequences import Data
from postagger.textmodel.classes import word_classes
from postagger.textmodel.model import TextModel, Training, perplexity
from postagger.textmodel.words import UNKNOWN, Text
from postagger.tokenize import Tokenizer, tokenize

MOST_STATES = 2000
_TOKENS_A_STATE = 10
_HELD_OUT_EVERY = 10
_PATIENCE = 5  # iterations with no better held-out perplexity
# With few states the start decides much, and trying many is cheap.
_STATES_OF_ALL_STARTS, _MOST_STARTS, _TRIAL_ITERATIONS, _TRIAL_TOKENS = 200, 16, 6, 200_000
_LOOSENESS = 0.3  # the share of each word that starts outside its class
_DISCOUNT, _SHARE_OF_ALL = 2.0, 0.1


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
    batches = [tokenize(text, language)]
    return _fit(batches, "The text", states, iterations, max_words, language, seed, progress)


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
    tokenizer, name = Tokenizer(language), shown_name(str(path))
    pieces = cut_into_pieces(
        read_utf8(str(path), encoding),
        name,
        lambda held: tokenizer.cut_point(np.frombuffer(held, np.uint8), "text"),
    )
    batches = (tokenizer.split(piece.data) for piece in pieces)
    return _fit(
        batches, f"{name}: the text", states, iterations, max_words, language, seed, progress
    )


def _fit(
    batches: Iterable[Batch],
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
    text = Text.of(batches, language, max_words)
    tokens, sentences = len(text.forms), len(text.starts) - 1
    if tokens < _TOKENS_A_STATE * states:
        raise InputError(
            f"{subject} is too short: {states:,} states need {_TOKENS_A_STATE * states:,} tokens, "
            f"and it has {tokens:,}. Use fewer states or more text."
        )
    training, held_out = split(text.forms, text.starts)
    vocabulary = text.vocabulary(held_out.values)
    if sentences < 2 or not vocabulary.is_word[1:].any():
        raise InputError(f"{subject} is too short: it needs two sentences, and a word that recurs.")
    ids = vocabulary.ids(text.keys)
    training, held_out = (part._replace(values=ids[part.values]) for part in (training, held_out))
    del text

    curve: list[float] = []
    with progress_bar("Fitting", iterations, "iteration", shown=progress) as advance:
        best = _best_start(training, len(vocabulary), states, np.random.default_rng(seed))
        for _, model in islice(_iterations(best, training), iterations):
            curve.append(perplexity(model, held_out))
            advance(1)
            waited = len(curve) - 1 - curve.index(min(curve))
            if not waited:
                best = model
            elif waited == _PATIENCE:
                break
    counts = np.zeros(len(vocabulary))
    np.add.at(counts, training.values, 1)
    counts[UNKNOWN] += 1
    unigram = math.exp(-np.log(counts / counts.sum())[held_out.values].mean())
    return TextModel(
        best, vocabulary, language, Training(tokens, curve, unigram, waited == _PATIENCE)
    )


def split(words: Ids, starts: Indices) -> tuple[Sequences, Sequences]:
    """The sentences to learn from, and every tenth (or else the last) to hold out."""
    lengths = np.diff(starts)
    held = np.zeros(len(lengths), bool)
    held[min(_HELD_OUT_EVERY, len(held)) - 1 :: _HELD_OUT_EVERY] = True

    def part(chosen: Array) -> Sequences:
        return Sequences(words[chosen.repeat(lengths)], starts_of(lengths[chosen]))

    return part(~held), part(held)


def _iterations(model: HMM, sentences: Sequences) -> Iterator[tuple[float, HMM]]:
    """Without end: the log likelihood going into an iteration, and the model coming out."""
    data = Data.of(model.emissions, sentences)
    while True:
        counts = expected_counts(model, data, np.float32)
        model = _estimated(np.vstack([counts.moves, [*counts.start, 0]]), counts.emissions[:-1].T)
        yield counts.log_likelihood, model


def _best_start(
    sentences: Sequences, vocabulary: int, states: int, random: np.random.Generator
) -> HMM:
    tries = int(np.clip(_STATES_OF_ALL_STARTS // states, 1, _MOST_STARTS))
    starts = (
        _start(_first(sentences, 5 * _TRIAL_TOKENS), vocabulary, states, random)
        for _ in range(tries)
    )
    if tries == 1:
        return next(starts)

    def promise(model: HMM) -> float:
        trial = _iterations(model, _first(sentences, _TRIAL_TOKENS))
        return next(islice(trial, _TRIAL_ITERATIONS - 1, None))[0]

    return max(starts, key=promise)


def _first(sentences: Sequences, tokens: int) -> Sequences:
    _, last = next(row_runs(sentences.starts, tokens))
    return Sequences(sentences.values[: sentences.starts[last]], sentences.starts[: last + 1])


def _start(sentences: Sequences, vocabulary: int, states: int, random: np.random.Generator) -> HMM:
    words, starts = sentences.values, sentences.starts
    classes = word_classes(words, starts, vocabulary, states, random)
    path = np.insert(classes[words], starts, states)
    moves = np.zeros((states + 1, states + 1))
    np.add.at(moves, (path[:-1], path[1:]), 1)
    sizes = moves.sum(axis=1)[:states, None] + 1
    shares = _LOOSENESS * sizes / sizes.sum() * random.exponential(size=(states, vocabulary))
    shares[classes, np.arange(vocabulary)] += 1 - _LOOSENESS
    return _estimated(moves, shares * np.bincount(words, minlength=vocabulary))


def _estimated(moves: Floats, emitted: Floats) -> HMM:
    """From counts. The last row of `moves` is a sentence's start, and the last column its end."""
    moves = _smoothed(moves)
    emitted[:, UNKNOWN] += 1 / len(emitted)  # a text with no rare word must still allow one
    return HMM.of_moves(_rows(moves[-1, :-1]), moves[:-1], Categorical(_smoothed(emitted)))


def _smoothed(counts: Floats) -> Floats:
    """Discount each count, as Kneser-Ney does, and pass what is freed to what like rows have.

    Two states are alike if they emit the same words, so a noun seen in one state for nouns becomes
    likely in the others.
    """
    counts = counts + 1e-9
    freed = _DISCOUNT * counts / (counts + _DISCOUNT)
    kinds = _rows(freed)
    likeness = kinds @ _rows(freed.T)
    shares = (1 - _SHARE_OF_ALL) * likeness + _SHARE_OF_ALL * _rows(freed.sum(axis=1))
    return _rows(counts - freed + (freed.sum(axis=1, keepdims=True) * shares) @ kinds)


def _rows(weights: Floats) -> Floats:
    normalised: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return normalised
