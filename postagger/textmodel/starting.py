"""A model for the fit to start from: word classes, and with few states a search for better ones."""

import math

import numpy as np

from postagger.basics.progress import progress_bar
from postagger.hmm import HMM, Sequences
from postagger.textmodel.classes import word_classes
from postagger.textmodel.folds import FoldCounts, every, model_of
from postagger.textmodel.smoothing import WordSmoother, rows

_TOKENS_CLUSTERED, _TOKENS_SEARCHED = 1_000_000, 200_000
_LOOSENESS = 0.3  # the share of each word that starts outside its class
# With few states it matters much what each is spent on, and trials are cheap.
_MOST_STATES_SEARCHED = 32
_STATES_OF_ALL_TRIALS, _MOST_TRIALS = 240, 20
_TOKENS_A_TRIAL = 3000  # a short text could not tell many trials apart
_SPARE_STATES = 3
_MERGE_ODDS = 0.6, 0.25, 0.15  # of the cheapest, the next and the third


def clustered_model(
    sentences: Sequences,
    smoother: WordSmoother,
    words: int,
    states: int,
    random: np.random.Generator,
    progress: bool,
) -> HMM:
    """A trial learns with spare states, and merges them away. It is kept if it is the best yet.

    The first trials start afresh, and the rest by splitting states of the best.
    """
    if not 1 < states <= _MOST_STATES_SEARCHED:
        return _from_classes(_sample(sentences, _TOKENS_CLUSTERED), words, states, random)
    sample = _sample(sentences, _TOKENS_SEARCHED)
    worth_trying = math.ceil(len(sample.values) / _TOKENS_A_TRIAL)
    trials, best = min(worth_trying, _STATES_OF_ALL_TRIALS // states, _MOST_TRIALS), None
    with progress_bar("Choosing a start", trials, "trial", shown=progress) as advance:
        for number in range(trials):
            if best is None or 3 * number < trials:
                model = _from_classes(sample, words, states + _SPARE_STATES, random)
                trial = FoldCounts.of(model, sample, smoother)
            else:
                trial = best
                for _ in range(_SPARE_STATES):
                    trial = trial.split(int(random.integers(trial.states)), random)
            trial.iterate(10)
            while trial.states > states:
                choice = random.choice(len(_MERGE_ODDS), p=_MERGE_ODDS)
                trial = trial.merged(trial.cheapest_merges()[choice])
                trial.iterate(3)
            trial.iterate(6)
            if best is None or trial.log_likelihood > best.log_likelihood:
                best = trial
            advance(1)
    assert best
    return best.model()


def _sample(sentences: Sequences, tokens: int) -> Sequences:
    """About so many tokens, in sentences from all through the text."""
    return every(math.ceil(len(sentences.values) / tokens), sentences)


def _from_classes(
    sentences: Sequences, words: int, states: int, random: np.random.Generator
) -> HMM:
    classes = word_classes(sentences.values, sentences.starts, words, states, random)
    path = np.insert(classes[sentences.values], sentences.starts, states)
    moves = np.zeros((states + 1, states + 1))
    np.add.at(moves, (path[:-1], path[1:]), 1)
    sizes = rows(moves.sum(axis=1)[:states] + 1)
    shares = _LOOSENESS * sizes[:, None] * random.exponential(size=(states, words))
    seen = np.bincount(sentences.values, minlength=words)
    shares[classes, np.arange(words)] += (1 - _LOOSENESS) * (seen > 0)
    return model_of(moves, rows(shares * seen.clip(0.5)))
