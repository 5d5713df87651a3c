"""Stochastic gradient descent for the CRF."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from postagger.basics.progress import progress_bar
from postagger.decoding.spelling import Spellings
from postagger.kernels.arrays import Array, Floats32, Ids, Indices, row_runs, starts_of, take_rows
from postagger.kernels.keys import ABSENT, KeyIndex
from postagger.network.choices import Choices
from postagger.network.features import commonest_features, is_quote
from postagger.network.hidden import Shape
from postagger.network.model import quantise
from postagger.network.network import Lesson, Network, loss_and_gradient
from postagger.network.optimiser import Optimiser

_WARM_UP = 0.03  # the share of training over which the rates rise; they then fall to 0
_FADE_STEP = 0.02  # shrinking every vector after every batch would take longer than learning
_LONGEST_SENTENCE = 1000  # a batch takes memory for each word, and is a single step of learning
_SAMPLED_WORDS = 10_000
_SHAPE = Shape(units=128, reach=2)


class Examples(NamedTuple):
    """Sentences whose words each have a distribution over a few labels. Gold has one label."""

    word_ids: Ids  # (tokens,)
    sentence_starts: Indices  # (sentences + 1,) none is empty
    labels: Ids  # (tokens, few)
    shares: Floats32  # (tokens, few) rows sum to 1
    answers: Ids | None = None  # (tokens, questions) options of the `Choices`, or NO_ANSWER

    def in_pieces(self, longest: int) -> Examples:
        """With each longer sentence cut into several."""
        starts = self.sentence_starts
        overlong = np.flatnonzero(np.diff(starts) > longest)
        cuts = [np.arange(starts[n] + longest, starts[n + 1], longest) for n in overlong]
        return self._replace(sentence_starts=np.sort(np.concatenate([starts, *cuts])))

    def take(self, sentences: Array) -> Examples:
        tokens, starts = take_rows(self.sentence_starts, sentences)
        answers = None if self.answers is None else self.answers[tokens]
        labels, shares = self.labels[tokens], self.shares[tokens]
        return Examples(self.word_ids[tokens], starts, labels, shares, answers)


@dataclass(frozen=True)
class Settings:
    """The defaults suit a treebank, and were chosen on English, Irish and Vietnamese dev files."""

    epochs: int
    shape: Shape = _SHAPE
    dimensions: int = 48
    most_features: int = 500_000
    batch_words: int = 512
    rate: float = 0.005
    embedding_rate: float = 0.15
    fading: float = 4.0  # a feature's vector that is never renewed shrinks e-fold so many times
    feature_dropout: float = 0.1
    rarity: float = 2.0  # a feature seen n times is also dropped rarity / (rarity + n) of the time
    vector_dropout: float = 0.25
    unit_dropout: float = 0.1

    @classmethod
    def for_corpus(cls, words: int, *, continuing: bool = False) -> Settings:
        """A small corpus gets more passes, batches and dropout; a trained model, gentler steps."""
        epochs = int(np.clip(round(16 * (200_000 / words) ** 0.35), 3, 40))
        settings = cls(epochs, batch_words=int(np.clip(words // 100, 64, 512)))
        if continuing:
            return replace(
                settings, epochs=min(epochs, 10), rate=0.0005, embedding_rate=0.03, fading=0
            )
        dropout = np.interp(np.log(words), np.log([20_000, 200_000]), [0.5, 0.25])
        return replace(settings, vector_dropout=float(dropout), unit_dropout=float(dropout - 0.15))

    def beside_choices(self, words: int) -> Settings:
        """A second task steadies learning from a small corpus, so it needs less dropout."""
        less = float(np.interp(np.log(words), np.log([60_000, 150_000]), [0.15, 0]))
        vectors, units = self.vector_dropout - less, self.unit_dropout - less * 2 / 3
        return replace(self, vector_dropout=vectors, unit_dropout=units)


def fit(
    words: Spellings,
    draw_epoch: Callable[[np.random.Generator], Examples],
    labels: int,
    settings: Settings,
    *,
    choices: Choices | None = None,
    start: Network | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Iterator[Callable[[], dict[str, Array]]]:
    """Train, and after each epoch give a function that makes the model file's arrays.

    `draw_epoch` gives each epoch's examples, with ids into `words`; it may vary them.
    With `choices`, the network also learns the examples' answers.
    """
    rng = np.random.default_rng(seed)
    first_epoch = draw_epoch(rng)
    frequencies = np.bincount(first_epoch.word_ids, minlength=len(words.keys)).astype(float)
    keys, counts = commonest_features(words, frequencies, settings.most_features)
    familiarity: Array = counts / (counts + settings.rarity)
    if start is None:
        network = Network.random(settings.shape, settings.dimensions, keys, labels, rng)
    else:
        new = ~np.isin(keys, start.keys)
        network = start.with_features(keys[new])
        familiarity = np.append(np.ones(len(start.keys)), familiarity[new])
    if choices is not None:
        network = network.with_attributes(choices.attribute_count)
    features, quotes = KeyIndex(network.keys).find(words.keys), is_quote(words)
    familiarity = familiarity.astype(np.float32)[features]
    # Dropout shrinks a word's vector, so the vectors that are kept are made larger to match.
    boost = np.float32(1 / (1 - settings.feature_dropout))
    vector_noise = _Noise(settings.vector_dropout, network.embeddings.shape[1], rng)
    unit_noise = _Noise(settings.unit_dropout, network.shape.units, rng)
    optimiser = Optimiser(network)

    def learn(batch: Examples, pace: float) -> None:
        ids = batch.word_ids
        # One draw for the whole word drops its rarer features together, as in a word never seen.
        kept = familiarity[ids] > rng.random((len(ids), 1), np.float32)
        kept &= rng.random(kept.shape, np.float32) >= settings.feature_dropout
        active, noise = np.where(kept, features[ids], ABSENT), vector_noise.draw(len(ids)) * boost
        lesson = Lesson(
            batch.sentence_starts,
            network.vectors(active) * noise,
            quotes[ids],
            batch.labels,
            batch.shares,
            unit_noise.draw(len(ids)),
            choices,
            batch.answers,
        )
        _, gradient, d_vectors = loss_and_gradient(network.shape, network.weights, lesson)
        rates = pace * settings.rate, pace * settings.embedding_rate
        optimiser.step(gradient, active, d_vectors * noise, *rates)

    def arrays() -> dict[str, Array]:
        commonest = np.argsort(-frequencies, kind="stable")[:_SAMPLED_WORDS]
        return quantise(network, network.vectors(features[commonest]))

    total, faded = settings.epochs * len(first_epoch.word_ids), 0.0
    epochs = chain([first_epoch], (draw_epoch(rng) for _ in range(settings.epochs - 1)))
    with progress_bar("Training", total, " words", shown=progress) as advance:
        for epoch, whole in enumerate(epochs):
            examples = whole.in_pieces(_LONGEST_SENTENCE)
            starts = examples.sentence_starts
            order = rng.permutation(len(starts) - 1)
            shuffled_starts = starts_of(np.diff(starts)[order])
            for first, last in row_runs(shuffled_starts, settings.batch_words):
                batch = examples.take(order[first:last])
                middle = (shuffled_starts[first] + shuffled_starts[last]) / 2
                done = (epoch + middle / starts[-1]) / settings.epochs
                learn(batch, min(done / _WARM_UP, 1 - done))
                due = settings.fading * (1 - (1 - done) ** 2)  # it slows as the rates fall
                if due - faded > _FADE_STEP:
                    network.embeddings[:] *= np.float32(np.exp(faded - due))
                    faded = due
                advance(len(batch.word_ids))
            yield arrays


class _Noise:
    """Dropout's multipliers, as random rows of a pool: drawing each afresh takes much longer."""

    def __init__(self, dropout: float, width: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self._pool = ((rng.random((1024, width)) >= dropout) / (1 - dropout)).astype(np.float32)

    def draw(self, rows: int) -> Floats32:
        return self._pool.take(self._rng.integers(len(self._pool), size=rows), axis=0)
