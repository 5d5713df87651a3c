"""Baum-Welch in which no sentence is judged by its own counts.

Plain Baum-Welch keeps a rare word in whatever state it starts in, since that word's own counts are
all that it has to go on. Here the sentences are dealt into folds, and each fold's states are found
by the model of the others. The likelihood is then that of unseen text, and can compare models.
"""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from postagger.hmm import HMM, Categorical, Sequences
from postagger.hmm.learning import Objective
from postagger.hmm.sequences import Data
from postagger.kernels.arrays import Array, Floats, Floats32, starts_of
from postagger.lattice.dense import log_of
from postagger.textmodel.smoothing import WordSmoother, move_probabilities, rows

_FOLDS = 4  # ten are no better


@dataclass
class FoldCounts:
    """Each fold's sentences and expected counts."""

    smoother: WordSmoother
    sentences: list[Data]
    moves: Floats  # (folds, states + 1, states + 1); the last state is a sentence's edge
    words: Floats32  # (folds, states, words)
    log_likelihood: float = -np.inf

    @classmethod
    def of(cls, model: HMM, sentences: Sequences, smoother: WordSmoother) -> FoldCounts:
        parts = [
            Data.of(model.emissions, every(_FOLDS, sentences, first))
            for first in range(min(_FOLDS, len(sentences.starts) - 1))
        ]
        _, moves, words = zip(*(_counts(model, part) for part in parts), strict=True)
        return cls(smoother, parts, np.array(moves), np.array(words))

    @property
    def states(self) -> int:
        return int(self.words.shape[1])

    def model(self) -> HMM:
        words = self.words.sum(axis=0)
        emitted = self.smoother.probabilities(words, self.smoother.guess(words))
        return model_of(self.moves.sum(axis=0), emitted)

    def iterate(self, times: int = 1) -> None:
        guess = self.smoother.guess(self.words.sum(axis=0))
        for _ in range(times):
            self.log_likelihood = 0.0
            for fold, sentences in enumerate(self.sentences):
                self.words[fold] = 0
                emitted = self.smoother.probabilities(self.words.sum(axis=0), guess)
                model = model_of(self.moves.sum(axis=0), emitted)
                gained, self.moves[fold], self.words[fold] = _counts(model, sentences)
                self.log_likelihood += gained

    def split(self, state: int, random: np.random.Generator) -> FoldCounts:
        """With one more state, which takes a random share of each of this one's words."""
        order, halves = [*range(self.states), state, self.states], [state, self.states]
        moves, words = self.moves[:, order][:, :, order], self.words[:, order[:-1]]
        moves[:, halves] /= 2
        moves[:, :, halves] /= 2
        shares = random.beta(0.5, 0.5, words.shape[2])
        words[:, halves] *= [shares, 1 - shares]
        return replace(self, moves=moves, words=words)

    def cheapest_merges(self) -> list[tuple[int, int]]:
        """Pairs of states, by how little their merging would lose of what one says of the next."""
        moves = self.moves.sum(axis=0, keepdims=True)

        def loss(pair: tuple[int, int]) -> float:
            counts = _merged_moves(moves, pair)[0] + 1e-9
            sizes = counts.sum(axis=1)
            return float(2 * sizes @ log_of(sizes) - (counts * log_of(counts)).sum())

        return sorted(combinations(range(self.states), 2), key=loss)

    def merged(self, pair: tuple[int, int]) -> FoldCounts:
        moves, words = _merged_moves(self.moves, pair), _merged(self.words, pair, axis=1)
        return replace(self, moves=moves, words=words)


def every(step: int, sentences: Sequences, first: int = 0) -> Sequences:
    """Every step-th sentence."""
    chosen = np.zeros(len(sentences.starts) - 1, bool)
    chosen[first::step] = True
    return those(chosen, sentences)


def those(chosen: Array, sentences: Sequences) -> Sequences:
    lengths = np.diff(sentences.starts)
    return Sequences(sentences.values[chosen.repeat(lengths)], starts_of(lengths[chosen]))


def model_of(moves: Floats, emitted: Floats) -> HMM:
    """From counts of moves, whose last state is a sentence's edge, and words' probabilities."""
    moves = move_probabilities(moves)
    return HMM.of_moves(rows(moves[-1, :-1]), moves[:-1], Categorical(emitted))


def _counts(model: HMM, sentences: Data) -> tuple[float, Floats, Floats32]:
    counts = Objective([(1, sentences)], dtype=np.float32).expected_counts(model)
    moves = np.vstack([counts.moves, [*counts.start, 0]])
    return counts.objective, moves, counts.emissions[:-1].T.astype(np.float32, order="C")


def _merged_moves(moves: Floats, pair: tuple[int, int]) -> Floats:
    return _merged(_merged(moves, pair, axis=1), pair, axis=2)


def _merged(counts: Array, pair: tuple[int, int], axis: int) -> Array:
    kept, gone = pair  # the lower number first
    merged = np.delete(counts, gone, axis)
    merged.swapaxes(0, axis)[kept] += counts.swapaxes(0, axis)[gone]
    return merged
